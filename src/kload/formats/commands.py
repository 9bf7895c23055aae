"""Whether a shell command is one that a rule names, such as `git commit`."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def index_key(named: str) -> str:
    """The program of a command that a rule names."""
    return os.path.basename(named.split()[0]).lower()


def lookup_keys(words: Sequence[str]) -> set[str]:
    """The `index_key` of everything that these words could match."""
    return {os.path.basename(word).lower() for word in words[:1]}


def matches(named: str, words: Sequence[str]) -> bool:
    """`words` are those of one simple command, as typed."""
    wanted = named.split()
    return index_key(named) in lookup_keys(words) and list(words[1 : len(wanted)]) == wanted[1:]


def fault_in(named: str) -> str:
    """Why no command could ever match it, or nothing."""
    return "" if named.split() else "is empty"
