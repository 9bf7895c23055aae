"""Changes to the user's files, worked out in memory first, so that a dry run is the real run unapplied."""

import copy
import difflib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kload.project import folders
from kload.project.trust import never_sent
from kload.setup import receipts, state
from kload.setup.errors import Refusal
from kload.store import files
from kload.store.places import home, is_inside, tilde

_LIMIT = 64 * 1024 * 1024


@dataclass(frozen=True)
class Link:
    target: str


Content = bytes | Link | None


@dataclass(frozen=True)
class Change:
    path: str
    before: Content
    after: Content

    @property
    def action(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "update"

    def diff(self, name: str) -> list[str]:
        old, new = ("/dev/null" if side is None else name for side in (self.before, self.after))
        return list(difflib.unified_diff(_lines(self.before), _lines(self.after), old, new, lineterm="", n=2))


class Draft:
    def __init__(self, cwd: str) -> None:
        self.root = folders.project_chain(cwd)[-1]
        self.receipts = receipts.load()
        self.finished: set[str] = set()  # files that stay, with nothing of ours left in them
        self.forgets = False  # applying it also deletes kload's state
        self.notes: list[str] = []
        self.errors: list[str] = []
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
        real = os.path.realpath(path) if follow else os.path.join(os.path.realpath(folder), name)
        of_project = not (template.startswith(("{", "~")) or os.path.isabs(template))
        if of_project and (not is_inside(real, self.root) or never_sent(os.path.relpath(real, self.root))):
            raise Refusal(f"a link leads it to {tilde(real)}, outside the project's own files", path=path)
        return real

    def read(self, path: str) -> Content:
        return self._staged[path].after if path in self._staged else _on_disk(path)

    def write(self, path: str, content: Content) -> None:
        before = self._staged[path].before if path in self._staged else _on_disk(path)
        if content != before and isinstance(before, bytes) and not os.access(path, os.W_OK):
            raise Refusal("it is read-only; make it writable", path=path)
        self._staged[path] = Change(path, before, content)
        if content is not None and before is None:
            self.receipts.files.setdefault(path, receipts.Receipt()).created = True

    def keep(self, path: str) -> None:
        """Say that a file is not renewed."""
        self.notes.append(f"{self.shown(path)} is not as kload wrote it, and is kept; delete it to renew it.")

    def leave(self, path: str) -> None:
        """Say that a file is not removed."""
        self.notes.append(f"Left {self.shown(path)}: it is not as kload wrote it.")

    def describe(self, refusal: Refusal) -> str:
        return self.shown(refusal.path) + (f":{refusal.line}" if refusal.line else "") + f": {refusal}"

    @contextmanager
    def all_or_nothing(self, consequence: str) -> Iterator[None]:
        """A refusal inside drops what was staged there, and becomes an error."""
        staged, known = dict(self._staged), copy.deepcopy(self.receipts)
        try:
            yield
        except Refusal as refusal:
            self._staged, self.receipts = staged, known
            self.errors.append(f"{self.describe(refusal)}. {consequence}")

    def apply(self) -> None:
        for change in self.changes:
            try:
                self._apply(change)
            except (OSError, Refusal) as error:
                del self._staged[change.path]
                self.errors.append(f"{self.shown(change.path)}: {files.cause(error)}. It was not changed.")
        for path in self.finished & self._staged.keys():
            self.receipts.files.pop(path, None)
        try:
            if self.forgets and not self.errors:
                state.delete()
                receipts.remove_empty(self.receipts.folders)
            else:
                receipts.save(self.receipts)
        except OSError as error:
            self.notes.append(f"kload's state cannot be written ({files.cause(error)}); set KLOAD_HOME.")

    def _apply(self, change: Change) -> None:
        path = change.path
        if _on_disk(path) != change.before:
            raise Refusal("another program wrote to it meanwhile; run the command again")
        self.receipts.folders += receipts.missing_folders(path)
        if change.before is not None and not (type(change.before) is type(change.after) is bytes):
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
        """Those that we made; with no receipt, those that are left empty."""
        known = self.receipts.files.pop(path, None) is not None
        # A host may refuse to start without the folder that a variable names.
        named = set(folders.user_folders().values()) & set(os.environ.values())
        stops = [os.path.realpath(folder) for folder in (self.root, home(), *named)]
        folder = os.path.dirname(path)
        while not any(is_inside(stop, folder) for stop in stops) and (
            not known or folder in self.receipts.folders
        ):
            receipts.remove_empty([folder])
            folder = os.path.dirname(folder)


def _on_disk(path: str) -> Content:
    try:
        return Link(os.readlink(path)) if os.path.islink(path) else files.read_stamped(path, _LIMIT)[0]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal(files.cause(error), path=path) from None


def _lines(content: Content) -> list[str]:
    if isinstance(content, Link):
        return [f"link to {content.target}"]
    try:
        return files.decode(content or b"").splitlines()
    except OSError:
        return ["(binary)"]
