"""Ranking notes for a list of terms: FTS5 finds the best passages, and their notes are then scored whole."""

from __future__ import annotations

from math import log

from kload.vault.index import PASSAGE_BITS
from kload.vault.stopwords import FORMS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kload.vault.words import Term

_PASSAGES_PER_NOTE = 6  # how many passages to ask for, for each note wanted
_FEW_PASSAGES = 1000
_DISPENSABLE = 0.4  # of a query's rarity
_BEST = (
    "SELECT rowid, -bm25(passages, 2.0, 1.0) AS score FROM passages WHERE passages MATCH ? "
    "ORDER BY score DESC LIMIT ?"
)


class Match:
    """A note, by its best passage. `spread` has that passage's terms, and how much of the note has each."""

    __slots__ = ("note", "passage", "score", "spread")

    def __init__(self, note: int, passage: int, score: float, spread: dict[Term, float]) -> None:
        self.note = note
        self.passage = passage
        self.score = score
        self.spread = spread


class Ranker:
    __slots__ = ("db", "passages", "notes", "_counts")

    def __init__(self, db: Connection) -> None:
        self.db = db
        self.passages, self.notes = db.execute("SELECT passages, notes FROM state").fetchone()
        self._counts: dict[str, int] = {}

    def count(self, term: Term) -> int:
        """Of the passages that hold it."""
        if term.text not in self._counts:
            query = "SELECT count(*) FROM passages WHERE passages MATCH ?"
            self._counts[term.text] = self.db.execute(query, (_quoted(term),)).fetchone()[0]
        return self._counts[term.text]

    def rarity(self, term: Term) -> float:
        """Its weighted idf. FTS5's own is zero for a word in half of the notes, as in any vault of two."""
        count = self.count(term)
        return log((self.passages + 1) / (count + 0.5)) * (term.weight if count else term.doubt)

    def rank(self, terms: list[Term], limit: int, *, hurried: bool = False) -> list[Match]:
        """Best first. When `hurried`, a passage that has only the commonest terms is not considered."""
        terms = [term for term in terms if self.count(term)]
        if not terms:
            return []
        found = self._best_passages(self._rarer(terms) if hurried else terms, limit)
        notes = ",".join({str(row >> PASSAGE_BITS) for row, _ in found})
        lengths = dict(self.db.execute(f"SELECT id, passages FROM notes WHERE id IN ({notes})"))
        holders = self._holders(terms, notes)
        rarity = {term: self.rarity(term) for term in holders}
        best: dict[int, Match] = {}
        for row, score in found:
            note, passage = divmod(row, 1 << PASSAGE_BITS)
            held = {t: len(by[note]) / lengths[note] for t, by in holders.items() if row in by.get(note, ())}
            score += sum(map(rarity.__getitem__, held))
            if note not in best or score > best[note].score:
                best[note] = Match(note, passage, score, held)
        for note, match in best.items():
            # BM25 again, for the whole note, with its passages in place of its words.
            damping = 0.3 + 0.9 * lengths[note] * self.notes / self.passages
            counts = [(term, len(by[note])) for term, by in holders.items() if note in by]
            match.score += sum(rarity[term] * 2.2 * count / (count + damping) for term, count in counts)
        return sorted(best.values(), key=lambda match: -match.score)[:limit]

    def names(self, term: Term, match: Match) -> bool:
        """Whether the note gives the term as its subject: in its name, title, tags, summary or keywords."""
        query = "SELECT 1 FROM passages WHERE head MATCH ? AND rowid = ?"
        return bool(self.db.execute(query, (_quoted(term), match.note << PASSAGE_BITS)).fetchone())

    def _rarer(self, terms: list[Term]) -> list[Term]:
        """BM25 costs by the passage, and the commonest terms bring most passages but little of the score."""
        terms = sorted(terms, key=self.count)
        spare = sum(map(self.rarity, terms)) * _DISPENSABLE
        while sum(map(self.count, terms)) > _FEW_PASSAGES and (spare := spare - self.rarity(terms[-1])) > 0:
            terms.pop()
        return terms

    def _best_passages(self, terms: list[Term], limit: int) -> list[tuple[int, float]]:
        query, wanted = " OR ".join(map(_quoted, terms)), limit * _PASSAGES_PER_NOTE
        while True:
            found = self.db.execute(_BEST, (query, wanted)).fetchall()
            if len(found) < wanted or len({row >> PASSAGE_BITS for row, _ in found}) >= limit:
                return found
            wanted *= 8  # a few long notes crowd out the rest

    def _holders(self, terms: list[Term], notes: str) -> dict[Term, dict[int, set[int]]]:
        """For each term, the passages of these notes that hold it. Forms of one word count once."""
        query = f"SELECT rowid FROM passages WHERE passages MATCH ? AND rowid >> {PASSAGE_BITS} IN ({notes})"
        holders: dict[Term, dict[int, set[int]]] = {}
        for term in terms:
            by_note: dict[int, set[int]] = {}
            for (row,) in self.db.execute(query, (_quoted(term),)):
                by_note.setdefault(row >> PASSAGE_BITS, set()).add(row)
            if not any(by == by_note and other.text[:3] == term.text[:3] for other, by in holders.items()):
                holders[term] = by_note
        return holders


def _quoted(term: Term) -> str:
    return '"' + FORMS.get(term.text, term.text).replace("/", '" OR "') + '"'
