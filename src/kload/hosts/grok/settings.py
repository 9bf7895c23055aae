"""Grok's configuration, in its layers, and its trust in folders."""

from __future__ import annotations

import os

from kload.hosts import hostfiles, mapping
from kload.project import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project

SYSTEM_FOLDER = "/etc/grok"
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on", "enabled"), True)
_SWITCHES |= dict.fromkeys(("0", "false", "no", "off", "disabled"), False)


def paths(cwd: str) -> list[str]:
    """A later one wins. A project's own config.toml has no say in what kload asks."""
    home = folders.expand_own("{grok}", cwd)
    return [
        os.path.join(SYSTEM_FOLDER, "managed_config.toml"),
        *(os.path.join(home, name) for name in ("managed_config.toml", "config.toml", "requirements.toml")),
        os.path.join(SYSTEM_FOLDER, "requirements.toml"),
    ]


def table(name: str, project: Project) -> dict[str, Any]:
    layers = [hostfiles.toml_that_mentions(path, project, name) for path in paths(project.root)]
    return mapping(hostfiles.merged(layers), name)


def is_on(variable: str, configured: object) -> bool:
    """For a switch that is on by default. Its variable wins over every file."""
    return _SWITCHES.get(os.environ.get(variable, "").strip().lower(), configured is not False)


def trust(project: Project, *, only_refusals: bool = False) -> bool | None:
    """What the user has decided for this checkout, if anything. A worktree shares its main checkout's.

    With `only_refusals`, a file that has none is not parsed.
    """
    root = project.first_root
    file = folders.expand_own("{grok}/trusted_folders.toml", root)
    if not is_on("GROK_FOLDER_TRUST", table("folder_trust", project).get("enabled")):
        return True
    word = "false" if only_refusals else "trusted"
    decided = mapping(hostfiles.toml_that_mentions(file, project, word), "folders")
    for checkout in (root, os.path.dirname(folders.repository(root))):
        for path in sorted(decided, key=len, reverse=True):
            if hostfiles.covers([path], checkout):
                return mapping(decided, path).get("trusted") is True
    return None
