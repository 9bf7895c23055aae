"""What the hosts' `loading.py` share: reading files as a host would, and the flags that it was run with.

Every file is read through `project.guarded`, which also says what an `asker` is.
"""

from __future__ import annotations

import os

from kload.formats import frontmatter, imports
from kload.project import command_line, guarded
from kload.rules.native import LoadedFile
from kload.store import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from kload.model import ImportStyle, Situation
    from kload.project import Project

_MOST_FOLDERS = 2_000


def of_files(paths: Iterable[str], project: Project, asker: str = "") -> list[LoadedFile]:
    """Those that exist and are not blank."""
    found = []
    for path in filter(os.path.isfile, paths):
        text = guarded.read_text(path, project, asker)
        if text.strip():
            found.append(LoadedFile(path, text, asker=asker))
        elif not guarded.may_read(path, project, asker):
            found.append(refused(path))
    return found


def refused(path: str) -> LoadedFile:
    return LoadedFile(path, "", is_refused=True)


def with_imports(
    loaded: Iterable[LoadedFile], style: ImportStyle, may_import: Callable[[str], bool], project: Project
) -> list[LoadedFile]:
    """Each file, and then the files that it leads to."""
    found = []
    for file in loaded:
        found.append(file)
        if "@" in file.text:
            found += _imported_by(file, style, may_import, project)
    return found


def _imported_by(
    file: LoadedFile, style: ImportStyle, may_import: Callable[[str], bool], project: Project
) -> list[LoadedFile]:
    found = {file.path: file}

    def is_followed(each: imports.Import) -> bool:
        return each.path in found or add(each)

    def add(each: imports.Import) -> bool:
        # Once the project has had a say, all that follows is on its word.
        is_projects = found[each.importer].asker or project.in_project(each.importer)
        if may_import(each.path):
            for imported in of_files([each.path], project, each.importer if is_projects else ""):
                found[each.path] = imported
        return each.path in found

    for each in imports.followed(file.path, style, lambda path: found[path].text, is_followed):
        is_followed(each)  # the deepest have not been asked about
    return list(found.values())[1:]


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def stays_in(path: str, folder: str) -> bool:
    return is_inside(os.path.realpath(path), os.path.realpath(folder))


def nearest_with(names: Sequence[str], start: str) -> str:
    """The first folder from `start` upwards that has one of these, or else `start`."""
    folder = start
    while not any(os.path.exists(os.path.normpath(f"{folder}/{name}")) for name in names):
        if folder == os.path.dirname(folder):
            return start
        folder = os.path.dirname(folder)
    return folder


def folders_between(top: str, bottom: str) -> list[str]:
    """From `top` down to `bottom`, with both. None where `bottom` lies elsewhere."""
    found = [bottom]
    while found[-1] != top:
        parent = os.path.dirname(found[-1])
        if parent == found[-1]:
            return []
        found.append(parent)
    return found[::-1]


def files_below(folder: str, ending: str, project: Project) -> list[str]:
    """Those that we may read: at any depth, hidden ones too, and through links."""
    if not (os.path.isdir(folder) and guarded.may_read(folder, project)):
        return []
    found = []
    for count, (parent, below, names) in enumerate(os.walk(folder, followlinks=True)):
        if count > _MOST_FOLDERS:
            break
        below[:] = [name for name in below if guarded.may_read(os.path.join(parent, name), project)]
        found += [os.path.join(parent, name) for name in sorted(names) if name.endswith(ending)]
    return [path for path in found if guarded.may_read(path, project)]


def headers_of(paths: Sequence[str], folder: str, project: Project) -> dict[str, dict[str, Any]]:
    """The top-level frontmatter of the rules in a folder, from the cache, by each key as it is spelled.

    Only plain values and lists of them are kept. The key "" is there if the frontmatter is not valid YAML.
    """
    return guarded.parsed(f"hosts' headers {folder}", paths, _header, project)


def _header(text: str) -> dict[str, Any]:
    head = frontmatter.parse(text)
    fields: dict[str, Any] = {"": True} if head.fault else {}
    for key, value in head.fields.items():
        if isinstance(value, list):
            fields[head.spellings[key]] = [str(item) for item in value]
        elif value is None or isinstance(value, (str, int, float)):
            fields[head.spellings[key]] = value
    return fields


def arguments_of(program: str, situation: Situation) -> list[str]:
    """Of the host that runs this hook. None outside a session."""
    return command_line.of_ancestor(program) if situation.call else []
