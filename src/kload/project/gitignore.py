"""What git ignores in a project. Read here, as a stranger's project runs no git."""

from __future__ import annotations

import os
import re

from pathspec import GitIgnoreSpec

from kload.project import Project
from kload.store import files

# A pattern also matches all that lies below a match, and so `!src/` would take back `*.gen.ts` inside src.
# Git judges each folder and file by itself. Ending both pattern and path in this name makes pathspec do so.
_END = "\0"
_MOST_WILDCARDS = 4  # pathspec backtracks, and with more a stranger's line could take hours


class GitIgnore:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._specs: dict[tuple[str, bool], GitIgnoreSpec] = {}
        self._folders = {"": False}

    def covers_folder_of(self, name: str) -> bool:
        return self.covers(f"{name.rpartition('/')[0]}/any file".lstrip("/"))

    def covers(self, name: str) -> bool:
        """`name` is a file's, from the root, with forward slashes; it need not exist."""
        return self.covers_folder(name.rpartition("/")[0]) or self._matches(name, is_folder=False)

    def covers_folder(self, name: str) -> bool:
        """Nothing below an ignored folder can be taken back."""
        if name in self._folders:
            return self._folders[name]
        folder = ""
        for part in name.split("/"):
            folder = f"{folder}/{part}" if folder else part
            if folder not in self._folders:
                self._folders[folder] = self._matches(folder, is_folder=True)
            if self._folders[folder]:
                return True
        return False

    def names_folder(self, name: str) -> bool:
        """Whether a pattern matches this very folder. A search that starts just above it asks no more."""
        return self._matches(name, is_folder=True)

    def _matches(self, name: str, is_folder: bool) -> bool:
        """The nearest .gitignore that has a word on it decides."""
        folder = name
        while folder:
            folder = folder.rpartition("/")[0]
            spec = self._spec(folder, is_folder)
            if spec.patterns:
                below = name.removeprefix(folder).lstrip("/")
                ignored = spec.check_file(f"{_bytewise(below)}/{_END}").include
                if ignored is not None:
                    return ignored
        return False

    def _spec(self, folder: str, for_folders: bool) -> GitIgnoreSpec:
        if (folder, for_folders) not in self._specs:
            spec = GitIgnoreSpec.from_lines([])
            for line in self._lines(folder):
                try:
                    spec += GitIgnoreSpec.from_lines([_for_one_entry(line, for_folders)])
                except (ValueError, re.error):
                    continue  # git passes over a malformed line too
            self._specs[folder, for_folders] = spec
        return self._specs[folder, for_folders]

    def _lines(self, folder: str) -> list[str]:
        names = [f"{folder}/.gitignore"] if folder else [".git/info/exclude", ".gitignore"]
        lines = []
        for name in names:
            path = os.path.join(os.path.realpath(self._project.root), *name.split("/"))
            try:
                if os.path.isfile(path) and os.path.realpath(path) == path:  # a link could lead anywhere
                    lines += files.read_text(path).splitlines()
            except (OSError, ValueError):
                continue  # then fewer files count as ignored
        return lines


def _for_one_entry(line: str, is_folder: bool) -> str:
    """The line as a pattern for paths that end in `_END`; empty where it cannot match."""
    line = re.sub(r"(?<![\\ ]) +$|(?<=\\ ) +$", "", line)
    sign = "!" if line.startswith("!") else ""
    pattern = line.removeprefix(sign).removesuffix("/")
    if not pattern.strip() or line.startswith("#") or pattern.endswith("\\"):
        return ""
    if (line.endswith("/") and not is_folder) or len(re.findall(r"\*+", pattern)) > _MOST_WILDCARDS:
        return ""
    if "/" not in pattern:
        pattern = "**/" + pattern
    if pattern.endswith("/**"):
        pattern += "/*"
    return f"{sign}{_bytewise(pattern)}/{_END}"


def _bytewise(text: str) -> str:
    """To git, `?` is one byte."""
    return text.encode("utf-8", "replace").decode("latin-1")
