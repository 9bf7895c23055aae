"""Names, paths and findings as they may stand in a page that leaves this machine."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from kload.check.findings import Finding
from kload.store import home, tilde
from kload.store.text import one_line

Redact = Callable[[str], str]

_PATH_START = r"(?:file://|(?<![\w.~/\\-]))"
_NAME_END = r"(?![\w-]|\.\w)"
_ANY_HOME = r"(?:/home/|/Users/|[A-Za-z]:[/\\]Users[/\\])[^/\\\s]+"  # a link may name a teammate's
_MAX_CHARACTERS = 1_000


def for_project(root: str) -> Redact:
    """Paths come out relative to the project or to `~`, and all text printable."""
    roots = _any_of(root, tilde(root), os.path.realpath(root))
    homes = _any_of(home(), os.path.realpath(home()))
    below_root = re.compile(rf"{_PATH_START}(?:{roots})[/\\]")
    at_root = re.compile(f"{_PATH_START}(?:{roots}){_NAME_END}")
    at_home = re.compile(f"{_PATH_START}(?:{homes}|{_ANY_HOME}){_NAME_END}")

    # Hosts name a folder of their own after the project's path, as in `-home-ann-app`.
    dashed_names = []
    for folder in (root, home()):
        if folder.count(os.sep) > 1:
            dashed_names.append(re.sub(r"[^A-Za-z0-9]", "-", folder))
    dashed = re.compile(rf"(?<=[/\\])-?(?:{_any_of(*dashed_names)})(?![A-Za-z0-9])")
    # A relative link can spell out an absolute path, as in `../../../home/ann`.
    leading_parents = re.compile(rf"(?:\.\./){{0,40}}\.\.(?={_any_of(root, home())}|{_ANY_HOME})")

    @cache
    def redact(text: str) -> str:
        text = dashed.sub("…", text)
        text = leading_parents.sub("", text)
        text = below_root.sub("", text)
        text = at_root.sub(".", text)
        text = at_home.sub("~", text)
        return one_line(text, _MAX_CHARACTERS)

    return redact


def _any_of(*folders: str) -> str:
    """A pattern for these folders, longest first. `/` and `~` give nothing away, and are left out."""
    distinct = {folder for folder in folders if len(folder) > 1}
    if not distinct:
        return "(?!)"  # matches nothing
    longest_first = sorted(distinct, key=len, reverse=True)
    return "|".join(re.escape(folder) for folder in longest_first)


# Findings whose messages hold only names, paths, globs, keys and figures.
_CODES_WITHOUT_QUOTATIONS = {
    *("unresolved", "home-only", "unknown-skill", "unknown-group", "group-cycle", "refused", "unreadable"),
    *("limit", "duplicate-name", "shadowed", "unused-knowledge", "sync-drift", "host-drops", "stale-block"),
    *("rule-key", "rule-value", "invalid", "config-syntax", "config-key", "config-value"),
    *("glob-matches-nothing", "glob-matches-all", "broken-link", "broken-path", "empty-submodule"),
    *("symlink-as-text", "over-capacity", "skill-cut", "skill-listing", "hidden-instructions"),
    *("always-on-size", "skill-size", "block-size", "secret", "hidden-text", "invisible-character"),
    *("conflict-marker", "misplaced-frontmatter", "missing-path", "kload-too-old", "also-a-rule"),
    *("package-rule", "relative-exclude", "block-drift"),
}
_QUOTED = re.compile(r"""(?<!\w)['"].*['"]""")
# Where the messages of other findings quote a file. The message of a code in neither list is withheld.
_QUOTATIONS = {
    "agents-md-cut": re.compile(r"(?<= on): .*"),
    "declaration": _QUOTED,
    # A line of prose in the frontmatter passes for a key.
    "frontmatter": re.compile(rf"(?<=value of )\S+ .+(?= starts with| holds a colon)|{_QUOTED.pattern}"),
    "manifest": _QUOTED,
    "manifest-warning": _QUOTED,
}
_WITHHELD = "kload check has the message, which may quote the file"


def shareable(finding: Finding, redact: Redact) -> Finding:
    """A finding of `kload check`, less whatever its message quotes of a file's text."""
    if finding.code in _QUOTATIONS:
        message = _QUOTATIONS[finding.code].sub("…", finding.message)
    elif finding.code in _CODES_WITHOUT_QUOTATIONS:
        message = finding.message
    else:
        message = _WITHHELD
    return replace(finding, file=redact(finding.file), message=redact(message))
