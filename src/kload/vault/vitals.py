"""Rough gauges of how a session is going, and the scores of its quizzes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from kload.vault import Vault, journal, note_paths, session
from kload.vault.journal.entry import JournalEntry

Quiz = Literal["calibration", "handoff"]
Grade = Literal["pass", "partial", "fail"]

_CALIBRATION = "Calibration: "  # opens the summary of the journal entry that holds a score
_UNKNOWN = "N/A"
# By the level that calls for it, most urgent first.
_ADVICE = {
    "HOT": "Save and recycle now: a compaction is near.",
    "PROLIFIC": "Bring the session state up to date: the notes have moved on without it.",
    "WARM": "Do a fast save, so that a compaction costs nothing.",
    "LOW": "Journal any decision or correction of today that is not recorded yet.",
}


@dataclass(frozen=True)
class Gauge:
    name: str
    level: str
    detail: str


@dataclass(frozen=True)
class QuizResult:
    entry: JournalEntry
    passed: bool


def gauges(vault: Vault, context_percent: int | None, messages: int | None) -> list[Gauge]:
    """Only the agent knows how full its context is and how many messages it has exchanged."""
    entries = journal.entries(vault)
    today = sum(map(_is_of_today, entries))
    saved = _modified(session.path_in(vault))
    newer = sum(_modified(path) > saved for path in note_paths(vault))
    return [
        _gauge("curiosity", today, "journal entries today: {}", LOW=0, MODERATE=2, HIGH=5),
        _gauge("drift", newer, "notes newer than the session state: {}", QUIET=0, ACTIVE=3, PROLIFIC=9),
        _gauge("fatigue", context_percent, "context used: {}%", FRESH=0, WORKING=30, WARM=60, HOT=81),
        _gauge("engagement", messages, "messages today: {}", ISOLATED=0, CONNECTED=1, COLLABORATIVE=6),
        _calibration(entries),
    ]


def recommendation(found: list[Gauge]) -> str:
    levels = {gauge.level for gauge in found}
    for level, advice in _ADVICE.items():
        if level in levels:
            return advice
    return "Carry on."


def record_quiz(vault: Vault, quiz: Quiz, grades: Sequence[Grade], remarks: str) -> QuizResult:
    """Only a handoff can be failed."""
    points = grades.count("pass") + grades.count("partial") / 2
    score = f"{points:g}/{len(grades)}"
    if quiz == "calibration":
        passed = True
        summary = _CALIBRATION + score
    else:
        passed = "fail" not in grades and grades.count("partial") <= 1
        summary = f"Handoff {'passed' if passed else 'failed'}: {score}"
    answers = ", ".join(f"Q{number} {grade}" for number, grade in enumerate(grades, 1))
    entry = journal.add(vault, "experiment", summary, f"{answers}\n\n{remarks}", tags=[quiz])
    return QuizResult(entry, passed)


def _gauge(name: str, value: int | None, detail: str, **floors: int) -> Gauge:
    """`floors` has each level with the least value that reaches it, in rising order."""
    if value is None:
        return Gauge(name, _UNKNOWN, "not given")
    reached = [level for level, floor in floors.items() if value >= floor]
    return Gauge(name, reached[-1], detail.format(value))


def _calibration(entries: list[JournalEntry]) -> Gauge:
    for entry in reversed(entries):
        if entry.summary.startswith(_CALIBRATION):
            return Gauge("calibration", entry.summary.removeprefix(_CALIBRATION), f"on {entry.time:%Y-%m-%d}")
    return Gauge("calibration", _UNKNOWN, "never run")


def _is_of_today(entry: JournalEntry) -> bool:
    return entry.time.year > 1970 and entry.time.astimezone().date() == date.today()


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
