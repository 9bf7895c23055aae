"""What a host sent to the model, whatever the protocol, and how much of a text is in it."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from kload.store.text import counted
from kload.verify.script import MAIN, SUMMARY


@dataclass(frozen=True)
class RequestMessage:
    role: str
    """`user`, `assistant`, `tool`, `system` or `developer`."""
    text: str


@dataclass(eq=False)
class Request:
    system: str
    messages: list[RequestMessage]
    """Every text in the history. The arguments of the model's own tool calls are left out."""
    tools: list[str]
    body: dict[str, Any] = field(repr=False)
    """The JSON as it was sent."""
    kind: Literal["turn", "compaction", "side", "waiting"] = "turn"
    """`waiting` is a turn that was spent waiting for a compaction, outside the script."""
    thread: str | None = None

    @cached_property
    def text(self) -> str:
        return "\n".join([self.system, *(message.text for message in self.messages)])

    def __repr__(self) -> str:
        return f"<{self.kind} request of {self.thread}: {len(self.text):,} characters>"


class NoSuchRequest(LookupError):
    """The run never got as far as the request that was asked for."""


@dataclass(frozen=True)
class Run:
    requests: list[Request]
    exit_code: int
    output: str
    """Standard output, then standard error."""

    def turns(self, thread: str = MAIN) -> list[Request]:
        """A thread's requests. Number N is the one that followed the Nth step of its script."""
        return [request for request in self.requests if (request.thread, request.kind) == (thread, "turn")]

    def turn(self, index: int, thread: str = MAIN) -> Request:
        turns = self.turns(thread)
        try:
            return turns[index]
        except IndexError:
            raise NoSuchRequest(f"{thread} made {counted(len(turns), 'request')}; {self._ending()}") from None

    def first(self, thread: str = MAIN) -> Request:
        return self.turn(0, thread)

    def last(self, thread: str = MAIN) -> Request:
        return self.turn(-1, thread)

    def after_compaction(self, thread: str = MAIN) -> Request:
        """The first request that a thread made after its summary."""
        for request in self.turns(thread):
            if SUMMARY in request.text:
                return request
        raise NoSuchRequest(f"{thread} made no request after a compaction; {self._ending()}")

    def since_compaction(self, thread: str = MAIN) -> list[Request]:
        turns = self.turns(thread)
        return turns[turns.index(self.after_compaction(thread)) :]

    def _ending(self) -> str:
        return f"the host exited with {self.exit_code}: {last_words(self.output)}"


def last_words(output: str) -> str:
    """The end of a program's output, as one line that is safe to print."""
    uncoloured = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    printable = "".join(character if character.isprintable() else " " for character in uncoloured)
    return " ".join(printable.split())[-300:] or "no output"


# Finding a text in a request

# A piece shorter than this, unless it is a whole line, could be a chance match.
_SHORTEST_PIECE = 64


@dataclass(frozen=True)
class TextMatch:
    size: int
    found: int
    """How many characters arrived before the first gap."""
    rest: str
    """The request without this copy."""
    escaping: str = ""

    @property
    def whole(self) -> bool:
        return self.found == self.size


def _escape_angle_brackets(text: str) -> str:
    return text.replace("<", "&lt;").replace(">", "&gt;")


def _escape_reminder_tags(text: str) -> str:
    text = text.replace("<system-reminder>", "&lt;system-reminder>")
    return text.replace("</system-reminder>", "&lt;/system-reminder>")


_KNOWN_ESCAPING: dict[str, Callable[[str], str]] = {
    "angle brackets escaped by the host": _escape_angle_brackets,
    "reminder tags escaped by the host": _escape_reminder_tags,
}


def arrival(document: str, request: str) -> TextMatch:
    """Find one copy of a document, which may have come in parts, out of order, and escaped."""
    document = document.strip()
    verbatim = _match_in_pieces(document, request)
    if verbatim.whole:
        return verbatim
    for note, escape in _KNOWN_ESCAPING.items():
        escaped = _match_in_pieces(escape(document), request)
        if escaped.whole:
            return replace(escaped, escaping=note)
    return verbatim


def _match_in_pieces(document: str, request: str) -> TextMatch:
    missing = document
    while missing:
        length = _longest_prefix(missing, request)
        first_line = missing.partition("\n")[0].rstrip()
        if length < min(_SHORTEST_PIECE, len(first_line)):
            break
        request = request.replace(missing[:length], "\0", 1)  # so that no piece is counted twice
        missing = missing[length:].lstrip()
    return TextMatch(size=len(document), found=len(document) - len(missing), rest=request)


def _longest_prefix(text: str, request: str) -> int:
    """How many characters from the start of `text` stand together in the request."""
    return bisect_left(range(1, len(text) + 1), True, key=lambda length: text[:length] not in request)
