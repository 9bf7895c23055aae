"""One journal out of the entry files, the old database and the old dump; and the ways to look into it."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from kload.project import folders
from kload.store import cache, files
from kload.vault import words
from kload.vault.journal import legacy
from kload.vault.journal.entry import FOLDER, Entry, cited_in, from_file, plain_id
from kload.vault.location import Vault


def stored(vault: Vault) -> dict[str, list[Entry]]:
    """The entries of each file, entry files first. A faulty file costs only what cannot be read of it."""
    parsed = cache.parsed(f"journal {vault.folder}", _paths(vault), _parse)
    for path, (_, faults) in parsed.items():
        for fault in faults:
            vault.report(path, "journal", fault)
    return {path: [Entry(*row) for row in rows] for path, (rows, _) in parsed.items()}


def every_copy(vault: Vault) -> list[Entry]:
    """Oldest first. An entry that an export has numbered is here under both of its ids.

    Two clones of an old journal can give one number to different entries; both are kept.
    """
    unique: dict[tuple[str, str], Entry] = {}
    for found in stored(vault).values():
        for entry in found:
            unique.setdefault((entry.id, entry.timestamp), entry)
    return sorted(unique.values(), key=lambda e: (e.time, e.id.isdigit(), len(e.id), e.id))


def entries(vault: Vault) -> list[Entry]:
    """Every entry once, oldest first."""
    return _once_each(every_copy(vault))


def _once_each(copies: list[Entry]) -> list[Entry]:
    ours = {entry.content for entry in copies if not entry.id.isdigit()}
    return [entry for entry in copies if not (entry.id.isdigit() and entry.content in ours)]


def find(vault: Vault, ids: Iterable[str]) -> list[Entry]:
    wanted = {plain_id(name) for name in ids}
    return [entry for entry in every_copy(vault) if entry.id in wanted]


def about(vault: Vault, note: str) -> list[Entry]:
    """The entries that a note cites or that name it in their refs, and those that follow up on them."""
    try:
        ids = set(cited_in(files.read_text(note)))
    except OSError:
        ids = set()
    found = []
    for entry in every_copy(vault):
        if entry.id in ids or any(plain_id(ref) in ids or _names(vault, ref, note) for ref in entry.refs):
            ids.add(entry.id)
            found.append(entry)
    return _once_each(found)


def select(vault: Vault, category: str = "", tag: str = "", ref: str = "") -> list[Entry]:
    """Newest first. `ref` is an id that the entries refer to, or the path of a note that they are about."""
    if ref.lower().endswith(".md"):
        places = [folders.expand(ref, start) for start in (vault.project.cwd, vault.base, vault.folder)]
        note = next((place for place in places if os.path.exists(place)), places[0])
        found = [] if vault.refusal(note) else about(vault, note)
    else:
        found = [e for e in entries(vault) if not ref or plain_id(ref) in map(plain_id, e.refs)]
    return [
        entry
        for entry in reversed(found)
        if category.strip().casefold() in ("", entry.category.casefold())
        and tag.strip().casefold() in ("", *map(str.casefold, entry.tags))
    ]


def search(vault: Vault, query: str) -> list[Entry]:
    """Best first, by BM25 over the same words as notes are searched by; failing that, by substring."""
    known = entries(vault)[::-1]
    texts = [(entry.summary, entry.context, " ".join(entry.tags)) for entry in known]
    ranked = []
    if terms := words.of_query(query):
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f'CREATE VIRTUAL TABLE j USING fts5(s, c, t, tokenize="{words.TOKENIZER}")')
            database.executemany("INSERT INTO j VALUES (?, ?, ?)", ([*map(words.indexed, t)] for t in texts))
            quoted = " OR ".join(f'"{term.text}"' for term in terms)
            best = "SELECT rowid FROM j WHERE j MATCH ? ORDER BY bm25(j, 2, 1, 2), rowid"
            ranked = [known[rowid - 1] for (rowid,) in database.execute(best, [quoted])]
    part = query.strip().casefold()
    return ranked or [
        e for e, text in zip(known, texts, strict=True) if part and part in " ".join(text).casefold()
    ]


def _names(vault: Vault, ref: str, note: str) -> bool:
    ref = ref.replace("\\", "/")
    if os.path.basename(ref) != os.path.basename(note):
        return False
    spelled = (os.path.join(start, ref) for start in (vault.base, vault.folder))
    return os.path.realpath(note) in map(os.path.realpath, spelled)  # the vault may be a link


def _paths(vault: Vault) -> list[str]:
    def readable(path: str) -> bool:
        if refusal := vault.refusal(path):
            vault.report(path, "refused", refusal)
        return not refusal

    folder = os.path.join(vault.folder, FOLDER)
    paths = []
    if os.path.isdir(folder) and readable(folder):
        with os.scandir(folder) as listing:
            named = [item for item in listing if item.name.endswith(".json") and item.name[0] != "."]
        paths = sorted(item.path for item in named if not item.is_symlink() or readable(item.path))
    old = (os.path.join(vault.folder, name) for name in (legacy.DATABASE, legacy.DUMP))
    return paths + [path for path in old if os.path.lexists(path) and readable(path)]


def _parse(path: str) -> tuple[list[tuple[Any, ...]], list[str]]:
    readers = {legacy.DATABASE: legacy.read_database, legacy.DUMP: legacy.read_dump}
    try:
        reader = readers.get(os.path.basename(path))
        found, faults = reader(path) if reader else ([from_file(path)], [])
    except (OSError, ValueError) as error:
        return [], [files.cause(error)]
    return [tuple(entry) for entry in found], faults
