"""What a name means, in `why`, `off`, `on` and `exclude` alike, and which names the user has muted.

A name is the same in either Unicode form, and a path in either letter case where the disk says so.
"""

from __future__ import annotations

import os

from kload import formats
from kload.store import is_inside, jsontext, project_path, tilde
from kload.store.text import composed, folded_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from kload.model import Dialect

EVERYTHING = "*"
_ENDINGS = (".md", ".mdc", ".instructions.md")
_EVERY_SKILLS_FILE = {"skill", "skill.md"}


def shown(path: str, root: str) -> str:
    """A path as people read it: from the project's root, or from `~`."""
    if path != root and is_inside(path, root):
        return path[len(root.rstrip(os.sep)) + 1 :].replace(os.sep, "/")
    return tilde(path)


def normal(name: str) -> str:
    """The form in which names are compared."""
    return folded_name(name).replace("\\", "/").removeprefix("./")


def spellings(name: str) -> set[str]:
    """As written, without its folder, and each of those without its extension."""
    name = normal(name)
    found = {name, name.rpartition("/")[2]}
    for whole in list(found):
        found.update(whole.removesuffix(ending) for ending in _ENDINGS)
    return found


def of_file(name: str, path: str, root: str) -> set[str]:
    """Every name that means the thing with this name and, if it has one, this path."""
    found = spellings(name)
    if path:
        path = os.path.join(root, path)
        found |= (spellings(path) | spellings(shown(path, root))) - _EVERY_SKILLS_FILE
    return found


def as_typed(name: str, cwd: str, root: str) -> str:
    """A name from the command line. A path is taken from `cwd`, and so means the same in any folder."""
    path = os.path.normpath(os.path.join(cwd, os.path.expanduser(name.replace("\\", "/"))))
    path = in_either_form(path)
    is_path = "/" in name.replace("\\", "/") and os.path.isfile(path)
    return normal(shown(path, root) if is_path else name)


def first_among(chosen: Collection[str], names: Collection[str]) -> str:
    """The first of `chosen` that is one of `names`, or nothing."""
    for name in chosen:
        if normal(name) in names:
            return name
    return ""


def covers(pattern: str, dialect: Dialect, names: Sequence[str], base: str) -> bool:
    """As `globs.covers` for a path from `base`, and in any letter case if the disk there ignores it."""
    if formats.globs.covers(pattern, dialect, names):
        return True
    if not ignores_case(base):
        return False
    return formats.globs.covers(pattern.lower(), dialect, [name.lower() for name in names])


_ignoring_case: dict[str, bool] = {}


def ignores_case(folder: str) -> bool:
    """Asked of the disk, since every system has disks of both kinds."""
    if folder not in _ignoring_case:
        try:
            _ignoring_case[folder] = _has_unlisted_spelling(folder)
        except (OSError, ValueError):
            _ignoring_case[folder] = False
    return _ignoring_case[folder]


def _has_unlisted_spelling(folder: str) -> bool:
    with os.scandir(folder) as entries:
        for entry in entries:
            other = entry.name.swapcase()
            if other != entry.name and other.isascii():
                return os.path.lexists(os.path.join(folder, other)) and other not in os.listdir(folder)
    return False


def as_on_disk(path: str, root: str) -> str:
    """A path in the project as its folders list it, where the disk takes other spellings for the same."""
    if path.isascii() and not ignores_case(root):
        return path
    parts, depth = path.split(os.sep), len(root.rstrip(os.sep).split(os.sep))
    start = os.sep.join(parts[:depth])
    if start != root and not _is_same_folder(start, root):
        return path
    path = root
    for name in parts[depth:]:
        is_there = os.path.lexists(os.path.join(path, name))
        path = os.path.join(path, _as_listed(name, path, folded_name) if is_there else name)
    return path


def _is_same_folder(one: str, other: str) -> bool:
    try:
        return folded_name(one) == folded_name(other) and os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def in_either_form(path: str) -> str:
    """The path of the file that differs from this one in Unicode form alone, if only that exists."""
    if path.isascii() or os.path.lexists(path):
        return path
    parts = path.split(os.sep)
    for depth, name in enumerate(parts):
        if not name.isascii():
            parts[depth] = _as_listed(name, os.sep.join(parts[:depth]) + os.sep, composed)
    found = os.sep.join(parts)
    return found if os.path.lexists(found) else path


_listings: dict[tuple[str, int], dict[str, None]] = {}


def _as_listed(name: str, folder: str, form: Callable[[str], str]) -> str:
    try:
        # Hundreds of touched paths may share a few large folders.
        key = (folder, os.stat(folder).st_mtime_ns)
        if key not in _listings:
            _listings[key] = dict.fromkeys(os.listdir(folder))
    except (OSError, ValueError):
        return name
    listed = _listings[key]
    if name in listed:
        return name
    wanted = form(name)
    return next((each for each in listed if form(each) == wanted), name)


def read_muted(root: str) -> tuple[str, ...]:
    names = jsontext.read_record(project_path(root, "muted.json")).get("names")
    return tuple(map(str, names)) if isinstance(names, list) else ()


def write_muted(root: str, names: Collection[str]) -> None:
    jsontext.write_record(project_path(root, "muted.json"), {"root": root, "names": list(names)})
