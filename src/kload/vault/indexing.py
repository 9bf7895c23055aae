"""Bringing the search index up to date, as far as time allows. It only ever reads the notes."""

from __future__ import annotations

import marshal
import os
import time

from kload.store import files
from kload.vault import editorial, rows
from kload.vault.index import editorial_files
from kload.vault.location import Unfinished

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kload.vault.listing import Folder
    from kload.vault.location import Vault


class _Deadline:
    """The first few steps are always allowed, so that on a busy machine every call still gets somewhere."""

    __slots__ = ("until", "free_steps")

    def __init__(self, until: float) -> None:
        self.until = until
        self.free_steps = 20

    def check(self) -> None:
        self.free_steps -= 1
        if self.free_steps < 0 and time.monotonic() > self.until:
            raise Unfinished


def update(db: Connection, vault: Vault, current: list[tuple[Folder, int]], stamp: str, until: float) -> None:
    """`current` has each folder with its seal, and `stamp` is that of the editorial index."""
    deadline = _Deadline(until)
    try:
        for folder in _vanished(db, current):
            for (name,) in db.execute("SELECT name FROM notes WHERE folder = ?", (folder,)).fetchall():
                deadline.check()
                rows.forget(db, folder, name)
            db.execute("DELETE FROM folders WHERE path = ?", (folder,))
        if not stamp or (stamp,) != db.execute("SELECT editorial FROM state").fetchone():
            _update_entries(db, vault, stamp, deadline)
        for listed, seal in current:
            _update_folder(db, listed, seal, deadline)
    except Unfinished:
        rows.recount(db)
        done = db.execute("SELECT count(*) FROM notes WHERE stamp != ''").fetchone()[0]
        db.execute("COMMIT")
        total = sum(len(listed.notes) for listed, _ in current)
        raise Unfinished(
            f"{min(done, total):,} of {total:,} notes are indexed, and none is recalled until all are; "
            "each prompt indexes more, and `kload vault index` finishes now"
        ) from None
    rows.recount(db)
    db.execute("COMMIT")
    db.execute("BEGIN")


def _vanished(db: Connection, current: list[tuple[Folder, int]]) -> set[bytes]:
    known = {path for (path,) in db.execute("SELECT path FROM folders")}
    return known - {os.fsencode(listed.path) for listed, _ in current}


def _update_entries(db: Connection, vault: Vault, stamp: str, deadline: _Deadline) -> None:
    """Copy the editorial index in, and mark the notes whose entries came or went."""
    forget_edited_entries(db, vault)
    known = dict(db.execute("SELECT file, note FROM entries"))
    for name, load in editorial.loaders(vault):
        if known.pop(os.fsencode(name), None) is None:
            deadline.check()
            before = _record_stamp(vault, name)
            if entry := load():
                note = os.fsencode(editorial.note_path(vault, entry))
                row = (os.fsencode(name), note, marshal.dumps(entry), before)
                db.execute("INSERT OR REPLACE INTO entries VALUES(?, ?, ?, ?)", row)
                _mark(db, note)
    for file, note in known.items():
        db.execute("DELETE FROM entries WHERE file = ?", (file,))
        _mark(db, note)
    # A faulty file is read again next time, so that it is reported until it is mended.
    is_faulty = any(p.file.startswith(editorial_files(vault)) for p in vault.project.problems)
    db.execute("UPDATE state SET editorial = ?", ("" if is_faulty else stamp,))


def _record_stamp(vault: Vault, name: str) -> str | None:
    """None for an entry of the older index, whose id changes with its content."""
    return files.stamp(os.path.join(vault.folder, "meta", "index", name)) if name.endswith(".json") else None


def forget_edited_entries(db: Connection, vault: Vault) -> None:
    """No command edits a record, but a person or a pull may."""
    query = "SELECT file, note, stamp FROM entries WHERE stamp IS NOT NULL"
    for file, note, stamp in db.execute(query).fetchall():
        if not stamp or stamp != _record_stamp(vault, os.fsdecode(file)):
            db.execute("DELETE FROM entries WHERE file = ?", (file,))
            db.execute("UPDATE state SET editorial = ''")
            _mark(db, note)


def _mark(db: Connection, note: bytes) -> None:
    folder, name = os.path.split(note)
    db.execute("UPDATE notes SET stamp = '' WHERE folder = ? AND name = ?", (folder, name))
    db.execute("UPDATE folders SET seal = 0 WHERE path = ? AND seal != 0", (folder,))


def _update_folder(db: Connection, listed: Folder, seal: int, deadline: _Deadline) -> None:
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
            deadline.check()
            rows.forget(db, folder, name)
        for name, is_known in changed:
            if is_known:
                rows.forget(db, folder, name)
            if not rows.add(db, folder, name):
                seal = 0
            deadline.check()
    db.execute("UPDATE folders SET seal = ? WHERE path = ?", (seal, folder))
