"""Which files are notes, and whether any has changed. In a large vault, this is most of a prompt's cost."""

from __future__ import annotations

import os
import zlib

from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from kload.vault.location import Vault

    Row = tuple[str, bytes, bytes, bytes]

MAX_DEPTH = 24
_SKIPPED: tuple[bytes, ...] = (b"node_modules", b"__pycache__")
# What the vault keeps for itself. A quiz's questions must not be recalled while it is being answered.
_RESERVED = {
    "meta": (b"session-state.md", b"precompact", b"index", b"misses"),
    "experiments": (b"calibration-questions.md", b"calibration-battery.md"),
}
_BY_DESCRIPTOR = os.stat in os.supports_dir_fd


class Folder:
    """`row` is the folder's stamp, then its notes, subfolders and links, each as names joined by "/"."""

    __slots__ = ("path", "row", "notes")

    def __init__(self, path: str, row: Row) -> None:
        self.path = path
        self.row = row
        self.notes = _split(row[1])  # and, once `folders` has passed them, the links to notes

    def seal(self) -> int:
        """A number that changes when any note here does; 0 where that cannot be told."""
        descriptor = None
        try:
            if _BY_DESCRIPTOR:  # a third faster than whole paths
                descriptor, names = os.open(self.path, os.O_RDONLY), self.notes
            else:
                names = [os.path.join(os.fsencode(self.path), name) for name in self.notes]
            seal, stat = zlib.crc32(b"/".join(self.notes)), os.stat
            for name in names:
                info = stat(name, dir_fd=descriptor)
                seal = hash((seal, info.st_ctime_ns, info.st_mtime_ns, info.st_size))
            return seal or 1
        except OSError:
            return 0
        finally:
            if descriptor is not None:
                os.close(descriptor)


def folders(vault: Vault, known: Mapping[str, Row]) -> Iterator[Folder]:
    """Each real folder once. One whose stamp is as in `known` is not listed again."""
    seen = set()
    level = [(path, os.path.realpath(path)) for path in vault.note_folders]
    for _ in range(MAX_DEPTH):
        below = []
        for path, real in level:
            if real in seen:
                continue
            seen.add(real)
            stamp, row = files.stamp(path), known.get(path)
            folder = Folder(path, row if row and stamp and row[0] == stamp else _list(vault, path, stamp))
            for name in map(os.fsdecode, _split(folder.row[2])):
                below.append((os.path.join(path, name), os.path.join(real, name)))
            below += _follow_links(vault, folder)
            yield folder
        level = below
    if unread := [path for path, real in level if real not in seen]:
        vault.report(unread[0], "limit", f"lies {MAX_DEPTH} folders deep, and is not read")


def _split(names: bytes) -> list[bytes]:
    return names.split(b"/") if names else []


def is_note_name(name: bytes) -> bool:
    return name.lower().endswith((b".md", b".markdown"))


def _list(vault: Vault, path: str, stamp: str) -> Row:
    notes: list[bytes] = []
    subfolders: list[bytes] = []
    links: list[bytes] = []
    parent, own_name = os.path.split(path)
    skipped = _SKIPPED + (_RESERVED.get(own_name, ()) if parent == vault.folder else ())
    try:
        with os.scandir(os.fsencode(path)) as entries:
            for entry in entries:
                if entry.name.startswith(b".") or entry.name.lower() in skipped:
                    continue
                if entry.is_symlink():
                    links.append(entry.name)
                elif entry.is_dir():
                    subfolders.append(entry.name)
                elif is_note_name(entry.name):
                    notes.append(entry.name)
    except OSError as error:
        vault.report(path, "unreadable", files.cause(error))
        stamp = ""
    return stamp, b"/".join(sorted(notes)), b"/".join(sorted(subfolders)), b"/".join(sorted(links))


def _follow_links(vault: Vault, folder: Folder) -> list[tuple[str, str]]:
    """The linked folders. Links are judged on every run, as trust and their targets change unseen."""
    linked = []
    for name in _split(folder.row[3]):
        link = os.path.join(folder.path, os.fsdecode(name))
        is_folder = os.path.isdir(link)
        if not (is_folder or is_note_name(name)):
            continue
        if refusal := vault.project.refusal(link, by_project=False):
            vault.report(link, "refused", refusal)
        elif is_folder:
            linked.append((link, os.path.realpath(link)))
        elif os.path.exists(link):
            folder.notes.append(name)
        else:
            vault.report(link, "unreadable", "is a broken symlink")
    return linked
