"""The files that Grok takes for ignored by git, which is not quite what git does.

It reads only the root's .gitignore and then the user's. It asks about a file first, and then about each
folder above it, the root included.
"""

from __future__ import annotations

import os

from kload.formats import globs
from kload.hosts import loading
from kload.project import folders, guarded
from kload.store import has_dot_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project


def among(paths: list[str], project: Project) -> set[str]:
    root = project.root
    if not paths or not has_dot_git(root):
        return set()
    lines = []
    for file in (os.path.join(root, ".gitignore"), _users_file(project)):
        lines += guarded.read_text(file, project).split("\n")
    patterns = [line.rstrip() for line in reversed(lines) if line.strip() and not line.startswith("#")]
    verdicts: dict[str, bool | None] = {}
    found = set()
    for path in paths:
        verdict = None
        for place in reversed(loading.folders_between(root, path)):
            if place not in verdicts:
                names = place[len(root) + 1 :].split(os.sep)
                verdicts[place] = _verdict(patterns, names, is_folder=place != path)
            verdict = verdicts[place]
            if verdict is not None:
                break
        if verdict:
            found.add(path)
    return found


def _verdict(patterns: list[str], names: list[str], *, is_folder: bool) -> bool | None:
    """By the first of the patterns that matches."""
    for pattern in patterns:
        if pattern.removeprefix("!").startswith("./") or (pattern.endswith("/") and not is_folder):
            continue
        try:
            if globs.covers_as_spelled(pattern.removeprefix("!").removesuffix("/"), "floating", names):
                return not pattern.startswith("!")
        except ValueError:
            continue
    return None


def _users_file(project: Project) -> str:
    """`core.excludesFile`, as far as git's own files set it without an include."""
    named = "~/.gitignore"
    shared = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    for config in (os.path.join(shared, "git", "config"), "~/.gitconfig"):
        for line in guarded.read_text(folders.expand(config, project.root), project).split("\n"):
            key, _, value = line.partition("=")
            if key.strip().lower() == "excludesfile":
                named = value.strip().strip('"')
    return folders.expand(named, project.root)
