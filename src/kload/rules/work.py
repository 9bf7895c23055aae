"""What the contexts of one session have written and run, in order. It holds no command as typed."""

from __future__ import annotations

from kload.model import Check
from kload.record import Record
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

VERSION = 1
MOST_WRITES = 5_000  # files; the oldest are forgotten
_MOST_RUNS = 20  # of those whose result has not come, as that of a call which the user refused never does


class LatestWrite(Record):
    number: int
    context: str


class Reminder(Record):
    """A call or a stop was turned back, and has not been made again yet."""

    context: str
    rule: str  # a `Rule.identity`
    trigger: str  # a `Trigger.kind`
    number: int
    last_write: int  # the number of the latest write that the rule cares about
    missing: tuple[str, ...]  # the requirements that it named


class BegunScript(Record, nested={"checks": Check}):
    """A script with required commands that has begun. All of this counts only once it has succeeded."""

    passes: Mapping[str, int]  # numbered from its start, so that a write meanwhile outdates them
    checks: tuple[Check, ...] = ()  # that rest on its own earlier steps


class Work(Record, nested={"writes": LatestWrite, "reminders": Reminder, "runs": BegunScript}):
    """Each thing that happens takes the next number, so that no clock is needed to tell which came first."""

    count: int = 0
    writes: Mapping[str, LatestWrite] = {}  # the latest of each path, oldest first
    passes: Mapping[str, int] = {}  # when each required command last succeeded, by the rule's spelling
    turns: Mapping[str, int] = {}  # when each context's turn last began or ended
    reminders: tuple[Reminder, ...] = ()
    runs: Mapping[str, BegunScript] = {}  # by a checksum of the context and the script

    def having_written(self, paths: Iterable[str], context: str) -> Work:
        new = dict.fromkeys(paths, LatestWrite(self.count + 1, context))
        if not new:
            return self
        older = [(path, write) for path, write in self.writes.items() if path not in new]
        return self.replace(count=self.count + 1, writes=dict(older[-MOST_WRITES:]) | new)

    def having_passed(self, commands: Iterable[str]) -> Work:
        new = dict.fromkeys(commands, self.count + 1)
        return self.replace(count=self.count + 1, passes={**self.passes, **new}) if new else self

    def having_begun(self, script: str, run: BegunScript) -> Work:
        others = list(self.without_run(script).runs.items())[-_MOST_RUNS:]
        return self.replace(runs=dict(others) | {script: run})

    def without_run(self, script: str) -> Work:
        return self.replace(runs={key: run for key, run in self.runs.items() if key != script})

    def with_passes_of(self, run: BegunScript) -> Work:
        later = {name: when for name, when in run.passes.items() if when > self.passes.get(name, 0)}
        return self.replace(passes={**self.passes, **later})

    def having_failed(self, commands: Iterable[str]) -> Work:
        failed = set(commands)
        return self.replace(passes={name: when for name, when in self.passes.items() if name not in failed})

    def between_turns(self, context: str) -> Work:
        return self.replace(count=self.count + 1, turns={**self.turns, context: self.count + 1})

    def reminder(self, context: str, rule: str, trigger: str) -> Reminder | None:
        for each in self.reminders:
            if (each.context, each.rule, each.trigger) == (context, rule, trigger):
                return each
        return None

    def having_reminded(self, reminder: Reminder) -> Work:
        others = self.having_settled(reminder.context, reminder.rule, reminder.trigger).reminders
        return self.replace(reminders=(*others, reminder))

    def having_settled(self, context: str, rule: str, trigger: str) -> Work:
        settled = self.reminder(context, rule, trigger)
        return self.replace(reminders=tuple(each for each in self.reminders if each is not settled))


def read(path: str) -> Work:
    """A missing or damaged file gives a session in which nothing has happened."""
    return Work.from_fields(jsontext.read_checked(path, VERSION) or {})


def write(path: str, work: Work) -> None:
    jsontext.write_checked(path, work.as_fields(), VERSION)
