"""The search index: an SQLite FTS5 cache in our own state, checked against the notes on every use."""

from __future__ import annotations

import os
import sqlite3
import time
import zlib

from kload.store import cache, files
from kload.store.lock import Lock
from kload.store.places import project_path, safe_name
from kload.vault import listing
from kload.vault.location import Unfinished
from kload.vault.words import TOKENIZER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection
    from typing import TypeVar

    from kload.vault.location import Vault

    T = TypeVar("T")

PASSAGE_BITS = 16  # a passage's rowid is its note's id, shifted, plus its own number
_SCHEMA = f"""
CREATE TABLE state(notes INTEGER, passages INTEGER, editorial TEXT);
INSERT INTO state VALUES(0, 0, '');
CREATE TABLE folders(
    path BLOB PRIMARY KEY, seal INTEGER, stamp TEXT, notes BLOB, subfolders BLOB, links BLOB);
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


def use(vault: Vault, work: Callable[[Connection], T], seconds: float = float("inf")) -> T:
    """`work` on an index that matches the files, having spent at most about `seconds` on making it so.

    A damaged index is rebuilt. One that is locked or cannot be written is replaced by one in memory.
    """
    path = location(vault)
    try:
        with Lock(path + ".lock", _LOCK_WAIT):
            try:
                return _use(path, vault, work, seconds)
            except (sqlite3.DatabaseError, ValueError, TypeError) as error:
                if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise
                discard(vault)
                return _use(path, vault, work, seconds)
    except (OSError, sqlite3.OperationalError):
        return _use(":memory:", vault, work, seconds)


def discard(vault: Vault) -> None:
    files.remove(location(vault))
    files.remove(location(vault) + "-journal")


def _use(path: str, vault: Vault, work: Callable[[Connection], T], seconds: float) -> T:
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
        _freshen(db, vault, seconds)
        for folder, name, fault in db.execute(
            "SELECT folder, name, fault FROM notes WHERE fault IS NOT NULL"
        ):
            vault.report(os.fsdecode(os.path.join(folder, name)), "unreadable", fault)
        return work(db)
    finally:
        db.close()  # whatever `work` added is rolled back


def editorial_files(vault: Vault) -> tuple[str, ...]:
    return tuple(os.path.join(vault.folder, "meta", name) for name in ("index", "semantic-index.json"))


def editorial_stamp(vault: Vault) -> str:
    """For a prompt, the folder's stamp stands for all its records. Empty if it is too soon to tell."""
    stamps = [files.stamp(path) for path in editorial_files(vault)]
    return ascii([vault.base, *stamps]) if all(stamps) else ""


def _freshen(db: Connection, vault: Vault, seconds: float) -> None:
    give_up = time.monotonic() + seconds * 1.5
    rows = db.execute("SELECT * FROM folders").fetchall()
    known = {os.fsdecode(row[0]): row[2:] for row in rows}
    seals = {os.fsdecode(row[0]): row[1] for row in rows}
    editorial = editorial_stamp(vault)
    if seconds == float("inf"):
        from kload.vault import indexing

        indexing.forget_edited_entries(db, vault)
    is_fresh = bool(editorial) and (editorial,) == db.execute("SELECT editorial FROM state").fetchone()
    current = []
    for folder in listing.folders(vault, known):
        seal = folder.seal()
        is_fresh &= bool(seal) and seal == seals.get(folder.path) and folder.row == known[folder.path]
        current.append((folder, seal))
        if len(current) > 20 and time.monotonic() > give_up:
            raise Unfinished(
                "the notes could not all be checked in time; `kload vault search` has no time limit"
            )
    if not is_fresh or len(current) != len(known):
        from kload.vault import indexing

        indexing.update(db, vault, current, editorial, min(give_up, time.monotonic() + seconds))
