"""All the files of a project. The hook never asks for them."""

from __future__ import annotations

import os
from dataclasses import dataclass

from kload.project import Project, once_for_all_hosts
from kload.project.folders import DEPENDENCY_FOLDERS, instruction_names, tool_folders
from kload.project.gitignore import GitIgnore

MAX_ENTRIES = 300_000
_UNWALKED = {*DEPENDENCY_FOLDERS, "__pycache__", ".hg", ".svn", ".tox", ".mypy_cache", ".next", "venv"}


@dataclass(frozen=True)
class Listing:
    files: list[str]  # from the root, with forward slashes
    complete: bool
    without_ignored: bool


@once_for_all_hosts
def of(project: Project) -> Listing:
    """Links, dependencies and nested worktrees are passed over.

    A rule may be about generated files, so what git ignores is left out only where there is no room for it.
    """
    everything = _walk(project, None)
    return everything if everything.complete else _walk(project, GitIgnore(project))


def _walk(project: Project, gitignore: GitIgnore | None) -> Listing:
    files: list[str] = []
    entries = 0
    # Hosts read these whether or not git ignores them.
    host_folders = tuple(name + "/" for name in tool_folders()) if gitignore else ()
    personal_files = instruction_names() if gitignore else ()
    for folder, below, here in os.walk(project.root):
        prefix = "" if folder == project.root else project.shown(folder) + "/"
        skipped = _UNWALKED | {"worktrees"} if prefix.endswith(".claude/") else _UNWALKED
        below[:] = sorted(name for name in below if name not in skipped)
        below[:] = [name for name in below if project.checkout_of(os.path.join(folder, name)) == project.root]
        names = [prefix + name for name in sorted(here) if name != ".git"]
        if gitignore and not prefix.startswith(host_folders):
            below[:] = [name for name in below if _is_walked(prefix + name, host_folders, gitignore)]
            names = [name for name in names if name in personal_files or not gitignore.covers(name)]
        files += names
        entries += len(names) + len(below)
        if entries > MAX_ENTRIES:
            break
    return Listing(files, complete=entries <= MAX_ENTRIES, without_ignored=gitignore is not None)


def _is_walked(folder: str, host_folders: tuple[str, ...], gitignore: GitIgnore) -> bool:
    return f"{folder}/" in host_folders or not gitignore.covers_folder(folder)
