"""Rough gauges of how a session is going, and the scores of its quizzes."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from kload.vault import Vault, journal, note_paths, session
from kload.vault.journal.entry import JournalEntry

Quiz = Literal["calibration", "handoff"]
Grade = Literal["pass", "partial", "fail"]

_CALIBRATION = "Calibration: "  # opens the summary of the journal entry that holds a score
# Agiterra's plugin has a model write that summary, so it may hold more words.
_SCORE = re.compile(r"calibration\b[^/]*?(\d{1,4}(?:\.\d+)?) ?/ ?([1-9]\d{0,3})\b", re.IGNORECASE)
_LAYERS = "Layers: "  # opens a line of that entry's context
_LAYER_SCORE = re.compile(r"(\w[\w-]*) (\d+(?:\.5)?)/([1-9]\d*)")
_POINTS = {"pass": 1.0, "partial": 0.5, "fail": 0.0}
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
class GradedAnswer:
    grade: Grade
    layer: str = ""  # the kind of knowledge that the question tests


@dataclass(frozen=True)
class QuizScore:
    points: float = 0
    questions: int = 0

    def __add__(self, other: "QuizScore") -> "QuizScore":
        return QuizScore(self.points + other.points, self.questions + other.questions)

    def __str__(self) -> str:
        return f"{self.points:g}/{self.questions}"


@dataclass(frozen=True)
class Calibration:
    entry: JournalEntry
    score: QuizScore
    layers: dict[str, QuizScore]  # empty where they were not recorded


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


def record_quiz(vault: Vault, quiz: Quiz, answers: Sequence[GradedAnswer], remarks: str) -> QuizResult:
    """Only a handoff can be failed."""
    grades = [answer.grade for answer in answers]
    score = QuizScore(sum(_POINTS[grade] for grade in grades), len(grades))
    if quiz == "calibration":
        passed = True
        summary = f"{_CALIBRATION}{score}"
    else:
        passed = "fail" not in grades and grades.count("partial") <= 1
        summary = f"Handoff {'passed' if passed else 'failed'}: {score}"
    context = ", ".join(f"Q{number} {grade}" for number, grade in enumerate(grades, 1))
    layers: dict[str, QuizScore] = {}
    for answer in answers:
        if answer.layer:
            layers[answer.layer] = layers.get(answer.layer, QuizScore()) + QuizScore(_POINTS[answer.grade], 1)
    if layers:
        context += f"\n{_LAYERS}{listed(layers)}"
    entry = journal.add(vault, "experiment", summary, f"{context}\n\n{remarks}", tags=[quiz])
    return QuizResult(entry, passed)


def calibrations(entries: list[JournalEntry]) -> list[Calibration]:
    """Known by their summaries, since the plugin's have no tag."""
    found = []
    for entry in entries:
        score = _SCORE.match(entry.summary)
        if not score:
            continue
        layers = {}
        for line in entry.context.splitlines():
            if line.startswith(_LAYERS):
                for layer, points, questions in _LAYER_SCORE.findall(line):
                    layers[layer] = QuizScore(float(points), int(questions))
        found.append(Calibration(entry, QuizScore(float(score[1]), int(score[2])), layers))
    return found


def weakest_layers(runs: Sequence[Calibration]) -> dict[str, QuizScore]:
    """Those with the lowest share of points over all runs; none where nothing was lost."""
    totals: dict[str, QuizScore] = {}
    for run in runs:
        for layer, score in run.layers.items():
            totals[layer] = totals.get(layer, QuizScore()) + score
    shares = {layer: score.points / score.questions for layer, score in totals.items()}
    lowest = min(shares.values(), default=1)
    return {layer: score for layer, score in totals.items() if shares[layer] == lowest and lowest < 1}


def listed(layers: dict[str, QuizScore]) -> str:
    return ", ".join(f"{layer} {score}" for layer, score in layers.items())


def _gauge(name: str, value: int | None, detail: str, **floors: int) -> Gauge:
    """`floors` has each level with the least value that reaches it, in rising order."""
    if value is None:
        return Gauge(name, _UNKNOWN, "not given")
    reached = [level for level, floor in floors.items() if value >= floor]
    return Gauge(name, reached[-1], detail.format(value))


def _calibration(entries: list[JournalEntry]) -> Gauge:
    runs = calibrations(entries)
    if not runs:
        return Gauge("calibration", _UNKNOWN, "never run")
    return Gauge("calibration", str(runs[-1].score), f"on {runs[-1].entry.time:%Y-%m-%d}")


def _is_of_today(entry: JournalEntry) -> bool:
    return entry.time.year > 1970 and entry.time.astimezone().date() == date.today()


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
