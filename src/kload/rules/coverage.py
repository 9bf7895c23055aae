"""How many of a project's files a rule's globs match, quickly enough for tens of thousands of files."""

from __future__ import annotations

from kload.formats import globs
from kload.project import Project
from kload.rules import PATH, Rule, indexing, matching, shelves


class Coverage:
    def __init__(self, files: list[str], project: Project) -> None:
        """`files` are from the project's root, with forward slashes."""
        self._root = project.root
        self._filed: dict[str, list[tuple[str, ...]]] = {}
        self._covered: dict[tuple[str, str, str], set[tuple[str, ...]]] = {}
        for names in (file.split("/") for file in files):
            path = tuple(names)
            for key in shelves.keys_of(names):
                self._filed.setdefault(key, []).append(path)

    def count(self, rule: Rule) -> int:
        dialect = globs.DIALECTS[rule.kind]
        found: set[tuple[str, ...]] = set()
        for pattern in rule.values(PATH):
            if (key := (pattern, dialect, rule.base)) not in self._covered:
                self._covered[key] = self._matches(pattern, dialect, rule)
            found = (
                found - self._covered[key]
                if globs.is_negative(pattern, dialect)
                else found | self._covered[key]
            )
        return len(found)

    def _matches(self, pattern: str, dialect: str, rule: Rule) -> set[tuple[str, ...]]:
        base = tuple(matching.names_from(self._root, rule.base))
        keys = {"/" + base[-1].lower()} if base else set(indexing.path_keys(PATH, pattern, rule, self._filed))
        pattern, depth = globs.unsigned(pattern, dialect, rule.base), len(base)
        return {
            path
            for key in keys
            for path in self._filed.get(key, ())
            if path[:depth] == base and path[depth:] and globs.covers(pattern, dialect, path[depth:])
        }
