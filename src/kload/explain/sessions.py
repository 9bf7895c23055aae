"""Finding where each session's records lie in the ledger, so that only those in question are parsed."""

from __future__ import annotations

import os
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kload import registry
from kload.engine import ledger_reading
from kload.engine.ledger import Entry

# No record says that it is a session's first. This much of the ledger with no word of it is taken to.
LOOK_BACK_BYTES = 32 * 1024 * 1024

_TEXT = rb'"([^"\\]*+)"'
_AS_WRITTEN = re.compile(
    rb'\{"version":1,"id":%b,"time":[\d.]++,"host":%b,"session":%b,"agent_id":%b,'
    rb'"agent":"[^"]*+","epoch":\d++,"event":%b' % ((_TEXT,) * 5)
)
_AMENDMENTS = ("adoption", "receipt")


class _Head(NamedTuple):
    """Where a record starts, and its first fields."""

    offset: int
    id: str
    host: str
    session: str
    agent_id: str
    event: str


class Locations:
    """The sessions of some of the ledger's files, which are added newest first."""

    def __init__(self) -> None:
        self.latest_first: dict[str, None] = {}
        self.hosts: dict[str, str] = {}  # by session
        self.unread_before = ""  # the day of the oldest file that was read, where older ones were not
        self._offsets: dict[str, dict[str, array[int]]] = defaultdict(dict)  # by session and file
        self._parents: dict[str, str] = {}
        self._adopted: dict[str, str] = {}  # the session that took over a spawn, by the id of its record
        self._spawns: dict[tuple[str, str], str] = {}  # the same, by the spawn's context

    def add(self, path: str, prefix: str = "") -> set[str]:
        """Returns the file's sessions whose id starts with `prefix`. The others are not kept."""
        offsets: dict[str, array[int]] = defaultdict(lambda: array("q"))
        last_use: dict[str, int] = {}
        for session, head in self._by_session(path):
            if session.startswith(prefix):
                offsets[session].append(head.offset)
                self.hosts[session] = head.host
                if head.event not in _AMENDMENTS:
                    last_use[session] = max(head.offset, last_use.get(session, 0))
        for session, found in offsets.items():
            self._offsets[session][path] = found
        self.latest_first.update(dict.fromkeys(sorted(last_use, key=last_use.__getitem__, reverse=True)))
        return set(offsets)

    def records(self, sessions: Iterable[str]) -> Iterator[Entry]:
        """Oldest first."""
        by_file: dict[str, list[int]] = defaultdict(list)
        for session in sessions:
            for path, offsets in self._offsets[session].items():
                by_file[path] += offsets
        for path in sorted(by_file):
            yield from ledger_reading.read_at(path, sorted(by_file[path]))

    def _by_session(self, path: str) -> Iterator[tuple[str, _Head]]:
        """Each record with the session that it is shown under, which for a subagent is its parent's."""
        undecided = []  # an adoption further down may move these
        for offset, line in ledger_reading.lines(path):
            head = _head(offset, line)
            if head is None:
                continue
            if not head.agent_id or not parent_finder(head.host):
                yield head.session, head
            elif head.session == head.agent_id or head.event == "receipt":
                yield self._session_of_subagent(head, line), head
            else:
                undecided.append(head)
        for head in undecided:
            if head.id in self._adopted:
                self._spawns[head.session, head.agent_id] = self._adopted.pop(head.id)
        for head in undecided:
            yield self._spawns.get((head.session, head.agent_id), head.session), head

    def _session_of_subagent(self, head: _Head, line: bytes) -> str:
        if head.agent_id in self._parents and head.event != "adoption":
            return self._parents[head.agent_id]
        record = ledger_reading.parse(line)
        find_parent = parent_finder(head.host)
        if record is None or find_parent is None:
            return head.session
        session = self._parents[head.agent_id] = find_parent(record.transcript) or head.agent_id
        if head.event == "adoption":
            self._adopted[record.of] = session
        return session


@cache
def parent_finder(host: str) -> Callable[[str], str] | None:
    """A host may give a subagent a session of its own, and name the parent only in its files."""
    return getattr(registry.transcripts(host), "parent", None) if host in registry.NAMES else None


def every(root: str) -> Locations:
    return _in_files(ledger_reading.days(root), "")


def latest(root: str, count: int) -> Locations:
    """Reads back until it has `count` sessions, and has gone `LOOK_BACK_BYTES` past the last word of them."""
    found = Locations()
    days = ledger_reading.days(root)
    while days and len(found.latest_first) < count:
        found.add(days.pop())
    wanted = list(found.latest_first)[:count]
    # The records of a subagent with a session of its own do not mention its parent.
    needs_every_line = any(parent_finder(found.hosts[session]) for session in wanted)
    silent_bytes = 0
    while days:
        path = days.pop()
        may_hold_them = needs_every_line or any(ledger_reading.mentions(path, session) for session in wanted)
        if may_hold_them and found.add(path).intersection(wanted):
            silent_bytes = 0
        else:
            silent_bytes += os.path.getsize(path)
        if days and silent_bytes >= LOOK_BACK_BYTES:
            found.unread_before = os.path.basename(path).removesuffix(".jsonl")
            break
    return found


def starting_with(root: str, prefix: str, host: str = "") -> Locations:
    """From the whole ledger. Naming the sessions' `host` can save a slow search for their subagents."""
    days = ledger_reading.days(root)
    found = _in_files([path for path in days if ledger_reading.mentions(path, prefix)], prefix)
    possible_hosts = [host] if host else found.hosts.values()
    if not possible_hosts or any(map(parent_finder, possible_hosts)):
        return _in_files(days, prefix)  # the records of their subagents do not mention them
    return found


def _in_files(days: list[str], prefix: str) -> Locations:
    found = Locations()
    for path in reversed(days):
        found.add(path, prefix)
    return found


def _head(offset: int, line: bytes) -> _Head | None:
    """Parsing takes many times as long as the pattern, so it is kept for lines of another form."""
    match = _AS_WRITTEN.match(line)
    if match and line.endswith(b"}\n"):
        return _Head(offset, *b'"'.join(match.groups()).decode(errors="replace").split('"'))
    record = ledger_reading.parse(line)
    return (
        _Head(offset, record.id, record.host, record.session, record.agent_id, record.event)
        if record
        else None
    )
