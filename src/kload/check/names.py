"""One name for two things. Copies with the same text are no conflict: hosts need them in their folders."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator

from kload.check.repository import Repository
from kload.declared import definitions
from kload.declared import source as declared
from kload.declared.definitions import AGENT, SKILL
from kload.model import Problem
from kload.project import Project
from kload.project.walk import files_below


def problems(repository: Repository) -> Iterator[Problem]:
    found: dict[tuple[str, str], Problem] = {}
    for view in repository.views:
        for problem in (*_definitions(AGENT, view, repository), *_definitions(SKILL, view, repository)):
            found.setdefault((problem.file, problem.code), problem)
        for problem in _behind_personal_skills(view, repository) if view.profile.prefers_user_skills else ():
            found.setdefault((problem.file, problem.code), problem)
    yield from found.values()
    yield from _knowledge(repository)
    yield from _in_collections(repository)


def _definitions(kind: str, view: Project, repository: Repository) -> Iterator[Problem]:
    first: dict[str, tuple[str, str]] = {}
    for root in view.roots(kind + "s"):
        for definition in definitions.below(kind, root, view):
            winner_root, winner = first.setdefault(definition.name, (root, definition.path))
            page, other = repository.page(definition.path), repository.page(winner)
            if not page or (other and other.text == page.text) or definition.stem.lower() == "readme":
                continue
            what = f"the {kind} {definition.name}"
            if winner_root == root:
                message = f"{what} is defined in {view.shown(winner)} too; a host keeps only one"
                yield Problem(page.path, page.line_of("name"), "duplicate-name", message)
            elif not (other and _is_variant(page.path, other.path)):
                yield Problem(
                    page.path, page.line_of("name"), "shadowed", f"{what} is hidden by {view.shown(winner)}"
                )


def _behind_personal_skills(view: Project, repository: Repository) -> Iterator[Problem]:
    """Elsewhere the project's skill comes first."""
    every = definitions.every(SKILL, view)
    personal = {skill.name for skill in every if not repository.holds(skill.path)}
    for skill in every:
        if skill.name in personal and (page := repository.page(skill.path)):
            winner = declared.resolve(SKILL, skill.name, view, invoked=False)[0]
            if winner and not repository.holds(winner.path) and _differ(winner.path, page.path):
                message = f"on {view.profile.title}, your own {view.shown(winner.path)} hides this skill"
                yield Problem(page.path, page.line_of("name"), "shadowed", message)


def _differ(path: str, other: str) -> bool:
    return not os.access(path, os.R_OK) or not filecmp.cmp(path, other, shallow=False)


def _is_variant(path: str, winner: str) -> bool:
    """One version of a skill for Claude Code and another for Codex; neither host sees both."""
    return f"{os.sep}.claude{os.sep}" in winner and f"{os.sep}.codex{os.sep}" in path


def _knowledge(repository: Repository) -> Iterator[Problem]:
    project = repository.project
    first: dict[str, str] = {}
    for root in project.roots("knowledge"):
        for path in files_below(root, project):
            name = os.path.relpath(path, root)
            if os.path.realpath(winner := first.setdefault(name, path)) != os.path.realpath(path):
                yield Problem(
                    path, 1, "shadowed", f"the name {name} leads to {project.shown(winner)} instead"
                )


def _in_collections(repository: Repository) -> Iterator[Problem]:
    """Within one plugin, or one folder of a collection, as those are installed together."""
    first: dict[tuple[str, str, str], str] = {}
    for page in repository.of_kind(AGENT, SKILL):
        if not page.home and (name := page.field("name")) and not page.path.endswith(".agent.md"):
            together = repository.plugin_of(page) or os.path.dirname(page.bundle or page.path)
            other = repository.page(first.setdefault((page.kind, together, name), page.path))
            if other and other.text != page.text:
                message = f"the {page.kind} {name} is defined in {repository.project.shown(other.path)} too"
                yield Problem(page.path, page.line_of("name"), "duplicate-name", message)
