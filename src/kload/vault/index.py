"""The search index: an SQLite FTS5 cache in our own state, checked against the notes on every use.

`indexing` writes it. That module is imported only where something has changed, which most prompts skip.
"""

from __future__ import annotations

import os
import time
import zlib

from kload.store import cache, cpython, files, project_path, safe_name
from kload.store.files import Lock
from kload.vault import FolderListing, IndexingUnfinished, NoFts5, has_fts5, ranking, walk
from kload.vault.words import TOKENIZER

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    from kload.vault import Vault
    from kload.vault.journal.entry import JournalEntry
    from kload.vault.ranking import SearchHit
    from kload.vault.words import Term

    T = TypeVar("T")
else:
    sqlite3 = cpython.sqlite()

NO_LIMIT = float("inf")
_SCHEMA = f"""
CREATE TABLE state(notes INTEGER, passages INTEGER, editorial TEXT);
INSERT INTO state VALUES(0, 0, '');
CREATE TABLE folders(
    path BLOB PRIMARY KEY, fingerprint INTEGER, stamp TEXT, notes BLOB, subfolders BLOB, links BLOB);
CREATE TABLE notes(
    id INTEGER PRIMARY KEY, folder BLOB, name BLOB, stamp TEXT, passages INTEGER, summary TEXT, fault TEXT,
    UNIQUE(folder, name));
CREATE INDEX faulty ON notes(id) WHERE fault IS NOT NULL;
CREATE TABLE entries(file BLOB PRIMARY KEY, note BLOB, entry BLOB, stamp TEXT);
CREATE INDEX by_note ON entries(note);
CREATE VIRTUAL TABLE passages USING fts5(head, body, tokenize="{TOKENIZER}");
"""
_VERSION = zlib.crc32(cache.BUILD + _SCHEMA.encode()) >> 1 or 1
_LOCK_WAIT = 1.2  # a little longer than another hook spends on building


def location(vault: Vault) -> str:
    return project_path(vault.project.root, f"search-{safe_name(vault.folder)}.db")


def find(
    vault: Vault, terms: list[Term], limit: int, entries: Sequence[JournalEntry] = ()
) -> list[SearchHit]:
    """The notes and journal `entries` that fit the terms, best first."""

    def query(db: sqlite3.Connection) -> list[SearchHit]:
        add_journal(db, entries)
        # Never fewer candidates than usual, so that a short list is the start of a long one.
        matches = ranking.Ranker(db).rank(terms, max(limit, 10))
        return ranking.hits_of(db, vault, matches)[:limit]

    return use(vault, query)


def use(vault: Vault, query: Callable[[sqlite3.Connection], T], seconds: float = NO_LIMIT) -> T:
    """Run `query` on an index that matches the files, having spent at most about `seconds` on making it so.

    A damaged index is rebuilt. One that is locked or cannot be written is replaced by one in memory.
    """
    path = location(vault)
    try:
        with Lock(path + ".lock", _LOCK_WAIT):
            try:
                return _use(path, vault, query, seconds)
            except (sqlite3.DatabaseError, ValueError, TypeError) as error:
                if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise
                files.remove(path)
                files.remove(path + "-journal")
                return _use(path, vault, query, seconds)
    except (OSError, sqlite3.OperationalError):
        if not has_fts5():
            raise NoFts5 from None
        return _use(":memory:", vault, query, seconds)


def add_journal(db: sqlite3.Connection, entries: Sequence[JournalEntry]) -> None:
    """For one query only: ranked in the same table, entries and notes get scores that compare."""
    if entries:
        from kload.vault import indexing

        indexing.insert_journal(db, entries)


def _use(path: str, vault: Vault, query: Callable[[sqlite3.Connection], T], seconds: float) -> T:
    if path != ":memory:" and not os.path.exists(path):
        files.set_marker(path, True)  # so that it is private
    db = sqlite3.connect(path, timeout=0.1, isolation_level=None)
    try:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, _VERSION):
            raise sqlite3.DatabaseError("written by another version")
        db.execute("PRAGMA synchronous = OFF")  # it is only a cache
        if not version:
            db.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {_VERSION}; COMMIT;")
        db.execute("BEGIN")
        _refresh(db, vault, seconds)
        unreadable = db.execute("SELECT folder, name, fault FROM notes WHERE fault IS NOT NULL")
        for folder, name, fault in unreadable:
            vault.report(os.fsdecode(os.path.join(folder, name)), "unreadable", fault)
        return query(db)
    finally:
        db.close()  # whatever `query` added is rolled back


def _editorial_stamp(vault: Vault) -> str:
    """Changes when a record comes or goes, but not when one is edited. Empty if too new to tell."""
    stamps = [files.stamp(path) for path in vault.editorial_paths]
    if not all(stamps):
        return ""
    return ascii([vault.base, *stamps])


def _refresh(db: sqlite3.Connection, vault: Vault, seconds: float) -> None:
    give_up = time.monotonic() + seconds * 1.5
    indexed_listings = {}
    indexed_fingerprints = {}
    for encoded_path, fingerprint, *listing in db.execute("SELECT * FROM folders"):
        path = os.fsdecode(encoded_path)
        indexed_listings[path] = FolderListing(*listing)
        indexed_fingerprints[path] = fingerprint

    editorial_stamp = _editorial_stamp(vault)
    if seconds == NO_LIMIT:  # a prompt has no time to look at every record
        from kload.vault import indexing

        indexing.forget_edited_entries(db, vault)
    indexed_stamp = db.execute("SELECT editorial FROM state").fetchone()
    is_fresh = bool(editorial_stamp) and (editorial_stamp,) == indexed_stamp

    folders = []
    fingerprints = {}
    for folder in walk(vault, indexed_listings):
        folders.append(folder)
        fingerprints[folder.path] = folder.fingerprint()
        if not fingerprints[folder.path] or folder.listing != indexed_listings.get(folder.path):
            is_fresh = False
        if len(folders) > 20 and time.monotonic() > give_up:
            raise IndexingUnfinished(
                "the notes could not all be checked in time; `kload vault search` has no time limit"
            )
    if not is_fresh or fingerprints != indexed_fingerprints:
        from kload.vault import indexing

        until = min(give_up, time.monotonic() + seconds)
        indexing.update(db, vault, folders, fingerprints, editorial_stamp, until)
