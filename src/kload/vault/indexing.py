"""Bringing the search index up to date, as far as time allows. It only ever reads the notes."""

from __future__ import annotations

import marshal
import os
import time

from kload.store import files
from kload.vault import editorial, notes, words
from kload.vault.index import PASSAGE_BITS
from kload.vault.location import Unfinished

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from kload.vault.journal import Entry
    from kload.vault.listing import Folder
    from kload.vault.location import Vault


def update(db: Connection, vault: Vault, current: list[tuple[Folder, int]], stamp: str, until: float) -> None:
    """`current` has each folder with its seal, and `stamp` is that of the editorial index."""
    try:
        for folder in _vanished(db, current):
            for (name,) in db.execute("SELECT name FROM notes WHERE folder = ?", (folder,)).fetchall():
                _check_time(until)
                _forget(db, folder, name)
            db.execute("DELETE FROM folders WHERE path = ?", (folder,))
        if not stamp or (stamp,) != db.execute("SELECT editorial FROM state").fetchone():
            _update_entries(db, vault, stamp, until)
        for listed, seal in current:
            _update_folder(db, listed, seal, until)
    except Unfinished:
        done = db.execute("SELECT count(*) FROM notes WHERE stamp != ''").fetchone()[0]
        db.execute("COMMIT")
        total = sum(len(listed.notes) for listed, _ in current)
        raise Unfinished(
            f"{min(done, total):,} of {total:,} notes are indexed, and none is recalled until all are; "
            "each prompt indexes more, and `kload vault index` finishes now"
        ) from None
    db.execute("COMMIT")
    db.execute("BEGIN")


def _check_time(until: float) -> None:
    if time.monotonic() > until:
        raise Unfinished


def _vanished(db: Connection, current: list[tuple[Folder, int]]) -> set[bytes]:
    known = {path for (path,) in db.execute("SELECT path FROM folders")}
    return known - {os.fsencode(listed.path) for listed, _ in current}


def _update_entries(db: Connection, vault: Vault, stamp: str, until: float) -> None:
    """Copy the editorial index in, and mark the notes whose entries came or went."""
    faults = len(vault.settings.problems)
    known = dict(db.execute("SELECT file, note FROM entries"))
    for name, load in editorial.loaders(vault):
        if known.pop(os.fsencode(name), None) is None:
            _check_time(until)
            if entry := load():
                note = os.fsencode(editorial.note_path(vault, entry))
                row = (os.fsencode(name), note, marshal.dumps(entry))
                db.execute("INSERT OR REPLACE INTO entries VALUES(?, ?, ?)", row)
                _mark(db, note)
    for file, note in known.items():
        db.execute("DELETE FROM entries WHERE file = ?", (file,))
        _mark(db, note)
    # A faulty file is read again next time, so that it is reported until it is mended.
    db.execute("UPDATE state SET editorial = ?", (stamp if len(vault.settings.problems) == faults else "",))


def forget_edited_entries(db: Connection, vault: Vault) -> None:
    loaders = dict(editorial.loaders(vault))
    for file, note, entry in db.execute("SELECT * FROM entries").fetchall():
        load = loaders.get(os.fsdecode(file))
        if not load or load() != marshal.loads(entry):
            db.execute("DELETE FROM entries WHERE file = ?", (file,))
            db.execute("UPDATE state SET editorial = ''")
            _mark(db, note)
    db.execute("COMMIT")


def _mark(db: Connection, note: bytes) -> None:
    folder, name = os.path.split(note)
    db.execute("UPDATE notes SET stamp = '' WHERE folder = ? AND name = ?", (folder, name))
    db.execute("UPDATE folders SET seal = 0 WHERE path = ? AND seal != 0", (folder,))


def _update_folder(db: Connection, listed: Folder, seal: int, until: float) -> None:
    folder = os.fsencode(listed.path)
    before = db.execute("SELECT * FROM folders WHERE path = ?", (folder,)).fetchone()
    if seal and before == (folder, seal, *listed.row):
        return
    db.execute("INSERT OR REPLACE INTO folders VALUES(?, 0, ?, ?, ?, ?)", (folder, *listed.row))
    if not (seal and before and before[1] == seal):
        stamps = dict(db.execute("SELECT name, stamp FROM notes WHERE folder = ?", (folder,)))
        changed = []
        for name in listed.notes:
            stamp = stamps.pop(name, None)
            if not stamp or stamp != files.stamp(listed.path + os.sep + os.fsdecode(name)):
                changed.append((name, stamp is not None))
        for name in stamps:
            _check_time(until)
            _forget(db, folder, name)
        for name, is_known in changed:
            if is_known:
                _forget(db, folder, name)
            if not _add(db, folder, name):
                seal = 0
            _check_time(until)
    db.execute("UPDATE folders SET seal = ? WHERE path = ?", (seal, folder))


def _forget(db: Connection, folder: bytes, name: bytes) -> None:
    query = "SELECT id, passages FROM notes WHERE folder = ? AND name = ?"
    note, count = db.execute(query, (folder, name)).fetchone()
    db.executemany(
        "DELETE FROM passages WHERE rowid = ?", [(note << PASSAGE_BITS | n,) for n in range(count)]
    )
    db.execute("DELETE FROM notes WHERE id = ?", (note,))
    db.execute("UPDATE state SET notes = notes - ?, passages = passages - ?", (count > 0, count))


def _add(db: Connection, folder: bytes, name: bytes) -> str:
    """Returns the stamp, which is empty where the file is so new that it must be read again."""
    path = os.fsdecode(os.path.join(folder, name))
    stamp = files.stamp(path)
    try:
        text, stamp = notes.read(path)
    except OSError as error:
        fault = f"is not searched: {files.cause(error)}"
        db.execute("INSERT INTO notes VALUES(NULL, ?, ?, ?, 0, '', ?)", (folder, name, stamp, fault))
        return stamp
    note = notes.Note(text)
    summary, head = note.summary, f"{name.rpartition(b'.')[0].decode('utf-8', 'replace')} {note.topics}"
    rows = db.execute("SELECT entry FROM entries WHERE note = ?", (os.path.join(folder, name),))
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
    first = (
        db.execute("INSERT INTO notes VALUES(NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid or 0
    ) << PASSAGE_BITS
    head = _storable(words.indexed(head[:2000]))
    rows = [(first + n, head, _storable(words.indexed(passage))) for n, passage in enumerate(passages)]
    db.executemany("INSERT INTO passages(rowid, head, body) VALUES(?, ?, ?)", rows)
    db.execute("UPDATE state SET notes = notes + ?, passages = passages + ?", (bool(rows), len(rows)))


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def insert_journal(db: Connection, entries: Iterable[Entry]) -> None:
    """For one query only: ranked in the same table, entries and notes get scores that compare."""
    for entry in {entry.id: entry for entry in entries}.values():
        head = " ".join([entry.summary, *entry.tags])
        body = entry.context[: notes.MAX_BYTES].strip() or entry.summary
        insert(db, b"", entry.id.encode(), "", entry.summary, head, body)
