"""Authoring ceilings. Every line of a file counts, and a word is any run of non-blank characters."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload import model, sources
from kload.audit.check.capacity import at_start
from kload.audit.check.hostfacts import FOLLOW_IMPORTS
from kload.audit.check.pages import INSTRUCTIONS, Page
from kload.audit.check.project import Project
from kload.hosts import wirings
from kload.library.definitions import SKILL
from kload.library.rules import native
from kload.model import Problem
from kload.settings import Settings
from kload.store.text import counted

_BLOCK = re.compile(
    r"^<!-- (KLOAD|KIYO):BEGIN project-context.*?^<!-- \1:END project-context -->", re.M | re.S
)


def problems(project: Project) -> Iterator[Problem]:
    ceilings = project.options.ceilings
    for page in project.of_kind(SKILL):
        if excess := _excess([page.text], ceilings["skillLines"], ceilings["skillWords"]):
            yield Problem(page.path, 1, "skill-size", excess)
    for page in project.of_kind(INSTRUCTIONS):
        if (found := _BLOCK.search(page.text)) and (excess := _excess([found[0]], 0, ceilings["blockWords"])):
            yield Problem(
                page.path, page.line_at(found.start()), "block-size", f"the managed block has {excess}"
            )
    loaded = {view: always_on(view, project) for view in project.views}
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


def always_on(view: Settings, project: Project) -> list[Page]:
    """The project's files that the host loads by itself, what they import, and what kload adds."""
    wiring = wirings.load(view.profile.name)
    paths = [path for name in wiring.instruction_files if os.path.exists(path := project.path(name))]
    paths = paths[:1] if wiring.reads_first_only else paths
    paths += [
        rule.path for rule in project.rules if rule.path and native.loading(rule, None, "", False, view)
    ]
    paths += [d.path for d in at_start(sources.Scene(view)) if d.path and d.want.source == model.RULES]
    found = {page.path: page for page in map(project.page, paths) if page}
    importers = list(found.values()) if view.profile.name in FOLLOW_IMPORTS else []
    for page in importers:  # grows, as imports nest
        for imported in filter(None, map(project.page, page.imports)):
            if imported.path not in found:
                found[imported.path] = imported
                importers.append(imported)
    return list(found.values())
