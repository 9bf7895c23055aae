"""Compare a text on disk with what a request holds of it."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

# A piece shorter than this, unless it is a whole line, could be a chance match.
_SHORTEST_PIECE = 64
_ESCAPES: dict[str, Callable[[str], str]] = {
    "": lambda text: text,
    "angle brackets escaped by the host": lambda text: text.replace("<", "&lt;").replace(">", "&gt;"),
    "reminder tags escaped by the host": lambda text: text.replace(
        "<system-reminder>", "&lt;system-reminder>"
    ).replace("</system-reminder>", "&lt;/system-reminder>"),
}


class Arrival(NamedTuple):
    size: int
    found: int
    """How many characters arrived before the first gap."""
    rest: str
    """The request without this copy."""
    escaping: str = ""

    @property
    def whole(self) -> bool:
        return self.found == self.size


def arrival(document: str, request: str) -> Arrival:
    """Find one copy of a document, which may have come in parts and out of order."""
    best = None
    for note, escape in _ESCAPES.items():
        attempt = _take(escape(document.strip()), request)._replace(escaping=note)
        if attempt.whole:
            return attempt
        best = best or attempt
    assert best
    return best


def _take(document: str, request: str) -> Arrival:
    left = document
    while left:
        length = _longest_start(left, request)
        if length < min(_SHORTEST_PIECE, len(left.partition("\n")[0].rstrip())):
            break
        request = request.replace(left[:length], "\0", 1)
        left = left[length:].lstrip()
    return Arrival(len(document), len(document) - len(left), request)


def _longest_start(text: str, request: str) -> int:
    return bisect_left(range(1, len(text) + 1), True, key=lambda length: text[:length] not in request)
