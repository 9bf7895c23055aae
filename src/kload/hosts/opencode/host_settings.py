"""OpenCode's own settings, and the variables that switch parts of them off."""

from __future__ import annotations

import os
import sys

from kload.hosts import loading, texts
from kload.project import folders
from kload.store import jsontext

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
    while not os.path.exists(os.path.join(found[-1], ".git")) and found[-1] != os.path.dirname(found[-1]):
        found.append(os.path.dirname(found[-1]))
    return found


def instructions(start: str) -> list[str]:
    """The entries of all files together. Of the three in the user's folder, only the last counts."""
    found: list[str] = []
    for name in ("config.json", *_NAMES):
        listed = _listed_in(os.path.join(default_folder(), name))
        found = found if listed is None else listed
    places = [folders.expand("~/.opencode", "/"), os.environ.get("OPENCODE_CONFIG_DIR"), _managed_folder()]
    for folder in project_folders(start):
        places += [folder, os.path.join(folder, ".opencode")]
    paths = [os.path.join(place, name) for place in places if place for name in _NAMES]
    for path in (*paths, os.environ.get("OPENCODE_CONFIG", "")):
        found += _listed_in(os.path.join(start, path)) or []
    return found + (_listed(os.environ.get("OPENCODE_CONFIG_CONTENT", ""), start) or [])


def _managed_folder() -> str:
    system = {"darwin": "/Library/Application Support", "win32": os.environ.get("PROGRAMDATA", "")}
    folder = os.path.join(system.get(sys.platform, "/etc"), "opencode")
    return os.environ.get("OPENCODE_TEST_MANAGED_CONFIG_DIR") or folder


def _listed_in(path: str) -> list[str] | None:
    return _listed(loading.read(path), os.path.dirname(path))


def _listed(source: str, folder: str) -> list[str] | None:
    if '"instructions"' not in source:
        return None
    try:
        config = jsontext.loads_jsonc(_filled_in(source, folder))
    except ValueError:
        return None
    return texts(config, "instructions") if isinstance(config, dict) and "instructions" in config else None


def _filled_in(source: str, folder: str) -> str:
    """With each `{env:NAME}` and `{file:PATH}` replaced."""
    for opening in ("{env:", "{file:"):
        source, *pieces = source.split(opening)
        for piece in pieces:
            name, _, rest = piece.partition("}")
            if opening == "{env:":
                value = os.environ.get(name, "")
            else:
                value = jsontext.dumps(loading.read(folders.expand(name, folder)).strip())[1:-1]
            source += value + rest
    return source
