"""Codex's configuration, in its layers. Only the files that mention a wanted key are parsed."""

from __future__ import annotations

import os

from kload.hosts import hostfiles, loading, mapping
from kload.project import folders
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

SYSTEM_FOLDER = "/etc/codex"
if os.name == "nt":
    SYSTEM_FOLDER = os.path.join(os.environ.get("PROGRAMDATA", r"C:\ProgramData"), "OpenAI", "Codex")
_MARKERS = "project_root_markers"


class ConfigLayer(Record):
    file: str  # empty for a `-c` option
    values: dict[str, Any]


class Settings(Record):
    layers: list[ConfigLayer]  # a later one wins
    folders: list[str]  # from what Codex takes for the project's root down to the session's
    is_distrusted: bool  # which is more than not yet trusted

    def value(self, key: str) -> Any:
        return hostfiles.merged(layer.values for layer in self.layers).get(key)


def read(
    cwd: str, keys: Sequence[str], arguments: Sequence[str] = (), *, is_trusted: bool = False
) -> Settings:
    """What a Codex that is run in `cwd` with these arguments makes of these keys."""
    own = _outside_the_project(cwd, arguments, (*keys, _MARKERS, "untrusted"))
    chain = _folders(cwd, hostfiles.merged(layer.values for layer in own).get(_MARKERS))
    of_project = {}
    for folder in chain:
        file = os.path.join(folder, ".codex", "config.toml")
        values = hostfiles.toml_that_mentions(file, *keys)
        if values and os.path.dirname(file) != folders.expand_own("{codex}", cwd):
            of_project[folder] = ConfigLayer(file, values)
    if of_project:
        own = _outside_the_project(cwd, arguments, (*keys, "trust_level"))
    projects = mapping(hostfiles.merged(layer.values for layer in own), "projects")
    if is_trusted:
        projects = {folder: {"trust_level": "trusted"} for folder in chain}
    trusted = [layer for folder, layer in of_project.items() if _trust(folder, cwd, projects) == "trusted"]
    options = [layer.file for layer in own].index("")
    layers = own[:options] + trusted + own[options:]
    return Settings(layers, chain, _trust(cwd, cwd, projects) == "untrusted")


def _outside_the_project(cwd: str, arguments: Sequence[str], words: Sequence[str]) -> list[ConfigLayer]:
    home = folders.expand_own("{codex}", cwd)
    paths = [os.path.join(SYSTEM_FOLDER, "config.toml")]
    if "--ignore-user-config" not in arguments:
        paths.append(os.path.join(home, "config.toml"))
    for profile in loading.values_of(arguments, "-p", "--profile")[-1:]:
        paths.append(os.path.join(home, f"{profile}.config.toml"))
    managed = os.path.join(SYSTEM_FOLDER, "managed_config.toml")
    options = []
    for option in loading.values_of(arguments, "-c", "--config"):
        if any(word in option for word in words):
            options.append(_option(option))
    return [
        *(ConfigLayer(path, hostfiles.toml_that_mentions(path, *words)) for path in paths),
        ConfigLayer("", hostfiles.merged(options)),
        ConfigLayer(managed, hostfiles.toml_that_mentions(managed, *words)),
    ]


def _option(option: str) -> dict[str, Any]:
    """`a.b=VALUE`, where a value that is not TOML is a string."""
    import tomllib

    path, _, spelled = option.partition("=")
    try:
        value = tomllib.loads(f"value = {spelled.strip()}")["value"]
    except (ValueError, RecursionError):
        value = spelled.strip().strip("\"'")
    first, *below = path.strip().split(".")
    for key in reversed(below):
        value = {key: value}
    return {first: value}


def _folders(cwd: str, markers: object) -> list[str]:
    return loading.folders_between(
        _nearest_with(markers if isinstance(markers, list) else [".git"], cwd), cwd
    )


def _nearest_with(names: list[Any], cwd: str) -> str:
    folder = cwd
    while not any(os.path.exists(os.path.join(folder, str(name))) for name in names):
        if os.path.dirname(folder) == folder:
            return cwd
        folder = os.path.dirname(folder)
    return folder


def _trust(folder: str, cwd: str, projects: dict[str, Any]) -> str:
    """The folder's own entry, or else its repository's. A worktree has that of the main checkout."""
    if not projects:
        return ""
    root = _nearest_with([".git"], cwd)
    for place in (folder, root, os.path.dirname(folders.repository(root))):
        level = mapping(projects, place).get("trust_level")
        if level:
            return str(level)
    return ""
