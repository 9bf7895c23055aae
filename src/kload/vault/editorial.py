"""The editorial index: a summary, keywords and related notes per note, written by a model or a person.

Entries come from our records in meta/index/ and, read in place, from meta/semantic-index.json. A record names
the entries that it replaces, so those of two writers who did not see each other both stay in force.
"""

from __future__ import annotations

import os
import time

from kload import formats
from kload.formats import frontmatter
from kload.record import Record
from kload.store import files, is_inside
from kload.store.text import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal

    from kload.vault import Vault

_RECORD_VERSION = 1
_OLDER_ID_PREFIX = "0-"  # sorts before the name of any record of ours


class RecordFolder:
    """A folder in meta/ that any number of writers and branches can add to: one new JSON file per record.

    Not even a superseded record is removed, because git would take that for a rename, and renames conflict.
    """

    def __init__(self, vault: Vault, name: Literal["index", "misses"]) -> None:
        self.vault = vault
        self.path = os.path.join(vault.folder, "meta", name)

    def add(self, fields: Mapping[str, object]) -> None:
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        when = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
        name = f"{when}-{nanoseconds // 10**6:03}-{os.urandom(4).hex()}.json"
        width = formats.jsonlayout.width_in(self.vault.project.root)
        text = formats.jsonlayout.document({"version": _RECORD_VERSION, **fields}, width)
        path = self.vault.path(self.path, name)
        files.write_atomic(path, text.encode(), private=False)

    def names(self) -> list[str]:
        """Oldest first."""
        if not os.path.isdir(self.path) or not self.vault.may_read(self.path):
            return []
        try:
            names = os.listdir(self.path)
        except OSError as error:
            self.vault.report(self.path, "unreadable", files.cause(error))
            return []
        return sorted(name for name in names if name.endswith(".json") and not name.startswith("."))

    def read(self, name: str) -> Mapping[str, Any]:
        """The file's JSON. It is empty where the record is faulty, which is reported."""
        path = os.path.join(self.path, name)
        fields: Mapping[str, Any] = self.vault.read_json(path, dict)
        if fields and fields.get("version") != _RECORD_VERSION:
            message = f"is not a record of version {_RECORD_VERSION}; a newer kload may read it"
            self.vault.report(path, "invalid", message)
            return {}
        return fields


class EditorialEntry(Record):
    id: str  # a record's file name, or a hash for an entry of the older index
    path: str
    content_hash: str
    summary: str
    keywords: list[str]
    related: list[str]
    replaces: list[str]

    def note_path(self, vault: Vault) -> str:
        """Our records count from the vault, to hold wherever it is; the older index from the project."""
        start = vault.base if self.id.startswith(_OLDER_ID_PREFIX) else vault.folder
        return os.path.normpath(os.path.join(start, self.path))


class NoteDescription(Record):
    """What a note's entries say, taken together."""

    summary: str
    keywords: list[str]
    related: list[str]
    current: bool = True  # whether it was written for the note as it is now


def older_entries(vault: Vault) -> list[EditorialEntry]:
    path = os.path.join(vault.folder, "meta", "semantic-index.json")
    by_path = with_lower_keys(vault.read_json(path, dict)).get("entries") or {}
    fault = "`entries` should map each note's path to an object"
    if not isinstance(by_path, dict):
        vault.report(path, "invalid", fault)
        return []
    entries = []
    for note, fields in by_path.items():
        if not isinstance(fields, dict):
            vault.report(path, "invalid", fault)
            continue
        entry = _entry("", fields | {"path": note})
        if entry:
            entries.append(entry.replace(id=_older_id(entry)))
    return entries


def _older_id(entry: EditorialEntry) -> str:
    """Records in users' vaults name these ids in `replaces`, so what is hashed must never change."""
    names = ("id", "path", "content_hash", "summary", "keywords", "related", "replaces")
    fields = {name: getattr(entry, name) for name in names}
    return _OLDER_ID_PREFIX + sha256(ascii(fields))[:12]


def read_entry(folder: RecordFolder, name: str) -> EditorialEntry | None:
    return _entry(name, folder.read(name))


def with_lower_keys(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    return {key.lower(): value for key, value in fields.items()}


def _entry(entry_id: str, fields: Mapping[str, Any]) -> EditorialEntry | None:
    fields = with_lower_keys(fields)
    if not fields.get("path"):
        return None
    path = str(fields["path"]).strip().encode("utf-8", "replace").decode()
    return EditorialEntry(
        id=entry_id,
        path=path.replace("\\", "/"),
        content_hash=str(fields.get("content_hash") or "").strip(),
        summary=str(fields.get("summary") or "").strip(),
        keywords=frontmatter.strings(fields.get("keywords")),
        related=frontmatter.strings(fields.get("related")),
        replaces=frontmatter.strings(fields.get("replaces")),
    )


def by_note(vault: Vault) -> dict[str, list[EditorialEntry]]:
    entries = older_entries(vault)
    folder = RecordFolder(vault, "index")
    for name in folder.names():
        entry = read_entry(folder, name)
        if entry:
            entries.append(entry)
    found: dict[str, list[EditorialEntry]] = {}
    for entry in entries:
        found.setdefault(entry.note_path(vault), []).append(entry)
    return found


def _in_force(entries: list[EditorialEntry]) -> list[EditorialEntry]:
    """Those that no other replaces, newest first."""
    replaced: set[str] = set()
    for entry in entries:
        replaced.update(entry.replaces)
    remaining = [entry for entry in entries if entry.id not in replaced]
    return sorted(remaining, key=lambda entry: entry.id, reverse=True)


def _content_hash(text: str) -> str:
    return sha256(text.replace("\r\n", "\n"))[:16]


def merged(entries: list[EditorialEntry], text: str) -> NoteDescription | None:
    """Of the entries of one note, whose content is `text`."""
    entries = _in_force(entries)
    if not entries:
        return None
    # The older tool's hashes depend on the BOM and, in one of its two versions, on line endings.
    hashes = set()
    for variant in (text, "\ufeff" + text):
        hashes.add(_content_hash(variant))
        hashes.add(sha256(variant)[:16])
    current = [entry for entry in entries if entry.content_hash in hashes]
    keywords = []
    related = []
    for entry in entries:
        keywords += entry.keywords
        related += entry.related
    return NoteDescription(
        summary=(current or entries)[0].summary,
        keywords=list(dict.fromkeys(keywords)),
        related=list(dict.fromkeys(related)),
        current=bool(current),
    )


def record(vault: Vault, path: str, text: str, summary: str, keywords: list[str], related: list[str]) -> None:
    """Make this the entry of the note at `path`, whose content is `text`."""
    earlier = _in_force(by_note(vault).get(path, []))
    if is_inside(path, vault.folder) or is_inside(path, vault.project.root):
        path = os.path.relpath(path, vault.folder).replace(os.sep, "/")
    fields = {
        "path": path,
        "content_hash": _content_hash(text),
        "summary": summary,
        "keywords": keywords,
        "related": related,
    }
    if len(earlier) == 1 and earlier[0].replace(**fields) == earlier[0]:
        return
    RecordFolder(vault, "index").add(fields | {"replaces": [entry.id for entry in earlier]})
