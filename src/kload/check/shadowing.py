"""One file that hides another: by having its name, or since a host reads only one of the two.

Copies with the same text are no conflict, since hosts need them in their own folders.
"""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kload.check.pages import LINT_FACTS, Page, is_below
from kload.check.repository import AS_THE_TEAM, Repository
from kload.declared import definitions
from kload.declared import source as declared
from kload.formats import essence
from kload.hosts.wiring import wiring_of
from kload.model import Problem, Touch
from kload.project import Project
from kload.project.walk import files_below
from kload.rules import Rule, native, select
from kload.store import is_inside

if TYPE_CHECKING:
    from kload.model import DefinitionKind


def problems(repository: Repository) -> Iterator[Problem]:
    reported = set()
    for view in repository.views:
        found = [*_definitions("agent", view, repository), *_definitions("skill", view, repository)]
        if view.profile.prefers_user_skills:
            found += _behind_personal_skills(view, repository)
        for problem in found:
            if (problem.file, problem.code) not in reported:  # the first host's words will do
                reported.add((problem.file, problem.code))
                yield problem
    yield from _knowledge(repository)
    yield from _in_collections(repository)
    for rule in repository.rules:
        if rule.kind in ("agents-md", "claude-md"):
            yield from _hidden_instructions(rule, repository)


def _definitions(kind: DefinitionKind, view: Project, repository: Repository) -> Iterator[Problem]:
    first: dict[str, tuple[str, str]] = {}  # by name: the root and the path of the one that counts
    for root in view.roots(definitions.ROOT_KINDS[kind]):
        for definition in definitions.below(kind, root, view):
            winner_root, winner = first.setdefault(definition.name, (root, definition.path))
            page = repository.page(definition.path)
            if page is None or definition.stem.lower() == "readme":
                continue
            other = repository.page(winner)
            if other and other.text == page.text:
                continue
            what = f"the {kind} {definition.name}"
            if winner_root == root:
                message = f"{what} is defined in {view.shown(winner)} too; a host keeps only one"
                yield Problem(page.path, page.line_of("name"), "duplicate-name", message)
            elif not (other and _is_variant(page.path, other.path)):
                message = f"{what} is hidden by {view.shown(winner)}"
                yield Problem(page.path, page.line_of("name"), "shadowed", message)


def _is_variant(path: str, winner: str) -> bool:
    """One version of a skill for Claude Code and one for another host; neither host sees both."""
    if not is_below(winner, ".claude"):
        return False
    return any(is_below(path, facts.variant_skill_folder) for facts in LINT_FACTS.values())


def _behind_personal_skills(view: Project, repository: Repository) -> Iterator[Problem]:
    every = definitions.every("skill", view)
    personal = {skill.name for skill in every if not repository.holds(skill.path)}
    for skill in every:
        page = repository.page(skill.path)
        if page is None or skill.name not in personal:
            continue
        resolved = declared.resolve("skill", skill.name, view, invoked=False)
        winner = resolved.definition if resolved else None
        if winner and not repository.holds(winner.path) and _differ(winner.path, page.path):
            message = f"on {view.profile.title}, your own {view.shown(winner.path)} hides this skill"
            yield Problem(page.path, page.line_of("name"), "shadowed", message)


def _differ(path: str, other: str) -> bool:
    return not os.access(path, os.R_OK) or not filecmp.cmp(path, other, shallow=False)


def _knowledge(repository: Repository) -> Iterator[Problem]:
    project = repository.project
    first: dict[str, str] = {}
    for root in project.roots("knowledge"):
        for path in files_below(root, project):
            name = os.path.relpath(path, root)
            winner = first.setdefault(name, path)
            if os.path.realpath(winner) != os.path.realpath(path):
                yield Problem(
                    path, 1, "shadowed", f"the name {name} leads to {project.shown(winner)} instead"
                )


def _in_collections(repository: Repository) -> Iterator[Problem]:
    """Within one plugin, or one folder of a collection, as those are installed together."""
    first: dict[tuple[str, str, str], Page] = {}
    for page in repository.of_kind("agent", "skill"):
        name = page.field("name")
        if page.home or not name or page.path.endswith(".agent.md"):
            continue
        together = repository.plugin_of(page) or os.path.dirname(page.skill_folder or page.path)
        other = first.setdefault((page.kind, together, name), page)
        if other.text != page.text:
            message = f"the {page.kind} {name} is defined in {repository.project.shown(other.path)} too"
            yield Problem(page.path, page.line_of("name"), "duplicate-name", message)


def _hidden_instructions(rule: Rule, repository: Repository) -> Iterator[Problem]:
    page = repository.page(rule.path)
    if page is None or page.skill_folder:
        return
    for view in repository.views:
        is_sent = rule.format.source in view.config.rule_sources and not select.is_excluded(rule, view)
        if is_sent or native.left_out(rule, AS_THE_TEAM, view):
            continue
        hider = _hider(rule, view)
        if not hider:
            continue
        other = repository.page(hider)
        # A file that points to the other is meant to lead there, or to add to it for one host.
        if other and (os.path.basename(rule.path) in other.text or os.path.basename(hider) in page.text):
            continue
        if _has_own_text(page, other):
            message = f"{view.profile.title} never loads it, because {view.shown(hider)} is there"
            if rule.kind == "agents-md" and rule.base != view.root and not is_inside(hider, rule.base):
                message = (
                    f"{view.profile.title} never loads it, because the root has {view.shown(hider)}; "
                    "it needs a CLAUDE.md beside it"
                )
            problem = Problem(rule.path, 1, "hidden-instructions", message)
            yield from repository.on_host(view.profile.name, problem)


def _has_own_text(page: Page, hider: Page | None) -> bool:
    """More than a fifth of its lines: some teams keep two copies by hand, which never stay quite the same."""
    lines = set(essence.lines_of(page.text).values())
    own = set(lines)
    if hider:
        own -= set(map(str.strip, hider.text.splitlines()))
    return len(own) * 5 > len(lines)


def _hider(rule: Rule, view: Project) -> str:
    """The file without which this host would load the rule."""
    touch = Touch(os.path.join(rule.base, "file"), "read", "read")
    wiring = wiring_of(view.profile.name)
    name = os.path.relpath(rule.path, rule.base).replace(os.sep, "/")
    is_loaded = native.loading(rule, touch, AS_THE_TEAM, view)
    if is_loaded or not wiring.reads_first_only or name not in wiring.instruction_files:
        return ""
    for folder in (rule.base, view.root):
        for earlier in wiring.instruction_files[: wiring.instruction_files.index(name)]:
            path = os.path.join(folder, *earlier.split("/"))
            if os.path.exists(path):
                return path
    return ""
