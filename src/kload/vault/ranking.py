"""Ranking notes for a list of terms: FTS5 finds the best passages, and their notes are then scored whole."""

from __future__ import annotations

import os
from math import log, log2

from kload.record import Record
from kload.store import files
from kload.store.text import first_few, one_line
from kload.vault import citations, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Literal

    from kload.vault import Vault
    from kload.vault.words import Term

    # The rowids of the passages that hold a term, by note.
    _Occurrences = dict[int, set[int]]

PASSAGE_BITS = 16  # a passage's rowid is its note's id, shifted, plus its own number
_PASSAGES_PER_NOTE = 6  # how many passages to ask for, for each note wanted
_FEW_PASSAGES = 1000
_DISPENSABLE_SHARE = 0.4  # of a query's rarity
_SUMMARY_CHARACTERS = 140
_BEST_PASSAGES = (
    "SELECT rowid, -bm25(passages, 2.0, 1.0) AS score FROM passages WHERE passages MATCH ? "
    "ORDER BY score DESC LIMIT ?"
)


class NoteMatch(Record):
    """A note, by its best passage."""

    note: int
    passage: int
    score: float
    spread: dict[Term, float]  # each term of that passage, with the share of the note's passages that hold it
    length: int  # of the note, in passages


class Ranker:
    __slots__ = ("db", "passages", "notes", "_counts")

    def __init__(self, db: Connection) -> None:
        self.db = db
        self.passages, self.notes = db.execute("SELECT passages, notes FROM state").fetchone()
        self._counts: dict[str, int] = {}

    @property
    def size_factor(self) -> float:
        """Below 1 in a small vault, where most words are missing by chance, and absence says less."""
        return min(1.0, log2(self.passages + 1) / 7)

    def count(self, term: Term) -> int:
        """Of the passages that hold it."""
        if term.text not in self._counts:
            query = "SELECT count(*) FROM passages WHERE passages MATCH ?"
            self._counts[term.text] = self.db.execute(query, (_as_query(term),)).fetchone()[0]
        return self._counts[term.text]

    def rarity(self, term: Term) -> float:
        """Its weighted idf. FTS5's own is zero for a word in half of the notes, as in any vault of two."""
        count = self.count(term)
        weight = term.weight if count else term.weight_if_absent
        return log((self.passages + 1) / (count + 0.5)) * weight

    def is_subject(self, term: Term, note: int) -> bool:
        """Whether the note has the term in its name, title, tags, summary or keywords."""
        query = "SELECT 1 FROM passages WHERE head MATCH ? AND rowid = ?"
        return bool(self.db.execute(query, (_as_query(term), note << PASSAGE_BITS)).fetchone())

    def rank(self, terms: list[Term], limit: int, *, hurried: bool = False) -> list[NoteMatch]:
        """Best first. When `hurried`, a passage that has only the commonest terms is not considered."""
        terms = [term for term in terms if self.count(term)]
        if not terms:
            return []
        passage_scores = self._best_passages(self._rarer(terms) if hurried else terms, limit)
        note_ids = ",".join({str(rowid >> PASSAGE_BITS) for rowid in passage_scores})
        lengths = dict(self.db.execute(f"SELECT id, passages FROM notes WHERE id IN ({note_ids})"))
        occurrences = self._occurrences(terms, note_ids)
        rarity = {term: self.rarity(term) for term in occurrences}

        best: dict[int, NoteMatch] = {}
        for rowid, score in passage_scores.items():
            note, passage = divmod(rowid, 1 << PASSAGE_BITS)
            spread = {}
            for term, by_note in occurrences.items():
                if rowid in by_note.get(note, ()):
                    spread[term] = len(by_note[note]) / lengths[note]
            score += sum(map(rarity.__getitem__, spread))
            if note not in best or score > best[note].score:
                best[note] = NoteMatch(note, passage, score, spread, lengths[note])

        totals = {}
        for note, match in best.items():
            totals[note] = match.score + self._whole_note_score(note, lengths[note], occurrences, rarity)
        ranked = sorted(totals, key=lambda note: -totals[note])
        return [best[note].replace(score=totals[note]) for note in ranked[:limit]]

    def _whole_note_score(
        self, note: int, length: int, occurrences: dict[Term, _Occurrences], rarity: dict[Term, float]
    ) -> float:
        """BM25 again, with the note's passages in place of its words."""
        damping = 0.3 + 0.9 * length * self.notes / self.passages
        scores = []
        for term, by_note in occurrences.items():
            if note in by_note:
                count = len(by_note[note])
                scores.append(rarity[term] * 2.2 * count / (count + damping))
        return sum(scores)

    def _rarer(self, terms: list[Term]) -> list[Term]:
        """BM25 costs by the passage, and the commonest terms bring most passages but little of the score."""
        terms = sorted(terms, key=self.count)
        dispensable = sum(map(self.rarity, terms)) * _DISPENSABLE_SHARE
        while sum(map(self.count, terms)) > _FEW_PASSAGES:
            dispensable -= self.rarity(terms[-1])
            if dispensable <= 0:
                break
            terms.pop()
        return terms

    def _best_passages(self, terms: list[Term], limit: int) -> dict[int, float]:
        """Scores by rowid, best first, for at least `limit` notes where so many match."""
        query = " OR ".join(map(_as_query, terms))
        wanted = limit * _PASSAGES_PER_NOTE
        while True:
            scores = dict(self.db.execute(_BEST_PASSAGES, (query, wanted)))
            notes = {rowid >> PASSAGE_BITS for rowid in scores}
            if len(scores) < wanted or len(notes) >= limit:
                return scores
            wanted *= 8  # a few long notes crowd out the rest

    def _occurrences(self, terms: list[Term], note_ids: str) -> dict[Term, _Occurrences]:
        """Where each term is in these notes. Forms of one word count once."""
        query = (
            f"SELECT rowid FROM passages WHERE passages MATCH ? AND rowid >> {PASSAGE_BITS} IN ({note_ids})"
        )
        found: dict[Term, _Occurrences] = {}
        for term in terms:
            by_note: _Occurrences = {}
            for (rowid,) in self.db.execute(query, (_as_query(term),)):
                by_note.setdefault(rowid >> PASSAGE_BITS, set()).add(rowid)
            similar = [found[other] for other in found if other.text[:3] == term.text[:3]]
            if by_note not in similar:
                found[term] = by_note
        return found


def _as_query(term: Term) -> str:
    return '"' + '" OR "'.join(words.forms_of(term)) + '"'


class SearchHit(Record):
    """A result as callers see it: a note or a journal entry, with what may be stale about it."""

    kind: Literal["note", "journal"]
    path: str  # as people read it, or `journal:ID`
    file: str  # a note's absolute path; empty for a journal entry
    real: str  # the same, with symlinks resolved
    score: float
    summary: str
    passage: int
    snippet: str = ""
    gone: tuple[str, ...] = ()

    def read(self) -> str:
        """The note's text; empty for a journal entry, or where it cannot be read."""
        if not self.file:
            return ""
        try:
            return files.read_text(self.file)
        except OSError:
            return ""

    def checked(self, vault: Vault) -> SearchHit:
        """This hit, with the paths that its note cites and that are gone."""
        gone = citations.gone(vault, self.file, self.read())
        return self.replace(gone=tuple(citation.text for citation in gone))

    @property
    def warning(self) -> str:
        if not self.gone:
            return ""
        verb = "is" if len(self.gone) == 1 else "are"
        return one_line(f"may be stale: cites {first_few(self.gone, 2)}, which {verb} gone", 240)

    @property
    def line(self) -> str:
        line = f"{one_line(self.path)}: {one_line(self.summary, _SUMMARY_CHARACTERS)}"
        if self.gone:
            line += f" ({self.warning})"
        return line

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            "score": round(self.score, 3),
            "kind": self.kind,
            "summary": self.summary,
            "snippet": self.snippet,
            "gone": list(self.gone),
        }


def new_hit(vault: Vault, file: str, entry_id: str, score: float, summary: str, passage: int) -> SearchHit:
    """For the note `file` or, without one, for the journal entry `entry_id`."""
    summary = " ".join(summary.split())
    if file:
        real = os.path.realpath(file)
        return SearchHit("note", vault.project.shown(file), file, real, score, summary, passage)
    return SearchHit("journal", f"journal:{entry_id}", "", "", score, summary, passage)


def hits_of(db: Connection, vault: Vault, matches: list[NoteMatch]) -> list[SearchHit]:
    """A file that links make reachable twice is given once."""
    query = "SELECT folder, name, summary FROM notes WHERE id = ?"
    hits: dict[str, SearchHit] = {}
    for match in matches:
        folder, name, summary = db.execute(query, (match.note,)).fetchone()
        file = ""
        if folder:  # a journal entry has none
            file = os.path.join(os.fsdecode(folder), os.fsdecode(name))
        hit = new_hit(vault, file, os.fsdecode(name), match.score, summary, match.passage)
        hits.setdefault(hit.real or hit.path, hit)
    return list(hits.values())
