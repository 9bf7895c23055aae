"""Whether the requirements that came due were followed, one by one and in sum."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Observation:
    """A `model.Check`, with its time."""

    time: float
    rule: str
    path: str
    at: str
    requirement: str
    outcome: str
    reminded: bool

    @property
    def circumstances(self) -> str:
        return f"at {self.at}, {'after a reminder' if self.reminded else 'with no reminder'}"


@dataclass
class RequirementTally:
    """Of one requirement of one rule."""

    rule: str
    requirement: str
    followed: int = 0
    followed_reminded: int = 0  # of those followed
    skipped: int = 0
    skipped_reminded: int = 0

    @property
    def in_words(self) -> str:
        parts = []
        for outcome, count, reminded in (
            ("followed", self.followed, self.followed_reminded),
            ("skipped", self.skipped, self.skipped_reminded),
        ):
            if not count:
                continue
            times = "once" if count == 1 else f"{count:,} times"
            if not reminded:
                parts.append(f"{outcome} {times}, with no reminder")
            elif reminded == count:
                parts.append(f"{outcome} {times}, after a reminder")
            else:
                parts.append(f"{outcome} {times}, {reminded:,} of them after a reminder")
        return "; ".join(parts)


class Tallies:
    def __init__(self, observations: Iterable[Observation] = ()) -> None:
        self._found: dict[tuple[str, str], RequirementTally] = {}
        self.add(observations)

    def add(self, observations: Iterable[Observation]) -> None:
        for each in observations:
            key = (each.rule, each.requirement)
            tally = self._found.setdefault(key, RequirementTally(*key))
            if each.outcome == "followed":
                tally.followed += 1
                tally.followed_reminded += each.reminded
            else:
                tally.skipped += 1
                tally.skipped_reminded += each.reminded

    def most_skipped_first(self) -> list[RequirementTally]:
        return sorted(self._found.values(), key=lambda tally: (-tally.skipped, tally.rule))
