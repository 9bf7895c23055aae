"""Claude Code's settings, from every file and flag that it reads, and as it reads them."""

from __future__ import annotations

import os
import sys

from kload.hosts import loading
from kload.project import folders, guarded
from kload.record import Record
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from kload.project import Project

MANAGED_FOLDER = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
SOURCES = ("user", "project", "local")
_TYPES = {"claudeMdExcludes": list, "disableAllHooks": bool, "env": dict, "enabledPlugins": dict}


class SettingsLayer(Record):
    scope: str  # one of SOURCES, "flag" or "managed"
    path: str
    values: dict[str, Any]


def layers(
    project: Project, launched_in: str, sources: Sequence[str] = SOURCES, given: str = ""
) -> list[SettingsLayer]:
    """From the weakest to the strongest. `given` is the value of `--settings`."""
    root = project.first_root
    places = [("user", folders.expand("{claude}/settings.json", root))]
    places.append(("project", os.path.join(launched_in, ".claude", "settings.json")))
    for folder in dict.fromkeys((launched_in, main_checkout(root))):
        places.append(("local", os.path.join(folder, ".claude", "settings.local.json")))
    found = [_of_file(scope, path, project) for scope, path in places if scope in sources]
    if given.lstrip().startswith("{"):
        found.append(SettingsLayer("flag", "--settings", _values(given)))
    elif given:
        found.append(_of_file("flag", folders.expand(given, launched_in), project))
    found.append(_of_file("managed", os.path.join(MANAGED_FOLDER, "managed-settings.json"), project))
    for path in loading.files_below(os.path.join(MANAGED_FOLDER, "managed-settings.d"), ".json", project):
        found.append(_of_file("managed", path, project))
    return [layer for layer in found if layer.values]


def user_state_file() -> str:
    """`.claude.json` lies beside the default folder, but inside a folder that the user has moved."""
    moved = folders.expand_own("{claude}", "/") != folders.expand_own("~/.claude", "/")
    return "{claude}/.claude.json" if moved else "~/.claude.json"


def main_checkout(root: str) -> str:
    folder, name = os.path.split(folders.shared_repository(root))
    return folder if name == ".git" else root


def _of_file(scope: str, path: str, project: Project) -> SettingsLayer:
    return SettingsLayer(scope, path, _values(guarded.read_text(path, project)))


def _values(text: str) -> dict[str, Any]:
    return {} if fault(text) or not text.strip() else jsontext.loads(text)


def fault(text: str) -> str:
    """Why the host ignores all of a file with this text, or nothing."""
    try:
        values = jsontext.loads(text) if text.strip() else {}
    except ValueError:
        return "it is not plain JSON"
    if not isinstance(values, dict):
        return "it is not a JSON object"
    for key, kind in _TYPES.items():
        if key in values and not isinstance(values[key], kind):
            return f"{key} has the wrong type"
    if not all(isinstance(pattern, str) for pattern in values.get("claudeMdExcludes", ())):
        return "claudeMdExcludes has the wrong type"
    return ""


def is_on(variable: str, among: Sequence[SettingsLayer]) -> bool:
    """The `env` of the settings overrides the environment."""
    value = os.environ.get(variable)
    for layer in among:
        value = layer.values.get("env", {}).get(variable, value)
    return str(value).strip().lower() in ("1", "true", "yes", "on")
