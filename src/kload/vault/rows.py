"""The rows that one note, or one journal entry, has in the search index."""

from __future__ import annotations

import marshal
import os

from kload.store import files
from kload.vault import editorial, notes, words
from kload.vault.index import PASSAGE_BITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection

    from kload.vault.journal import Entry


def recount(db: Connection) -> None:
    counts = "SELECT count(*), total(passages) FROM notes WHERE passages > 0"
    db.execute(f"UPDATE state SET (notes, passages) = ({counts})")


def forget(db: Connection, folder: bytes, name: bytes) -> None:
    query = "SELECT id, passages FROM notes WHERE folder = ? AND name = ?"
    note, count = db.execute(query, (folder, name)).fetchone()
    db.executemany(
        "DELETE FROM passages WHERE rowid = ?", [(note << PASSAGE_BITS | n,) for n in range(count)]
    )
    db.execute("DELETE FROM notes WHERE id = ?", (note,))


def add(db: Connection, folder: bytes, name: bytes) -> str:
    """Returns the stamp, which is empty where the file is so new that it must be read again."""
    path = os.path.join(folder, name)
    try:
        text, stamp = notes.read(os.fsdecode(path))
    except OSError as error:
        # A file that is no text stays so until it changes, but any other failure may pass by itself.
        stamp = files.stamp(os.fsdecode(path)) if isinstance(error, files.Unreadable) else ""
        fault = f"is not searched: {files.cause(error)}"
        db.execute("INSERT INTO notes VALUES(NULL, ?, ?, ?, 0, '', ?)", (folder, name, stamp, fault))
        return stamp
    note = notes.Note(text)
    summary, head = note.summary, f"{name.rpartition(b'.')[0].decode('utf-8', 'replace')} {note.topics}"
    rows = db.execute("SELECT entry FROM entries WHERE note = ?", (path,))
    if entry := editorial.merged([marshal.loads(row[0]) for row in rows], text):
        summary = entry["summary"] if entry["current"] and entry["summary"] else summary
        head = " ".join([head, entry["summary"], *entry["keywords"]])
    insert(db, folder, name, stamp, summary, head, note.body)
    return stamp


def insert(
    db: Connection, folder: bytes, name: bytes, stamp: str, summary: str, head: str, body: str
) -> None:
    """`head` says what the whole is about, so every passage carries it."""
    passages = notes.passages(body) if body else []
    row = (folder, name, stamp, len(passages), _storable(summary[:400]))
    note = db.execute("INSERT INTO notes VALUES(NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid or 0
    first = note << PASSAGE_BITS
    head = _storable(words.indexed(head[:2000]))
    rows = [(first + n, head, _storable(words.indexed(passage))) for n, passage in enumerate(passages)]
    db.executemany("INSERT INTO passages(rowid, head, body) VALUES(?, ?, ?)", rows)


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def insert_journal(db: Connection, entries: Sequence[Entry]) -> None:
    """For one query only: ranked in the same table, entries and notes get scores that compare."""
    for entry in {entry.id: entry for entry in entries}.values():
        head = " ".join([entry.summary, *entry.tags])
        body = entry.context[: notes.MAX_BYTES].strip() or entry.summary
        insert(db, b"", entry.id.encode(), "", entry.summary, head, body)
    if entries:
        recount(db)
