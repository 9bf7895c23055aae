"""Listing authored files, in a stable order, without wandering where a project may not send us."""

from __future__ import annotations

import os

from kload.model import Problem
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project

MAX_DEPTH = 12
MAX_ENTRIES = 200_000
_SKIPPED = ("node_modules", "__pycache__")


def files_below(root: str, project: Project, suffixes: tuple[str, ...] = (".md",)) -> list[str]:
    """Files with these lower-case endings: shallow ones first, then by name. Hidden entries are passed over.

    `root` must be readable by `project.refusal`. A link that is not is left out and noted as a problem.
    """
    found: list[str] = []
    followed = {os.path.realpath(root)}
    level, seen = [root], 0
    for _ in range(MAX_DEPTH):
        below: list[str] = []
        for folder in level:
            entries = _entries(folder, project)
            seen += len(entries)
            if seen > MAX_ENTRIES:
                message = f"holds more than {MAX_ENTRIES:,} entries; the rest are not read"
                project.problems.append(Problem(root, 1, "limit", message))
                return found
            for name in sorted(entries):
                entry = entries[name]
                is_folder = os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
                if name in _SKIPPED or not (is_folder or name.lower().endswith(suffixes)):
                    continue
                if entry.is_symlink() and not _may_follow(entry.path, is_folder, followed, project):
                    continue
                (below if is_folder else found).append(entry.path)
        level = below
    if level:
        project.problems.append(
            Problem(level[0], 1, "limit", f"lies {MAX_DEPTH} folders deep, and is not read")
        )
    return found


def _entries(folder: str, project: Project) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries if entry.name[0] != "."}
    except OSError as error:
        project.problems.append(Problem(folder, 1, "unreadable", files.cause(error)))
        return {}


def _may_follow(link: str, is_folder: bool, followed: set[str], project: Project) -> bool:
    if refusal := project.refusal(link, by_project=False):
        project.problems.append(Problem(link, 1, "refused", refusal))
        return False
    if is_folder:
        real = os.path.realpath(link)
        if real in followed:
            return False
        followed.add(real)
    return True
