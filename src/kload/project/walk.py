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

    `root` must be readable by `project.refusal`. A link that is not is left out, and reported.
    """
    walk = _Walk(project, suffixes)
    found = walk.files(root)
    project.report(*walk.problems)
    return found


def every_file_below(root: str, project: Project) -> list[str]:
    """For looking up one name, so the faults of other files are not reported."""
    return _Walk(project, ("",)).files(root)


class _Walk:
    def __init__(self, project: Project, suffixes: tuple[str, ...]) -> None:
        self.project = project
        self.suffixes = suffixes
        self.problems: list[Problem] = []
        self.followed: set[str] = set()

    def files(self, root: str) -> list[str]:
        self.followed.add(os.path.realpath(root))
        found: list[str] = []
        level, seen = [root], 0
        for _ in range(MAX_DEPTH):
            next_level: list[str] = []
            for folder in level:
                entries = self._entries(folder)
                seen += len(entries)
                if seen > MAX_ENTRIES:
                    message = f"holds more than {MAX_ENTRIES:,} entries; the rest are not read"
                    self.problems.append(Problem(root, 1, "limit", message))
                    return found
                for name in sorted(entries):
                    entry = entries[name]
                    is_link = entry.is_symlink()
                    is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
                    if name in _SKIPPED or not (is_folder or name.lower().endswith(self.suffixes)):
                        continue
                    if is_link and not self._may_follow(entry.path, is_folder):
                        continue
                    if is_folder:
                        next_level.append(entry.path)
                    else:
                        found.append(entry.path)
            level = next_level
        if level:
            message = f"lies {MAX_DEPTH} folders deep, and is not read"
            self.problems.append(Problem(level[0], 1, "limit", message))
        return found

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return {entry.name: entry for entry in entries if entry.name[0] != "."}
        except OSError as error:
            self.problems.append(Problem(folder, 1, "unreadable", files.cause(error)))
            return {}

    def _may_follow(self, link: str, is_folder: bool) -> bool:
        refusal = self.project.refusal(link, by_project=False)
        if refusal:
            self.problems.append(Problem(link, 1, "refused", refusal))
            return False
        if is_folder:
            real = os.path.realpath(link)
            if real in self.followed:
                return False
            self.followed.add(real)
        return True
