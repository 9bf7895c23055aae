"""The memory vault. This module finds it, its configuration and its notes, within the project's trust."""

from __future__ import annotations

import os
import zlib

from kload.model import Problem
from kload.project import folders
from kload.record import Record
from kload.store import cpython, files, is_inside, jsontext, project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from kload.project import Project


HISTORY_PERMISSION = "read git's history of the files that notes cite"
# In config.json, so that clones share it: the vault's default for kload.json's autoCheckpoint.
AUTO_CHECKPOINT = "auto_checkpoint"
# In the vault: a checkpoint that a command could not make from inside a sandbox, and left to the hook.
CHECKPOINT_REQUEST = ".kload-checkpoint.tmp"
# What commands write in a vault, besides notes. A symlink at any of them needs trust.
WRITTEN = (".", ".gitignore", "config.json", "journal", "meta/index", "meta/misses", "meta/session-state.md")

MAX_DEPTH = 24
_SKIPPED: tuple[bytes, ...] = (b"node_modules", b"__pycache__")
# The vault's own files are no notes. A quiz's questions must not be recalled while it is being answered.
_RESERVED = {
    "meta": (b"session-state.md", b"precompact", b"index", b"misses"),
    "experiments": (b"calibration-questions.md", b"calibration-battery.md"),
}


class PathRefused(files.Unreadable):
    """We may not touch this path. The message says why, and what would allow it."""


class IndexingUnfinished(Exception):
    """Indexing ran out of time. What was indexed is kept, and the next use goes on from there."""


class NoFts5(files.Unreadable):
    """This Python's SQLite was built without full-text search."""

    FAULT = "the vault cannot be searched, since this Python's SQLite lacks FTS5"
    CURE = (
        "reinstall kload with a Python that has it, such as python.org's "
        "(`pipx reinstall kload --python PATH`), then run `kload install`"
    )

    def __init__(self) -> None:
        super().__init__(f"{self.FAULT}; {self.CURE}")


def has_fts5() -> bool:
    try:
        sqlite3 = cpython.sqlite()
    except ImportError:
        return False
    db = sqlite3.connect(":memory:")
    try:
        db.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.OperationalError:
        return False
    finally:
        db.close()
    return True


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
        """A path in the vault that we may read and write. Raises PathRefused, as for a link out of it."""
        path = os.path.normpath(os.path.join(self.folder, *parts))
        refusal = self.refusal(path)
        if writing and not refusal:
            refusal = self.project.write_refusal(path)
        if refusal:
            raise PathRefused(f"{self.project.shown(path)}: {refusal}")
        return path

    def lock(self, name: str) -> files.Lock:
        """In kload's state; but in the vault where that is read-only, as it is inside a host's sandbox."""
        path = project_path(os.path.realpath(self.folder), f"{name}.lock")
        try:
            files.make_private_dirs(os.path.dirname(path))
            is_writable = os.access(os.path.dirname(path), os.W_OK)
        except OSError:
            is_writable = False
        return files.Lock(path if is_writable else self.path(f".kload-{name}-lock.tmp"), wait=10)

    def report(self, path: str, code: str, message: str, line: int = 1) -> None:
        for problem in self.project.problems:
            if problem.file == path and problem.message == message:
                return
        self.project.report(Problem(path, line, code, message))

    def may_read(self, path: str) -> bool:
        """A refusal is reported."""
        refusal = self.refusal(path)
        if refusal:
            self.report(path, "refused", refusal)
        return not refusal

    def read_json(self, path: str, kind: type) -> Any:
        """A JSON file's `dict` or `list`. It is empty where the file is absent, or faulty and reported."""
        if not os.path.lexists(path) or not self.may_read(path):
            return kind()
        try:
            data = jsontext.loads_jsonc(files.read_text(path, 1 << 28))
            if isinstance(data, kind) or not data:
                return data or kind()
            expected = "object" if kind is dict else "array"
            self.report(path, "invalid", f"should hold a JSON {expected}")
        except OSError as error:
            self.report(path, "unreadable", files.cause(error))
        except ValueError as error:
            fault = jsontext.describe(error)
            line, message = fault.line, fault.message
            self.report(path, "invalid", message, line)
        return kind()

    @property
    def config_path(self) -> str:
        return os.path.join(self.folder, "config.json")

    @property
    def editorial_paths(self) -> tuple[str, ...]:
        """Where the summaries and keywords of notes are kept: our folder, and the older tool's file."""
        meta = os.path.join(self.folder, "meta")
        return os.path.join(meta, "index"), os.path.join(meta, "semantic-index.json")

    @property
    def config(self) -> dict[str, Any]:
        """config.json, with its top-level keys in lower case."""
        if self._config is None:
            data = self.read_json(self.config_path, dict)
            self._config = {key.strip().lower(): value for key, value in data.items()}
        return self._config

    @property
    def note_folders(self) -> list[str]:
        """The vault, then those `extra_dirs` that exist and that we may read."""
        if self._note_folders is None:
            self._note_folders = [self.folder]
            for folder in filter(os.path.isdir, self.extra_dirs().values()):
                real = os.path.realpath(folder)
                refusal = self.refusal(folder)
                if refusal:
                    self.report(self.config_path, "refused", f"extra_dirs: {refusal}")
                elif not any(os.path.realpath(known) == real for known in self._note_folders):
                    self._note_folders.append(folder)
        return self._note_folders

    def extra_dirs(self) -> dict[str, str]:
        """Each entry as written, and the path that it names, which need not exist."""
        named = self.config.get("extra_dirs") or self.config.get("extradirs") or []
        if isinstance(named, str):
            named = [named]
        if not isinstance(named, list) or not all(isinstance(name, str) for name in named):
            self.report(self.config_path, "invalid", "extra_dirs should be a list of folders")
            return {}
        found = {}
        for name in named:
            spelled = name.strip().replace("\\", "/")
            if spelled:
                found[name] = folders.expand(spelled, self.base)
        return found


def open_vault(project: Project) -> Vault | None:
    """None where there is no vault, or where it is refused, which is noted in `project.problems`."""
    vault = Vault(project)
    if os.path.isdir(vault.folder) and vault.may_read(vault.folder):
        return vault
    return None


class FolderListing(Record):
    """What a folder held when it had this stamp. Names are joined by "/", as the search index keeps them."""

    stamp: str
    notes: bytes
    subfolders: bytes
    links: bytes


class NoteFolder(Record):
    path: str
    listing: FolderListing
    notes: list[bytes]  # those of the listing, and the symlinks that lead to a note

    def fingerprint(self) -> int:
        """A number that changes when any note here does; 0 where that cannot be told.

        In a large vault, this is most of a prompt's cost.
        """
        descriptor = None
        try:
            if os.stat in os.supports_dir_fd:  # a third faster than whole paths
                descriptor = os.open(self.path, os.O_RDONLY)
                names = self.notes
            else:
                names = [os.path.join(os.fsencode(self.path), name) for name in self.notes]
            stat = os.stat
            fingerprint = zlib.crc32(b"/".join(self.notes))
            for name in names:
                info = stat(name, dir_fd=descriptor)
                fingerprint = hash((fingerprint, info.st_ctime_ns, info.st_mtime_ns, info.st_size))
            return fingerprint or 1
        except OSError:
            return 0
        finally:
            if descriptor is not None:
                os.close(descriptor)


def note_paths(vault: Vault) -> list[str]:
    """Every note, by folder and name."""
    paths = []
    for folder in walk(vault, {}):
        for name in folder.notes:
            paths.append(os.path.join(folder.path, os.fsdecode(name)))
    return paths


def walk(vault: Vault, known: Mapping[str, FolderListing]) -> Iterator[NoteFolder]:
    """Each real folder once, breadth first. One whose stamp is as in `known` is not listed again."""
    seen = set()
    level = [(path, os.path.realpath(path)) for path in vault.note_folders]
    for _ in range(MAX_DEPTH):
        below = []
        for path, real in level:
            if real in seen:
                continue
            seen.add(real)
            stamp = files.stamp(path)
            listing = known.get(path)
            if listing is None or not stamp or listing.stamp != stamp:
                listing = _list(vault, path, stamp)
            for name in _split(listing.subfolders):
                subfolder = os.fsdecode(name)
                below.append((os.path.join(path, subfolder), os.path.join(real, subfolder)))
            linked_notes, linked_folders = _follow_links(vault, path, listing)
            for link in linked_folders:
                below.append((link, os.path.realpath(link)))
            yield NoteFolder(path, listing, _split(listing.notes) + linked_notes)
        level = below
    for path, real in level:
        if real not in seen:
            vault.report(path, "limit", f"lies {MAX_DEPTH} folders deep, and is not read")
            return


def _join(names: list[bytes]) -> bytes:
    return b"/".join(sorted(names))


def _split(names: bytes) -> list[bytes]:
    return names.split(b"/") if names else []


def _is_note_name(name: bytes) -> bool:
    return name.lower().endswith((b".md", b".markdown"))


def _list(vault: Vault, path: str, stamp: str) -> FolderListing:
    notes: list[bytes] = []
    subfolders: list[bytes] = []
    links: list[bytes] = []
    parent, own_name = os.path.split(path)
    skipped = _SKIPPED
    if parent == vault.folder:
        skipped += _RESERVED.get(own_name, ())
    try:
        with os.scandir(os.fsencode(path)) as entries:
            for entry in entries:
                if entry.name.startswith(b".") or entry.name.lower() in skipped:
                    continue
                if entry.is_symlink():
                    links.append(entry.name)
                elif entry.is_dir():
                    subfolders.append(entry.name)
                elif _is_note_name(entry.name):
                    notes.append(entry.name)
    except OSError as error:
        vault.report(path, "unreadable", files.cause(error))
        stamp = ""
    return FolderListing(stamp, _join(notes), _join(subfolders), _join(links))


def _follow_links(vault: Vault, folder: str, listing: FolderListing) -> tuple[list[bytes], list[str]]:
    """The names of links to notes, and the paths of links to folders.

    Links are judged on every run, since neither trust nor a link's target changes the folder's stamp.
    """
    linked_notes = []
    linked_folders = []
    for name in _split(listing.links):
        link = os.path.join(folder, os.fsdecode(name))
        is_folder = os.path.isdir(link)
        if not (is_folder or _is_note_name(name)):
            continue
        refusal = vault.project.refusal(link, by_project=False)
        if refusal:
            vault.report(link, "refused", refusal)
        elif is_folder:
            linked_folders.append(link)
        elif os.path.exists(link):
            linked_notes.append(name)
        else:
            vault.report(link, "unreadable", "is a broken symlink")
    return linked_notes, linked_folders
