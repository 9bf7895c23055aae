"""`search --deep`: keywords and meaning choose candidates, which are then compared token by token."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy

from kload.vault import embedding, search, vectors
from kload.vault.hits import Hit

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kload.vault.journal import Entry
    from kload.vault.location import Vault
    from kload.vault.words import Term

MEANING_WEIGHT = 0.3
TOKEN_WEIGHT = 0.55
CANDIDATES = 20
_KEYWORD_RESULTS = 100
_EMBEDDED_IN_PASSING = 300  # passages; a few seconds' work


class Hybrid:
    def __init__(self, vault: Vault, model: embedding.Model, entries: Sequence[Entry] = ()) -> None:
        self.vault, self.model, self.entries = vault, model, entries
        self.items = vectors.items(vault, entries)
        store = vectors.Store(vault)
        missing = store.missing(self.items)
        store.add(model, missing[:_EMBEDDED_IN_PASSING])
        if (left := len(missing) - _EMBEDDED_IN_PASSING) > 0:
            message = f"{left:,} passages are found by keywords only; run `kload vault vectorize`"
            vault.report(vault.folder, "keywords only", message)
        absent = bytes(embedding.DIMENSIONS * 4)
        stored = b"".join(store.get(text) or absent for item in self.items for text in item.texts)
        self._vectors = numpy.frombuffer(stored, "<f4").reshape(-1, embedding.DIMENSIONS)
        # What all passages have in common tells none apart, so it is taken out of both sides.
        present: Any = self._vectors.any(axis=1)
        self._centre = self._vectors.sum(axis=0) / max(present.sum(), 20)
        self._vectors = embedding.unit(self._vectors - self._centre) * present[:, None]
        self._starts = numpy.cumsum([0, *(len(item.texts) for item in self.items)])
        self._numbers = {item.file or f"journal:{item.entry_id}": n for n, item in enumerate(self.items)}
        self._tokens = lru_cache(1024)(lambda text: embedding.unit(model.tokens(text)[1:-1]))

    def rank(self, query: str, terms: list[Term], limit: int) -> list[Hit]:
        if not self.items or not len(self._tokens(query)):
            return []
        found = search.by_keywords(self.vault, terms, max(limit, _KEYWORD_RESULTS), self.entries)
        by_keywords = {
            self._numbers[key]: hit for hit in found if (key := hit.file or hit.path) in self._numbers
        }
        keywords = numpy.zeros(len(self.items))
        keywords[list(by_keywords)] = [hit.score for hit in by_keywords.values()]
        similarity = self._vectors @ (self.model.embed(query) - self._centre)
        meaning = numpy.maximum.reduceat(similarity, self._starts[:-1])
        scores = (1 - MEANING_WEIGHT) * _standard(keywords) + MEANING_WEIGHT * _standard(meaning)

        chosen = numpy.argsort(-scores, kind="stable")[: max(limit, CANDIDATES)]
        hits, closeness = [], []
        for number in map(int, chosen):
            item = self.items[number]
            nearest = int(similarity[self._starts[number] : self._starts[number + 1]].argmax())
            hit = by_keywords.get(number) or Hit(
                self.vault, item.file, item.entry_id, 0, item.summary, nearest
            )
            texts = {item.texts[nearest], item.texts[min(hit.passage, len(item.texts) - 1)]}
            hits.append(hit)
            closeness.append(max(self._closeness(query, text) for text in texts))
        final = (1 - TOKEN_WEIGHT) * _standard(scores[chosen]) + TOKEN_WEIGHT * _standard(
            numpy.array(closeness)
        )
        for hit, score in zip(hits, final, strict=True):
            hit.score = float(1 / (1 + numpy.exp(-score)))
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def _closeness(self, query: str, text: str) -> float:
        """Each token of the query counts by the token of the passage that is nearest to it."""
        return float((self._tokens(text) @ self._tokens(query).T).max(axis=0, initial=0).sum())


def _standard(values: Any) -> Any:
    return (values - values.mean()) / (values.std() or 1)
