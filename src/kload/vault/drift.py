"""Notes whose cited files changed in git after the note itself last did."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kload.project.trust import CURE
from kload.store.places import is_inside
from kload.vault.git import Failed, Git
from kload.vault.location import ASK_HISTORY

if TYPE_CHECKING:
    from kload.vault.citations import Citation
    from kload.vault.location import Vault

_MAX_PATHSPEC = 20_000  # characters; past this, reading the whole log is safer than a long command line

When = tuple[float, int]  # a commit's time and, for commits of one second, its place in the history


def changed_since(vault: Vault, cited: dict[str, list[Citation]]) -> dict[str, list[str]]:
    """For each note, the citations that are newer than it. Folders and other notes change all the time."""
    root = vault.project.root
    cited = {note: [c for c in each if _is_source(vault, c.path)] for note, each in cited.items()}
    cited = {note: each for note, each in cited.items() if each}
    if not cited or not os.path.exists(os.path.join(root, ".git")):
        return {}
    if not vault.project.trust.allows(ASK_HISTORY):
        vault.report(vault.folder, "refused", f"cited files were not compared with git's history; {CURE}")
        return {}
    try:
        times = _last_changes(root, {*cited, *(c.path for each in cited.values() for c in each)})
        if os.path.exists(os.path.join(vault.folder, ".git")) and vault.folder != root:
            own = _last_changes(vault.folder, set(cited))
            times |= {note: (when[0], 1) for note, when in own.items()}
    except Failed as error:
        vault.report(vault.folder, "unreadable", str(error))
        return {}
    found = {}
    for note, each in cited.items():
        written = times.get(note) or (os.path.getmtime(note), 1)
        found[note] = [c.text for c in each if times.get(c.path, (0, 0)) > written]
    return found


def _is_source(vault: Vault, path: str) -> bool:
    return os.path.isfile(path) and not is_inside(path, vault.folder)


def _last_changes(repository: str, paths: set[str]) -> dict[str, When]:
    """Of each path's newest commit. A markdown file with uncommitted edits is left out: those are newer."""
    git = Git(repository)
    names = {
        os.path.relpath(p, repository).replace(os.sep, "/"): p for p in paths if is_inside(p, repository)
    }
    if not names or not git.maybe("rev-parse", "--verify", "HEAD"):
        return {}
    literal = [f":(literal){name}" for name in names] if sum(map(len, names)) < _MAX_PATHSPEC else []
    options = ("--date-order", "--no-renames", "--no-show-signature", "--name-only", "--format=%x01%ct")
    times: dict[str, When] = {}
    when: When = (0, 0)
    for field in git.names("log", *options, "--", *literal):
        field = field.strip("\n")
        if field.startswith("\x01"):
            when = (int(field[1:]), when[1] - 1)
        elif field in names:
            times.setdefault(names[field], when)
    edited = git.names("diff", "--name-only", "--no-renames", "HEAD", "--", *literal)
    for name in edited:
        if name.lower().endswith((".md", ".markdown")):
            times.pop(names.get(name, ""), None)
    return times
