"""What a name means, in `why`, `off`, `on` and `exclude` alike, and which names the user has muted."""

from __future__ import annotations

import os

from kload.store import is_inside, jsontext, project_path, tilde

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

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
    return name.lower().replace("\\", "/").removeprefix("./")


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
    is_path = "/" in name.replace("\\", "/") and os.path.isfile(path)
    return normal(shown(path, root) if is_path else name)


def first_among(chosen: Collection[str], names: Collection[str]) -> str:
    """The first of `chosen` that is one of `names`, or nothing."""
    for name in chosen:
        if normal(name) in names:
            return name
    return ""


def read_muted(root: str) -> tuple[str, ...]:
    names = jsontext.read_record(project_path(root, "muted.json")).get("names")
    return tuple(map(str, names)) if isinstance(names, list) else ()


def write_muted(root: str, names: Collection[str]) -> None:
    jsontext.write_record(project_path(root, "muted.json"), {"root": root, "names": list(names)})
