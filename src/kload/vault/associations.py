"""Which notes a prompt should bring up unasked. Each sentence is one query, and a gate keeps most silent."""

from __future__ import annotations

import time

from kload.record import Record
from kload.vault import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from sqlite3 import Connection

    from kload.vault import Vault
    from kload.vault.journal.entry import JournalEntry
    from kload.vault.ranking import NoteMatch, Ranker, SearchHit
    from kload.vault.words import Term


class _Gate(Record):
    """The share of a sentence's rarity that a passage must hold for its note to be named."""

    subject_share: float  # where the note has one of the words as its subject
    least_share: float  # where one of the words is in every passage of the note
    slope: float  # how much more it takes where none is in more than a small part of the note
    pair_surcharge: float  # how much more it takes where a long note has only two of the words
    leader_share: float  # of the best score, which a long note needs, and any note for a wide-ranging prompt


LIMIT = 5
_GATES = {
    "loose": _Gate(0.25, 0.15, 0.3, 0.0, 0.0),
    "normal": _Gate(0.45, 0.22, 1.3, 0.3, 0.8),
    "strict": _Gate(0.6, 0.4, 2.5, 0.3, 0.8),
}
_LONG_NOTE = 10  # passages; a longer note has most of a project's common words somewhere
_WIDE_RANGING = 4  # sentences that each bring up a note, as those of a pasted plan or log do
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
    from kload.vault import index, ranking  # and SQLite, which a plain "yes" must not pay for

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
    totals: dict[int, float] = {}  # each note's score over the whole prompt
    fruitful_sentences = 0
    for terms in sentences:
        ranked, matches = _sentence_matches(ranker, terms, gate, limit)
        for match in ranked:
            totals[match.note] = totals.get(match.note, 0) + match.score
        for match in matches:
            if match.note not in best or match.score > best[match.note].score:
                best[match.note] = match
        if matches:
            fruitful_sentences += 1
        if time.monotonic() > until:
            break

    found = sorted(best.values(), key=lambda match: -match.score)
    if fruitful_sentences >= _WIDE_RANGING:
        least = max(totals[match.note] for match in found) * gate.leader_share
        found = [match for match in found if totals[match.note] >= least]
    return found[:limit]


def _sentence_matches(
    ranker: Ranker, terms: list[Term], gate: _Gate, limit: int
) -> tuple[list[NoteMatch], list[NoteMatch]]:
    """The best notes, and those of them that the gate lets through."""
    rarity = {term: ranker.rarity(term) * _importance(term) for term in terms}
    total = sum(rarity.values()) * ranker.size_factor
    attainable = sum(rarity[term] for term in terms if ranker.count(term))
    if not total or attainable < total * min(gate.subject_share, gate.least_share):
        return [], []

    ranked = ranker.rank(terms, limit, hurried=True)
    contenders = []
    passed = set()
    for match in ranked:
        if match.length > _LONG_NOTE and match.score < ranked[0].score * gate.leader_share:
            continue
        contenders.append(match)
        share = sum(rarity[term] for term in match.spread) / total
        if _passes(ranker, match, share, gate):
            passed.add(match.note)
    if not passed:
        return ranked, []

    matches = []
    for match in contenders:
        is_runner_up = match.score >= ranked[0].score * _RUNNER_UP_SHARE and _word_count(match.spread) >= 2
        if match.note in passed or is_runner_up:
            matches.append(match)
    return ranked, matches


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
        elif match.length > _LONG_NOTE:
            surcharge += gate.pair_surcharge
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
