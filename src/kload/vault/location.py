"""Finding the vault, its configuration and its folders of notes, as far as the project is trusted."""

from __future__ import annotations

import os

from kload.model import Problem
from kload.project import folders
from kload.store import files, jsonc
from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project


ASK_HISTORY = "read git's history of the files that notes cite"
# In config.json, so that clones share it: the vault's default for kload.json's autoCheckpoint.
AUTO_CHECKPOINT = "auto_checkpoint"
# What commands write in a vault, besides notes. A link at any of them asks for trust.
WRITTEN = (".", ".gitignore", "config.json", "journal", "meta/index", "meta/misses", "meta/session-state.md")


class Refused(files.Unreadable):
    """We may not touch this path. The message says why, and what would allow it."""


class Unfinished(Exception):
    """Indexing ran out of time. What was indexed is kept, and the next use goes on from there."""


class Vault:
    """The vault of `project`, which need not exist yet. `base` is what its relative paths start from."""

    __slots__ = ("project", "folder", "base", "_config", "_note_folders")

    def __init__(self, project: Project) -> None:
        self.project = project
        self.folder = project.vault_dir
        named = os.environ.get("KNOWLEDGE_VAULT") or ".knowledge"
        self.base = next(f for f in reversed(project.chain) if folders.expand(named, f) == self.folder)
        self._config: dict[str, Any] | None = None
        self._note_folders: list[str] | None = None

    def refusal(self, path: str) -> str:
        # Only the user can set KNOWLEDGE_VAULT, so the place that it spells is their choice; links are not.
        is_own = bool(os.environ.get("KNOWLEDGE_VAULT")) and is_inside(os.path.normpath(path), self.folder)
        return self.project.refusal(path, by_project=not is_own, asker=self.folder)

    def path(self, *parts: str, writing: bool = True) -> str:
        """A path in the vault that we may read and write. Raises Refused, as for a link that leads out."""
        path = os.path.normpath(os.path.join(self.folder, *parts))
        if refusal := self.refusal(path) or (writing and self.project.write_refusal(path)):
            raise Refused(f"{self.project.shown(path)}: {refusal}")
        return path

    def report(self, path: str, code: str, message: str, line: int = 1) -> None:
        if not any(p.file == path and p.message == message for p in self.project.problems):
            self.project.problems.append(Problem(path, line, code, message))

    def read_json(self, path: str, kind: type) -> Any:
        """A JSON file's `dict` or `list`. It is empty where the file is absent, or faulty and reported."""
        if not os.path.lexists(path):
            return kind()
        if refusal := self.refusal(path):
            self.report(path, "refused", refusal)
            return kind()
        try:
            data = jsonc.loads(files.read_text(path, 1 << 28))
            if isinstance(data, kind) or not data:
                return data or kind()
            self.report(path, "invalid", f"should hold a JSON {'object' if kind is dict else 'array'}")
        except OSError as error:
            self.report(path, "unreadable", files.cause(error))
        except ValueError as error:
            line, message = jsonc.describe(error)
            self.report(path, "invalid", message, line)
        return kind()

    @property
    def config(self) -> dict[str, Any]:
        """config.json, with its top-level keys in lower case."""
        if self._config is None:
            data = self.read_json(os.path.join(self.folder, "config.json"), dict)
            self._config = {key.strip().lower(): value for key, value in data.items()}
        return self._config

    @property
    def note_folders(self) -> list[str]:
        """The vault, then those `extra_dirs` that exist and that we may read."""
        if self._note_folders is None:
            self._note_folders = [self.folder]
            for folder in self._extra_dirs():
                real = os.path.realpath(folder)
                if refusal := self.refusal(folder):
                    self.report(os.path.join(self.folder, "config.json"), "refused", f"extra_dirs: {refusal}")
                elif not any(os.path.realpath(known) == real for known in self._note_folders):
                    self._note_folders.append(folder)
        return self._note_folders

    def _extra_dirs(self) -> list[str]:
        named = self.config.get("extra_dirs") or self.config.get("extradirs") or []
        named = [named] if isinstance(named, str) else named
        if not isinstance(named, list) or not all(isinstance(name, str) for name in named):
            message = "extra_dirs should be a list of folders"
            self.report(os.path.join(self.folder, "config.json"), "invalid", message)
            return []
        spelled = (name.strip().replace("\\", "/") for name in named)
        return [path for name in spelled if name and os.path.isdir(path := folders.expand(name, self.base))]


def open_vault(project: Project) -> Vault | None:
    """None where there is no vault, or where it is refused, which is noted in `project.problems`."""
    vault = Vault(project)
    if not os.path.isdir(vault.folder):
        return None
    if refusal := vault.refusal(vault.folder):
        vault.report(vault.folder, "refused", refusal)
        return None
    return vault
