"""Explicit search, over the notes and the journal."""

from collections.abc import Sequence

from kload.store.text import clipped
from kload.vault import Vault, embedding, index, notes, words
from kload.vault.journal import entries as journal_entries
from kload.vault.journal.entry import JournalEntry
from kload.vault.ranking import SearchHit
from kload.vault.words import Term

_EXPANSION_WEIGHT = 0.6
_MAX_TERMS = 200
_SNIPPET_CHARACTERS = 200


def search(
    vault: Vault, query: str, limit: int = 10, deep: bool = False, journal: bool = True, expand: str = ""
) -> list[SearchHit]:
    """Best first. Where `deep` cannot be done, `project.problems` says why and keywords alone are used."""
    entries = journal_entries(vault) if journal else []
    terms = terms_of(query, expand)
    if deep:
        found = _by_meaning(vault, f"{query} {expand}".strip(), terms, limit, entries)
    else:
        found = index.find(vault, terms, limit, entries)

    contexts = {f"journal:{entry.id}": entry.context for entry in entries}
    hits = []
    for hit in found:
        body = notes.parse(hit.read()).body if hit.file else contexts[hit.path]
        passages = notes.passages(body)
        passage = passages[min(hit.passage, len(passages) - 1)]  # the note may have shrunk meanwhile
        hits.append(hit.checked(vault).replace(snippet=_snippet(passage, terms)))
    return hits


def terms_of(query: str, expand: str = "") -> list[Term]:
    terms = words.query_terms(query)
    in_query = {term.text for term in terms}
    for term in words.terms(expand):
        if term.text not in in_query:
            terms.append(Term(term.text, term.weight * _EXPANSION_WEIGHT))
    return terms[:_MAX_TERMS]


def _by_meaning(
    vault: Vault, query: str, terms: list[Term], limit: int, entries: Sequence[JournalEntry]
) -> list[SearchHit]:
    try:
        model = embedding.EmbeddingModel()
    except embedding.ModelUnavailable as error:
        vault.report(vault.folder, "keywords only", f"searched by keywords only: {error}")
        return index.find(vault, terms, limit, entries)
    from kload.vault.hybrid import HybridRanker  # needs numpy, which comes with the model

    return HybridRanker(vault, model, entries).rank(query, terms, limit)


def _snippet(passage: str, terms: list[Term]) -> str:
    """The line that holds most of the terms, from a little before the first of them."""
    stems = [term.text[: max(4, len(term.text) - 3)] for term in terms]

    def positions(line: str) -> list[int]:
        lower = line.lower()
        return [lower.find(stem) for stem in stems if stem in lower]

    def preference(line: str) -> tuple[bool, int]:
        return not line.startswith("#"), len(positions(line))

    lines = [" ".join(line.split()) for line in passage.splitlines() if line.strip()]
    line = max(lines, key=preference, default="")
    first = min(positions(line), default=0)
    if len(line) > _SNIPPET_CHARACTERS and first > 60:
        line = "…" + line[first - 40 :]
    return clipped(line, _SNIPPET_CHARACTERS)
