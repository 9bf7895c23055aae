"""The map's units: which ones count today, which ones a prompt or a search is about, and their text.

The hook loads this module, so it imports nothing costly.
"""

from __future__ import annotations

import os
import time

from kload.model import Problem
from kload.record import Record
from kload.store.text import first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any, Literal

    from kload.project import Project

    Rank = Literal["eager", "critical", "ordinary", "reference", "deprecated"]
    OnStale = Literal["warn", "degrade", "block"]
    Moment = str | float | None  # a local day as YYYY-MM-DD, or seconds since the epoch
    Index = dict[str, dict[int, int]]  # for each word or phrase: the points of each unit, by its position

# When space is short, units with lower numbers stay.
_RANK_ORDER: dict[Rank, int] = {"eager": 0, "critical": 1, "ordinary": 2, "reference": 3, "deprecated": 4}


class Clock:
    """The time at which it was made, so that all units are judged alike."""

    def __init__(self) -> None:
        self.seconds = time.time()
        self.day = time.strftime("%Y-%m-%d")

    def is_before(self, moment: Moment) -> bool:
        if isinstance(moment, str):
            return self.day < moment
        return moment is not None and self.seconds < moment

    def is_after(self, moment: Moment) -> bool:
        if isinstance(moment, str):
            return self.day > moment
        return moment is not None and self.seconds > moment


class Unit(Record):
    """One entry of the map."""

    id: str
    path: str  # from the project's root, with forward slashes
    intent: str = ""
    keywords: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    after: tuple[str, ...] = ()  # ids to read first
    rank: Rank = "ordinary"
    successor: str = ""
    never_load: bool = False
    valid_from: Moment = None
    valid_until: Moment = None
    fresh_until: str | None = None
    on_stale: OnStale = "warn"
    not_for: tuple[str, ...] = ()
    not_for_strict: bool = False

    # Compared by identity: a map has up to 10,000 units, and comparing their fields would slow the hook.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def as_fields(self) -> dict[str, Any]:
        """Without the fields that have their default, which makes a large map quicker to load."""
        fields = {}
        for name, value in super().as_fields().items():
            if not hasattr(Unit, name) or value != getattr(Unit, name):
                fields[name] = value
        return fields

    def hidden(self, clock: Clock) -> str:
        """Why the model is told nothing of this unit now, or nothing."""
        if self.never_load:
            return "load_strategy is never"
        if clock.is_before(self.valid_from):
            return "not valid yet"
        if clock.is_after(self.valid_until):
            return "expired"
        if self.on_stale == "block" and self.is_stale(clock):
            return "stale, and on_stale is block"
        return ""

    def is_stale(self, clock: Clock) -> bool:
        return clock.is_after(self.fresh_until)

    def rank_at(self, clock: Clock) -> Rank:
        if self.on_stale == "degrade" and self.rank != "deprecated" and self.is_stale(clock):
            return "reference"
        return self.rank


class InputFile(Record):
    """A path that was consulted to make a manifest. The cached manifest holds while all of these do."""

    path: str
    stamp: str
    refusal: str  # why the project was not allowed to read it, or nothing
    asker: str  # the file that led to it


class Manifest(Record, nested={"units": Unit, "problems": Problem, "inputs": InputFile}):
    """A project's `knowledge.yaml` with all that it includes, as it is cached."""

    path: str  # empty where the project has none
    units: tuple[Unit, ...]
    index: Index
    problems: tuple[Problem, ...]
    inputs: tuple[InputFile, ...]

    def visible_ids(self, clock: Clock) -> set[str]:
        return {unit.id for unit in self.units if not unit.hidden(clock)}


# Which units a prompt is about

# The protocol's own weights.
_TRIGGER_POINTS = 5
_INTENT_POINTS = 3
_NAME_POINTS = 1
_MIN_SCORE = 4
_MAX_MATCHES = 5
_MAX_PHRASE_WORDS = 8
_MAX_PROMPT_CHARACTERS = 8_000
_FIRST_UNSPACED = "⺀"  # scripts from this character up are written without spaces between words
_SEPARATORS = {ord(c): " " for c in "!\"$%&'()*,-./:;<=>?@[\\]^_`{|}~‘’“”–—…，。？！、"}
# Spelt as `_words` leaves them, so "does" is "doe".
_STOP_WORDS = (
    " about after all and any are because been before between but can change code could did doe each explain"
    " file fix for from get had has have here how into its just like make more need not now only other our"
    " out please project should show some something tell than that the their them then there these they thi"
    " through use used using want was were what when where which while who why will with without work"
    " would you your "
)


def build_index(units: Sequence[Unit]) -> Index:
    index: Index = {}
    for position, unit in enumerate(units):
        triggers = [_phrase(trigger) for trigger in unit.keywords + unit.aliases]
        for name in (_phrase(unit.id), _phrase(unit.path)):
            if " " in name:  # a name of several words is as specific as a trigger
                triggers.append(name)
        _add_points(index, triggers, position, _TRIGGER_POINTS)
        _add_points(index, _significant_words(unit.intent), position, _INTENT_POINTS)
        _add_points(index, _significant_words(f"{unit.id} {unit.path}"), position, _NAME_POINTS)

    max_units_per_term = max(20, len(units) // 20)  # a more common term tells no units apart
    useful: Index = {}
    for term, points in index.items():
        if len(points) <= 2 and len(term) >= 6:  # so rare that it is enough by itself
            for position in points:
                points[position] += 1
        if len(points) <= max_units_per_term:
            useful[term] = points
    return useful


def _add_points(index: Index, terms: Iterable[str], position: int, points: int) -> None:
    for term in dict.fromkeys(terms):
        if term:
            by_position = index.setdefault(term, {})
            by_position[position] = by_position.get(position, 0) + points


def about(prompt: str, manifest: Manifest) -> list[Unit]:
    """The few units that match best, best first."""
    words = _words(prompt[:_MAX_PROMPT_CHARACTERS])
    sentence = f" {' '.join(words)} "
    scores: dict[int, int] = {}
    for term in _terms(words, sentence, manifest.index):
        for position, points in manifest.index.get(term, {}).items():
            scores[position] = scores.get(position, 0) + points

    for position in scores:
        unit = manifest.units[position]
        if any(f" {_phrase(phrase)} " in sentence for phrase in unit.not_for):
            if unit.not_for_strict:
                scores[position] = 0
            else:
                scores[position] //= 2

    threshold = max(_MIN_SCORE, max(scores.values(), default=0) // 2)
    matches = [position for position in scores if scores[position] >= threshold]
    matches.sort(key=lambda position: (-scores[position], position))
    return [manifest.units[position] for position in matches[:_MAX_MATCHES]]


def _terms(words: list[str], sentence: str, index: Index) -> set[str]:
    """Every word and phrase of a prompt that the index could hold."""
    terms = set()
    for start in range(len(words)):
        for length in range(1, _MAX_PHRASE_WORDS + 1):
            terms.add(" ".join(words[start : start + length]))
    if not sentence.isascii():
        for term in index:
            if term[0] >= _FIRST_UNSPACED and term in sentence:
                terms.add(term)
    return terms


def _words(text: str) -> list[str]:
    """Lower-cased, and without a plural's s."""
    words = []
    for word in text.lower().translate(_SEPARATORS).split():
        if len(word) > 3:
            word = word.removesuffix("s")
        words.append(word)
    return words


def _phrase(text: str) -> str:
    return " ".join(_words(text)[-_MAX_PHRASE_WORDS:])


def _significant_words(text: str) -> list[str]:
    return [word for word in _words(text) if len(word) > 2 and f" {word} " not in _STOP_WORDS]


# Which units a search found

_MAX_OUTPUT_LINES = 5_000


def found_by(output: str, cwd: str, manifest: Manifest, root: str) -> list[Unit]:
    """The units whose own path starts a line of a search's output. A mention inside a match is no hit."""
    by_file_name: dict[str, list[Unit]] = {}
    for unit in manifest.units:
        by_file_name.setdefault(unit.path.rpartition("/")[2], []).append(unit)
    candidates = []
    for output_line in output.split("\n", _MAX_OUTPUT_LINES)[:_MAX_OUTPUT_LINES]:
        candidates += _possible_paths(output_line)

    found: list[Unit] = []
    for candidate in dict.fromkeys(candidates):
        folder, name = os.path.split(candidate.rstrip("/"))
        if name not in by_file_name or "\0" in folder:
            continue
        path = os.path.join(os.path.realpath(os.path.join(cwd, folder)), name)
        for unit in by_file_name[name]:
            if _location(unit, root) == path and unit not in found:
                found.append(unit)
    return found


def _possible_paths(output_line: str) -> list[str]:
    """What may be the path in `PATH`, `PATH:12:text`, `File: PATH` or `- PATH`."""
    text = output_line[:1000].rstrip()
    if text.lstrip().startswith("- "):
        text = text.lstrip()[2:]
    text = text.removeprefix("File: ")
    colon = text.find(":", 2)  # past a Windows drive
    if colon > 0:
        return [text, text[:colon]]
    return [text]


def _location(unit: Unit, root: str) -> str:
    """With links resolved in the folders, but not in the file's own name."""
    folder, name = os.path.split(os.path.join(root, unit.path))
    return os.path.join(os.path.realpath(folder), name)


# The map's text: one whole line a unit, for as many units as the budget allows


class MapText(Record):
    text: str
    listed: tuple[Unit, ...]  # the units that have a line in it


_KEYWORDS_IN_LINE = 6
_DEPENDENCIES_IN_LINE = 20


def compact(manifest: Manifest, project: Project, clock: Clock) -> MapText:
    """The map that a context starts with: every unit if that fits, or else those that rank highest."""
    visible = [unit for unit in manifest.units if not unit.hidden(clock)]
    if not visible:
        return MapText("", ())
    known = {unit.id for unit in visible}
    head = (
        "## Codebase Knowledge Map\n"
        f"Look here before you search. ★ = read now; the rest when needed.{base_note(project)}\n"
    )
    most = min(project.config.max_map_bytes, project.max_context_bytes // 2, project.profile.map_bytes)
    room = most - len(head.encode())
    lines: dict[Unit, str] = {}
    for unit in sorted(visible, key=lambda unit: _RANK_ORDER[unit.rank_at(clock)]):
        lines[unit] = line(unit, clock, known)
        room -= len(lines[unit].encode())
        if room < 0:
            break

    tail = ""
    if room < 0:
        rest = f"more units are in {one_line(project.shown(manifest.path))}; a prompt about one brings it up."
        room -= len(f"{len(visible):,} {rest}\n".encode())
        while lines and room < 0:
            room += len(lines.popitem()[1].encode())
        tail = f"{len(visible) - len(lines):,} {rest}\n"
    listed = tuple(unit for unit in visible if unit in lines)
    return MapText(head + "".join(lines[unit] for unit in listed) + tail, listed)


def base_note(project: Project) -> str:
    if project.cwd == project.root:
        return ""
    return f" Paths start at {one_line(project.root)}."


def line(unit: Unit, clock: Clock, known: set[str]) -> str:
    """`known` has the ids that the line may refer to."""
    bullet = "★" if unit.rank_at(clock) == "eager" else "-"
    text = f"{bullet} [{unit.id}] {unit.path}"
    after = [name for name in unit.after if name in known]
    if after:
        text += f" (after: {first_few(after, _DEPENDENCIES_IN_LINE)})"
    text += caveat(unit, clock, known)
    if unit.intent:
        text += f": {unit.intent}"
    if unit.keywords:
        text += f" | keywords: {', '.join(unit.keywords[:_KEYWORDS_IN_LINE])}"
    return text + "\n"


def caveat(unit: Unit, clock: Clock, known: set[str]) -> str:
    if unit.rank == "deprecated":
        if unit.successor in known:
            return f" (deprecated; use {unit.successor})"
        return " (deprecated)"
    if unit.is_stale(clock):
        return " (may be out of date)"
    return ""
