"""One of the user's Claude agents as a Copilot agent. Copilot reads a project's where they are."""

from __future__ import annotations

import json
from typing import Any

from kload.declared.definitions import Definition
from kload.hosts.translation import EVERY_MCP_TOOL, ClaudeAgent, read_agent
from kload.hosts.wiring import Translation
from kload.project import Project

_BUILT_IN = (
    "general-purpose",
    "explore",
    "task",
    "code-review",
    "research",
    "rubber-duck",
    "security-review",
)
_TOOLS = {
    "Read": "view",
    "Write": "create",
    "Edit": "edit",
    "Bash": "shell",
    "Grep": "grep",
    "Glob": "glob",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "Agent": "task",
    "Skill": "skill",
    "AskUserQuestion": "ask_user",
}
_ALIASES = {own: name for name, own in _TOOLS.items()}


def translate(definition: Definition, project: Project) -> Translation:
    notes: list[str] = []
    agent = read_agent(definition, project, ("model",), _BUILT_IN, _ALIASES, notes)
    filename = f"{agent.name}.agent.md"
    if agent.obstacle:
        return Translation(filename, "", [f"not translated for Copilot: {agent.obstacle}"])
    fields: dict[str, Any] = {"name": agent.name, "description": agent.description, **agent.options}
    if agent.granted is not None or agent.denied:
        fields["tools"] = _tools(agent, notes)
    head = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return Translation(filename, f"---\n{head}---\n{agent.body}\n", notes)


def _tools(agent: ClaudeAgent, notes: list[str]) -> list[str]:
    """Copilot has a list of grants only, so denials become the list of everything else."""
    tools = [tool for name, tool in _TOOLS.items() if agent.may_use(name)]
    if agent.granted is None:
        notes.append("Copilot has no list of denials, so this agent goes without MCP tools too")
    unknown = []
    for name in agent.granted or ():
        if name.startswith("mcp__"):
            server, _, tool = name.removeprefix("mcp__").partition("__")
            if not any(denied.startswith((f"mcp__{server}", EVERY_MCP_TOOL)) for denied in agent.denied):
                tools.append(f"{server}/{tool or '*'}")
        elif name not in _TOOLS:
            unknown.append(name)
    if unknown:
        notes.append(f"Copilot has no equivalent of the tools {', '.join(unknown)}")
    return tools
