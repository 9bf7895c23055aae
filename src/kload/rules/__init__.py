"""Rules: files that say, or of which a configuration says, when they apply."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project

    Trigger = tuple[str, str, int]  # its kind, its value and its line

# Kinds of rule. All but the first two are other tools' files, named as in `NativeRule.files`.
KNOWLEDGE = "knowledge"
LISTED = "listed"  # by name, in preload-skills.json or kload.json
CLAUDE_RULES = "claude-rules"
CLAUDE_MD = "claude-md"
CURSOR_RULES = "cursor-rules"
COPILOT_INSTRUCTIONS = "copilot-instructions"
COPILOT_MD = "copilot-md"
AGENTS_MD = "agents-md"

# The values of `ruleSources`
BRIDGED = {
    "claude": (CLAUDE_RULES, CLAUDE_MD),
    "cursor": (CURSOR_RULES,),
    "copilot": (COPILOT_INSTRUCTIONS, COPILOT_MD),
    "agents-md": (AGENTS_MD,),
}
SOURCE_OF = {kind: source for source, kinds in BRIDGED.items() for kind in kinds}

# Kinds of trigger
ALWAYS = "always"
PATH = "path"
EXTENSION = "extension"
KEYWORD = "keyword"
AGENT = "agent"
DESCRIPTION = "description"  # the model is told of the rule, and reads it if it sees fit

LISTING_KEYS = (
    "skills",
    "conditionalSkills",
    "fileTypeSkills",
    "agentSkills",
    "pathPatterns",
    "contentTriggers",
)


class Rule:
    """Any one of its triggers makes it due. A listed rule has no `path` until its name is looked up."""

    __slots__ = ("kind", "name", "path", "origin", "triggers", "base", "by_project", "order", "conditions")

    def __init__(
        self,
        kind: str,
        name: str,
        path: str,
        origin: str,
        triggers: list[Trigger],
        base: str,
        by_project: bool = True,
        order: int = 0,
        conditions: list[tuple[str, str]] | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.path = path
        self.origin = origin  # the file that holds its triggers
        self.triggers = triggers
        self.base = base  # the folder that its globs and conditions start from
        self.by_project = by_project
        self.order = order  # among the listed rules
        self.conditions = conditions

    @property
    def line(self) -> int:
        return self.triggers[0][2] if self.triggers else 1

    def values(self, kind: str) -> list[str]:
        return [value for each, value, _ in self.triggers if each == kind]

    def fields(self) -> tuple[Any, ...]:
        """The constructor's arguments, for storing."""
        return tuple(getattr(self, name) for name in self.__slots__)


def preload_file(project: Project) -> tuple[str, str] | None:
    """The preload-skills.json that counts, and the project folder that it configures, if any."""
    for folder in project.chain:
        for path in (f"{folder}{os.sep}.opencode{os.sep}", f"{folder}{os.sep}"):
            if os.path.lexists(path + "preload-skills.json"):
                return path + "preload-skills.json", folder
    from kload.project.folders import expand

    path = expand("{opencode}/preload-skills.json", project.root)
    return (path, "") if os.path.lexists(path) else None
