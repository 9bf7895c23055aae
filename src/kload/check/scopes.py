"""Globs that match nothing, and rules that look scoped but apply to everything."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload import rules
from kload.check.pages import Page
from kload.check.repository import Repository
from kload.formats import frontmatter, globs
from kload.model import Problem
from kload.project.keys import switch
from kload.rules import ALWAYS, EXTENSION, PATH, Rule
from kload.rules.matching import for_path
from kload.store.places import is_inside

_GLOB_KEYS = {
    rules.KNOWLEDGE: "paths",
    rules.CLAUDE_RULES: "paths",
    rules.CURSOR_RULES: "globs",
    rules.COPILOT_INSTRUCTIONS: "applyto",
}
_MEANT_AS_PATHS = ("globs", "glob", "path", "applyto")
_UNRELATED_PATHS = (["q0"], ["q1", "q2.q3"], ["q4", "q5", "q6.q7"])


def problems(repository: Repository) -> Iterator[Problem]:
    for rule in repository.rules:
        if rule.kind in (*_GLOB_KEYS, rules.LISTED) and not rule.values(ALWAYS):
            yield from _idle(rule, repository)
        if rule.kind == rules.LISTED:
            yield from _universal(rule.origin, rule.line, rule.values(PATH), rule.kind)
    for page in repository.of_kind(*_GLOB_KEYS):
        yield from _unscoped(page)


def _idle(rule: Rule, repository: Repository) -> Iterator[Problem]:
    """A list of globs often names more kinds of file than a project has, so one match is enough."""
    scoped = [trigger for trigger in rule.triggers if trigger[0] in (PATH, EXTENSION)]
    dialect = globs.DIALECTS[rule.kind]
    if not scoped:
        return
    if not _matches_a_file(rule, repository):
        patterns = ", ".join(value for _, value, _ in scoped)
        yield Problem(rule.origin, scoped[0][2], "glob-matches-nothing", _no_match(patterns, repository))
        return
    for kind, pattern, line in scoped:
        if kind != PATH or globs.is_negative(pattern, dialect):
            continue
        if rule.kind in (rules.CLAUDE_RULES, rules.COPILOT_INSTRUCTIONS) and not globs.is_orthodox(
            pattern, dialect
        ):
            cure = "the leading ./" if rule.kind == rules.CLAUDE_RULES else "a leading or trailing /"
            yield Problem(
                rule.origin, line, "glob-matches-nothing", f"with {cure}, only kload matches {pattern}"
            )
        elif _names_a_place(pattern):
            alone = Rule(rule.kind, rule.name, rule.path, rule.origin, [(kind, pattern, line)], rule.base)
            if not _matches_a_file(alone, repository):
                yield Problem(rule.origin, line, "glob-matches-nothing", _no_match(pattern, repository))


def _no_match(patterns: str, repository: Repository) -> str:
    but = ", unless git ignores it" if repository.listing.without_ignored else ""
    return f"no file matches {patterns}{but}"


def _names_ignored_files(kind: str, pattern: str, repository: Repository) -> bool:
    """As `**/*.gen.ts` may. That matters where such files were not listed."""
    name = f"*.{pattern.lstrip('.')}" if kind == EXTENSION else pattern.lstrip("/")
    return repository.listing.without_ignored and repository.gitignore.covers(re.sub(r"\*+|\?", "x", name))


def _is_out_of_sight(pattern: str, rule: Rule, repository: Repository) -> bool:
    """A folder that is built or installed is missing in CI, and is not searched where it exists."""
    spelled = globs.unsigned(pattern, globs.DIALECTS[rule.kind], rule.base)
    folder = re.split(r"[*?{\[]", spelled.removeprefix("**/"))[0].rpartition("/")[0].strip("/")
    place = os.path.normpath(os.path.join(rule.base or repository.root, folder, "any file"))
    return (
        bool(folder)
        and is_inside(place, repository.root)
        and repository.gitignore.covers(repository.project.shown(place))
    )


def _matches_a_file(rule: Rule, repository: Repository) -> bool:
    """Globs are slow, so only the files that hold a pattern's literal pieces are tried."""
    if not repository.listing.complete:
        return True  # the linter says that this is not judged
    for kind, pattern, _ in rule.triggers:
        if (
            kind == PATH
            and not globs.is_negative(pattern, globs.DIALECTS[rule.kind])
            and _is_out_of_sight(pattern, rule, repository)
        ):
            return True
        if kind in (PATH, EXTENSION):
            if _names_ignored_files(kind, pattern, repository):
                return True
            spelled = globs.unsigned(pattern, globs.DIALECTS[rule.kind], rule.base).lower()
            pieces = re.split(r"[*?/\\]", re.sub(r"[{\[].*[}\]]", "*", spelled))
            names = repository.files
            for piece in sorted(set(pieces) - {"", "."}, key=len, reverse=True):
                names = [name for name in names if piece in name.lower()]
            if any(for_path(rule, repository.path(name)) for name in names):
                return True
    return False


def _names_a_place(pattern: str) -> bool:
    return "/" in pattern and not pattern.startswith(("*", "{"))


def _unscoped(page: Page) -> Iterator[Problem]:
    fields, key = page.head.fields, _GLOB_KEYS[page.kind]
    wrong = next(filter(fields.get, _MEANT_AS_PATHS), "")
    if page.kind == rules.CLAUDE_RULES and wrong and not fields.get("paths"):
        spelled = page.head.spellings[wrong]
        message = f"Claude Code knows `paths`, not `{spelled}`, so this rule always loads; rename the key"
        yield Problem(page.path, page.line_of(wrong), "glob-matches-all", message)
    patterns = frontmatter.strings(fields.get(key))
    # Alone, `applyTo: "**"` is Copilot's way of saying "always".
    is_idiom = page.kind == rules.COPILOT_INSTRUCTIONS and len(patterns) == 1
    if not is_idiom and not any(switch(fields.get(always)) for always in ("always", "alwaysapply")):
        yield from _universal(page.path, page.line_of(key), patterns, page.kind)


def _universal(file: str, line: int, patterns: list[str], kind: str) -> Iterator[Problem]:
    dialect = globs.DIALECTS[kind]
    if any(globs.is_negative(pattern, dialect) for pattern in patterns):
        return
    for pattern in patterns:
        try:
            if all(
                globs.covers(pattern, dialect, path) for path in _UNRELATED_PATHS[pattern.endswith("*.*") :]
            ):
                yield Problem(file, line, "glob-matches-all", f"{pattern} matches every file")
                return
        except ValueError:
            continue  # reported where the rule is read
