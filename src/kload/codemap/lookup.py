"""Which units a prompt is about, and which ones a search found."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.codemap.unit import Unit

    Index = dict[str, dict[int, int]]  # a word or phrase, to its points for each unit's position

_TRIGGER, _INTENT, _NAME = 5, 3, 1  # the protocol's own weights
_ENOUGH = 4
_BEST = 5
_LONGEST_PHRASE = 8
_MAX_PROMPT = 8_000
_MAX_LINES = 5_000
_UNSPACED = "⺀"  # scripts from here up are written without spaces between words
_SEPARATORS = {ord(c): " " for c in "!\"$%&'()*,-./:;<=>?@[\\]^_`{|}~‘’“”–—…，。？！、"}
_FILLER = (
    " about after all and any are because been before between but can change code could did doe each explain"
    " file fix for from get had has have here how into its just like make more need not now only other our"
    " out please project should show some something tell than that the their them then there these they thi"
    " through use used using want was were what when where which while who why will with without work"
    " would you your "
)


def _words(text: str) -> list[str]:
    """Lower-cased, and without a plural's s."""
    return [w[:-1] if len(w) > 3 and w[-1] == "s" else w for w in text.lower().translate(_SEPARATORS).split()]


def _phrase(text: str) -> str:
    return " ".join(_words(text)[-_LONGEST_PHRASE:])


def build(units: list[Unit]) -> Index:
    index: Index = {}
    for position, unit in enumerate(units):
        names = [name for name in map(_phrase, (unit.id, unit.path)) if " " in name]
        for terms, points in (
            ([*map(_phrase, unit.keywords + unit.aliases), *names], _TRIGGER),
            (_telling(unit.intent), _INTENT),
            (_telling(f"{unit.id} {unit.path}"), _NAME),
        ):
            for term in filter(None, dict.fromkeys(terms)):
                holders = index.setdefault(term, {})
                holders[position] = holders.get(position, 0) + points
    for term, holders in index.items():
        if len(holders) <= 2 and len(term) >= 6:  # so rare that it is enough by itself
            index[term] = {position: points + 1 for position, points in holders.items()}
    common = max(20, len(units) // 20)
    return {term: holders for term, holders in index.items() if len(holders) <= common}


def _telling(text: str) -> list[str]:
    return [word for word in _words(text) if len(word) > 2 and f" {word} " not in _FILLER]


def about(prompt: str, units: list[Unit], index: Index) -> list[Unit]:
    """The few units that match best, best first."""
    words = _words(prompt[:_MAX_PROMPT])
    spoken = f" {' '.join(words)} "
    spans = range(1, _LONGEST_PHRASE + 1)
    terms = {" ".join(words[start : start + span]) for start in range(len(words)) for span in spans}
    if not spoken.isascii():
        terms.update(term for term in index if term[0] >= _UNSPACED and term in spoken)
    scores: dict[int, int] = {}
    for term in terms:
        for position, points in index.get(term, {}).items():
            scores[position] = scores.get(position, 0) + points
    for position in scores:
        if any(f" {_phrase(phrase)} " in spoken for phrase in units[position].not_for):
            scores[position] = 0 if units[position].not_for_strict else scores[position] // 2
    least = max(_ENOUGH, max(scores.values(), default=0) // 2)
    ranked = sorted((-score, position) for position, score in scores.items() if score >= least)
    return [units[position] for _, position in ranked[:_BEST]]


def found_by(output: str, cwd: str, units: list[Unit], root: str) -> list[Unit]:
    """The units whose own path starts a line of a search's output. A mention inside a match is no hit."""
    by_name: dict[str, list[Unit]] = {}
    for unit in units:
        by_name.setdefault(unit.path.rpartition("/")[2], []).append(unit)
    heads = {head: None for line in output.split("\n", _MAX_LINES)[:_MAX_LINES] for head in _heads(line)}
    hits: list[Unit] = []
    for head in heads:
        folder, name = os.path.split(head.rstrip("/"))
        if name in by_name and "\0" not in folder:
            path = os.path.join(os.path.realpath(os.path.join(cwd, folder)), name)
            hits += [unit for unit in by_name[name] if _location(root, unit) == path and unit not in hits]
    return hits


def _location(root: str, unit: Unit) -> str:
    folder, name = os.path.split(os.path.join(root, unit.path))
    return os.path.join(os.path.realpath(folder), name)


def _heads(line: str) -> tuple[str, ...]:
    """What may be the path in `PATH`, `PATH:12:text`, `File: PATH` or `- PATH`."""
    line = line[:1000].rstrip()
    if line.lstrip().startswith("- "):
        line = line.lstrip()[2:]
    line = line.removeprefix("File: ")
    colon = line.find(":", 2)  # past a Windows drive
    return (line, line[:colon]) if colon > 0 else (line,)
