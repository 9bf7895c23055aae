"""Reading a file that is only looked at, never sent, such as a host's settings. It needs trust all the same.

`asker` is the project's file whose import or setting names the path. Without one, the path comes from a
host's convention or from the user's own settings, and only a link of the project's can make it a stranger's.
"""

from __future__ import annotations

import os

from kload.project import never_sent, once_per_project
from kload.store import cache, files, has_dot_git, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    from kload.project import Project

    T = TypeVar("T")


def may_read(path: str, project: Project, asker: str = "") -> bool:
    if "\0" in path:
        return False
    # Outside git, a file does not reach all of the project.
    if _is_inside_without_links(path, project) and (not asker or _is_checkout(project)):
        return not never_sent(path)
    return not project.refusal(path, by_project=bool(asker), asker=asker)


def read_bytes(path: str, project: Project, asker: str = "", limit: int = files.DEFAULT_LIMIT) -> bytes:
    """Nothing where it cannot or may not be read."""
    if not (os.path.isfile(path) and may_read(path, project, asker)):
        return b""
    try:
        return files.read_bytes(path, limit)
    except OSError:
        return b""


def read_text(path: str, project: Project, asker: str = "", limit: int = files.DEFAULT_LIMIT) -> str:
    """Nothing where it cannot or may not be read, or is no text."""
    try:
        return files.decode(read_bytes(path, project, asker, limit))
    except OSError:
        return ""


def parsed(name: str, paths: Iterable[str], parse: Callable[[str], T], project: Project) -> dict[str, T]:
    """What `parse` makes of each file's text, from the cache. A refused file is left out, cached or not."""
    readable = [path for path in paths if may_read(path, project)]
    return cache.parsed(name, readable, lambda path: parse(read_text(path, project))) if readable else {}


def as_asker(file: str, project: Project) -> str:
    """The `asker` of a path that this file names."""
    return file if file and project.in_project(file) else ""


def _is_inside_without_links(path: str, project: Project) -> bool:
    folder, name = os.path.split(path)
    if name in ("", ".", "..") or not _is_real_folder_inside(project, folder):
        return False
    # On Windows, `islink` misses a junction.
    return not os.path.islink(path) if os.name == "posix" else os.path.realpath(path) == path


@once_per_project
def _is_real_folder_inside(project: Project, folder: str) -> bool:
    return is_inside(folder, project.root) and os.path.realpath(folder) == folder


@once_per_project
def _is_checkout(project: Project) -> bool:
    return has_dot_git(project.root)
