"""One entry of the map, and whether it counts today."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Moment = str | float | None  # a day as YYYY-MM-DD, which is the reader's own; or seconds since the epoch

# When space is short, lower ranks stay.
EAGER, CRITICAL, ORDINARY, REFERENCE, DEPRECATED = range(5)


class Clock:
    __slots__ = ("seconds", "day")

    def __init__(self) -> None:
        self.seconds = time.time()
        self.day = time.strftime("%Y-%m-%d")

    def is_before(self, moment: Moment) -> bool:
        return self.day < moment if isinstance(moment, str) else moment is not None and self.seconds < moment

    def is_after(self, moment: Moment) -> bool:
        return self.day > moment if isinstance(moment, str) else moment is not None and self.seconds > moment


class Unit:
    __slots__ = (
        "id",
        "path",
        "intent",
        "keywords",
        "aliases",
        "after",
        "rank",
        "successor",
        "on_request",
        "valid",
        "fresh_until",
        "on_stale",
        "not_for",
        "not_for_strict",
    )

    def __init__(
        self,
        id: str,
        path: str,
        intent: str,
        keywords: list[str],
        aliases: list[str],
        after: list[str],
        rank: int,
        successor: str,
        on_request: bool,
        valid: tuple[Moment, Moment],
        fresh_until: str | None,
        on_stale: str,
        not_for: list[str],
        not_for_strict: bool,
    ) -> None:
        self.id = id
        self.path = path  # from the project's root, with forward slashes
        self.intent = intent
        self.keywords = keywords
        self.aliases = aliases
        self.after = after  # ids to read first
        self.rank = rank
        self.successor = successor
        self.on_request = on_request
        self.valid = valid
        self.fresh_until = fresh_until
        self.on_stale = on_stale
        self.not_for = not_for
        self.not_for_strict = not_for_strict

    def fields(self) -> tuple[Any, ...]:
        """The constructor's arguments, for the cache."""
        return tuple(getattr(self, name) for name in self.__slots__)

    def hidden(self, clock: Clock) -> str:
        """Why the model is told nothing of this unit now, or nothing."""
        if self.on_request:
            return "load_strategy is never"
        if clock.is_before(self.valid[0]):
            return "not valid yet"
        if clock.is_after(self.valid[1]):
            return "expired"
        return "stale, and on_stale is block" if self.on_stale == "block" and self.is_stale(clock) else ""

    def is_stale(self, clock: Clock) -> bool:
        return clock.is_after(self.fresh_until)

    def rank_at(self, clock: Clock) -> int:
        degraded = self.on_stale == "degrade" and self.is_stale(clock)
        return max(self.rank, REFERENCE) if degraded else self.rank
