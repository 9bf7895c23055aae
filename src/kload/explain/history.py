"""The ledger as people read it: by context, with what the hosts' transcripts show by now."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kload import registry
from kload.engine import evidence, ledger
from kload.explain import sessions


@dataclass(frozen=True)
class Arrival:
    """What became of one document at one moment."""

    time: float
    event: str
    name: str
    path: str
    source: str
    status: str
    reason: str
    detail: str
    sha256: str
    bytes: int
    channel: str
    timing: str
    fleeting: bool


@dataclass
class Context:
    host: str
    session: str
    agent_id: str
    agent: str = ""
    documents: list[Arrival] = field(default_factory=list)
    compactions: list[float] = field(default_factory=list)

    @property
    def title(self) -> str:
        if self.agent_id:
            return f"subagent {self.agent or self.agent_id}"
        return f"main thread as {self.agent}" if self.agent else "main thread"


def latest(root: str, count: int, prefix: str = "") -> tuple[list[Context], str]:
    """The latest sessions whose id starts with `prefix`, and the day at which reading stopped early."""
    found = sessions.starting_with(root, prefix) if prefix else sessions.latest(root, count)
    return _contexts(root, found.records(list(found.latest_first)[:count])), found.unread_before


def of_session(root: str, session: str, host: str) -> list[Context]:
    return _contexts(root, sessions.starting_with(root, session, host).records([session]))


def by_session(root: str) -> Iterator[list[Context]]:
    """The whole ledger, latest session first, with only one in memory at a time."""
    found = sessions.every(root)
    for session in found.latest_first:
        yield _contexts(root, found.records([session]))


def _contexts(root: str, written: Iterable[dict[str, Any]]) -> list[Context]:
    """Oldest first."""
    records = _under_their_parents(evidence.joined(written))
    receipts = evidence.settle(records, registry.transcript_texts)
    with suppress(OSError):  # the verdicts can be had again for as long as the transcripts last
        ledger.append(root, receipts)
    found: dict[tuple[str, str, str], Context] = {}
    for record in records:
        key = (record["host"], record["session"], record["agent_id"])
        context = found.setdefault(key, Context(*key))
        context.agent = record["agent"] or context.agent
        if record["event"] == ledger.COMPACTION:
            context.compactions.append(record["time"])
        context.documents += [_arrival(record, entry) for entry in record["documents"]]
    return list(found.values())


def _under_their_parents(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    parents = {}
    for record in records:
        find_parent = sessions.parent_finder(record["host"])
        if find_parent and record["session"] == record["agent_id"]:
            parents[record["host"], record["transcript"]] = find_parent(record["transcript"])
    for record in records:
        record["session"] = parents.get((record["host"], record["transcript"])) or record["session"]
    return records


def _arrival(record: dict[str, Any], entry: dict[str, Any]) -> Arrival:
    return Arrival(
        record["time"],
        record["event"],
        **{
            key: entry[key]
            for key in ("name", "path", "source", "status", "reason", "detail", "sha256", "bytes")
        },
        channel=str(entry.get("channel", "")),
        timing=str(entry.get("timing", "")),
        fleeting=bool(entry.get("fleeting")),
    )
