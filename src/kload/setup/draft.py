"""Changes to the user's files, worked out in memory first, so that a dry run is the real run unapplied."""

import codecs
import copy
import difflib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from kload import registry
from kload.formats import jsonlayout
from kload.project import folders, never_sent
from kload.setup import undo
from kload.store import files, home, is_inside, ownership, tilde
from kload.store.jsonc import JsoncError

_MAX_FILE_BYTES = 64 * 1024 * 1024


class Refusal(Exception):
    """Says why a file is left alone and what to do. `path` is filled in by whoever knows it."""

    def __init__(self, cause: str, line: int = 0, path: str = "") -> None:
        super().__init__(cause)
        self.line = line
        self.path = path


class ReadOnly(Refusal):
    def __init__(self, path: str) -> None:
        super().__init__("it is read-only; change it where it is made, or make it writable", path=path)


@dataclass(frozen=True)
class Link:
    target: str


Content = bytes | Link | None  # None where there is no file


@dataclass(frozen=True)
class Change:
    path: str
    before: Content
    after: Content

    @property
    def action(self) -> Literal["create", "remove", "update"]:
        if self.before is None:
            return "create"
        if self.after is None:
            return "remove"
        return "update"

    def diff(self, name: str) -> list[str]:
        old = "/dev/null" if self.before is None else name
        new = "/dev/null" if self.after is None else name
        return list(difflib.unified_diff(_lines(self.before), _lines(self.after), old, new, lineterm="", n=2))


@dataclass
class TextFile:
    """One of the user's text files, while `Draft.editing` has it open."""

    path: str
    text: str | None  # None where there is no file; a byte order mark stays in it
    is_utf16: bool


def newline(text: str) -> str:
    """The line end that a text uses."""
    first_line = text.partition("\n")[0]
    return "\r\n" if first_line.endswith("\r") else "\n"


class Draft:
    def __init__(self, cwd: str) -> None:
        self.root = folders.project_chain(cwd)[-1]
        self.json_width = jsonlayout.width_in(self.root)
        self.undo_log = undo.load()
        self.nothing_to_undo: set[str] = set()  # files that stay, with nothing of ours left in them
        self.deletes_state = False  # applying it also deletes kload's state
        self.notes: list[str] = []
        self.wires_lightly = False  # a project gets its hosts' light entries, unless it has the full ones
        self.said_once: set[str] = set()  # the notes that call for no action, and so bear no repeating
        self.errors: list[str] = []
        self.by_hand: dict[str, str] = {}  # for each read-only file, what the user must put into it
        self._read_only_errors: list[str] = []
        self._staged: dict[str, Change] = {}

    @property
    def has_project(self) -> bool:
        return self.root not in (os.path.realpath(home()), os.path.dirname(self.root))

    def in_project(self, path: str) -> bool:
        """By its spelling, for showing and committing. `locate` is what guards a write."""
        in_nested_home = is_inside(home(), self.root) and is_inside(path, home())
        return self.has_project and is_inside(path, self.root) and not in_nested_home

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._staged.values() if change.before != change.after]

    def shown(self, path: str) -> str:
        if self.in_project(path):
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        return tilde(path)

    def locate(self, template: str, *, follow: bool = True) -> str:
        """The real path for a template. A project's, which is relative, must stay inside the project."""
        path = folders.expand(template, self.root)
        folder, name = os.path.split(path)
        real = os.path.join(os.path.realpath(folder), name)
        if follow:
            real = os.path.realpath(path)
        if template.startswith(("{", "~")) or os.path.isabs(template):
            return real
        if not is_inside(real, self.root) or never_sent(os.path.relpath(real, self.root)):
            raise Refusal(f"a link leads it to {tilde(real)}, outside the project's own files", path=path)
        return real

    def read(self, path: str) -> Content:
        if path in self._staged:
            return self._staged[path].after
        return _on_disk(path)

    def write(self, path: str, content: Content) -> None:
        before = self._staged[path].before if path in self._staged else _on_disk(path)
        if content != before and isinstance(before, bytes) and not is_writable(path):
            raise ReadOnly(path)
        self._staged[path] = Change(path, before, content)
        if content is not None and before is None:
            self.undo_log.files.setdefault(path, undo.FileBefore()).created = True

    @contextmanager
    def editing(self, template: str) -> Iterator[TextFile]:
        """Stages whatever `text` is afterwards, in the file's encoding. A refusal inside learns the path."""
        path = self.locate(template)
        try:
            content = self.read(path)
            if isinstance(content, Link):
                raise Refusal("its links form a loop")
            original = _decoded(content or b"")
            bom = "\ufeff" if original.bom else ""
            before = None if content is None else bom + original.text
            file = TextFile(path, before, original.codec.startswith(("utf-16", "utf-32")))
            yield file
            if file.text == before:
                return
            if file.text is None:
                self.write(path, None)
            else:
                self.write(path, original.encode_alike(file.text.removeprefix(bom)))
        except JsoncError as error:
            raise Refusal(str(error), error.line, path) from None
        except Refusal as refusal:
            refusal.path = refusal.path or path
            raise

    def note_not_renewed(self, path: str) -> None:
        self.notes.append(f"{self.shown(path)} is not as kload wrote it, and is kept; delete it to renew it.")

    def note_not_removed(self, path: str) -> None:
        self.notes.append(f"Left {self.shown(path)}: it is not as kload wrote it.")

    def describe(self, refusal: Refusal) -> str:
        place = self.shown(refusal.path)
        if refusal.line:
            place += f":{refusal.line}"
        return f"{place}: {refusal}"

    @contextmanager
    def all_or_nothing(self, consequence: str) -> Iterator[None]:
        """A refusal inside drops what was staged there, and becomes an error."""
        staged = dict(self._staged)
        undo_log = copy.deepcopy(self.undo_log)
        try:
            yield
        except Refusal as refusal:
            self._staged = staged
            self.undo_log = undo_log
            self.errors.append(f"{self.describe(refusal)}. {consequence}")
            if isinstance(refusal, ReadOnly):
                self._read_only_errors.append(self.errors[-1])

    def excuse_read_only_files(self) -> None:
        """For a dry run that can show what they need: it was not going to write them anyway."""
        self.notes += self._read_only_errors
        self.errors = [error for error in self.errors if error not in self._read_only_errors]

    def apply(self) -> None:
        for change in self.changes:
            try:
                self._apply(change)
            except (OSError, Refusal) as error:
                del self._staged[change.path]
                self.errors.append(f"{self.shown(change.path)}: {files.cause(error)}. It was not changed.")
        for path in self.nothing_to_undo & self._staged.keys():
            self.undo_log.files.pop(path, None)
        try:
            if self.deletes_state and not self.errors:
                ownership.delete_state(registry.NAMES)
                files.remove_empty_folders(self.undo_log.folders)
            else:
                undo.save(self.undo_log)
        except OSError as error:
            self.notes.append(f"kload's state cannot be written ({files.cause(error)}); set KLOAD_HOME.")

    def _apply(self, change: Change) -> None:
        path = change.path
        if _on_disk(path) != change.before:
            raise Refusal("another program wrote to it meanwhile; run the command again")
        self.undo_log.folders += undo.missing_folders(path)
        stays_a_file = isinstance(change.before, bytes) and isinstance(change.after, bytes)
        if change.before is not None and not stays_a_file:
            os.unlink(path)
        if isinstance(change.after, bytes):
            mode = 0o755 if change.after.startswith(b"#!") else None
            files.write_atomic(path, change.after, private=False, mode=mode)
        elif isinstance(change.after, Link):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            is_folder = os.path.isdir(os.path.join(os.path.dirname(path), change.after.target))
            os.symlink(change.after.target, path, target_is_directory=is_folder)
        else:
            self._remove_folders_of(path)

    def _remove_folders_of(self, path: str) -> None:
        """Those that we made; for a file that the undo log does not know, those that are left empty."""
        is_logged = self.undo_log.files.pop(path, None) is not None
        # A host may refuse to start without the folder that a variable names.
        named = set(folders.user_folders().values()) & set(os.environ.values())
        must_stay = [os.path.realpath(folder) for folder in (self.root, home(), *named)]
        folder = os.path.dirname(path)
        while not any(is_inside(staying, folder) for staying in must_stay):
            if is_logged and folder not in self.undo_log.folders:
                break
            files.remove_empty_folders([folder])
            folder = os.path.dirname(folder)


def is_writable(path: str) -> bool:
    """A file is replaced whole, so its folder counts too. So does the mode, which root could ignore."""
    folder = os.path.dirname(path)
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    places = [path] if os.path.isfile(path) and not os.path.islink(path) else []
    if sys.platform != "win32":  # where a folder's read-only mark means something else
        places.append(folder)
    return all(os.access(place, os.W_OK) and os.stat(place).st_mode & 0o222 for place in places)


def _on_disk(path: str) -> Content:
    try:
        if os.path.islink(path):
            return Link(os.readlink(path))
        return files.read_bytes(path, _MAX_FILE_BYTES)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal(files.cause(error), path=path) from None


def _decoded(content: bytes) -> files.DecodedFile:
    has_wide_bom = files.bom_of(content) not in (b"", codecs.BOM_UTF8)
    if b"\0" in content and not has_wide_bom:
        raise Refusal("it is not UTF-8 text; save it as UTF-8")
    try:
        return files.decode_file(content)
    except files.Unreadable:
        if has_wide_bom:
            raise Refusal("it is damaged UTF-16; save it as UTF-8") from None
        # A few stray bytes are the user's affair, and are written back as they are.
        return files.DecodedFile(content.decode("utf-8", "surrogateescape"))


def _lines(content: Content) -> list[str]:
    if isinstance(content, Link):
        return [f"link to {content.target}"]
    try:
        return files.decode(content or b"").splitlines()
    except OSError:
        return ["(binary)"]
