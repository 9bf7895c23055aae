"""Embeddings of passages, in our own state. Each is kept under the hash of its text, so none goes stale."""

from __future__ import annotations

import hashlib
import sqlite3
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from kload.store import files
from kload.store.places import project_path, safe_name
from kload.vault import embedding, notes

if TYPE_CHECKING:
    from collections.abc import Iterable

    from kload.vault.journal import Entry
    from kload.vault.location import Vault

_VERSION = 1


class Item(NamedTuple):
    """A note, or with no `file` a journal entry, and the texts to embed for it."""

    file: str
    entry_id: str
    summary: str
    texts: list[str]


def items(vault: Vault, entries: Iterable[Entry]) -> list[Item]:
    found = []
    for path, text in notes.texts(vault):
        note = notes.Note(text)
        if note.body:
            found.append(Item(path, "", note.summary, _texts(note.title, note.body)))
    return found + [Item("", e.id, e.summary, _texts(e.summary, e.context)) for e in entries]


def _texts(title: str, body: str) -> list[str]:
    return [f"{title}\n{passage}".strip() for passage in notes.passages(body)]


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "replace")).digest()[:16]


class Store:
    def __init__(self, vault: Vault) -> None:
        self.path = project_path(vault.project.root, f"vectors-{_VERSION}-{safe_name(vault.folder)}.db")
        try:
            self._known = self._read()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # damaged
            files.remove(self.path)
            self._known = self._read()

    def _connect(self) -> closing[sqlite3.Connection]:
        files.set_marker(self.path, True)
        return closing(sqlite3.connect(self.path, timeout=20, isolation_level=None))

    def _read(self) -> dict[bytes, bytes]:
        with self._connect() as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors(key BLOB PRIMARY KEY, vector BLOB)")
            return dict(
                db.execute("SELECT * FROM vectors WHERE length(vector) = ?", (embedding.DIMENSIONS * 4,))
            )

    def get(self, text: str) -> bytes | None:
        return self._known.get(_key(text))

    def missing(self, wanted: list[Item]) -> list[str]:
        return list(dict.fromkeys(text for item in wanted for text in item.texts if not self.get(text)))

    def add(self, model: embedding.Model, texts: Iterable[str]) -> None:
        """Each is saved as it is made, so an interrupted run loses nothing."""
        with self._connect() as db:
            db.execute("PRAGMA synchronous = OFF")
            for text in texts:
                self._known[_key(text)] = vector = model.embed(text).tobytes()
                db.execute("INSERT OR REPLACE INTO vectors VALUES(?, ?)", (_key(text), vector))

    def keep_only(self, wanted: list[Item]) -> int:
        """Returns how many were dropped."""
        unused = self._known.keys() - {_key(text) for item in wanted for text in item.texts}
        with self._connect() as db:
            db.execute("BEGIN")
            db.executemany("DELETE FROM vectors WHERE key = ?", [(key,) for key in unused])
            db.execute("COMMIT")
        return len(unused)
