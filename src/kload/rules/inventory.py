"""All the rules of a repository, and how much of it each covers. This walks the project, unlike the hook."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace

from kload.formats import frontmatter, globs
from kload.model import Situation, Want
from kload.project import Project, folders, listing, once_for_all_hosts
from kload.project.config import RULE_SOURCES
from kload.project.names import covers
from kload.rules import FORMATS, Hit, Rule, bridged_kinds, index, listed_files, select, triggers
from kload.rules.triggers import Always, Description, PathGlob
from kload.store import files
from kload.store.text import folded_name, tokens

BUDGET_TOKENS = 16_000  # proposed for all rules in one context
BROAD_TOKENS = 8_000  # of which rules that apply to nearly everything may take this much
_BROAD_SHARE = 0.9


def every(project: Project, every_source: bool = False) -> list[Rule]:
    """`every_source` takes in the other tools' files that `ruleSources` does not list."""
    bridged = bridged_kinds(RULE_SOURCES if every_source else project.config.rule_sources)
    found = []
    for each in index.every(project, bridged):
        for rule in each.rules():
            found.append(rule if rule.path else listed_files.with_path(rule, project))
    found = [rule for rule in found if not index.is_replaced(rule, project)]
    found += index.in_session_folders(project, bridged)
    for folder in _packages(project):
        found += index.in_package(project, folder, bridged)
    return found


@once_for_all_hosts
def _packages(project: Project) -> list[str]:
    """The folders with rule files of their own, but for those from the root down to the session's."""
    names = tuple("/" + name for each in FORMATS.values() for name in each.files)
    names += tuple("/" + name for name in folders.instruction_names())
    places = [f"/{each.folder}/" for each in FORMATS.values() if each.folder]
    found: dict[str, None] = {}
    for name in listing.of(project).files:
        if name.endswith(names) or any(place in name for place in places):
            found |= dict.fromkeys(
                folders.packages_along(os.path.join(project.root, *name.split("/")), project.root)
            )
    return [folder for folder in found if folder not in project.chain]


def every_want(project: Project) -> list[Want]:
    """As if each rule's first trigger had fired."""
    hits = []
    for rule in every(project):
        listed_files.unmet_condition(rule, project)  # which may ask for trust
        if rule.triggers and rule.path:
            hits.append(Hit(rule, rule.triggers[0]))
    return select.wants(hits, Situation(), project)


@dataclass(frozen=True)
class Bridgeable:
    """One of another tool's rule files."""

    name: str
    source: str
    tokens: int
    matches: int | None  # how many of the project's files; None if unknown, or not scoped by path
    always: bool
    excluded: bool = False


@dataclass(frozen=True)
class Proposal:
    files: list[Bridgeable]
    config: dict[str, object]  # for kload.json


def proposal(project: Project) -> Proposal:
    """What to bridge. Of the rules that would always load, the largest are excluded until the rest fit."""
    project_files = listing.of(project)
    coverage = _Coverage(project_files.files, project.root)
    found = []
    own_tokens = 0  # of rules that load already, which a new budget must not displace
    for rule in every(project, every_source=True):
        always = bool(rule.values(Always))
        if rule.format.source and rule.by_project:
            matches = None if rule.triggers else 0
            if rule.values(PathGlob) and not always:
                matches = coverage.count(rule)
            found.append(Bridgeable(rule.name, rule.format.source, _cost(rule, project), matches, always))
        elif rule.path and always:
            own_tokens += _cost(rule, project)
    excluded = _too_broad(found, len(project_files.files))
    found = [replace(each, excluded=each.name in excluded) for each in found]
    if not project_files.complete:
        found = [replace(each, matches=None) for each in found]  # a count of some of the files would mislead
    config: dict[str, object] = {}
    if found:
        config["ruleSources"] = [
            source for source in RULE_SOURCES if any(each.source == source for each in found)
        ]
    if excluded:
        config["exclude"] = [each.name for each in found if each.excluded]
    if found and not project.config.is_given("maxTokens"):
        largest = max((each.tokens for each in found if not each.excluded), default=0)
        budget = max(BUDGET_TOKENS, BROAD_TOKENS + largest) + own_tokens
        config["maxTokens"] = budget + -budget % 1_000
    return Proposal(found, config)


def _too_broad(rules: list[Bridgeable], file_count: int) -> set[str]:
    broad = [each for each in rules if each.always or (each.matches or 0) > _BROAD_SHARE * file_count]
    spent, excluded = 0, set()
    for each in sorted(broad, key=lambda each: each.tokens):
        spent += each.tokens
        if spent > BROAD_TOKENS:
            excluded.add(each.name)
    return excluded


def _cost(rule: Rule, project: Project) -> int:
    descriptions = rule.values(Description)
    if descriptions:
        return tokens(len(f"- {rule.name}: {descriptions[0]}".encode()))
    try:
        text = "" if project.refusal(rule.path) else files.read_text(rule.path)
    except OSError:
        return 0
    return tokens(len(frontmatter.split(text)[1].encode("utf-8", "replace")))


class _Coverage:
    """How many files a rule's globs match, quickly enough for tens of thousands of files."""

    def __init__(self, project_files: list[str], root: str) -> None:
        self._root = root
        self._filed: dict[str, list[tuple[str, ...]]] = {}  # paths, by the keys of the rules' index
        self._matches: dict[tuple[str, str, str], set[tuple[str, ...]]] = {}
        for file in project_files:
            names = file.split("/")
            for key in triggers.keys_of_path(names):
                self._filed.setdefault(key, []).append(tuple(names))

    def count(self, rule: Rule) -> int:
        dialect = rule.format.dialect
        covered: set[tuple[str, ...]] = set()
        for pattern in rule.values(PathGlob):
            key = (pattern, dialect, rule.base)
            if key not in self._matches:
                self._matches[key] = self._matching(pattern, rule)
            if globs.is_negative(pattern, dialect):
                covered -= self._matches[key]
            else:
                covered |= self._matches[key]
        return len(covered)

    def _matching(self, pattern: str, rule: Rule) -> set[tuple[str, ...]]:
        base = tuple(triggers.names_from(self._root, rule.base))
        keys = ["/" + folded_name(base[-1])] if base else PathGlob(pattern, 0).index_keys(rule, self._filed)
        dialect = rule.format.dialect
        pattern = globs.unsigned(pattern, dialect, rule.base)
        found = set()
        for key in set(keys):
            for path in self._filed.get(key, ()):
                below = path[len(base) :]
                if path[: len(base)] == base and below and covers(pattern, dialect, below, rule.base):
                    found.add(path)
        return found
