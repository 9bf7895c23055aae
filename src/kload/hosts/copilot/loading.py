"""The instruction files that Copilot CLI loads by itself."""

from __future__ import annotations

import os

from kload.formats import frontmatter, globs
from kload.hosts import loading
from kload.project import folders, once_per_project
from kload.store import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Situation, Touch
    from kload.project import Project
    from kload.rules.native import LoadedFile

    Scoped = tuple[str, list[str]]  # a rule's path and its globs, of which an always-on one has none

_OFF = "--no-custom-instructions"
_OWN_FILE = ".github/copilot-instructions.md"
_OF_SESSION_FOLDERS = (_OWN_FILE, "agents.md", "claude.md", "gemini.md")
_OF_OTHER_FOLDERS = (*_OF_SESSION_FOLDERS, ".claude/claude.md")
_RULE_ENDING = ".instructions.md"
_THIS_AGENT = ("coding-agent", "cloud-agent")


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    if not _gets_start_files(situation, project):
        return []
    chain, user = _chain(project), folders.expand_own("{copilot}", project.root)
    found = _whole_files(user, ("copilot-instructions.md",), user)
    for folder in chain:
        names = _OF_SESSION_FOLDERS if folder in (chain[0], chain[-1]) else _OF_OTHER_FOLDERS
        found += _whole_files(folder, names, chain[0])
    return found + loading.of_files(path for path, patterns in _session_rules(project) if not patterns)


def at_touch(touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
    chain = _chain(project)
    root = chain[0]
    if touch.tool != "read" or os.path.isdir(touch.path) or not is_inside(touch.path, root):
        return []
    if switched_off(situation, project):
        return []
    found, rules = [], [rule for rule in _session_rules(project) if rule[1]]
    for folder in loading.folders_between(root, os.path.dirname(touch.path)):
        if folder not in chain:
            found += _whole_files(folder, _OF_OTHER_FOLDERS, root)
            rules += _rules_of(folder)
    names = os.path.relpath(touch.path, root).split(os.sep)
    found += loading.of_files(path for path, patterns in rules if _applies(patterns, names))
    return [file.replace(comes_back=False) for file in found]


def switched_off(situation: Situation, project: Project) -> str:
    return _OFF if _OFF in loading.command_line("copilot", situation) else ""


def _gets_start_files(situation: Situation, project: Project) -> bool:
    if not situation.is_subagent:
        return not switched_off(situation, project)
    return situation.agent == "general-purpose"


def _chain(project: Project) -> list[str]:
    """From git's root down to the folder of launch. Outside git, that folder is the root."""
    has_git = os.path.exists(os.path.join(project.first_root, ".git"))
    return list(project.first_chain[::-1] if has_git else project.first_chain[:1])


def _whole_files(folder: str, names: tuple[str, ...], limit: str) -> list[LoadedFile]:
    found = []
    for name in names:
        place, wanted = os.path.split(os.path.join(folder, name))
        for file in loading.of_files(
            path for path in _listed(place) if os.path.basename(path).lower() == wanted
        ):
            if wanted == "gemini.md":
                found.append(file)
            else:
                found += loading.with_imports(
                    [file], "copilot", lambda path: is_inside(os.path.realpath(path), limit)
                )
    return found


def _listed(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


@once_per_project
def _session_rules(project: Project) -> list[Scoped]:
    chain = _chain(project)
    found = _rules_in(folders.expand_own("{copilot}/instructions", project.root), _RULE_ENDING)
    for folder in dict.fromkeys((chain[0], chain[-1])):
        found += _rules_of(folder)
    return found


def _rules_of(folder: str) -> list[Scoped]:
    own = _rules_in(os.path.join(folder, ".github", "instructions"), _RULE_ENDING)
    return own + _rules_in(os.path.join(folder, ".claude", "rules"), ".md")


def _rules_in(folder: str, ending: str) -> list[Scoped]:
    paths = [path for path in loading.files_below(folder, "") if path.lower().endswith(ending)]
    headers = loading.headers_of(paths, folder)
    return [(path, _patterns(header)) for path, header in headers.items() if not _is_excluded(header)]


def _is_excluded(header: dict[str, Any]) -> bool:
    value = None if "" in header else header.get("excludeAgent")
    return any(each in _THIS_AGENT for each in (value if isinstance(value, list) else [value]))


def _patterns(header: dict[str, Any]) -> list[str]:
    value = header.get("applyTo") or header.get("paths")
    patterns = frontmatter.split_commas(value) if isinstance(value, str) else value
    return patterns if isinstance(patterns, list) and patterns not in (["**"], ["**/*"], ["*"]) else []


def _applies(patterns: list[str], names: list[str]) -> bool:
    for pattern in patterns:
        glob = pattern.removeprefix("!")
        try:
            is_covered = globs.is_orthodox(glob, "floating") and globs.covers(glob, "floating", names)
        except ValueError:
            continue
        if is_covered == (glob == pattern):
            return True
    return not patterns
