"""What a host sent to the model, in no protocol's words."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from kload.verify.script import MAIN, SUMMARY


class Message(NamedTuple):
    role: str
    """`user`, `assistant`, `tool`, `system` or `developer`."""
    text: str


@dataclass(eq=False)
class Request:
    system: str
    messages: list[Message]
    """Every text in the history. The arguments of the model's own tool calls are left out."""
    tools: list[str]
    body: dict[str, Any] = field(repr=False)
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
        try:
            return self.turns(thread)[index]
        except IndexError:
            raise NoSuchRequest(
                f"{thread} made {len(self.turns(thread))} requests; {self._ending()}"
            ) from None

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
    plain = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    return " ".join("".join(c if c.isprintable() else " " for c in plain).split())[-300:] or "no output"
