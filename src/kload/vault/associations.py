"""Which notes a prompt should bring up unasked. Each sentence is one query, and a gate keeps most silent."""

from __future__ import annotations

import time
from math import log2

from kload.vault import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.vault.ranking import Match, Ranker
    from kload.vault.words import Term

    Gate = tuple[float, float, float]

# The share of a sentence's rarity that a passage must hold: where the note names one of the words as its
# subject; where one of them runs through the note; and how much more the less of the note it runs through.
GATES: dict[str, Gate] = {"loose": (0.25, 0.15, 0.3), "normal": (0.45, 0.22, 1.3), "strict": (0.6, 0.4, 2.5)}
_ROUTINE_WEIGHT = 0.5
_COMPANION = 0.7  # beside a note that passes, one that scores this much of the best one's score passes too
_MAX_SENTENCES = 24
_MAX_CHARACTERS = 8000
_ENDS = (". ", "? ", "! ", "。", "？", "！", "।")


def sentences(text: str) -> list[list[Term]]:
    """Of a long prompt the start and the end, since pasted material tends to lie between them."""
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS // 2]}\n{text[-_MAX_CHARACTERS // 2 :]}"
    for end in _ENDS:
        text = text.replace(end, "\n")
    found = [terms[: words.MAX_TERMS] for terms in map(words.terms, dict.fromkeys(text.splitlines()))]
    found = [terms for terms in found if _words(terms) >= 1]
    if len(found) <= _MAX_SENTENCES:
        return found
    return found[: _MAX_SENTENCES // 2] + found[-_MAX_SENTENCES // 2 :]


def matches(
    ranker: Ranker, queries: list[list[Term]], strictness: str, limit: int, until: float = float("inf")
) -> list[Match]:
    """Best first."""
    # In a small vault most words are missing by chance, so their absence says less.
    ease = min(1.0, log2(ranker.passages + 1) / 7)
    best: dict[int, Match] = {}
    for terms in queries:
        for match in _gated(ranker, terms, GATES[strictness], ease, limit):
            if match.note not in best or match.score > best[match.note].score:
                best[match.note] = match
        if time.monotonic() > until:
            break
    return sorted(best.values(), key=lambda match: -match.score)[:limit]


def _words(terms: list[Term]) -> float:
    return sum(term.weight * (_ROUTINE_WEIGHT if term.is_routine else 1) for term in terms)


def _gated(ranker: Ranker, terms: list[Term], gate: Gate, ease: float, limit: int) -> list[Match]:
    rarity = {term: ranker.rarity(term) * (_ROUTINE_WEIGHT if term.is_routine else 1) for term in terms}
    whole = sum(rarity.values()) * ease
    if not whole or sum(rarity[term] for term in terms if ranker.count(term)) < whole * min(gate[:2]):
        return []
    ranked = ranker.rank(terms, limit, hurried=True)
    passed = [m for m in ranked if _passes(ranker, m, sum(map(rarity.__getitem__, m.spread)) / whole, gate)]
    if not passed:
        return []
    close = ranked[0].score * _COMPANION
    return [m for m in ranked if m in passed or (m.score >= close and _words(list(m.spread)) >= 2)]


def _passes(ranker: Ranker, match: Match, share: float, gate: Gate) -> bool:
    named, least, slope = gate
    telling = [term for term in match.spread if not term.is_routine]
    count = _words(telling)
    if count >= 2:
        # Any long note has two given words side by side somewhere. Three or four are seldom chance.
        needed = least + slope * (1 - max(match.spread[term] for term in telling))
        if share >= min(needed, least + (0.3 if count >= 4 else 0.65 if count >= 3 else slope)):
            return True
    throughout = [term for term, spread in match.spread.items() if spread == 1]
    return share >= named and _words([term for term in throughout if ranker.names(term, match)]) >= 1
