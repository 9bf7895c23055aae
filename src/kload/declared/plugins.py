"""Where the plugin behind a `plugin:name` lives."""

from __future__ import annotations

import os
import sys

from kload.project import folders
from kload.store import files, jsonc
from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project


def root_of(plugin: str, project: Project) -> str:
    """A plugin given on the host's command line wins over an installed one."""
    for root in _session_plugins(project):
        if (_manifest(root).get("name") or os.path.basename(root)) == plugin:
            return root
    return next(iter(installed_roots(project, plugin)), "")


def definition_roots(root: str, kind: str) -> list[str]:
    """The plugin's folders of agents or of skills: the standard ones, and those that its manifest adds."""
    found = []
    for key in ("agents",) if kind == "agent" else ("skills", "commands"):
        added = _manifest(root).get(key) or []
        for name in [key, *(added if isinstance(added, list) else [added])]:
            path = os.path.normpath(os.path.join(root, str(name)))
            folder = os.path.dirname(path) if os.path.isfile(path) else path
            if is_inside(folder, root) and os.path.isdir(folder):
                found.append(folder)
    return list(dict.fromkeys(found))


def _manifest(root: str) -> dict[str, Any]:
    return jsonc.read_object(os.path.join(root, ".claude-plugin", "plugin.json"))


def installed_roots(project: Project, plugin: str = "") -> list[str]:
    registry = jsonc.read_object(folders.expand("{claude}/plugins/installed_plugins.json", project.root)).get(
        "plugins"
    )
    found = []
    for name, installs in registry.items() if isinstance(registry, dict) else ():
        for install in installs if isinstance(installs, list) else [installs]:
            if plugin not in ("", name.partition("@")[0]) or not isinstance(install, dict):
                continue
            only_in, path = install.get("projectPath"), str(install.get("installPath"))
            if (not only_in or is_inside(project.cwd, os.path.realpath(only_in))) and os.path.isdir(path):
                found.append(os.path.normpath(path))
    return found


def _session_plugins(project: Project) -> list[str]:
    return [*host_folders("--plugin-dir", project), *filter(None, [os.environ.get("CLAUDE_PLUGIN_ROOT")])]


def host_folders(option: str, project: Project) -> list[str]:
    words = [part for word in _host_arguments() for part in word.split("=", 1)]
    named = [words[index + 1] for index, word in enumerate(words[:-1]) if word == option]
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") or project.cwd
    return [os.path.realpath(folders.expand(name, started_in)) for name in named]


def _host_arguments() -> list[str]:
    """No payload or variable names a `--plugin-dir`, so we look at the host's own command line."""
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
