"""The editorial index: a summary, keywords and related notes per note, written by a model or a person.

Entries come from our records in meta/index/ and, read in place, from meta/semantic-index.json. A record names
the entries that it replaces, so those of two writers who did not see each other both stay in force.
"""

from __future__ import annotations

import os

from kload.formats import frontmatter
from kload.store.digest import sha256
from kload.store.places import is_inside
from kload.vault import shelf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from kload.vault.location import Vault

    Entry = dict[str, Any]


def content_hash(text: str) -> str:
    return sha256(text.replace("\r\n", "\n"))[:16]


def loaders(vault: Vault) -> Iterator[tuple[str, Callable[[], Entry | None]]]:
    """Each entry's id, and a way to read it. An id always stands for the same content."""
    path = os.path.join(vault.folder, "meta", "semantic-index.json")
    old = {key.lower(): value for key, value in vault.read_json(path, dict).items()}.get("entries") or {}
    if not isinstance(old, dict) or not all(isinstance(fields, dict) for fields in old.values()):
        vault.report(path, "invalid", "`entries` should map each note's path to an object")
    for note, fields in old.items() if isinstance(old, dict) else ():
        if isinstance(fields, dict) and (entry := _entry("", fields | {"path": note})):
            entry["id"] = "0-" + sha256(ascii(entry))[:12]  # sorts before any record of ours
            yield entry["id"], entry.copy
    for name in shelf.names(vault, "index"):
        yield name, lambda name=name: _entry(name, shelf.read(vault, "index", name))  # type: ignore[misc]


def _entry(name: str, fields: dict[str, Any]) -> Entry | None:
    fields = {key.lower(): value for key, value in fields.items()}
    if not fields.get("path"):
        return None
    texts = {key: str(fields.get(key) or "").strip() for key in ("path", "content_hash", "summary")}
    texts["path"] = texts["path"].encode("utf-8", "replace").decode().replace("\\", "/")
    lists = {key: frontmatter.strings(fields.get(key)) for key in ("keywords", "related", "replaces")}
    return {"id": name, **texts, **lists}


def note_path(vault: Vault, entry: Entry) -> str:
    """Our records count from the vault, to hold wherever it is; the older index from the project."""
    start = vault.base if entry["id"].startswith("0-") else vault.folder
    return os.path.normpath(os.path.join(start, entry["path"]))


def by_note(vault: Vault) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for _, load in loaders(vault):
        if entry := load():
            found.setdefault(note_path(vault, entry), []).append(entry)
    return found


def _in_force(entries: list[Entry]) -> list[Entry]:
    replaced = {name for entry in entries for name in entry["replaces"]}
    return sorted((e for e in entries if e["id"] not in replaced), key=lambda e: e["id"], reverse=True)


def merged(entries: list[Entry], text: str) -> Entry | None:
    """One note's entries as one. It is `current` if it was written for the note as `text` has it."""
    if not (entries := _in_force(entries)):
        return None
    # The older tool's hashes depend on the BOM and, in one of its two versions, on line endings.
    hashes = {hashed(bom + text)[:16] for bom in ("", "\ufeff") for hashed in (content_hash, sha256)}
    current = [entry for entry in entries if entry["content_hash"] in hashes]
    lists = {key: list(dict.fromkeys(v for e in entries for v in e[key])) for key in ("keywords", "related")}
    return {"summary": (current or entries)[0]["summary"], **lists, "current": bool(current)}


def record(vault: Vault, path: str, text: str, summary: str, keywords: list[str], related: list[str]) -> None:
    """Make this the entry of the note at `path`, whose content is `text`."""
    before = _in_force(by_note(vault).get(path, []))
    near = is_inside(path, vault.folder) or is_inside(path, vault.project.root)
    fields = {
        "path": os.path.relpath(path, vault.folder).replace(os.sep, "/") if near else path,
        "content_hash": content_hash(text),
        "summary": summary,
        "keywords": keywords,
        "related": related,
    }
    if not (len(before) == 1 and all(before[0][key] == value for key, value in fields.items())):
        shelf.add(vault, "index", fields | {"replaces": [entry["id"] for entry in before]})
