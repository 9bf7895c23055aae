"""Authoring ceilings. Every line of a file counts, and a word is any run of non-blank characters."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload.check.capacity import at_start
from kload.check.hostfacts import FOLLOW_IMPORTS
from kload.check.pages import INSTRUCTIONS, Page
from kload.check.repository import Repository
from kload.declared.definitions import SKILL
from kload.engine import sources
from kload.hosts import wirings
from kload.model import Problem
from kload.project import Project
from kload.rules import native
from kload.store.text import counted

_BLOCK = re.compile(
    r"^<!-- (KLOAD|KIYO):BEGIN project-context.*?^<!-- \1:END project-context -->", re.M | re.S
)


def problems(repository: Repository) -> Iterator[Problem]:
    ceilings = repository.options.ceilings
    for page in repository.of_kind(SKILL):
        if excess := _excess([page.text], ceilings["skillLines"], ceilings["skillWords"]):
            yield Problem(page.path, 1, "skill-size", excess)
    for page in repository.of_kind(INSTRUCTIONS):
        if (found := _BLOCK.search(page.text)) and (excess := _excess([found[0]], 0, ceilings["blockWords"])):
            yield Problem(
                page.path, page.line_at(found.start()), "block-size", f"the managed block has {excess}"
            )
    loaded = {view: always_on(view, repository) for view in repository.views}
    view = max(loaded, key=lambda view: sum(len(page.text.split()) for page in loaded[view]))
    texts = [page.text for page in loaded[view]]
    if excess := _excess(texts, ceilings["alwaysOnLines"], ceilings["alwaysOnWords"]):
        largest = max(loaded[view], key=lambda page: len(page.text.split()))
        others = f", in this and {counted(len(texts) - 1, 'smaller file')}" if texts[1:] else ""
        message = f"every session of {view.profile.title} starts with {excess}{others}"
        yield Problem(largest.path, 1, "always-on-size", message)


def _excess(texts: list[str], most_lines: int, most_words: int) -> str:
    lines = sum(text.count("\n") + (not text.endswith("\n")) for text in texts if text)
    words = sum(len(text.split()) for text in texts)
    over = [(lines, most_lines, "lines"), (words, most_words, "words")]
    return " and ".join(f"{n:,} {unit} (ceiling {most:,})" for n, most, unit in over if 0 < most < n)


def always_on(view: Project, repository: Repository) -> list[Page]:
    """The project's files that the host loads by itself, what they import, and what kload adds."""
    wiring = wirings.load(view.profile.name)
    paths = [path for name in wiring.instruction_files if os.path.exists(path := repository.path(name))]
    paths = paths[:1] if wiring.reads_first_only else paths
    paths += [
        rule.path for rule in repository.rules if rule.path and native.loading(rule, None, "", False, view)
    ]
    paths += [d.path for d in at_start(sources.Scene(view)) if d.path and d.want.source == "rules"]
    found = {page.path: page for page in map(repository.page, paths) if page}
    importers = list(found.values()) if view.profile.name in FOLLOW_IMPORTS else []
    for page in importers:  # grows, as imports nest
        for imported in filter(None, map(repository.page, page.imports)):
            if imported.path not in found:
                found[imported.path] = imported
                importers.append(imported)
    return list(found.values())
