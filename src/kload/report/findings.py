"""The findings of `kload check`, less whatever their messages quote of a file's text."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import groupby

from kload.check import linter
from kload.check.codes import ERROR
from kload.check.findings import Finding
from kload.report.redaction import Redact

# Messages that hold only names, paths, globs, keys and figures. That of any other code is withheld.
_PLAIN = {
    *("unresolved", "home-only", "unknown-skill", "unknown-group", "group-cycle", "refused", "unreadable"),
    *("limit", "duplicate-name", "shadowed", "unused-knowledge", "sync-drift", "host-drops", "stale-block"),
    *("rule-key", "rule-value", "invalid", "config-syntax", "config-key", "config-value"),
    *("glob-matches-nothing", "glob-matches-all", "broken-link", "broken-path", "empty-submodule"),
    *("symlink-as-text", "over-capacity", "skill-cut", "skill-listing", "hidden-instructions"),
    *("always-on-size", "skill-size", "block-size", "secret", "hidden-text", "invisible-character"),
}
_QUOTED = re.compile(r"""(?<!\w)['"].*['"]""")
_QUOTATIONS = {
    "agents-md-cut": re.compile(r"(?<= on): .*"),
    "declaration": _QUOTED,
    # A line of prose in the frontmatter passes for a key.
    "frontmatter": re.compile(rf"(?<=value of )\S+ .+(?= starts with| holds a colon)|{_QUOTED.pattern}"),
    "manifest": _QUOTED,
    "manifest-warning": _QUOTED,
}
_WITHHELD = "kload check has the message, which may quote the file"


def by_code(root: str, redact: Redact) -> list[list[Finding]]:
    """Errors first."""
    found = [
        replace(finding, file=redact(finding.file), message=redact(_message(finding)))
        for finding in linter.findings(root)
    ]
    found.sort(key=lambda finding: (finding.severity != ERROR, finding.code))
    return [list(group) for _, group in groupby(found, lambda finding: finding.code)]


def _message(finding: Finding) -> str:
    if finding.code in _QUOTATIONS:
        return _QUOTATIONS[finding.code].sub("…", finding.message)
    return finding.message if finding.code in _PLAIN else _WITHHELD
