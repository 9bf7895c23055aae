"""Running every family of findings over one project."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kload.check import (
    capacity,
    ceilings,
    checkout,
    declarations,
    headers,
    hygiene,
    instructions,
    links,
    manifests,
    names,
    scopes,
    skills,
)
from kload.check.findings import Finding, from_problem
from kload.check.options import Ignore
from kload.check.repository import Repository
from kload.model import Problem
from kload.project.folders import project_chain
from kload.rules.inventory import MAX_ENTRIES
from kload.setup.sync import drift
from kload.store.places import is_inside

_FAMILIES = (
    declarations,
    names,
    headers,
    scopes,
    links,
    manifests,
    checkout,
    capacity,
    instructions,
    skills,
    ceilings,
    hygiene,
)

# Findings that something is nowhere, which only a search of everything can show.
_NEED_EVERY_PROJECT_FILE = ("broken-path", "unused-knowledge")
_NEED_EVERY_FOLDER_OF_KNOWLEDGE = ("unused-knowledge", "unresolved", "unknown-skill", "home-only")


class SeveralProjects(ValueError):
    pass


@dataclass
class Outcome:
    root: str
    findings: list[Finding]
    files: int
    ignored: int


def findings(folder: str | os.PathLike[str]) -> list[Finding]:
    """What `kload check` reports for the project that holds this folder, by file and line."""
    return run([os.fspath(folder)], whole=True).findings


def run(paths: Sequence[str], ignores: Iterable[Ignore] = (), *, whole: bool = False) -> Outcome:
    """The findings in these files and folders or, with `whole`, in all of their project."""
    places = [_located(path) for path in paths]
    repository = Repository(_root_of(places), places)
    places = [repository.root] if whole else [*places, *map(os.path.realpath, places)]
    if not whole:
        repository.focus = [page for page in repository.pages if _within(page.path, places)]
    problems = list(_problems(repository))
    stops = list(_early_stops(repository, problems))
    unjudged = {code for _, codes in stops for code in codes}
    about = [p for p in problems if p.code not in unjudged and _within(p.file, places)]
    found = {from_problem(problem, repository.project) for problem in about if repository.holds(problem.file)}
    found |= {from_problem(stop, repository.project) for stop, _ in stops}
    ignores = [*repository.options.ignores, *ignores]
    kept = sorted(finding for finding in found if not any(ignore.covers(finding) for ignore in ignores))
    return Outcome(repository.root, kept, len(repository.focus), len(found) - len(kept))


def _problems(repository: Repository) -> Iterator[Problem]:
    for family in _FAMILIES:
        yield from family.problems(repository)
    yield from drift(repository.project)
    # What the delivering code noted on the way, but for what two families have just said more fully.
    noted = (problem for view in repository.views for problem in view.problems)
    yield from (problem for problem in noted if problem.code not in ("frontmatter", "manifest"))


def _early_stops(
    repository: Repository, problems: list[Problem]
) -> Iterator[tuple[Problem, tuple[str, ...]]]:
    """What to say of each kind of walk that met its limit, and the codes that it leaves open."""
    if not repository.listing.complete:
        message = (
            f"holds more than {MAX_ENTRIES:,} files and folders that git does not ignore; the rest are not "
            "read, so globs that match nothing, cited paths and unused knowledge are not judged"
        )
        yield Problem(repository.root, 1, "limit", message), _NEED_EVERY_PROJECT_FILE
    folders = [p.file for p in problems if p.code == "limit" and os.path.isdir(p.file)]
    if folders:
        message = (
            f"not all of {repository.project.shown(min(folders))} is read, so names that lead nowhere and "
            "unused knowledge are not judged"
        )
        yield Problem(repository.root, 1, "limit", message), _NEED_EVERY_FOLDER_OF_KNOWLEDGE


def _located(path: str) -> str:
    """Absolute, and without links but for a file that is itself one."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)


def _root_of(places: list[str]) -> str:
    roots = {project_chain(place if os.path.isdir(place) else os.path.dirname(place))[-1] for place in places}
    widest = min(roots, key=len)
    if all(is_inside(root, widest) for root in roots):
        return widest
    here = project_chain(os.getcwd())[-1]
    if all(is_inside(root, here) for root in roots):
        return here
    raise SeveralProjects("these paths lie in different projects; check one project at a time")


def _within(path: str, places: list[str]) -> bool:
    return any(is_inside(path, place) for place in places)
