"""A Claude agent in the terms that a translation for another host starts from."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from kload.declared.definitions import Definition
from kload.hosts import agent_options
from kload.project import Project

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_SAME_TOOL = {"Task": "Agent", "MultiEdit": "Edit", "NotebookEdit": "Edit", "LS": "Glob"}


@dataclass
class Agent:
    name: str
    description: str
    body: str
    granted: list[str] | None  # None where the agent has no tool list, and so every tool
    denied: list[str]
    options: dict[str, Any]  # what the user set for this host
    obstacle: str = ""  # why it cannot be translated
    notes: list[str] = field(default_factory=list)

    def may_use(self, *tools: str) -> bool:
        return any(
            (self.granted is None or tool in self.granted) and tool not in self.denied for tool in tools
        )


def read(definition: Definition, project: Project, options: Collection[str], taken: Collection[str]) -> Agent:
    """`options` are the per-agent settings that the host takes, and `taken` the names of its own agents."""
    head = definition.read()
    description = str(head.fields.get("description") or "").strip() or definition.name
    agent = Agent(definition.name, description, head.body.strip(), None, [], {})
    if not _NAME.fullmatch(agent.name):
        agent.obstacle = "its name may hold only letters, digits, - and _"
    elif agent.name in taken:
        agent.obstacle = f"{project.profile.title} has its own agent {agent.name}"
    _take_tools(agent, head.fields)
    kinds = dict.fromkeys(options, agent_options.NAME)
    agent.options = options_of(definition, head.fields, project, kinds, agent.notes)
    return agent


def options_of(
    definition: Definition,
    fields: dict[str, Any],
    project: Project,
    kinds: dict[str, str],
    notes: list[str],
) -> dict[str, Any]:
    """The options for a generated file, with `notes` on all that it lacks besides tools."""
    blocks = agent_options.blocks(definition.name, definition.path, fields, project, notes)
    if project.in_project(definition.path):
        notes += [
            f"{block.where} is yours alone, but is written into the project; if you commit that, move it "
            "to the project's kload.json, or `kload sync --check` fails for others"
            for block in blocks
            if block.values and not (block.by_project or block.replaced)
        ]
    if "max_turns" in kinds:
        blocks.insert(0, agent_options.turn_limit(fields, "max_turns"))
    elif "maxturns" in fields:
        notes.append("there is no equivalent of maxTurns")
    options = agent_options.merged(blocks, kinds, notes)
    notes += agent_options.unmatched(fields) + agent_options.lost_model(fields, options, project.profile.name)
    return options


def _take_tools(agent: Agent, fields: dict[str, Any]) -> None:
    """A tool with a pattern, such as `Bash(git *)`, cannot be narrowed elsewhere, so it is withheld whole."""
    listed = agent_options.granted_tools(fields)
    if listed is not None:
        agent.granted = [_SAME_TOOL.get(tool, tool) for tool in listed if "(" not in tool]
    refused = agent_options.denied_tools(fields)
    names = (tool.partition("(")[0] for tool in refused)
    agent.denied = [_SAME_TOOL.get(tool, tool) for tool in names]
    if narrowed := [tool for tool in (*(listed or ()), *refused) if "(" in tool]:
        agent.notes.append(
            f"a tool's pattern has no equivalent, so the tool is not granted: {', '.join(narrowed)}"
        )
