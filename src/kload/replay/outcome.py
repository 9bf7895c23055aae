"""The result of a replay."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from kload.project import Project
from kload.replay.finding import PassedOver
from kload.replay.habits import Habits
from kload.replay.tally import RuleTally
from kload.rules.triggers import ShellCommand


@dataclass
class Replayed:
    project: Project
    rules: list[RuleTally] = field(default_factory=list)
    habits: Habits = field(default_factory=Habits)
    sessions: Counter[str] = field(default_factory=Counter)  # by host
    commits: int = 0
    contexts: int = 0
    tool_calls: int = 0
    first_day: str = ""
    last_day: str = ""
    left_out: int = 0  # rules that nothing in a commit could fire
    passed_over: list[PassedOver] = field(default_factory=list)

    @property
    def fired(self) -> list[RuleTally]:
        return [rule for rule in self.rules if not rule.never_fired]

    @property
    def never_fired(self) -> list[RuleTally]:
        return [rule for rule in self.rules if rule.never_fired]

    @property
    def has_idle_command_rule(self) -> bool:
        """The user may have seen it turn a command back, which a replay leaves out."""
        return any(ShellCommand.kind in rule.kinds for rule in self.never_fired)

    def note_day(self, timestamp: str) -> None:
        day = timestamp[:10]
        if day:
            self.first_day = min(self.first_day or day, day)
            self.last_day = max(self.last_day, day)
