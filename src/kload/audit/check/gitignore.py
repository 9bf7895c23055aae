"""What the repository's .gitignore files leave out. Read here, as a stranger's project runs no git."""

from __future__ import annotations

import os

from kload.library import globs
from kload.settings import Settings
from kload.store import files


class GitIgnore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._read: dict[tuple[str, ...], list[tuple[globs.Glob, bool]]] = {}
        self._folders: dict[str, bool] = {}

    def covers_folder_of(self, name: str) -> bool:
        folder = name.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[folder] = self.covers(f"{folder}/any file".lstrip("/"))
        return self._folders[folder]

    def covers(self, name: str) -> bool:
        """`name` is from the root, with forward slashes; it need not exist."""
        names = tuple(name.split("/"))
        for depth in range(len(names) - 1, -1, -1):
            for glob, ignores in self._patterns(names[:depth]):
                if globs.matches(glob, names[depth:]):
                    return ignores
        return False

    def _patterns(self, folder: tuple[str, ...]) -> list[tuple[globs.Glob, bool]]:
        """The last line first, as it is the one that decides."""
        if folder not in self._read:
            self._read[folder] = []
            path = os.path.join(self._settings.root, *folder, ".gitignore")
            try:
                readable = os.path.exists(path) and not self._settings.refusal(path)
                for line in reversed(files.read_text(path).splitlines()) if readable else ():
                    if line.strip() and not line.startswith("#"):
                        compiled = globs.compile(line.strip().removeprefix("!"), globs.IGNORE)
                        self._read[folder] += [(glob, not line.startswith("!")) for glob in compiled]
            except (OSError, ValueError):
                pass  # then fewer files count as ignored
        return self._read[folder]
