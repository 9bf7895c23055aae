"""Running every family of findings over one project."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kload.check import (
    checkout,
    declarations,
    headers,
    hygiene,
    links,
    pages,
    rule_keys,
    scopes,
    settings,
    shadowing,
    sizes,
)
from kload.check.findings import SIZE_ADVICE, Finding, HostProblem, from_problem
from kload.check.options import Ignore
from kload.check.repository import Repository
from kload.codemap import conformance
from kload.codemap.reading import NAME, Reader
from kload.model import Problem
from kload.project.folders import project_chain
from kload.project.listing import MAX_ENTRIES
from kload.setup import block
from kload.setup.sync import drift
from kload.store import is_inside

# Findings that something is nowhere, which only a search of everything can show.
_NEED_EVERY_PROJECT_FILE = ("broken-path", "unused-knowledge")
_NEED_EVERY_FOLDER_OF_KNOWLEDGE = ("unused-knowledge", "unresolved", "unknown-skill", "home-only")


class SeveralProjects(ValueError):
    pass


@dataclass(frozen=True)
class _EarlyStop:
    """A walk of the project's files that met its limit."""

    problem: Problem
    unjudged_codes: tuple[str, ...]


@dataclass(frozen=True)
class CheckResult:
    root: str
    findings: list[Finding]  # for every host
    files: int
    ignored: int
    for_team: dict[Finding, Finding]  # those that are worth the team's time, as worded for its hosts
    has_own_ceilings: bool

    def for_people(self, *, strict: bool = False) -> tuple[list[Finding], list[Finding]]:
        """The findings to list, and the advice on size to fold. Whatever fails the check is listed."""
        listed, folded = [], []
        for finding in self.findings:
            worded = self.for_team.get(finding)
            if strict or finding.severity == "error":
                listed.append(worded or finding)
            elif worded and worded.code in SIZE_ADVICE and not self.has_own_ceilings:
                folded.append(worded)
            elif worded:
                listed.append(worded)
        return listed, folded


def findings(folder: str | os.PathLike[str]) -> list[Finding]:
    """What `kload check --json` reports for the project that holds this folder, by file and line."""
    return run([os.fspath(folder)], whole=True).findings


def run(paths: Sequence[str], ignores: Iterable[Ignore] = (), *, whole: bool = False) -> CheckResult:
    """The findings in these files and folders or, with `whole`, in all of their project."""
    places = [_located(path) for path in paths]
    repository = Repository(_root_of(places), places)
    if whole:
        places = [repository.root]
    else:
        places += [os.path.realpath(place) for place in places]
        repository.focus = [page for page in repository.pages if _within(page.path, places)]
    problems = list(_problems(repository))
    found: dict[Finding, Problem] = {}
    unjudged: set[str] = set()
    for stop in _early_stops(repository, problems):
        found[from_problem(stop.problem, repository.project)] = stop.problem
        unjudged.update(stop.unjudged_codes)
    for problem in problems:
        if problem.code not in unjudged and _within(problem.file, places) and repository.holds(problem.file):
            found[from_problem(problem, repository.project)] = problem
    ignores = [*repository.options.ignores, *ignores]
    kept = {}
    for finding in sorted(found):
        if not any(ignore.covers(finding) for ignore in ignores):
            kept[finding] = found[finding]
    return CheckResult(
        repository.root,
        list(kept),
        files=len(repository.focus),
        ignored=len(found) - len(kept),
        for_team=_for_team(kept, repository),
        has_own_ceilings=repository.options.has_own_ceilings,
    )


def _for_team(found: dict[Finding, Problem], repository: Repository) -> dict[Finding, Finding]:
    """Without what concerns only other hosts, or only follows from another finding."""
    misplaced = {finding.file for finding in found if finding.code == "misplaced-frontmatter"}
    worded = {}
    for finding, problem in found.items():
        if finding.file in misplaced and finding.code == "unused-knowledge":
            continue
        for_team = problem.for_team if isinstance(problem, HostProblem) else problem
        if for_team:
            worded[finding] = from_problem(for_team, repository.project)
    return worded


def _problems(repository: Repository) -> Iterator[Problem]:
    yield from declarations.problems(repository)
    yield from shadowing.problems(repository)
    yield from headers.problems(repository)
    yield from rule_keys.problems(repository)
    yield from settings.problems(repository)
    yield from scopes.problems(repository)
    yield from links.problems(repository)
    yield from _manifest_problems(repository)
    yield from checkout.problems(repository)
    yield from sizes.problems(repository)
    yield from hygiene.problems(repository)
    yield from drift(repository.project)
    yield from block.drift(repository.project)
    # Last comes what the delivering code noted on the way, but for two codes that are said more fully above.
    for view in repository.views:
        for problem in view.problems:
            if problem.code not in ("frontmatter", "manifest") and not _is_passed_over(problem, repository):
                yield problem


def _is_passed_over(problem: Problem, repository: Repository) -> bool:
    is_in_scope = repository.page(problem.file) is not None or problem.file in repository.named
    return problem.code.startswith("rule-") and not is_in_scope and repository.is_passed_over(problem.file)


def _manifest_problems(repository: Repository) -> Iterator[Problem]:
    """Every knowledge.yaml, by the rules of `kload map check`."""
    locator = Reader(repository.project)
    paths = [locator.locate()]
    yield from locator.problems
    for name in repository.files:
        is_manifest = name.endswith("/" + NAME) and not pages.is_test_data(name)
        if is_manifest and not repository.gitignore.covers(name):
            paths.append(repository.path(name))
    for path in dict.fromkeys(paths):
        if not path:
            continue
        reader = Reader(repository.project)
        manifest = reader.read(path)
        if manifest is None or manifest.is_manifest:
            yield from conformance.problems(path, reader)


def _early_stops(repository: Repository, problems: list[Problem]) -> Iterator[_EarlyStop]:
    if not repository.listing.complete:
        message = (
            f"holds more than {MAX_ENTRIES:,} files and folders that git does not ignore; the rest are not "
            "read, so globs that match nothing, cited paths and unused knowledge are not judged"
        )
        yield _EarlyStop(Problem(repository.root, 1, "limit", message), _NEED_EVERY_PROJECT_FILE)
    folders = [each.file for each in problems if each.code == "limit" and os.path.isdir(each.file)]
    if folders:
        message = (
            f"not all of {repository.project.shown(min(folders))} is read, so names that lead nowhere and "
            "unused knowledge are not judged"
        )
        yield _EarlyStop(Problem(repository.root, 1, "limit", message), _NEED_EVERY_FOLDER_OF_KNOWLEDGE)


def _located(path: str) -> str:
    """Absolute, and without links but for a file that is itself one."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def _root_of(places: list[str]) -> str:
    roots = set()
    for place in places:
        folder = place if os.path.isdir(place) else os.path.dirname(place)
        roots.add(project_chain(folder)[-1])
    widest = min(roots, key=len)
    if all(is_inside(root, widest) for root in roots):
        return widest
    here = project_chain(os.getcwd())[-1]
    if all(is_inside(root, here) for root in roots):
        return here
    raise SeveralProjects("these paths lie in different projects; check one project at a time")


def _within(path: str, places: list[str]) -> bool:
    return any(is_inside(path, place) for place in places)
