"""The whole ledger in figures, and as much of its latest part as a page can hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from kload.explain.history import Context

MAX_TIMELINE_ROWS = 50_000


@dataclass
class Usage:
    sessions: int = 0
    contexts: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    latest: list[Context] = field(default_factory=list)
    _rows: int = 0

    def add_session(self, contexts: Iterable[Context]) -> None:
        """Sessions come latest first, and each is kept whole or not at all."""
        eventful = [context for context in contexts if context.documents or context.compactions]
        self.sessions += bool(eventful)
        self.contexts += len(eventful)
        for context in eventful:
            self.statuses.update(arrival.status for arrival in context.documents)
        if self._rows < MAX_TIMELINE_ROWS:
            self.latest += eventful
            self._rows += sum(len(context.documents) + len(context.compactions) for context in eventful)
