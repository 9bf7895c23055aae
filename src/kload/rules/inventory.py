"""All the rules of a repository, and how much of it each covers. This walks the project, unlike the hook."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain

from kload import registry
from kload.formats import essence, frontmatter, globs
from kload.model import Situation, Want
from kload.project import Project, folders, listing, once_for_all_hosts
from kload.project.config import RULE_SOURCES
from kload.project.names import covers
from kload.rules import FORMATS, Hit, Rule, bridged_kinds, index, listed_files, native, select, triggers
from kload.rules.triggers import Always, Description, PathGlob
from kload.store.text import folded_name, tokens

BUDGET_TOKENS = 16_000  # proposed for all rules in one context
BROAD_TOKENS = 8_000  # of which rules that apply to nearly everything may take this much
_BROAD_SHARE = 0.9
_PERSONAL_FILES = ("agents.override.md", "claude.local.md")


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
    own = [folder for folder in found if project.checkout_of(folder) == project.root]
    return [folder for folder in own if folder not in project.chain]


def every_want(project: Project) -> list[Want]:
    """As if each rule's first trigger had fired."""
    hits = []
    for rule in every(project):
        listed_files.unmet_condition(rule, project)  # which may ask for trust
        if rule.triggers and rule.path:
            hits.append(Hit(rule, rule.triggers[0]))
    return select.wants(hits, Situation(), project)


def survey_hosts_own(project: Project) -> None:
    native.survey(_packages(project), project)


def is_personal(path: str) -> bool:
    """Such a file is never committed, so no committed file may name it."""
    return os.path.basename(path).lower() in _PERSONAL_FILES


@dataclass(frozen=True)
class Bridgeable:
    """One of another tool's rule files."""

    name: str
    source: str
    tokens: int  # with its imports
    matches: int | None  # how many of the project's files; None if unknown, or not scoped by path
    always: bool
    excluded: bool  # by kload's own `exclude`
    copy_of: str  # the name of an earlier file with the same text
    left_out: dict[str, str]  # by host, the setting of the user's that keeps it out there
    has_trigger: bool  # a rule without one is never sent


@dataclass(frozen=True)
class BudgetNeeds:
    """A proposed `maxTokens`, and the two needs of which the greater decided it."""

    standing: int  # the tokens of what always applies and is never excluded for its size
    standing_names: list[str]
    largest_read: int  # the most that is due at one read, with all that is broad
    largest: str  # the rule that adds the most to that

    @property
    def for_standing(self) -> int:
        return BUDGET_TOKENS + self.standing

    @property
    def for_largest_read(self) -> int:
        return self.largest_read * 4 // 3  # a read leaves a quarter free

    @property
    def tokens(self) -> int:
        need = max(self.for_standing, self.for_largest_read)
        return need + -need % 1_000


@dataclass(frozen=True)
class Proposal:
    files: list[Bridgeable]
    config: dict[str, object]  # for kload.json
    budget: BudgetNeeds
    sources: Collection[str]  # those that are bridged with that


@dataclass(frozen=True)
class _Priced:
    rule: Rule
    texts: dict[str, int]  # the tokens of its own text and then of its imports', by what copies share
    matches: int | None
    is_broad: bool  # it applies to nearly everything
    left_out: dict[str, str]

    @property
    def is_left_out(self) -> bool:
        return len(self.left_out) == len(registry.NAMES)


def proposal(project: Project, declined: Collection[str] = ()) -> Proposal:
    """What to bridge, but for the `declined` sources.

    Of the rules that would always load, the largest are excluded until the rest fit.
    """
    config, project_files = project.config, listing.of(project)
    priced = _priced(project, project_files.files)
    going = [each for each in priced if not each.is_left_out and not select.is_excluded(each.rule, project)]
    offered = {each.rule.format.source for each in going if _is_other_tools(each.rule)}
    accepted = [source for source in RULE_SOURCES if source in offered and source not in declined]
    sources = config.rule_sources if config.is_given("ruleSources") else accepted
    going = [each for each in going if each.rule.format.source in ("", *sources)]
    # What kload delivers already stays, and what the user has chosen stands.
    optional = [] if config.is_given("ruleSources") or config.is_given("exclude") else _optional(going)
    excluded = _too_large(optional)
    going = [each for each in going if each.rule.name not in excluded]

    found = []
    first_with: dict[tuple[str, ...], str] = {}
    for each in (each for each in priced if _is_other_tools(each.rule)):
        rule = each.rule
        is_excluded = rule.name in excluded or select.is_excluded(rule, project)
        original = first_with.setdefault(tuple(each.texts), rule.name) if each.texts else rule.name
        found.append(
            Bridgeable(
                rule.name,
                rule.format.source,
                sum(each.texts.values()),
                each.matches if project_files.complete else None,  # a count of some would mislead
                bool(rule.values(Always)),
                is_excluded,
                "" if original == rule.name else original,
                each.left_out,
                bool(rule.triggers),
            )
        )
    proposed: dict[str, object] = {}
    if offered:
        proposed["ruleSources"] = accepted
    if excluded:
        proposed["exclude"] = [each.name for each in found if each.name in excluded]
    budget = _budget(going, optional)
    if accepted and not config.is_given("maxTokens"):
        proposed["maxTokens"] = budget.tokens
    return Proposal(found, proposed, budget, sources)


def matched_files(rule: Rule, project: Project) -> list[str]:
    """Those of the project that the rule's globs match."""
    coverage = _Coverage(listing.of(project).files, project.root)
    return sorted("/".join(names) for names in coverage.of(rule))


def _is_other_tools(rule: Rule) -> bool:
    return bool(rule.format.source) and rule.by_project


def _priced(project: Project, project_files: list[str]) -> list[_Priced]:
    """The other tools' files, and the always-on rules that a new budget must not displace."""
    coverage = _Coverage(project_files, project.root)
    views = [project.afresh(profile) for profile in registry.profiles()]
    found = []
    for rule in every(project, every_source=True):
        always = bool(rule.values(Always))
        if not (_is_other_tools(rule) or (rule.path and always)):
            continue
        matches = None if rule.triggers else 0
        if rule.values(PathGlob) and not always:
            matches = len(coverage.of(rule))
        is_broad = always or (matches or 0) > _BROAD_SHARE * len(project_files)
        reasons = {view.profile.name: native.left_out(rule, Situation(), view) for view in views}
        left_out = {host: reason for host, reason in reasons.items() if reason}
        found.append(_Priced(rule, _texts(rule, project), matches, is_broad, left_out))
    return found


def _texts(rule: Rule, project: Project) -> dict[str, int]:
    descriptions = rule.values(Description)
    if descriptions:
        return {rule.name: tokens(len(f"- {rule.name}: {descriptions[0]}".encode()))}
    found = {}
    for each in (rule, *select.imports_of(rule, project)):
        text = native.text_of(each.path, project, each.asker)
        is_out = each.is_import and (
            select.is_excluded(each, project) or native.left_out(each, Situation(), project)
        )
        key = "" if is_out else essence.key_of(text)
        if key:
            found[key] = tokens(len(frontmatter.split(text)[1].encode("utf-8", "replace")))
    return found


def _total(rules: Iterable[_Priced]) -> int:
    """Each text counts once."""
    texts: dict[str, int] = {}
    for each in rules:
        texts |= each.texts
    return sum(texts.values())


def _optional(going: list[_Priced]) -> list[list[_Priced]]:
    """The rules that their size may exclude, in groups that share a text and so go or stay together.

    An instruction file such as AGENTS.md is a team's main text, and stays at any size.
    """
    groups: list[list[_Priced]] = []
    for each in going:
        sharing = [group for group in groups if any(each.texts.keys() & other.texts for other in group)]
        groups = [group for group in groups if not any(group is shared for shared in sharing)]
        groups.append([*chain.from_iterable(sharing), each])

    def is_optional(each: _Priced) -> bool:
        return each.is_broad and _is_other_tools(each.rule) and not each.rule.format.files

    return [group for group in groups if all(map(is_optional, group))]


def _too_large(groups: list[list[_Priced]]) -> set[str]:
    spent = 0
    excluded: set[str] = set()
    for group in sorted(groups, key=_total):
        spent += _total(group)
        if spent > BROAD_TOKENS:
            excluded.update(each.rule.name for each in group)
    return excluded


def _budget(going: list[_Priced], optional: list[list[_Priced]]) -> BudgetNeeds:
    """With room for all that is broad and the most that one read adds: a rule, or a whole package's."""
    optional_names = {each.rule.name for group in optional for each in group}
    broad = [each for each in going if each.is_broad]
    together: dict[str, list[_Priced]] = {}
    for each in going:
        is_for_its_folder = each.rule.values(PathGlob) == ["**"]
        together.setdefault(each.rule.base if is_for_its_folder else each.rule.path, []).append(each)
    at_once = max(together.values(), key=lambda rules: (_total(broad + rules), _total(rules)), default=[])
    largest = max(at_once, key=lambda each: _total([each])).rule.name if at_once else ""
    standing = [each for each in broad if each.rule.name not in optional_names]
    return BudgetNeeds(
        _total(standing), [each.rule.name for each in standing], _total(broad + at_once), largest
    )


class _Coverage:
    """Which files a rule's globs match, quickly enough for tens of thousands of files."""

    def __init__(self, project_files: list[str], root: str) -> None:
        self._root = root
        self._filed: dict[str, list[tuple[str, ...]]] = {}  # paths, by the keys of the rules' index
        self._matches: dict[tuple[str, str, str], set[tuple[str, ...]]] = {}
        for file in project_files:
            names = file.split("/")
            for key in triggers.keys_of_path(names):
                self._filed.setdefault(key, []).append(tuple(names))

    def of(self, rule: Rule) -> set[tuple[str, ...]]:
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
        return covered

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
