"""Deleting kload's state. `KLOAD_HOME` may name a folder that also holds the user's own files."""

import os
from pathlib import Path

from kload import registry
from kload.setup.receipts import remove_empty
from kload.store import ownership
from kload.store.places import state_path


def foreign_files() -> list[str]:
    """What `delete` leaves, by the name of each entry of the state folder that holds any of it."""
    folder, ours = Path(state_path()), set(ownership.loose_files(registry.NAMES))
    ours.update(*ownership.by_folder(registry.NAMES).values())
    entries = sorted(folder.iterdir()) if os.access(folder, os.R_OK) and folder.is_dir() else []
    return [entry.name for entry in entries if _holds_more_than(entry, ours)]


def delete() -> None:
    ownership.remove(ownership.loose_files(registry.NAMES))
    for folder, paths in ownership.by_folder(registry.NAMES).items():
        ownership.remove_from(folder, paths)
    emptied = [state_path(), *map(state_path, ("cache", "evidence", "projects", "sessions"))]
    emptied += [state_path("sessions", host) for host in registry.NAMES]
    emptied += map(str, ownership.project_folders())  # revoking its trust can empty one
    remove_empty(emptied)


def _holds_more_than(path: Path, ours: set[Path]) -> bool:
    if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK):
        return path not in ours
    return any(_holds_more_than(child, ours) for child in path.iterdir())
