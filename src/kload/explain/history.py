"""The ledger as people read it: by context, with what the hosts' transcripts show by now."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from kload import registry
from kload.engine import evidence, ledger
from kload.engine.ledger import Entry, Item
from kload.explain import sessions
from kload.explain.compliance import Observation
from kload.model import Check
from kload.store import owner
from kload.store.text import first_few

_MOST_NAMES = 10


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
    reminds_of: str = ""  # the path of a rule, where this is its reminder
    points_to: tuple[str, ...] = ()  # the real paths of rules, where this is the line that a search brought

    @property
    def is_cut_by_host(self) -> bool:
        """It was the host's to load, so kload handed nothing over."""
        return self.status == "cut" and not self.channel

    @property
    def subject(self) -> str:
        """Its name or, for a reminder, that of its rule."""
        return self.name.removeprefix("reminder of ") if self.reminds_of else self.name


@dataclass
class ContextHistory:
    host: str
    session: str
    agent_id: str
    agent: str = ""
    documents: list[Arrival] = field(default_factory=list)
    compactions: list[float] = field(default_factory=list)
    requirements: list[Observation] = field(default_factory=list)

    @property
    def times(self) -> list[float]:
        """Of all that happened in it."""
        return [
            *(arrival.time for arrival in self.documents),
            *self.compactions,
            *(observation.time for observation in self.requirements),
        ]

    @property
    def sizes(self) -> list[int]:
        """Of each document, for sums: none for what was left to the host in vain, or twice as copies."""
        sizes = []
        left_to_host = set()
        for each in self.documents:
            is_copy = each.status == "native" and (each.time, each.sha256) in left_to_host
            if each.status == "native":
                left_to_host.add((each.time, each.sha256))
            sizes.append(0 if is_copy or each.is_cut_by_host else each.bytes)
        return sizes

    @property
    def title(self) -> str:
        if self.agent_id:
            return f"subagent {self.agent or self.agent_id}"
        return f"main thread as {self.agent}" if self.agent else "main thread"


@dataclass(frozen=True)
class Latest:
    contexts: list[ContextHistory]
    unread_before: str  # the day at which reading stopped early, if it did


def latest(root: str, count: int, prefix: str = "") -> Latest:
    """The latest sessions whose id starts with `prefix`, and one that came here from another worktree."""
    found = sessions.starting_with(root, prefix) if prefix else sessions.latest(root, count)
    contexts = _contexts(root, found.records(list(found.latest_first)[:count]))
    last = ledger.last_call(registry.NAMES, root)
    if last and owner(last.root) != owner(root) and last.session.startswith(prefix):
        contexts += of_session(last.root, last.session, last.host)
    return Latest(contexts, found.unread_before)


def of_session(root: str, session: str, host: str) -> list[ContextHistory]:
    return _contexts(root, sessions.starting_with(root, session, host).records([session]))


def by_session(root: str) -> Iterator[list[ContextHistory]]:
    """The whole ledger, latest session first, with only one in memory at a time."""
    found = sessions.every(root)
    for session in found.latest_first:
        yield _contexts(root, found.records([session]))


def _contexts(root: str, written: Iterable[Entry]) -> list[ContextHistory]:
    """Oldest first."""
    entries = _under_their_parents(evidence.joined(written))
    receipts = evidence.receipts(entries)
    with suppress(OSError):  # the verdicts can be had again for as long as the transcripts last
        ledger.append(root, receipts)
    found: dict[tuple[str, str, str], ContextHistory] = {}
    for entry in evidence.joined(entries + receipts) if receipts else entries:
        key = (entry.host, entry.session, entry.agent_id)
        context = found.setdefault(key, ContextHistory(*key))
        context.agent = entry.agent or context.agent
        if entry.event == "compaction":
            context.compactions.append(entry.time)
        context.documents += [_arrival(entry, item) for item in entry.documents]
        context.requirements += [_observation(entry, check) for check in entry.checks]
    return list(found.values())


def _under_their_parents(entries: list[Entry]) -> list[Entry]:
    parents = {}
    for entry in entries:
        find_parent = sessions.parent_finder(entry.host)
        if find_parent and entry.session == entry.agent_id:
            parents[entry.host, entry.transcript] = find_parent(entry.transcript)
    if not parents:
        return entries
    return [
        each.replace(session=parents.get((each.host, each.transcript)) or each.session) for each in entries
    ]


def _observation(entry: Entry, check: Check) -> Observation:
    return Observation(
        entry.time, check.rule, check.path, check.at, check.requirement, check.outcome, check.reminded
    )


def _arrival(entry: Entry, item: Item) -> Arrival:
    is_about_rules = item.source == "rules" and item.fleeting
    points_to = tuple(
        key.removeprefix("named:") for key in item.covers if is_about_rules and key.startswith("named:")
    )
    detail = item.detail
    if points_to and not detail:
        detail = "names only: " + first_few([os.path.basename(path) for path in points_to], _MOST_NAMES)
    return Arrival(
        time=entry.time,
        event=entry.event,
        name=item.name,
        path=item.path,
        source=item.source,
        status=item.status,
        reason=item.reason,
        detail=detail,
        sha256=item.sha256,
        bytes=item.bytes,
        channel=item.channel,
        timing=item.timing,
        fleeting=bool(item.fleeting),
        reminds_of=item.origin if is_about_rules and not points_to else "",
        points_to=points_to,
    )
