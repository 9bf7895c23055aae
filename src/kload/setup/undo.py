"""The undo log: what an install found, where the files alone could not tell an uninstall later."""

import os
from dataclasses import dataclass, field
from typing import Any

from kload.store import files, jsontext, ownership, state_path


@dataclass(frozen=True)
class ReplacedOption:
    earlier_text: str  # empty where the key was not set
    our_value: Any


@dataclass
class FileBefore:
    """How one file was before we changed it. It holds none of the file's real content."""

    created: bool = False
    blank: str | None = None  # the whole text of a file that held no value
    # The white space in each object or array that was empty, by its keys with slashes between them.
    empty_containers: dict[str, str] = field(default_factory=dict)
    # The width of the line of each object or array that we spread over several, by its keys.
    unfolded: dict[tuple[str, ...], int] = field(default_factory=dict)
    replaced: dict[str, ReplacedOption] = field(default_factory=dict)  # by key of kload.json
    added_items: list[str] = field(default_factory=list)  # our allow rules, which look like the user's


@dataclass
class UndoLog:
    files: dict[str, FileBefore] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # those that we made
    projects: list[str] = field(default_factory=list)  # those with hooks of their own


def load() -> UndoLog:
    record = jsontext.read_record(state_path("setup.json"))
    try:
        known = {path: _from_stored(stored) for path, stored in record["files"].items()}
        return UndoLog(known, list(record["folders"]), list(record["projects"]))
    except (KeyError, TypeError, AttributeError, ValueError):
        return UndoLog()


def save(log: UndoLog) -> None:
    path = state_path("setup.json")
    if not ownership.may_replace_setup_record():
        raise OSError(f"{path} is not as kload wrote it")
    log.files = {file: before for file, before in log.files.items() if os.path.lexists(file)}
    if not log.files and not log.projects:
        files.remove(path)
        files.remove_empty_folders(log.folders)
        return
    existing = [folder for folder in log.folders if os.path.isdir(folder)]
    log.folders = sorted({*existing, *missing_folders(path)})
    stored = {file: _as_stored(before) for file, before in log.files.items()}
    jsontext.write_record(path, {"files": stored, "folders": log.folders, "projects": log.projects})


def _from_stored(stored: dict[str, Any]) -> FileBefore:
    before = FileBefore(stored.get("created", False), stored.get("blank"), stored.get("hollows", {}))
    for key, pair in stored.get("replaced", {}).items():
        before.replaced[key] = ReplacedOption(*pair)
    before.added_items = list(stored.get("items", []))
    before.unfolded = {tuple(keys): int(width) for keys, width in stored.get("unfolded", [])}
    return before


def _as_stored(before: FileBefore) -> dict[str, Any]:
    stored: dict[str, Any] = {
        "created": before.created,
        "blank": before.blank,
        "hollows": before.empty_containers,
        "replaced": {key: [each.earlier_text, each.our_value] for key, each in before.replaced.items()},
    }
    if before.added_items:
        stored["items"] = before.added_items
    if before.unfolded:
        stored["unfolded"] = [[list(keys), width] for keys, width in before.unfolded.items()]
    return stored


def missing_folders(path: str) -> list[str]:
    """The folders that writing this file would make."""
    parent = os.path.dirname(path)
    if parent == path or os.path.lexists(parent):
        return []
    return [parent, *missing_folders(parent)]
