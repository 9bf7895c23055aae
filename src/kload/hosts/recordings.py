"""A host's record of a past session, read back as the payloads that its hooks would have been given.

A host that can be replayed has a `replay.py` that meets `Recorder`.
"""

from __future__ import annotations

import heapq
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from kload import registry
from kload.hosts import text
from kload.store import files

Row = dict[str, Any]  # one line of a transcript

_MAX_LINE_BYTES = 32 << 20
_OPENING_ROWS = 500
_DECODER = json.JSONDecoder()


class DamagedTranscript(Exception):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(cause)
        self.path = path
        self.cause = cause


@dataclass(frozen=True)
class Recording:
    """One transcript. It has no `session` where there is no conversation in it."""

    path: str
    session: str = ""  # a subagent's is that of its main thread
    agent_id: str = ""
    cwd: str = ""  # at its start, on the machine that recorded it
    started: str = ""  # in ISO 8601


@dataclass(frozen=True)
class PastCall:
    key: str  # the same in every copy of this moment, as in a session that was forked from this one
    payload: dict[str, Any]
    failed: bool = False  # of a command, where the payload does not say


class Recorder(Protocol):
    def folders(self, root: str) -> list[str]:
        """Where the host keeps the transcripts of the project at `root`, perhaps among those of others."""

    def identify(self, path: str, opening: Sequence[Row]) -> Recording | None:
        """By its first rows. None for a file that is not this host's."""

    def calls(self, recordings: Sequence[Recording]) -> Iterator[PastCall]:
        """Of one session's threads, in order, less the tool calls that never ran."""


def recorders() -> dict[str, Recorder]:
    found = {}
    for name in registry.NAMES:
        recorder = registry.optional_module(f"{name}.replay")
        if recorder:
            found[name] = recorder
    return found


def titles() -> str:
    """Of the hosts that can be replayed."""
    return " or ".join(registry.load(name).PROFILE.title for name in recorders())


def rows(path: str) -> Iterator[Row]:
    """Raises DamagedTranscript, but not for a last line that the host may still be writing."""
    try:
        with open(path, "rb") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""), 1):
                if len(line) == _MAX_LINE_BYTES:
                    raise DamagedTranscript(path, f"line {number} is over {_MAX_LINE_BYTES >> 20} MB long")
                found = _parsed(line)
                is_unfinished = number > 1 and not line.endswith(b"\n")
                if found is not None:
                    yield from found
                elif not is_unfinished:
                    raise DamagedTranscript(path, f"line {number} is not a JSON object")
    except OSError as error:
        raise DamagedTranscript(path, files.cause(error)) from None


def _parsed(line: bytes) -> list[Row] | None:
    """A host that resumes a session may go on in the same line."""
    rest = line.decode("utf-8", "replace").removeprefix("\ufeff").strip()
    found = []
    while rest:
        try:
            row, end = _DECODER.raw_decode(rest)
        except (ValueError, RecursionError):
            return None
        if not isinstance(row, dict):
            return None
        found.append(row)
        rest = rest[end:].lstrip()
    return found


def opening(path: str) -> list[Row]:
    """The first rows, up to one that says where the session ran."""
    found = []
    for row in rows(path):
        found.append(row)
        wrapped = [value for value in row.values() if isinstance(value, dict)]
        if any("cwd" in each for each in (row, *wrapped)) or len(found) == _OPENING_ROWS:
            break
    return found


def in_order(recordings: Sequence[Recording]) -> Iterator[tuple[Recording, Row]]:
    """The rows of several threads by their times. Each thread's keep the order of its file."""

    def timed(recording: Recording) -> Iterator[tuple[str, Recording, Row]]:
        latest = recording.started
        for row in rows(recording.path):
            latest = max(latest, text(row, "timestamp"))
            yield latest, recording, row

    for _, recording, row in heapq.merge(*map(timed, recordings), key=lambda each: each[0]):
        yield recording, row
