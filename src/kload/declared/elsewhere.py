"""Definitions that a host finds outside the roots: in command files, added folders and packages."""

from __future__ import annotations

import os

from kload.declared import definitions
from kload.project import command_line, once_per_project
from kload.project.folders import expand
from kload.project.walk import files_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.model import DefinitionKind
    from kload.project import Project

_MAX_DEPTH = 4
_MAX_FOLDERS = 2_000
_SKIPPED = ("node_modules", "__pycache__", "target", "dist", "build")


def _readable(paths: list[str], project: Project) -> list[str]:
    return [path for path in paths if not project.refusal(path, by_project=False)]


# Command files


def command(name: str, project: Project) -> Definition | None:
    """`group:name` lies in a subfolder."""
    steps = name.split(":")
    if not all(step and step[0] != "." and step == os.path.basename(step) for step in steps):
        return None
    paths = []
    for root in _command_roots(project):
        paths += [os.path.join(root, *steps) + ".md", os.path.join(root, *steps, "SKILL.md")]
    found = _readable([path for path in paths if os.path.isfile(path)], project)
    return definitions.at("skill", found[0]) if found else None


def every_command(project: Project) -> list[Definition]:
    found = []
    for root in _readable([root for root in _command_roots(project) if os.path.isdir(root)], project):
        found += [definitions.at("skill", path) for path in files_below(root, project)]
    return found


def _command_roots(project: Project) -> list[str]:
    found = []
    for template in (".claude/commands", "{claude}/commands", *project.profile.command_dirs):
        found += [expand(template, folder) for folder in project.chain]
    found += [expand(".claude/commands", folder) for folder in added_folders(project)]
    return list(dict.fromkeys(found))


# Added folders, and a monorepo's packages


def roots_in(folder: str, kind: DefinitionKind, project: Project) -> list[str]:
    root = os.path.join(folder, ".claude", definitions.ROOT_KINDS[kind])
    return _readable([root], project) if os.path.isdir(root) else []


@once_per_project
def added_folders(project: Project) -> list[str]:
    return folders_given_by("--add-dir", project, takes_several=True)


@once_per_project
def folders_with_skills(project: Project) -> list[str]:
    """The added ones, and those below the project's root."""
    found, level = list(added_folders(project)), [project.root]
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


# The host's command line


def folders_given_by(option: str, project: Project, *, takes_several: bool = False) -> list[str]:
    """No payload or variable names these."""
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") or project.cwd
    names = command_line.values_of(command_line.of_claude(), option, takes_several=takes_several)
    return [os.path.realpath(expand(name, started_in)) for name in names if name]
