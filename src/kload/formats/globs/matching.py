"""Matching a parsed glob, without backtracking: at most (pattern length × path length) steps."""

from __future__ import annotations

from kload.formats.globs.parsing import DEEP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kload.formats.globs.parsing import Character, Name


def matches(glob: list[Name], names: Sequence[str]) -> bool:
    """`names` is a path from the root, split at its slashes."""
    if not _name_matches(glob[-1], names[-1]):
        return False
    # A later DEEP can absorb whatever an earlier one could, so only the latest is ever widened.
    at, position, deep_at, deep_position = 0, 0, -1, 0
    while position < len(names):
        if at < len(glob) and glob[at] == DEEP:
            at += 1
            deep_at, deep_position = at, position
        elif at < len(glob) and _name_matches(glob[at], names[position]):
            at, position = at + 1, position + 1
        elif deep_at < 0:
            return False
        else:
            deep_position += 1
            at, position = deep_at, deep_position
    return at == len(glob)


def _name_matches(pattern: Name, name: str) -> bool:
    if isinstance(pattern, str):
        return pattern == name
    first, last = pattern[0], pattern[-1]
    if len(pattern) == 1:
        return len(first) == len(name) and _run_matches(first, name, 0)
    at, end = len(first), len(name) - len(last)
    if at > end or not (_run_matches(last, name, end) and _run_matches(first, name, 0)):
        return False
    for run in pattern[1:-1]:
        while at + len(run) <= end and not _run_matches(run, name, at):
            at += 1
        at += len(run)
    return at <= end


def _run_matches(run: str | list[Character], name: str, at: int) -> bool:
    if isinstance(run, str):
        return name.startswith(run, at)
    for wanted, found in zip(run, name[at:], strict=False):
        if isinstance(wanted, str):
            if wanted != found:
                return False
        elif wanted[0] == any(wanted[1][i] <= found <= wanted[1][i + 1] for i in range(0, len(wanted[1]), 2)):
            return False
    return True
