"""Which notes a prompt should bring up unasked. Each sentence is one query, and a gate keeps most silent."""

from __future__ import annotations

import time
from math import log2

from kload.record import Record
from kload.vault import ranking, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from sqlite3 import Connection

    from kload.vault.journal.entry import JournalEntry
    from kload.vault.location import Vault
    from kload.vault.ranking import NoteMatch, Ranker, SearchHit
    from kload.vault.words import Term


class _Gate(Record):
    """The share of a sentence's rarity that a passage must hold for its note to be named."""

    subject_share: float  # where the note has one of the words as its subject
    least_share: float  # where one of the words is in every passage of the note
    slope: float  # how much more it takes where none is in more than a small part of the note


LIMIT = 5
_GATES = {"loose": _Gate(0.25, 0.15, 0.3), "normal": _Gate(0.45, 0.22, 1.3), "strict": _Gate(0.6, 0.4, 2.5)}
_ROUTINE_WEIGHT = 0.5
_RUNNER_UP_SHARE = 0.7  # once a note passes, so does any with this much of the best score
_MAX_CHARACTERS = 8000
_MAX_SENTENCES = 24
_MAX_TERMS = 32  # in a sentence
_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！", "।")


def find(
    vault: Vault,
    text: str,
    strictness: str,
    limit: int = LIMIT,
    seconds: float = float("inf"),
    entries: Sequence[JournalEntry] = (),
) -> list[SearchHit]:
    """Best first. Raises IndexingUnfinished where the index takes more than `seconds` to update."""
    sentences = _sentences(text)
    if not sentences or strictness not in _GATES:
        return []
    from kload.vault import index  # SQLite, which a tool call or a plain "yes" must not pay for

    def query(db: Connection) -> list[SearchHit]:
        until = time.monotonic() + seconds / 2
        index.add_journal(db, entries)
        matches = _best_matches(ranking.Ranker(db), sentences, _GATES[strictness], limit, until)
        return ranking.hits_of(db, vault, matches)

    return index.use(vault, query, seconds)


def _sentences(text: str) -> list[list[Term]]:
    """Of a long prompt the start and the end, since pasted material tends to lie between them."""
    if len(text) > _MAX_CHARACTERS:
        half = _MAX_CHARACTERS // 2
        text = f"{text[:half]}\n{text[-half:]}"
    for end in _SENTENCE_ENDS:
        text = text.replace(end, "\n")
    sentences = []
    for sentence in dict.fromkeys(text.splitlines()):
        terms = words.terms(sentence)[:_MAX_TERMS]
        if _word_count(terms) >= 1:
            sentences.append(terms)
    if len(sentences) <= _MAX_SENTENCES:
        return sentences
    half = _MAX_SENTENCES // 2
    return sentences[:half] + sentences[-half:]


def _best_matches(
    ranker: Ranker, sentences: list[list[Term]], gate: _Gate, limit: int, until: float
) -> list[NoteMatch]:
    best: dict[int, NoteMatch] = {}
    for terms in sentences:
        for match in _sentence_matches(ranker, terms, gate, limit):
            if match.note not in best or match.score > best[match.note].score:
                best[match.note] = match
        if time.monotonic() > until:
            break
    return sorted(best.values(), key=lambda match: -match.score)[:limit]


def _sentence_matches(ranker: Ranker, terms: list[Term], gate: _Gate, limit: int) -> list[NoteMatch]:
    rarity = {term: ranker.rarity(term) * _importance(term) for term in terms}
    # In a small vault most words are missing by chance, so their absence says less.
    size_factor = min(1.0, log2(ranker.passages + 1) / 7)
    total = sum(rarity.values()) * size_factor
    attainable = sum(rarity[term] for term in terms if ranker.count(term))
    if not total or attainable < total * min(gate.subject_share, gate.least_share):
        return []

    ranked = ranker.rank(terms, limit, hurried=True)
    passed = set()
    for match in ranked:
        share = sum(rarity[term] for term in match.spread) / total
        if _passes(ranker, match, share, gate):
            passed.add(match.note)
    if not passed:
        return []

    matches = []
    for match in ranked:
        is_runner_up = match.score >= ranked[0].score * _RUNNER_UP_SHARE and _word_count(match.spread) >= 2
        if match.note in passed or is_runner_up:
            matches.append(match)
    return matches


def _passes(ranker: Ranker, match: NoteMatch, share: float, gate: _Gate) -> bool:
    telling = [term for term in match.spread if not term.is_routine]
    count = _word_count(telling)
    if count >= 2:
        widest_spread = max(match.spread[term] for term in telling)
        surcharge = gate.slope * (1 - widest_spread)
        # Any long note has two given words side by side somewhere. Three or four are seldom chance.
        if count >= 4:
            surcharge = min(surcharge, 0.3)
        elif count >= 3:
            surcharge = min(surcharge, 0.65)
        if share >= gate.least_share + surcharge:
            return True
    if share < gate.subject_share:
        return False
    subjects = []
    for term, spread in match.spread.items():
        if spread == 1 and ranker.is_subject(term, match.note):
            subjects.append(term)
    return _word_count(subjects) >= 1


def _importance(term: Term) -> float:
    return _ROUTINE_WEIGHT if term.is_routine else 1


def _word_count(terms: Iterable[Term]) -> float:
    """Pieces of words, and routine words, count for less than one."""
    return sum(term.weight * _importance(term) for term in terms)
