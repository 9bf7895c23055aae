"""All the rules of a repository, and how much of it each covers. This walks the project, unlike the hook."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from kload import rules
from kload.formats import frontmatter
from kload.project import Project
from kload.project.gitignore import GitIgnore
from kload.rules import ALWAYS, PATH, Rule, names, nested, options, shelves
from kload.rules.coverage import Coverage
from kload.store import files
from kload.store.text import tokens

MAX_ENTRIES = 300_000
BUDGET_TOKENS = 16_000  # proposed for all rules in one context
BROAD_TOKENS = 8_000  # of which rules that apply to nearly everything may take this much
_BROAD_SHARE = 0.9
_UNWALKED = nested.FOREIGN_FOLDERS | {"__pycache__", ".hg", ".svn", ".tox", ".mypy_cache", ".next", "venv"}
# Hosts read these whether or not git ignores them.
_HOST_FOLDERS = (
    ".claude/",
    ".agents/",
    ".codex/",
    ".cursor/",
    ".gemini/",
    ".github/",
    ".grok/",
    ".opencode/",
)
_PERSONAL_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")


@dataclass
class Listing:
    files: list[str]  # from the root, with forward slashes
    complete: bool
    without_ignored: bool


@dataclass
class Listed:
    """One of another tool's rule files."""

    name: str
    source: str
    tokens: int
    matches: int | None  # how many of the project's files; None if unknown, or not scoped by path
    always: bool
    excluded: bool


@dataclass
class Proposal:
    files: list[Listed]
    config: dict[str, Any]  # for kload.json


def every(project: Project, every_source: bool = False) -> list[Rule]:
    """`every_source` takes in the other tools' files that `ruleSources` does not list."""
    chosen = options.of(project)
    kinds = set(rules.SOURCE_OF) if every_source else chosen.bridged_kinds
    found = [rule for shelf in shelves.every(kinds, chosen, project) for rule in shelf.rules()]
    for rule in found:
        rule.path = rule.path or names.path(rule, project)
    found += nested.at_start(kinds, project)
    marks = ("/CLAUDE.md", "/AGENTS.md", ".mdc")
    folders: dict[str, None] = {}
    for name in project_files(project) if kinds else ():
        if name.endswith(marks):
            leading = name.partition(".cursor/rules/")[0].split("/")
            folders |= dict.fromkeys(nested.folders_along(leading, project))
    return found + [rule for folder in folders for rule in nested.in_folder(folder, kinds, project)]


def project_files(project: Project) -> list[str]:
    return listing(project).files


def listing(project: Project) -> Listing:
    """Links, dependencies and nested worktrees are passed over.

    A rule may be about generated files, so what git ignores is left out only where there is no room for it.
    """

    def list_files() -> Listing:
        everything = _walk(project, None)
        return everything if everything.complete else _walk(project, GitIgnore(project))

    return project.once("project files", list_files)


def _walk(project: Project, gitignore: GitIgnore | None) -> Listing:
    found = Listing([], complete=True, without_ignored=gitignore is not None)
    entries = 0
    for folder, below, here in os.walk(project.root):
        prefix = "" if folder == project.root else project.shown(folder) + "/"
        skipped = _UNWALKED | {"worktrees"} if prefix.endswith(".claude/") else _UNWALKED
        below[:] = sorted(name for name in below if name not in skipped)
        names = [prefix + name for name in sorted(here) if name != ".git"]
        if gitignore and not prefix.startswith(_HOST_FOLDERS):
            below[:] = [
                name
                for name in below
                if f"{prefix}{name}/" in _HOST_FOLDERS or not gitignore.covers_folder(prefix + name)
            ]
            names = [name for name in names if name in _PERSONAL_FILES or not gitignore.covers(name)]
        found.files += names
        entries += len(names) + len(below)
        if entries > MAX_ENTRIES:
            found.complete = False
            break
    return found


def proposal(project: Project) -> Proposal:
    """What to bridge. Of the rules that would always load, the largest are excluded until the rest fit."""
    among = project_files(project)
    coverage = Coverage(among, project)
    listed = []
    own_tokens = 0  # of rules that load already, which a new budget must not displace
    for rule in every(project, every_source=True):
        if rule.kind in rules.SOURCE_OF and rule.by_project:
            always = bool(rule.values(ALWAYS))
            matches = coverage.count(rule) if rule.values(PATH) and not always else None
            matches = matches if rule.triggers else 0
            listed.append(
                Listed(rule.name, rules.SOURCE_OF[rule.kind], _cost(rule, project), matches, always, False)
            )
        elif rule.path and rule.values(ALWAYS):
            own_tokens += _cost(rule, project)
    broad = [each for each in listed if each.always or (each.matches or 0) > _BROAD_SHARE * len(among)]
    spent = 0
    for each in sorted(broad, key=lambda each: each.tokens):
        spent += each.tokens
        each.excluded = spent > BROAD_TOKENS
    if not listing(project).complete:
        for each in listed:
            each.matches = None  # a count of some of the files would mislead
    largest = max((each.tokens for each in listed if not each.excluded), default=0)
    budget = max(BUDGET_TOKENS, BROAD_TOKENS + largest) + own_tokens
    budget += -budget % 1_000
    config = {
        "ruleSources": [source for source in rules.BRIDGED if any(each.source == source for each in listed)],
        "exclude": [each.name for each in listed if each.excluded],
        "maxTokens": budget if listed and not options.of(project).layer_of("maxTokens") else 0,
    }
    return Proposal(listed, {key: value for key, value in config.items() if value})


def _cost(rule: Rule, project: Project) -> int:
    if described := rule.values(rules.DESCRIPTION):
        return tokens(len(f"- {rule.name}: {described[0]}".encode()))
    try:
        text = "" if project.refusal(rule.path) else files.read_text(rule.path)
    except OSError:
        return 0
    return tokens(len(frontmatter.split(text)[1].encode("utf-8", "replace")))
