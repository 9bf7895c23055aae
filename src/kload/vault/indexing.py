"""Writing the search index: bringing it up to date, as far as time allows. It only ever reads the notes."""

from __future__ import annotations

import marshal
import os
import time

from kload.store import files
from kload.store.text import counted
from kload.vault import IndexingUnfinished, cited, editorial, notes, words
from kload.vault.ranking import PASSAGE_BITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from sqlite3 import Connection

    from kload.vault import NoteFolder, Vault
    from kload.vault.journal.entry import JournalEntry


class _IndexingDeadline:
    """The first few steps are always allowed, so that on a busy machine every call still gets somewhere."""

    def __init__(self, until: float) -> None:
        self.until = until
        self.free_steps = 20

    def check(self) -> None:
        self.free_steps -= 1
        if self.free_steps < 0 and time.monotonic() > self.until:
            raise IndexingUnfinished


def update(
    db: Connection,
    vault: Vault,
    folders: list[NoteFolder],
    fingerprints: Mapping[str, int],
    editorial_stamp: str,
    until: float,
) -> None:
    """Commits what it has done, even where it raises IndexingUnfinished."""
    deadline = _IndexingDeadline(until)
    cited.mark_outdated(vault.project)
    try:
        _forget_other_folders(db, folders, deadline)
        if not editorial_stamp or (editorial_stamp,) != db.execute("SELECT editorial FROM state").fetchone():
            _update_entries(db, vault, editorial_stamp, deadline)
        for folder in folders:
            _update_folder(db, folder, fingerprints[folder.path], deadline)
    except IndexingUnfinished:
        _recount(db)
        done = db.execute("SELECT count(*) FROM notes WHERE stamp != ''").fetchone()[0]
        db.execute("COMMIT")
        total = sum(len(folder.notes) for folder in folders)
        raise IndexingUnfinished(
            f"{min(done, total):,} of {counted(total, 'note is', 'notes are')} indexed, "
            "and none is recalled until all are; "
            "each prompt indexes more, and `kload vault index` finishes now"
        ) from None
    _recount(db)
    db.execute("COMMIT")
    db.execute("BEGIN")


def insert_journal(db: Connection, entries: Sequence[JournalEntry]) -> None:
    """As notes without a folder, named by their ids."""
    by_id = {entry.id: entry for entry in entries}
    for entry in by_id.values():
        head = " ".join([entry.summary, *entry.tags])
        body = entry.context[: notes.MAX_BYTES].strip() or entry.summary
        _insert(db, b"", entry.id.encode(), "", entry.summary, head, body)
    _recount(db)


def _recount(db: Connection) -> None:
    counts = "SELECT count(*), total(passages) FROM notes WHERE passages > 0"
    db.execute(f"UPDATE state SET (notes, passages) = ({counts})")


def _update_entries(db: Connection, vault: Vault, stamp: str, deadline: _IndexingDeadline) -> None:
    """Copy the editorial index in. A note whose entries came or went is then indexed again."""
    forget_edited_entries(db, vault)
    unseen = dict(db.execute("SELECT file, note FROM entries"))
    for older in editorial.older_entries(vault):
        if unseen.pop(os.fsencode(older.id), None) is None:
            deadline.check()
            _add_entry(db, vault, older, None)  # it needs no stamp, since its id changes with its content
    records = editorial.RecordFolder(vault, "index")
    for name in records.names():
        if unseen.pop(os.fsencode(name), None) is None:
            deadline.check()
            record_stamp = files.stamp(os.path.join(records.path, name))
            entry = editorial.read_entry(records, name)
            if entry:
                _add_entry(db, vault, entry, record_stamp)
    for file, note in unseen.items():
        _forget_entry(db, file, note)

    # A faulty file is read again next time, so that it is reported until it is mended.
    if any(problem.file.startswith(vault.editorial_paths) for problem in vault.project.problems):
        stamp = ""
    db.execute("UPDATE state SET editorial = ?", (stamp,))


def forget_edited_entries(db: Connection, vault: Vault) -> None:
    """No command edits a record, but a person or a pull may."""
    records = editorial.RecordFolder(vault, "index")
    query = "SELECT file, note, stamp FROM entries WHERE stamp IS NOT NULL"
    for file, note, stamp in db.execute(query).fetchall():
        if not stamp or stamp != files.stamp(os.path.join(records.path, os.fsdecode(file))):
            _forget_entry(db, file, note)
            db.execute("UPDATE state SET editorial = ''")


def _add_entry(db: Connection, vault: Vault, entry: editorial.EditorialEntry, stamp: str | None) -> None:
    note = os.fsencode(entry.note_path(vault))
    row = (os.fsencode(entry.id), note, marshal.dumps(entry.as_fields()), stamp)
    db.execute("INSERT OR REPLACE INTO entries VALUES(?, ?, ?, ?)", row)
    _invalidate_note(db, note)


def _forget_entry(db: Connection, file: bytes, note: bytes) -> None:
    db.execute("DELETE FROM entries WHERE file = ?", (file,))
    _invalidate_note(db, note)


def _invalidate_note(db: Connection, note: bytes) -> None:
    folder, name = os.path.split(note)
    db.execute("UPDATE notes SET stamp = '' WHERE folder = ? AND name = ?", (folder, name))
    db.execute("UPDATE folders SET fingerprint = 0 WHERE path = ? AND fingerprint != 0", (folder,))


def _forget_other_folders(db: Connection, folders: list[NoteFolder], deadline: _IndexingDeadline) -> None:
    indexed = {path for (path,) in db.execute("SELECT path FROM folders")}
    present = {os.fsencode(folder.path) for folder in folders}
    for path in indexed - present:
        for (name,) in db.execute("SELECT name FROM notes WHERE folder = ?", (path,)).fetchall():
            deadline.check()
            _forget_note(db, path, name)
        db.execute("DELETE FROM folders WHERE path = ?", (path,))


def _update_folder(db: Connection, folder: NoteFolder, fingerprint: int, deadline: _IndexingDeadline) -> None:
    path = os.fsencode(folder.path)
    listing = (folder.listing.stamp, folder.listing.notes, folder.listing.subfolders, folder.listing.links)
    indexed = db.execute("SELECT * FROM folders WHERE path = ?", (path,)).fetchone()
    has_same_notes = bool(fingerprint and indexed and indexed[1] == fingerprint)
    if has_same_notes and indexed[2:] == listing:
        return
    # The fingerprint comes last, so that a folder that runs out of time is taken up again.
    db.execute("INSERT OR REPLACE INTO folders VALUES(?, 0, ?, ?, ?, ?)", (path, *listing))
    if has_same_notes or _update_notes(db, folder, deadline):
        db.execute("UPDATE folders SET fingerprint = ? WHERE path = ?", (fingerprint, path))


def _update_notes(db: Connection, folder: NoteFolder, deadline: _IndexingDeadline) -> bool:
    """False where a note must be read again next time."""
    path = os.fsencode(folder.path)
    indexed_stamps = dict(db.execute("SELECT name, stamp FROM notes WHERE folder = ?", (path,)))
    changed = []
    for name in folder.notes:
        stamp = indexed_stamps.get(name)
        if not stamp or stamp != files.stamp(folder.path + os.sep + os.fsdecode(name)):
            changed.append(name)

    present = set(folder.notes)
    for name in indexed_stamps:
        if name not in present:
            deadline.check()
            _forget_note(db, path, name)

    is_settled = True
    for name in changed:
        if name in indexed_stamps:
            _forget_note(db, path, name)
        if not _add_note(db, path, name):
            is_settled = False
        deadline.check()
    return is_settled


def _forget_note(db: Connection, folder: bytes, name: bytes) -> None:
    query = "SELECT id, passages FROM notes WHERE folder = ? AND name = ?"
    note_id, count = db.execute(query, (folder, name)).fetchone()
    rowids = [(note_id << PASSAGE_BITS | number,) for number in range(count)]
    db.executemany("DELETE FROM passages WHERE rowid = ?", rowids)
    db.execute("DELETE FROM notes WHERE id = ?", (note_id,))


def _add_note(db: Connection, folder: bytes, name: bytes) -> str:
    """Returns the stamp, which is empty where the file must be read again, as when it is very new."""
    path = os.path.join(folder, name)
    try:
        file = notes.read(os.fsdecode(path))
    except OSError as error:
        # A file that is no text stays so until it changes, but any other failure may pass by itself.
        stamp = ""
        if isinstance(error, files.Unreadable):
            stamp = files.stamp(os.fsdecode(path))
        fault = f"is not searched: {files.cause(error)}"
        db.execute("INSERT INTO notes VALUES(NULL, ?, ?, ?, 0, '', ?)", (folder, name, stamp, fault))
        return stamp

    note = notes.parse(file.text)
    summary = note.summary
    stem = name.rpartition(b".")[0].decode("utf-8", "replace")
    head = [stem, note.topics]
    entries = []
    for (stored,) in db.execute("SELECT entry FROM entries WHERE note = ?", (path,)):
        entries.append(editorial.EditorialEntry.from_fields(marshal.loads(stored)))
    description = editorial.merged(entries, file.text)
    if description:
        head += [description.summary, *description.keywords]
        if description.current and description.summary:
            summary = description.summary
    _insert(db, folder, name, file.stamp, summary, " ".join(head), note.body)
    return file.stamp


def _insert(
    db: Connection, folder: bytes, name: bytes, stamp: str, summary: str, head: str, body: str
) -> None:
    """`head` says what the whole is about, so every passage carries it."""
    passages = notes.passages(body) if body else []
    row = (folder, name, stamp, len(passages), _storable(summary[:400]))
    note_id = db.execute("INSERT INTO notes VALUES(NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid or 0
    head = _storable(words.indexed(head[:2000]))
    rows = []
    for rowid, passage in enumerate(passages, note_id << PASSAGE_BITS):
        rows.append((rowid, head, _storable(words.indexed(passage))))
    db.executemany("INSERT INTO passages(rowid, head, body) VALUES(?, ?, ?)", rows)


def _storable(text: str) -> str:
    """Without lone surrogates, which SQLite refuses."""
    if text.isascii():
        return text
    return text.encode("utf-8", "replace").decode()
