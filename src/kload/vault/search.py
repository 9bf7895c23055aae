"""Explicit search, over the notes and the journal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kload.store.text import clipped
from kload.vault import hits, index, notes, rows, words
from kload.vault import journal as journals
from kload.vault.hits import Hit
from kload.vault.ranking import Ranker

if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection

    from kload.vault.journal import Entry
    from kload.vault.location import Vault

_EXPANSION_WEIGHT = 0.6
_MAX_TERMS = 200
_SNIPPET_CHARACTERS = 200


def search(
    vault: Vault, query: str, limit: int = 10, deep: bool = False, journal: bool = True, expand: str = ""
) -> list[Hit]:
    """Best first. Where `deep` cannot be done, `settings.problems` says why and keywords alone are used."""
    entries = journals.entries(vault) if journal else []
    terms = terms_of(query, expand)
    found = _deep(vault, f"{query} {expand}".strip(), terms, limit, entries) if deep else None
    if found is None:
        found = by_keywords(vault, terms, limit, entries)
    contexts = {f"journal:{entry.id}": entry.context for entry in entries}
    for hit in found:
        body = notes.Note(hit.check(vault)).body if hit.file else contexts[hit.path]
        hit.snippet = _snippet(notes.passages(body)[: hit.passage + 1][-1], terms)
    return found


def terms_of(query: str, expand: str = "") -> list[words.Term]:
    terms = words.of_query(query)
    asked = {term.text for term in terms}
    extra = [term for term in words.terms(expand) if term.text not in asked]
    return [*terms, *(words.Term(term.text, term.weight * _EXPANSION_WEIGHT) for term in extra)][:_MAX_TERMS]


def by_keywords(
    vault: Vault, terms: list[words.Term], limit: int, entries: Sequence[Entry] = ()
) -> list[Hit]:
    def work(db: Connection) -> list[Hit]:
        rows.insert_journal(db, entries)
        # Never fewer candidates than usual, so that a short list is the start of a long one.
        return hits.of_matches(db, vault, Ranker(db).rank(terms, max(limit, 10)))[:limit]

    return index.use(vault, work)


def _deep(
    vault: Vault, query: str, terms: list[words.Term], limit: int, entries: Sequence[Entry]
) -> list[Hit] | None:
    from kload.vault import embedding

    try:
        model = embedding.Model()
    except embedding.Unavailable as error:
        vault.report(vault.folder, "keywords only", f"searched by keywords only: {error}")
        return None
    from kload.vault import hybrid

    return hybrid.Hybrid(vault, model, entries).rank(query, terms, limit)


def _snippet(passage: str, terms: list[words.Term]) -> str:
    """The line that holds most of the terms, from a little before the first of them."""
    stems = [term.text[: max(4, len(term.text) - 3)] for term in terms]
    lines = [" ".join(line.split()) for line in passage.splitlines() if line.strip()] or [""]
    line = max(
        lines, key=lambda line: (not line.startswith("#"), sum(stem in line.lower() for stem in stems))
    )
    first = min((at for stem in stems if (at := line.lower().find(stem)) >= 0), default=0)
    if len(line) > _SNIPPET_CHARACTERS and first > 60:
        line = "…" + line[first - 40 :]
    return clipped(line, _SNIPPET_CHARACTERS)
