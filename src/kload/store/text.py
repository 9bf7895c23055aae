"""Wording: keeping a user's text harmless where we show it, counting, and helping with typos."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


def one_line(text: str, limit: int = 400) -> str:
    """Printable and on one line, so that it can neither drive a terminal nor forge a row."""
    return printable(clipped(text, limit))


def printable(text: str) -> str:
    """As `one_line`, of any length."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """Such as `a, b and 3 more`."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def near_match(word: str, candidates: Iterable[str]) -> str:
    """The candidate that `word` is probably a slip for, or nothing."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in candidates}
    found = difflib.get_close_matches(word[:200].lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[found[0]] if found else ""


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """The end of a message about an unknown word, or nothing."""
    return f"; did you mean {match}?" if (match := near_match(word, candidates)) else ""


def tokens(size: int) -> int:
    """The estimate for `size` bytes of UTF-8."""
    return (size + 2) // 4
