"""Skills that a host finds outside the roots: in command files, added folders and a monorepo's packages."""

from __future__ import annotations

import os

from kload.declared import definitions, plugins
from kload.project.folders import expand
from kload.project.walk import files_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.project import Project

_MAX_DEPTH = 4
_MAX_FOLDERS = 2_000
_SKIPPED = ("node_modules", "__pycache__", "target", "dist", "build")


def command(name: str, project: Project) -> Definition | None:
    """`group:name` lies in a subfolder."""
    if not name.replace(":", "").replace("-", "").replace("_", "").isalnum():
        return None
    paths = (os.path.join(root, *name.split(":")) + ".md" for root in _command_roots(project))
    found = readable([path for path in paths if os.path.isfile(path)], project)
    return definitions.at(definitions.SKILL, found[0]) if found else None


def every_command(project: Project) -> list[Definition]:
    roots = readable([root for root in _command_roots(project) if os.path.isdir(root)], project)
    return [definitions.at(definitions.SKILL, path) for root in roots for path in files_below(root, project)]


def _command_roots(project: Project) -> list[str]:
    return [
        *(expand(".claude/commands", folder) for folder in project.chain),
        expand("{claude}/commands", ""),
    ]


def in_other_folder(name: str, project: Project) -> tuple[Definition | None, str]:
    """The skill, and the folder whose `.claude` holds it. `apps/web:deploy` names that folder."""
    prefix, _, short = name.rpartition(":")
    for folder in other_folders(project):
        named = not prefix or folder.endswith(os.sep + prefix.replace("/", os.sep))
        if named and (
            found := definitions.find(definitions.SKILL, short, project, skill_roots(folder, project))
        ):
            return found, folder
    return None, ""


def skill_roots(folder: str, project: Project) -> list[str]:
    return readable([os.path.join(folder, ".claude", "skills")], project)


def other_folders(project: Project) -> list[str]:
    """Those given by `--add-dir`, and those below the project's root, that have skills of their own."""
    return project.once("other skill folders", lambda: _search_folders(project))


def _search_folders(project: Project) -> list[str]:
    found, level = plugins.host_folders("--add-dir", project), [project.root]
    for _ in range(_MAX_DEPTH):
        level = [below for folder in level for below in _subfolders(folder)][: _MAX_FOLDERS - len(found)]
        found += level
    return [folder for folder in found if os.path.isdir(os.path.join(folder, ".claude", "skills"))]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            visible = (entry for entry in entries if entry.name[0] != "." and entry.name not in _SKIPPED)
            return sorted(entry.path for entry in visible if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def readable(paths: list[str], project: Project) -> list[str]:
    return [path for path in paths if not project.refusal(path, by_project=False)]
