"""`search --deep`: keywords and meaning choose candidates, which are then compared token by token."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy

from kload.store.text import counted
from kload.vault import Vault, embedding, index
from kload.vault.journal.entry import JournalEntry
from kload.vault.ranking import SearchHit, new_hit
from kload.vault.words import Term

_MEANING_WEIGHT = 0.3
_TOKEN_WEIGHT = 0.55
_CANDIDATES = 20
_KEYWORD_RESULTS = 100
_MAX_NEW_PASSAGES = 300  # that a search embeds by itself; a few seconds' work


class HybridRanker:
    def __init__(
        self, vault: Vault, model: embedding.EmbeddingModel, entries: Sequence[JournalEntry] = ()
    ) -> None:
        self.vault = vault
        self.model = model
        self.entries = entries
        self.items = embedding.items(vault, entries)

        vectors = self._passage_vectors()
        # What all passages have in common tells none apart, so it is taken out of both sides.
        is_embedded = vectors.any(axis=1)
        self._centre = vectors.sum(axis=0) / max(is_embedded.sum(), 20)
        self._vectors = embedding.unit(vectors - self._centre) * is_embedded[:, None]

        self._starts = [0]  # the row of each item's first passage, and then the number of rows
        self._numbers = {}
        for number, item in enumerate(self.items):
            self._starts.append(self._starts[-1] + len(item.texts))
            self._numbers[item.file or f"journal:{item.entry_id}"] = number
        self._tokens = lru_cache(1024)(self._token_vectors)

    def rank(self, query: str, terms: list[Term], limit: int) -> list[SearchHit]:
        if not self.items or not len(self._tokens(query)):
            return []
        keyword_hits = {}
        keyword_scores = numpy.zeros(len(self.items))
        for hit in index.find(self.vault, terms, max(limit, _KEYWORD_RESULTS), self.entries):
            number = self._numbers.get(hit.file or hit.path)
            if number is not None:
                keyword_hits[number] = hit
                keyword_scores[number] = hit.score
        similarity = self._vectors @ (self.model.embed(query) - self._centre)
        meaning_scores = numpy.maximum.reduceat(similarity, self._starts[:-1])
        scores = _blend(keyword_scores, meaning_scores, _MEANING_WEIGHT)

        chosen = numpy.argsort(-scores, kind="stable")[: max(limit, _CANDIDATES)]
        candidates = []
        closeness = []
        for number in map(int, chosen):
            item = self.items[number]
            nearest = int(similarity[self._starts[number] : self._starts[number + 1]].argmax())
            if number in keyword_hits:
                hit = keyword_hits[number]
            else:
                hit = new_hit(self.vault, item.file, item.entry_id, 0, item.summary, nearest)
            texts = {item.texts[nearest], item.texts[min(hit.passage, len(item.texts) - 1)]}
            candidates.append(hit)
            closeness.append(max(self._closeness(query, text) for text in texts))

        final_scores = _blend(scores[chosen], numpy.array(closeness), _TOKEN_WEIGHT)
        hits = []
        for hit, score in zip(candidates, final_scores, strict=True):
            hits.append(hit.replace(score=float(1 / (1 + numpy.exp(-score)))))
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def _passage_vectors(self) -> Any:
        """A row for each passage of each item, with zeros for one that is not embedded yet."""
        store = embedding.VectorStore(self.vault)
        missing = store.missing(self.items)
        store.add(self.model, missing[:_MAX_NEW_PASSAGES])
        left = len(missing) - _MAX_NEW_PASSAGES
        if left > 0:
            passages = counted(left, "passage is", "passages are")
            message = f"{passages} found by keywords only; run `kload vault vectorize`"
            self.vault.report(self.vault.folder, "keywords only", message)
        zeros = bytes(embedding.VECTOR_BYTES)
        rows = []
        for item in self.items:
            for text in item.texts:
                rows.append(store.get(text) or zeros)
        return numpy.frombuffer(b"".join(rows), "<f4").reshape(-1, embedding.DIMENSIONS)

    def _token_vectors(self, text: str) -> Any:
        """Without the tokens that the model puts at either end."""
        return embedding.unit(self.model.tokens(text)[1:-1])

    def _closeness(self, query: str, text: str) -> float:
        """Each token of the query counts by the token of the passage that is nearest to it."""
        similarity = self._tokens(text) @ self._tokens(query).T
        return float(similarity.max(axis=0, initial=0).sum())


def _blend(first: Any, second: Any, second_weight: float) -> Any:
    return (1 - second_weight) * _standardized(first) + second_weight * _standardized(second)


def _standardized(values: Any) -> Any:
    return (values - values.mean()) / (values.std() or 1)
