"""Keeping a user's text harmless where we show it, and helping with its typos."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def one_line(text: str, limit: int = 400) -> str:
    """Printable and on one line, so that it can neither drive a terminal nor forge a row."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def near_match(word: str, candidates: Iterable[str]) -> str:
    """The candidate that `word` is probably a slip for, or nothing."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in candidates}
    found = difflib.get_close_matches(word[:200].lower(), by_lower, n=1, cutoff=0.75)
    return by_lower[found[0]] if found else ""


def tokens(size: int) -> int:
    """The estimate for `size` bytes of UTF-8."""
    return (size + 2) // 4
