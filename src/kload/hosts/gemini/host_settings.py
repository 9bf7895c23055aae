"""Gemini CLI's own settings."""

from __future__ import annotations

import os
import sys

from kload.hosts import hostfiles, mapping
from kload.project import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project

    Layers = dict[str, dict[str, Any]]

FILES = {"project": ".gemini/settings.json", "user": "{gemini}/settings.json"}
_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": "C:\\ProgramData\\gemini-cli"}


def layers(cwd: str, project: Project) -> Layers:
    """The settings of each file that the host reads, by its path. The one that wins comes first."""
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
    system = system or os.path.join(_SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli"), "settings.json")
    defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    defaults = defaults or os.path.join(os.path.dirname(system), "system-defaults.json")
    own = [folders.expand_own(template, cwd) for template in FILES.values()]
    paths = [path for path in (system, *own, defaults) if path in own or _only_root_can_change(path)]
    return {path: hostfiles.json_object(path, project) for path in paths}


def _only_root_can_change(path: str) -> bool:
    """The host skips any other system file. On Windows it goes by access lists, which are not read here."""
    if sys.platform != "win32":
        for place in (os.path.abspath(path), os.path.realpath(path)):
            while place != os.path.dirname(place):
                try:
                    status = os.stat(place)
                except OSError:
                    return False
                if status.st_uid != 0 or status.st_mode & 0o022:
                    return False
                place = os.path.dirname(place)
    return True


def given(settings: Layers, *keys: str) -> dict[str, Any]:
    """The value of a nested key in each file that has it."""
    found = {}
    for path, section in settings.items():
        for key in keys[:-1]:
            section = mapping(section, key)
        if section.get(keys[-1]) is not None:
            found[path] = section[keys[-1]]
    return found


def value(settings: Layers, *keys: str) -> Any:
    """The one that wins, or None."""
    return next(iter(given(settings, *keys).values()), None)
