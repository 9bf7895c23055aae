"""Globs and triggers that match nothing, and rules that look scoped but apply to everything."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kload.check.findings import titles
from kload.check.pages import LINT_FACTS, Page, PageKind
from kload.check.repository import Repository
from kload.formats import frontmatter, globs
from kload.model import Problem
from kload.project.config import switch
from kload.rules import FORMATS, Rule, Subject, Trigger, native, verdicts
from kload.rules.triggers import Always, Extension, PathGlob
from kload.store import is_inside
from kload.store.text import folded_name

if TYPE_CHECKING:
    from kload.model import Dialect

_GLOB_KEYS: dict[PageKind, str] = {
    "knowledge": "paths",
    "claude-rules": "paths",
    "cursor-rules": "globs",
    "copilot-instructions": "applyto",
}
_DIALECTS: dict[str, Dialect] = {kind: each.dialect for kind, each in FORMATS.items()}
_MEANT_AS_PATHS = ("globs", "glob", "path", "applyto")
# A glob that matches these made-up paths matches everything.
_PATH_WITHOUT_DOT = ["q0"]
_PATHS_WITH_DOT = (["q1", "q2.q3"], ["q4", "q5", "q6.q7"])
# What makes a glob match under kload, but not under the tool whose rule it is.
_UNORTHODOX = {"claude-rules": "the leading ./", "copilot-instructions": "a leading or trailing /"}


def problems(repository: Repository) -> Iterator[Problem]:
    for rule in repository.rules:
        if rule.kind in (*_GLOB_KEYS, "listed") and not rule.values(Always):
            yield from _unmatched_globs(rule, repository)
        if rule.options.changed:
            yield from _unmatched_globs(_with_changed_as_paths(rule, repository), repository)
        if verdicts.needs_session_inside(rule, repository.project):
            package = repository.project.shown(rule.base)
            message = f"with no paths, it fires only in a session that starts inside {package}/"
            yield Problem(rule.origin, rule.line, "package-rule", message)
        if rule.kind == "listed":
            yield from _universal(rule.origin, rule.line, rule.values(PathGlob), rule.format.dialect)
    for page in repository.of_kind(*_GLOB_KEYS):
        yield from _unscoped(page)
    for host, facts in LINT_FACTS.items():
        endings = tuple(f"/{name}" for name in facts.exclusion_files)
        for path in [repository.path(name) for name in repository.files if f"/{name}".endswith(endings)]:
            if not repository.is_passed_over(path):
                yield from _relative_exclusions(path, host, repository)


def _relative_exclusions(path: str, host: str, repository: Repository) -> Iterator[Problem]:
    key, text = LINT_FACTS[host].exclusion_key, native.text_of(path, repository.project)
    try:
        patterns = json.loads(text)[key]
    except (ValueError, KeyError, TypeError, RecursionError):
        return
    for pattern in patterns if isinstance(patterns, list) else ():
        if not isinstance(pattern, str) or pattern.startswith(("**", "/", "!")) or os.path.isabs(pattern):
            continue
        place = max(text.find(json.dumps(pattern, ensure_ascii=False), text.find(key)), 0)
        meant = "**/" + pattern.removeprefix("./").removeprefix("~/")
        message = f"{titles([host])} ignores {pattern} in {key}, and loads those files; write {meant}"
        yield Problem(path, text.count("\n", 0, place) + 1, "relative-exclude", message)


def _with_changed_as_paths(rule: Rule, repository: Repository) -> Rule:
    page = repository.page(rule.origin)
    patterns = [PathGlob(each, _line_of_changed(each, page) if page else 1) for each in rule.options.changed]
    return rule.replace(triggers=tuple(patterns))


def _line_of_changed(pattern: str, page: Page) -> int:
    written = page.head.fields.get("changed")
    for index, item in enumerate(written if isinstance(written, list) else ()):
        if pattern in frontmatter.strings(item):
            return page.head.lines.get(("changed", index), page.line_of("changed"))
    return page.line_of("changed")


def _unmatched_globs(rule: Rule, repository: Repository) -> Iterator[Problem]:
    """A list of globs often names more kinds of file than a project has, so one match is enough."""
    scoped = [trigger for trigger in rule.triggers if isinstance(trigger, (PathGlob, Extension))]
    dialect = rule.format.dialect
    if not scoped:
        return
    if not _matches_a_file(rule, repository):
        patterns = ", ".join(trigger.value for trigger in scoped)
        yield Problem(rule.origin, scoped[0].line, "glob-matches-nothing", _no_match(patterns, repository))
        return
    for trigger in scoped:
        pattern, line = trigger.value, trigger.line
        if not isinstance(trigger, PathGlob) or globs.is_negative(pattern, dialect):
            continue
        if rule.kind in _UNORTHODOX and not globs.is_orthodox(pattern, dialect):
            message = f"with {_UNORTHODOX[rule.kind]}, only kload matches {pattern}"
            yield Problem(rule.origin, line, "glob-matches-nothing", message)
        elif _names_a_place(pattern):
            alone = rule.replace(triggers=(trigger,))
            if not _matches_a_file(alone, repository):
                yield Problem(rule.origin, line, "glob-matches-nothing", _no_match(pattern, repository))


def _no_match(patterns: str, repository: Repository) -> str:
    but = ", unless git ignores it" if repository.listing.without_ignored else ""
    return f"no file matches {patterns}{but}"


def _names_ignored_files(trigger: Trigger, repository: Repository) -> bool:
    """As `**/*.gen.ts` may. That matters where such files were not listed."""
    pattern = trigger.value
    name = f"*.{pattern.lstrip('.')}" if isinstance(trigger, Extension) else pattern.lstrip("/")
    return repository.listing.without_ignored and repository.gitignore.covers(re.sub(r"\*+|\?", "x", name))


def _is_in_ignored_folder(pattern: str, rule: Rule, repository: Repository) -> bool:
    """A folder that is built or installed is missing in CI, and is not searched where it exists."""
    spelled = globs.unsigned(pattern, rule.format.dialect, rule.base)
    literal_start = re.split(r"[*?{\[]", spelled.removeprefix("**/"))[0]
    folder = literal_start.rpartition("/")[0].strip("/")
    place = os.path.normpath(os.path.join(rule.base or repository.root, folder, "any file"))
    if not folder or not is_inside(place, repository.root):
        return False
    return repository.gitignore.covers(repository.project.shown(place))


def _matches_a_file(rule: Rule, repository: Repository) -> bool:
    if not repository.listing.complete:
        return True  # the linter says that this is not judged
    dialect = rule.format.dialect
    for trigger in rule.triggers:
        if not isinstance(trigger, (PathGlob, Extension)):
            continue
        pattern = trigger.value
        is_positive_glob = isinstance(trigger, PathGlob) and not globs.is_negative(pattern, dialect)
        if is_positive_glob and _is_in_ignored_folder(pattern, rule, repository):
            return True
        if _names_ignored_files(trigger, repository):
            return True
        for name in _candidates(globs.unsigned(pattern, dialect, rule.base), repository.files):
            if trigger.fired(rule, Subject(repository.path(name))):
                return True
    return False


def _candidates(pattern: str, names: list[str]) -> list[str]:
    """Globs are slow, so only the files whose names hold a pattern's literal pieces are tried."""
    without_choices = re.sub(r"[{\[].*[}\]]", "*", folded_name(pattern))
    pieces = set(re.split(r"[*?/\\]", without_choices)) - {"", "."}
    for piece in sorted(pieces, key=len, reverse=True):
        names = [name for name in names if piece in folded_name(name)]
    return names


def _names_a_place(pattern: str) -> bool:
    return "/" in pattern and not pattern.startswith(("*", "{"))


def _unscoped(page: Page) -> Iterator[Problem]:
    fields = page.head.fields
    key = _GLOB_KEYS[page.kind]
    wrong_keys = [name for name in _MEANT_AS_PATHS if fields.get(name)]
    if page.kind == "claude-rules" and wrong_keys and not fields.get("paths"):
        spelled = page.head.spellings[wrong_keys[0]]
        message = f"Claude Code knows `paths`, not `{spelled}`, so this rule always loads; rename the key"
        yield Problem(page.path, page.line_of(wrong_keys[0]), "glob-matches-all", message)
    patterns = frontmatter.strings(fields.get(key))
    # Alone, `applyTo: "**"` is Copilot's way of saying "always".
    is_idiom = page.kind == "copilot-instructions" and len(patterns) == 1
    is_always_on = switch(fields.get("always")) or switch(fields.get("alwaysapply"))
    is_narrowed = page.kind == "knowledge" and any(
        fields.get(key) for key in ("contains", "touches", "guard")
    )
    if not (is_idiom or is_always_on or is_narrowed):
        yield from _universal(page.path, page.line_of(key), patterns, _DIALECTS[page.kind])


def _universal(file: str, line: int, patterns: list[str], dialect: Dialect) -> Iterator[Problem]:
    if any(globs.is_negative(pattern, dialect) for pattern in patterns):
        return
    for pattern in patterns:
        paths = list(_PATHS_WITH_DOT)
        if not pattern.endswith("*.*"):  # which is meant as every file
            paths.append(_PATH_WITHOUT_DOT)
        try:
            if all(globs.covers(pattern, dialect, path) for path in paths):
                yield Problem(file, line, "glob-matches-all", f"{pattern} matches every file")
                return
        except ValueError:
            continue  # reported where the rule is read
