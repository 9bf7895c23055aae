"""Contexts, packed for the page's script, which draws only what is in view."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from kload.explain.history import Arrival, Context
from kload.report.redaction import Redact

COMPACTION = -1
_HASH_DIGITS = 12


def packed(contexts: Sequence[Context], redact: Redact) -> dict[str, Any]:
    """Each distinct string and outcome stands once; a context has the times and numbers of its outcomes."""
    strings: dict[str, int] = {}
    outcomes: dict[tuple[int, ...], int] = {}

    def outcome(arrival: Arrival) -> int:
        why = f"{arrival.reason}, {arrival.timing}" if arrival.timing else arrival.reason
        texts = (arrival.name, arrival.source, arrival.status, why, arrival.detail, arrival.channel)
        texts_and_hash = (*texts, arrival.sha256[:_HASH_DIGITS])
        numbers = [strings.setdefault(text, len(strings)) for text in texts_and_hash]
        return outcomes.setdefault((*numbers, arrival.bytes), len(outcomes))

    rows = []
    for context in _latest_first(contexts):
        steps = [(time, COMPACTION) for time in context.compactions]
        steps += [(arrival.time, outcome(arrival)) for arrival in context.documents]
        steps.sort(key=lambda step: step[0])
        start = int(steps[0][0])
        rows.append(
            {
                "host": redact(context.host),
                "session": redact(context.session),
                "title": redact(context.title),
                "child": bool(context.agent_id),
                "start": start,
                "seconds": [int(time) - start for time, _ in steps],
                "steps": [number for _, number in steps],
            }
        )
    return {"strings": [redact(text) for text in strings], "outcomes": list(outcomes), "contexts": rows}


def _latest_first(contexts: Sequence[Context]) -> list[Context]:
    """By session; in each, the main thread and then its subagents as they started."""
    last: dict[str, float] = {}
    for context in contexts:
        times = [*context.compactions, *(arrival.time for arrival in context.documents)]
        last[context.session] = max([last.get(context.session, 0), *times])
    eventful = [context for context in contexts if context.documents or context.compactions]
    return sorted(eventful, key=lambda c: (-last[c.session], c.session, bool(c.agent_id)))
