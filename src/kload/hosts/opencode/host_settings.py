"""OpenCode's own settings, and the variables that switch parts of them off."""

from __future__ import annotations

import os
import sys

from kload.hosts import texts
from kload.project import folders, guarded
from kload.store import has_dot_git, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.project import Project

_NAMES = ("opencode.json", "opencode.jsonc")


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def default_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or folders.expand("~/.config", "/"), "opencode")


def user_folder() -> str:
    return os.environ.get("OPENCODE_CONFIG_DIR") or default_folder()


def project_folders(start: str) -> list[str]:
    """From the folder of launch up to its checkout's root; outside git, up to the disk's."""
    if is_set("OPENCODE_DISABLE_PROJECT_CONFIG"):
        return []
    found = [start]
    while not has_dot_git(found[-1]) and found[-1] != os.path.dirname(found[-1]):
        found.append(os.path.dirname(found[-1]))
    return found


def instructions(project: Project) -> dict[str, str]:
    """The entries of all files together, each with its `asker` if only the project's files have it.

    Of the three files in the user's folder, only the last counts.
    """
    start = project.first_chain[0]
    own: list[str] = []
    for name in ("config.json", *_NAMES):
        listed = _listed_in(os.path.join(default_folder(), name), project)
        own = own if listed is None else listed
    own += _listed(os.environ.get("OPENCODE_CONFIG_CONTENT", ""), start, project, "") or []
    found = dict.fromkeys(own, "")
    places = [folders.expand("~/.opencode", "/"), os.environ.get("OPENCODE_CONFIG_DIR"), _managed_folder()]
    for folder in project_folders(start):
        places += [folder, os.path.join(folder, ".opencode")]
    paths = [os.path.join(place, name) for place in places if place for name in _NAMES]
    for path in (*paths, os.environ.get("OPENCODE_CONFIG", "")):
        file = os.path.join(start, path)
        for entry in _listed_in(file, project) or []:
            if found.get(entry) != "":
                found[entry] = guarded.as_asker(file, project)
    return found


def _managed_folder() -> str:
    system = {"darwin": "/Library/Application Support", "win32": os.environ.get("PROGRAMDATA", "")}
    folder = os.path.join(system.get(sys.platform, "/etc"), "opencode")
    return os.environ.get("OPENCODE_TEST_MANAGED_CONFIG_DIR") or folder


def _listed_in(path: str, project: Project) -> list[str] | None:
    return _listed(guarded.read_text(path, project), os.path.dirname(path), project, path)


def _listed(source: str, folder: str, project: Project, file: str) -> list[str] | None:
    if '"instructions"' not in source:
        return None

    def content_of(name: str) -> str:
        asker = guarded.as_asker(file, project)
        return guarded.read_text(folders.expand(name, folder), project, asker).strip()

    try:
        config = jsontext.loads_jsonc(_filled_in(source, "{env:", lambda name: os.environ.get(name, "")))
    except ValueError:
        return None
    if not isinstance(config, dict) or "instructions" not in config:
        return None
    # Elsewhere in the settings, a `{file:PATH}` is most often an API key, which is none of our business.
    return [_filled_in(entry, "{file:", content_of) for entry in texts(config, "instructions")]


def _filled_in(source: str, opening: str, value_of: Callable[[str], str]) -> str:
    filled, *pieces = source.split(opening)
    for piece in pieces:
        name, _, rest = piece.partition("}")
        filled += value_of(name) + rest
    return filled
