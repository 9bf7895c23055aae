"""Instruction files that a host cuts short, or passes over because another is there."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator

from kload import rules
from kload.check import hostfacts
from kload.check.pages import INSTRUCTIONS, Page
from kload.check.repository import Repository
from kload.model import Problem, Touch
from kload.project import Project
from kload.rules import Rule, native, options
from kload.store import files, secrets
from kload.store.places import is_inside
from kload.store.text import one_line

_CHAIN_NAMES = ("AGENTS.override.md", "AGENTS.md")


def problems(repository: Repository) -> Iterator[Problem]:
    limit = _chain_limit(repository)
    for folder in dict.fromkeys(page.home for page in repository.of_kind(INSTRUCTIONS) if page.home):
        yield from _cut(folder, limit, repository)
    for rule in repository.rules:
        if rule.kind in (rules.AGENTS_MD, rules.CLAUDE_MD) and (page := repository.page(rule.path)):
            yield from _hidden(rule, page, repository) if not page.bundle else ()


def _chain_limit(repository: Repository) -> int:
    path = repository.path(".codex/config.toml")
    try:
        config = {} if repository.project.refusal(path) else tomllib.loads(files.read_text(path))
    except (OSError, ValueError, RecursionError):
        config = {}
    limit = config.get("project_doc_max_bytes")
    return limit if isinstance(limit, int) and limit > 0 else hostfacts.CHAIN_BYTES


def _link_of_chain(folder: str, repository: Repository) -> Page | None:
    return next(filter(None, (repository.page(os.path.join(folder, name)) for name in _CHAIN_NAMES)), None)


def _cut(folder: str, limit: int, repository: Repository) -> Iterator[Problem]:
    """Codex spends its bytes from the root down, so what it loses is the folder's own file."""
    if not (page := _link_of_chain(folder, repository)):
        return
    spent, above = 0, folder
    while above != repository.root:
        above = os.path.dirname(above)
        spent += len(parent.data) if (parent := _link_of_chain(above, repository)) else 0
    room = max(limit - spent, 0)
    if lost := page.data[room:].lstrip():
        line = page.data.count(b"\n", 0, len(page.data) - len(lost)) + 1
        text = secrets.redact("".join(page.text.split("\n")[line - 1 : line]).strip())
        where = "at the root" if folder == repository.root else f"in {repository.project.shown(folder)}/"
        message = (
            f"a Codex session {where} has {spent + len(page.data):,} bytes of AGENTS.md and keeps {limit:,}; "
            f"it loses all from line {line} on: {one_line(text, 60)}"
        )
        yield Problem(page.path, line, "agents-md-cut", message)


def _hidden(rule: Rule, page: Page, repository: Repository) -> Iterator[Problem]:
    for view in repository.views:
        if rule.kind in options.of(view).bridged_kinds or not (hider := _hider(rule, view)):
            continue
        other = repository.page(hider)
        # A file that points to the other is meant to lead there, or to add to it for one host.
        if other and (os.path.basename(rule.path) in other.text or os.path.basename(hider) in page.text):
            continue
        if _has_own_text(page, other):
            message = f"{view.profile.title} never loads it, because {view.shown(hider)} is there"
            if rule.kind == rules.AGENTS_MD and rule.base != view.root and not is_inside(hider, rule.base):
                message = (
                    f"{view.profile.title} never loads it, because the root has {view.shown(hider)}; "
                    "it needs a CLAUDE.md beside it"
                )
            yield Problem(rule.path, 1, "hidden-instructions", message)


def _has_own_text(page: Page, hider: Page | None) -> bool:
    """Some teams keep two copies by hand, which never stay quite the same."""
    lines = set(map(str.strip, page.text.splitlines())) - {""}
    own = lines - set(map(str.strip, hider.text.splitlines())) if hider else lines
    return len(own) * 5 > len(lines)


def _hider(rule: Rule, view: Project) -> str:
    """The file without which this host would load the rule."""
    touch = Touch(os.path.join(rule.base, "file"), "read", "read")
    if native.loading(rule, touch, "", False, view):
        return ""
    loads = (load for load in view.profile.loads if load.files == rule.kind)
    places = (
        os.path.join(folder, *name.split("/"))
        for load in loads
        if load.scoped == (rule.base != view.root)
        for folder in (rule.base, view.root)
        for name in load.unless
    )
    return next(filter(os.path.exists, places), "")
