"""The instruction files that Cursor loads by itself, as documented. No record of its own confirms them.

`CLAUDE.md` depends on a switch that cannot be read from here, so it is sent rather than taken for loaded.
"""

from __future__ import annotations

import os

from kload.formats import frontmatter, globs
from kload.hosts import loading
from kload.project import once_per_project
from kload.rules import triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Situation, Touch
    from kload.project import Project
    from kload.project.gitignore import GitIgnore
    from kload.rules.native import LoadedFile

_MOST_CHARACTERS = 100_000  # of an AGENTS.md
# Rules are attached for files that are in the chat, which a new one or a shell command's is not.
_ATTACHING_TOOLS = ("read", "edit", "mention")


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    found = loading.of_files([os.path.join(project.root, ".cursorrules")], project)
    for folder in project.chain:
        found += _always_on_in(folder, project)
    return found


def at_touch(touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
    if touch.tool not in _ATTACHING_TOOLS:
        return []
    found = []
    for folder in loading.folders_between(project.root, os.path.dirname(touch.path)):
        if folder not in project.chain:
            found += _always_on_in(folder, project)
        names = triggers.names_from(folder, touch.path)
        matching = [path for path, header in _rules_of(project, folder).items() if _matches(header, names)]
        found += loading.of_files(_not_skipped(matching, folder, project), project)
    return found


def _always_on_in(folder: str, project: Project) -> list[LoadedFile]:
    found = []
    for file in loading.of_files([os.path.join(folder, "AGENTS.md")], project):
        found.append(
            file.replace(text=file.text[:_MOST_CHARACTERS], is_cut=len(file.text) > _MOST_CHARACTERS)
        )
    always = [
        path for path, header in _rules_of(project, folder).items() if header.get("alwaysApply") is True
    ]
    return found + loading.of_files(_not_skipped(always, folder, project), project)


def _not_skipped(paths: list[str], folder: str, project: Project) -> list[str]:
    """Cursor's search of `.cursor/rules` takes a file that git ignores, but enters no such subfolder."""
    rules = os.path.join(folder, ".cursor", "rules")
    found = []
    for path in paths:
        parent = os.path.dirname(path)
        while len(parent) > len(rules) and not _gitignore(project).names_folder(project.shown(parent)):
            parent = os.path.dirname(parent)
        if parent == rules:
            found.append(path)
    return found


@once_per_project
def _gitignore(project: Project) -> GitIgnore:
    from kload.project.gitignore import GitIgnore

    return GitIgnore(project)


@once_per_project
def _rules_of(project: Project, folder: str) -> dict[str, dict[str, Any]]:
    rules = os.path.join(folder, ".cursor", "rules")
    return loading.headers_of(loading.files_below(rules, ".mdc", project), rules, project)


def _matches(header: dict[str, Any], names: list[str]) -> bool:
    for pattern in frontmatter.strings(header.get("globs")):
        try:
            if globs.is_orthodox(pattern, "floating") and globs.covers_as_spelled(pattern, "floating", names):
                return True
        except ValueError:
            continue
    return False
