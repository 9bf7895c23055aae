"""The ledger as people read it: by context, with what the hosts' transcripts show by now."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kload import hosts
from kload.delivery import evidence, ledger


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


def contexts(root: str, *, session: str = "", sessions: int | None = None) -> list[Context]:
    """Oldest first, of the sessions whose id starts with `session`, or of the latest `sessions` of them."""
    records = _under_their_parents(evidence.joined(ledger.read(root)))
    records = [record for record in records if record["session"].startswith(session)]
    by_last_use = list(dict.fromkeys(record["session"] for record in reversed(records)))
    shown = set(by_last_use[:sessions])
    records = [record for record in records if record["session"] in shown]
    receipts = evidence.settle(records, hosts.transcript_texts)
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
    """A host may give a subagent a session of its own, and name the parent only in its files."""
    own = {
        (r["host"], r["transcript"])
        for r in records
        if r["session"] == r["agent_id"] and r["host"] in hosts.NAMES
    }
    readers = {key: getattr(hosts.transcripts(key[0]), "parent", None) for key in own}
    parents = {key: parent(key[1]) for key, parent in readers.items() if parent}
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
