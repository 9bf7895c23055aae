"""Rough gauges of how a session is going, and the scores of its quizzes."""

import os
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from kload.vault import journal, notes, session
from kload.vault.location import Vault

GRADES = ("pass", "partial", "fail")
_CALIBRATION = "Calibration: "
_UNKNOWN = "N/A"


class Gauge(NamedTuple):
    name: str
    level: str
    detail: str


def gauges(vault: Vault, context_percent: int | None, messages: int | None) -> list[Gauge]:
    """Only the agent knows how full its context is and how many messages it has exchanged."""
    entries = journal.entries(vault)
    today = sum(entry.time.astimezone().date() == date.today() for entry in entries if entry.time.year > 1970)
    saved = _modified(session.path_in(vault))
    newer = sum(_modified(path) > saved for path in notes.paths(vault))
    scores = [entry for entry in entries if entry.summary.startswith(_CALIBRATION)]
    score = scores[-1].summary.removeprefix(_CALIBRATION) if scores else _UNKNOWN
    return [
        _gauge("curiosity", today, "journal entries today: {}", LOW=0, MODERATE=2, HIGH=5),
        _gauge("drift", newer, "notes newer than the session state: {}", QUIET=0, ACTIVE=3, PROLIFIC=9),
        _gauge("fatigue", context_percent, "context used: {}%", FRESH=0, WORKING=30, WARM=60, HOT=81),
        _gauge("engagement", messages, "messages today: {}", ISOLATED=0, CONNECTED=1, COLLABORATIVE=6),
        Gauge("calibration", score, f"on {scores[-1].time:%Y-%m-%d}" if scores else "never run"),
    ]


def recommendation(found: list[Gauge]) -> str:
    levels = {gauge.level for gauge in found}
    advice = {
        "HOT": "Save and recycle now: a compaction is near.",
        "PROLIFIC": "Bring the session state up to date: the notes have moved on without it.",
        "WARM": "Do a fast save, so that a compaction costs nothing.",
        "LOW": "Journal any decision or correction of today that is not recorded yet.",
    }
    return next((text for level, text in advice.items() if level in levels), "Carry on.")


def record_quiz(vault: Vault, quiz: str, grades: Sequence[str], remarks: str) -> tuple[journal.Entry, bool]:
    """The journal entry, and whether the quiz is passed. Only a handoff can be failed."""
    counts = Counter(grades)
    passed = quiz == "calibration" or (not counts["fail"] and counts["partial"] <= 1)
    score = f"{counts['pass'] + counts['partial'] / 2:g}/{len(grades)}"
    summary = (
        _CALIBRATION + score
        if quiz == "calibration"
        else f"Handoff {'passed' if passed else 'failed'}: {score}"
    )
    context = ", ".join(f"Q{number} {grade}" for number, grade in enumerate(grades, 1)) + f"\n\n{remarks}"
    return journal.add(vault, "experiment", summary, context, tags=[quiz]), passed


def _gauge(name: str, value: int | None, detail: str, **floors: int) -> Gauge:
    if value is None:
        return Gauge(name, _UNKNOWN, "not given")
    return Gauge(name, [level for level, floor in floors.items() if value >= floor][-1], detail.format(value))


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
