"""The whole ledger in figures, and its latest contexts packed for the page's script."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TypedDict

from kload.explain.compliance import Observation, Tallies
from kload.explain.history import Arrival, ContextHistory
from kload.report.redaction import Redact
from kload.vault.source import CLOCK

MAX_TIMELINE_ROWS = 50_000
_COMPACTION = -1  # in place of the number of an outcome
_HASH_DIGITS = 12
_LEAST_ID_CHARACTERS = 8


@dataclass
class Usage:
    sessions: int = 0
    contexts: int = 0
    hosts: set[str] = field(default_factory=set)
    statuses: Counter[str] = field(default_factory=Counter)
    requirements: Tallies = field(default_factory=Tallies)
    latest: list[ContextHistory] = field(default_factory=list)
    """As many contexts as a page can hold."""
    _rows: int = 0

    def add_session(self, contexts: Iterable[ContextHistory]) -> None:
        """Sessions come latest first, and each is kept whole or not at all."""
        eventful = [context for context in map(_without_clock, contexts) if context.times]
        if not eventful:
            return
        self.sessions += 1
        self.contexts += len(eventful)
        has_room = self._rows < MAX_TIMELINE_ROWS
        for context in eventful:
            self.statuses.update(arrival.status for arrival in context.documents)
            self.hosts.add(context.host)
            self.requirements.add(context.requirements)
            if has_room:
                self.latest.append(context)
                self._rows += len(context.times)


def _without_clock(context: ContextHistory) -> ContextHistory:
    """The time of day goes with every prompt, and is no document."""
    documents = [each for each in context.documents if (each.source, each.name) != ("memory", CLOCK)]
    return replace(context, documents=documents)


class Timeline(TypedDict):
    """One context, as `contexts.js` reads it."""

    host: str
    session: str
    telling: int  # how many characters of that id tell it from the others
    title: str
    child: bool
    start: int
    seconds: list[int]  # of each step, since the start
    steps: list[int]  # positions in `outcomes`


class PackedTimelines(TypedDict):
    """Each distinct string and outcome stands once, which keeps a long history's page small."""

    strings: list[str]
    outcomes: list[tuple[int, ...]]  # seven positions in `strings`, then a size in bytes
    contexts: list[Timeline]


def packed(usage: Usage, redact: Redact) -> PackedTimelines:
    strings: dict[str, int] = {}
    outcomes: dict[tuple[int, ...], int] = {}
    timelines = []
    contexts = _latest_first(usage.latest)
    telling = _telling_lengths({context.session for context in contexts})
    for context, title in zip(contexts, _titles(contexts, usage.sessions), strict=True):
        steps = [(time, _COMPACTION) for time in context.compactions]
        sized = zip(context.documents, context.sizes, strict=True)
        rows = [(each.time, _outcome_texts(each), size) for each, size in sized]
        rows += [(each.time, _requirement_texts(each), 0) for each in context.requirements]
        for time, texts, size in rows:
            positions = [strings.setdefault(text, len(strings)) for text in texts]
            steps.append((time, outcomes.setdefault((*positions, size), len(outcomes))))
        timelines.append(_timeline(context, title, telling[context.session], steps, redact))
    return PackedTimelines(
        strings=[redact(text) for text in strings], outcomes=list(outcomes), contexts=timelines
    )


def _titles(contexts: Sequence[ContextHistory], sessions: int) -> list[str]:
    """Sessions are numbered from the ledger's oldest, and subagents of one name as they started."""
    numbers: dict[str, int] = {}
    seen: Counter[tuple[str, str]] = Counter()
    titles = []
    for context in contexts:
        number = numbers.setdefault(context.session, sessions - len(numbers))
        title = context.title
        if not context.agent_id:
            title = f"Session {number} as {context.agent}" if context.agent else f"Session {number}"
        seen[context.session, title] += 1
        repeats = seen[context.session, title]
        titles.append(f"{title} ({repeats})" if repeats > 1 else title)
    return titles


def _telling_lengths(sessions: set[str]) -> dict[str, int]:
    """Some hosts start an id with the time, so those of one hour look alike."""
    lengths = dict.fromkeys(sessions, _LEAST_ID_CHARACTERS)
    for pair in pairwise(sorted(sessions)):
        needed = len(os.path.commonprefix(pair)) + 1  # noqa: RUF071 - these are no paths
        for session in pair:
            lengths[session] = max(lengths[session], needed)
    return lengths


def _outcome_texts(arrival: Arrival) -> list[str]:
    """In the order in which `contexts.js` unpacks them."""
    why = arrival.reason
    if arrival.timing:
        why += f", {arrival.timing}"
    short_hash = arrival.sha256[:_HASH_DIGITS]
    return [arrival.name, arrival.source, arrival.status, why, arrival.detail, arrival.channel, short_hash]


def _requirement_texts(observation: Observation) -> list[str]:
    why = f"requires {observation.requirement}"
    return [observation.rule, "rules", observation.outcome, why, observation.circumstances, "", ""]


def _timeline(
    context: ContextHistory, title: str, telling: int, steps: list[tuple[float, int]], redact: Redact
) -> Timeline:
    """`steps` has the time and the outcome of each."""
    steps = sorted(steps, key=lambda step: step[0])
    times = [int(time) for time, _ in steps]
    return Timeline(
        host=redact(context.host),
        session=redact(context.session),
        telling=telling,
        title=redact(title),
        child=bool(context.agent_id),
        start=times[0],
        seconds=[time - times[0] for time in times],
        steps=[outcome for _, outcome in steps],
    )


def _latest_first(contexts: Sequence[ContextHistory]) -> list[ContextHistory]:
    """By session; in each, the main thread and then its subagents as they started."""
    last_active: dict[str, float] = {}
    for context in contexts:
        last_active[context.session] = max(last_active.get(context.session, 0), *context.times)

    def order(context: ContextHistory) -> tuple[float, str, bool]:
        return -last_active[context.session], context.session, bool(context.agent_id)

    return sorted(contexts, key=order)
