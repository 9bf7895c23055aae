"""Definitions that a host finds outside the roots: in plugins, command files, added folders and packages."""

from __future__ import annotations

import os
import sys

from kload.declared import definitions
from kload.project import once_per_project
from kload.project.folders import expand
from kload.project.walk import files_below
from kload.store import files, is_inside, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.declared.definitions import Definition
    from kload.model import DefinitionKind
    from kload.project import Project

_MAX_DEPTH = 4
_MAX_FOLDERS = 2_000
_SKIPPED = ("node_modules", "__pycache__", "target", "dist", "build")


def _readable(paths: list[str], project: Project) -> list[str]:
    return [path for path in paths if not project.refusal(path, by_project=False)]


# Plugins


def plugin_root(plugin: str, project: Project) -> str:
    """A plugin given on the host's command line wins over an installed one."""
    given = [*_folders_given_by("--plugin-dir", project), os.environ.get("CLAUDE_PLUGIN_ROOT", "")]
    for root in given:
        if root and (_manifest(root).get("name") or os.path.basename(root)) == plugin:
            return root
    installed = installed_plugins(project, plugin)
    return installed[0] if installed else ""


def roots_in_plugin(root: str, kind: DefinitionKind, project: Project) -> list[str]:
    """The standard folders of agents or of skills, and those that the plugin's manifest adds."""
    found = []
    for key in ("agents",) if kind == "agent" else ("skills", "commands"):
        added = _manifest(root).get(key) or []
        for name in [key, *added] if isinstance(added, list) else [key, added]:
            path = os.path.normpath(os.path.join(root, str(name)))
            folder = os.path.dirname(path) if os.path.isfile(path) else path
            if is_inside(folder, root) and os.path.isdir(folder) and folder not in found:
                found.append(folder)
    return _readable(found, project)


def installed_plugins(project: Project, plugin: str = "") -> list[str]:
    """The roots of all that are installed for this folder, or of those with one name."""
    listing = jsontext.read_object(expand("{claude}/plugins/installed_plugins.json", project.root)).get(
        "plugins"
    )
    if not isinstance(listing, dict):
        return []
    found = []
    for name, installs in listing.items():
        for install in installs if isinstance(installs, list) else [installs]:
            if plugin not in ("", name.partition("@")[0]) or not isinstance(install, dict):
                continue
            only_in, path = install.get("projectPath"), str(install.get("installPath"))
            if (not only_in or is_inside(project.cwd, os.path.realpath(only_in))) and os.path.isdir(path):
                found.append(os.path.normpath(path))
    return found


def _manifest(root: str) -> dict[str, Any]:
    return jsontext.read_object(os.path.join(root, ".claude-plugin", "plugin.json"))


# Command files


def command(name: str, project: Project) -> Definition | None:
    """`group:name` lies in a subfolder."""
    if not name.replace(":", "").replace("-", "").replace("_", "").isalnum():
        return None
    paths = [os.path.join(root, *name.split(":")) + ".md" for root in _command_roots(project)]
    found = _readable([path for path in paths if os.path.isfile(path)], project)
    return definitions.at("skill", found[0]) if found else None


def every_command(project: Project) -> list[Definition]:
    found = []
    for root in _readable([root for root in _command_roots(project) if os.path.isdir(root)], project):
        found += [definitions.at("skill", path) for path in files_below(root, project)]
    return found


def _command_roots(project: Project) -> list[str]:
    return [expand(".claude/commands", folder) for folder in project.chain] + [
        expand("{claude}/commands", "")
    ]


# Added folders, and a monorepo's packages


def skill_roots(folder: str, project: Project) -> list[str]:
    return _readable([os.path.join(folder, ".claude", "skills")], project)


@once_per_project
def folders_with_skills(project: Project) -> list[str]:
    """Those given by `--add-dir`, and those below the project's root."""
    found, level = _folders_given_by("--add-dir", project), [project.root]
    for _ in range(_MAX_DEPTH):
        below = []
        for folder in level:
            below += _subfolders(folder)
        level = below[: _MAX_FOLDERS - len(found)]
        found += level
    return [folder for folder in found if os.path.isdir(os.path.join(folder, ".claude", "skills"))]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if entry.name[0] != "." and entry.name not in _SKIPPED]
            return sorted(entry.path for entry in visible if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def _folders_given_by(option: str, project: Project) -> list[str]:
    """No payload or variable names these, so we look at the host's own command line."""
    words = []
    for word in _host_arguments():
        words += word.split("=", 1)
    named = [words[index + 1] for index, word in enumerate(words[:-1]) if word == option]
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") or project.cwd
    return [os.path.realpath(expand(name, started_in)) for name in named]


def _host_arguments() -> list[str]:
    pid = os.environ.get("CLAUDE_PID", "")
    if not pid.isdigit():
        return []
    try:
        if sys.platform == "darwin":
            import subprocess

            listing = subprocess.run(["/bin/ps", "-ww", "-o", "args=", "-p", pid], capture_output=True)
            return os.fsdecode(listing.stdout).split()
        return os.fsdecode(files.read_stamped(f"/proc/{pid}/cmdline")[0]).split("\0")
    except OSError:
        return []
