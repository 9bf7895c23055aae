"""Rules that hold for the folder they lie in. They are looked for along a path, never by a walk."""

from __future__ import annotations

import os

from kload import rules
from kload.rules import ALWAYS, PATH, Rule, shelves

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from kload.project import Project

FILE_NAMES = {rules.CLAUDE_MD: "CLAUDE.md", rules.AGENTS_MD: "AGENTS.md"}
FOREIGN_FOLDERS = frozenset(("node_modules", "site-packages", ".venv", ".git"))
_AT_ROOT = {rules.CLAUDE_MD: ".claude/CLAUDE.md", rules.COPILOT_MD: ".github/copilot-instructions.md"}


def at_start(kinds: Collection[str], project: Project) -> list[Rule]:
    """Those from the project's root down to the session's folder."""
    places = [(kind, name, folder) for folder in reversed(project.chain) for kind, name in FILE_NAMES.items()]
    places += [(kind, name, project.root) for kind, name in _AT_ROOT.items()]
    return [rule for place in places if place[0] in kinds for rule in _file(*place, ALWAYS, project)]


def folders_along(names: list[str], project: Project) -> list[str]:
    """The folders of a path, given from the project's root, that `at_start` has not covered."""
    folders = [project.root]
    for name in names[:-1]:
        if name in FOREIGN_FOLDERS or name == ".claude":
            break
        folders.append(os.path.join(folders[-1], name))
    return [folder for folder in folders if folder not in project.chain]


def in_folder(folder: str, kinds: Collection[str], project: Project) -> list[Rule]:
    """The rules of one folder below the session's, each with path triggers that start from it."""
    found = []
    for kind, name in FILE_NAMES.items():
        if kind in kinds:
            found += _file(kind, name, folder, PATH, project)
    if rules.CURSOR_RULES in kinds:
        shelf = shelves.of_folder(
            rules.CURSOR_RULES, os.path.join(folder, ".cursor", "rules"), folder, project
        )
        for rule in shelf.rules() if shelf else ():
            if rule.values(ALWAYS):
                rule.triggers = [(PATH, "**", rule.line)]
            found.append(rule)
    return found


def _file(kind: str, name: str, folder: str, trigger: str, project: Project) -> list[Rule]:
    path = os.path.join(folder, *name.split("/"))
    if not os.path.lexists(path) or (os.path.isfile(path) and not os.path.getsize(path)):
        return []  # an empty one is a placeholder, and its absence no loss to warn the model of
    triggers = [(trigger, "**" if trigger == PATH else "", 1)]
    return [Rule(kind, project.shown(path), path, path, triggers, folder)]
