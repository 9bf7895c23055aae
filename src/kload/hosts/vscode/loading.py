"""The instruction files that VS Code loads by itself, for subagents too. It adds none for a tool call."""

from __future__ import annotations

import os

from kload.formats import frontmatter
from kload.hosts import hostfiles, loading
from kload.project import folders, once_per_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Situation
    from kload.project import Project
    from kload.rules.native import LoadedFile

# By the setting that turns them off.
_FILES = {
    "github.copilot.chat.codeGeneration.useInstructionFiles": (".github/copilot-instructions.md",),
    "chat.useAgentsMdFile": ("AGENTS.md",),
    "chat.useClaudeMdFile": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "~/.claude/CLAUDE.md"),
}
_OWN_RULES = (".github/instructions", "~/.copilot/instructions")
_CLAUDES_RULES = (".claude/rules", "~/.claude/rules")
_EVERY_FILE = ("**", "**/*", "*")


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    """Only from the folder that is open, though that may lie inside a repository."""
    workspace = project.first_chain[0]
    paths = []
    for setting, names in _FILES.items():
        if _settings(project).get(setting) is not False:
            paths += [folders.expand(name, workspace) for name in names]
    for name in _OWN_RULES:
        for path, header in _headers(folders.expand(name, workspace), ".instructions.md", project).items():
            if _is_for_every_file(header.get("applyTo")):
                paths.append(path)
    for name in _CLAUDES_RULES:
        for path, header in _headers(folders.expand(name, workspace), ".md", project).items():
            if _is_for_every_file(header.get("paths") or "**"):
                paths.append(path)
    return loading.of_files(paths, project)


@once_per_project
def _settings(project: Project) -> dict[str, Any]:
    return hostfiles.json_object(os.path.join(project.first_chain[0], ".vscode", "settings.json"), project)


def _headers(folder: str, ending: str, project: Project) -> dict[str, dict[str, Any]]:
    return loading.headers_of(loading.files_below(folder, ending, project), folder, project)


def _is_for_every_file(value: object) -> bool:
    patterns = frontmatter.split_commas(value) if isinstance(value, str) else value
    return isinstance(patterns, list) and any(pattern in _EVERY_FILE for pattern in patterns)
