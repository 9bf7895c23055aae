"""Skills that a host cuts, or lists without their description."""

from __future__ import annotations

import os
from collections.abc import Iterator

from kload.check import hostfacts
from kload.check.pages import Page
from kload.check.repository import Repository
from kload.declared import definitions
from kload.declared.definitions import SKILL
from kload.model import Problem
from kload.project.keys import switch
from kload.store.text import counted


def problems(repository: Repository) -> Iterator[Problem]:
    plugins: dict[str, list[Page]] = {}
    for page in repository.of_kind(SKILL):
        yield from _cut(page)
        if not page.home and (plugin := repository.plugin_of(page)):
            plugins.setdefault(plugin, []).append(page)
    listed = (repository.page(skill.path) for skill in definitions.every(SKILL, repository.project))
    own = {page.path: page for page in listed if page}
    for together in (list(own.values()), *plugins.values()):
        yield from _listing(together)


def _cut(page: Page) -> Iterator[Problem]:
    """Reported at the first line that any host loses."""
    lines = page.data.count(b"\n")
    ends = {
        h: page.data.count(b"\n", 0, size)
        for h, size in hostfacts.SKILL_BYTES.items()
        if len(page.data) > size
    }
    ends |= {h: min(ends.get(h, most), most) for h, most in hostfacts.SKILL_LINES.items() if lines > most}
    if ends:
        size = f"{len(page.data):,} bytes in {lines:,} lines"
        message = f"at {size}, it is cut on {hostfacts.titles(ends)} when the model picks it"
        yield Problem(page.path, min(ends.values()) + 1, "skill-cut", message)


def _listing(skills: list[Page]) -> Iterator[Problem]:
    listed = [page for page in skills if not switch(page.field("disablemodelinvocation"))]
    total = sum(len(f"- {os.path.basename(page.folder)}: {page.field('description')}\n") for page in listed)
    if total > hostfacts.LISTING_CHARACTERS:
        longest = max(listed, key=lambda page: len(page.field("description")))
        message = (
            f"the listing of {counted(len(listed), 'skill')} takes {total:,} characters; Claude Code has "
            f"about {hostfacts.LISTING_CHARACTERS:,} in a 200K window, and drops descriptions to fit. "
            "This one is the longest"
        )
        yield Problem(longest.path, longest.line_of("description"), "skill-listing", message)
