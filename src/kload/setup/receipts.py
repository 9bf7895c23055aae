"""What an install found, where the files alone could not tell it later. It holds none of their content."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from kload.store import files, ownership, records
from kload.store.places import state_path


@dataclass
class Receipt:
    created: bool = False
    blank: str | None = None  # the whole text of a file that held no value
    hollows: dict[str, str] = field(default_factory=dict)
    replaced: dict[str, Any] = field(default_factory=dict)  # by key: its earlier text, if any, and our value


@dataclass
class Receipts:
    files: dict[str, Receipt] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # those that we made
    projects: list[str] = field(default_factory=list)  # those with hooks of their own


def load() -> Receipts:
    record: dict[str, Any] = records.read(state_path("setup.json"))
    try:
        found = {path: Receipt(**receipt) for path, receipt in record["files"].items()}
        return Receipts(found, list(record["folders"]), list(record["projects"]))
    except (KeyError, TypeError, AttributeError):
        return Receipts()


def save(receipts: Receipts) -> None:
    path = state_path("setup.json")
    if not ownership.may_replace_setup_record():
        raise OSError(f"{path} is not as kload wrote it")
    receipts.files = {file: receipt for file, receipt in receipts.files.items() if os.path.lexists(file)}
    if receipts.files or receipts.projects:
        receipts.folders = sorted({*filter(os.path.isdir, receipts.folders), *missing_folders(path)})
        records.write(path, asdict(receipts))
    else:
        files.remove(path)
        remove_empty(receipts.folders)


def missing_folders(path: str) -> list[str]:
    parent = os.path.dirname(path)
    return [] if parent == path or os.path.lexists(parent) else [parent, *missing_folders(parent)]


def remove_empty(folders: Iterable[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        try:
            os.rmdir(folder)
        except OSError:
            continue
