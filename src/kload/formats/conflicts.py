"""The markers that git leaves in a file that it could not merge."""

from __future__ import annotations

import re

from kload.formats import markdown

# Not the ======= between them, which also underlines a heading; nor the edit format of coding agents.
_MARKER = re.compile(r"^(?:<{7}|>{7}) (?!(?:SEARCH|REPLACE)\s*$)[^\s>]", re.MULTILINE)
_ABOUT_CONFLICTS = re.compile(r"^(?![<>]{7}).*?(?:conflict|<{7})", re.MULTILINE | re.IGNORECASE)


def first_marker(text: str) -> int:
    """Its line, or 0. In a text that speaks of conflicts, those in a code block are samples."""
    if not _MARKER.search(text):
        return 0
    has_samples = bool(_ABOUT_CONFLICTS.search(text))
    line = 1
    for is_code, run in markdown.blocks(text):
        marker = _MARKER.search(run)
        if marker and not (is_code and has_samples):
            return line + run.count("\n", 0, marker.start())
        line += run.count("\n") + 1
    return 0
