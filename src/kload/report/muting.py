"""The shell command that mutes one rule or note, and as little else as can be."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Iterable

from kload import model
from kload.project import mutes


def claims(things: Iterable[tuple[str, ...]]) -> Counter[str]:
    """How many things answer to each word, given the names and paths of each."""
    words = Counter([*model.SOURCES, mutes.EVERYTHING])
    for names in things:
        words.update({word for name in names for word in mutes.spellings(name)})
    return words


def command(names: Iterable[str], claimed: Counter[str]) -> str:
    """By the first of the names that is least shared."""
    word = min(names, key=lambda name: claimed[name.lower()])
    return f"kload off -- {_quoted(word)}" if word.startswith("-") else f"kload off {_quoted(word)}"


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A control character must not be pasted raw into a terminal. Bash and zsh read this form.
    escaped = (chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\x{b:02x}" for b in os.fsencode(word))
    return f"$'{''.join(escaped)}'"
