"""A Claude agent as a Codex agent."""

from __future__ import annotations

import re
from typing import Any

import tomlkit

from kload.declared.definitions import Definition
from kload.hosts.codex import denials, tool_lists
from kload.hosts.translation import ClaudeAgent
from kload.hosts.wiring import Translation
from kload.project import Project

_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
_CLAUDE_MODEL = re.compile(r"claude|anthropic/|^(opus|sonnet|haiku)\b", re.IGNORECASE)


def translate(definition: Definition, project: Project) -> Translation:
    notes: list[str] = []
    agent = tool_lists.read(definition, project, notes)
    filename = f"{agent.name}.toml"
    if agent.obstacle:
        return Translation(filename, "", [f"not translated for Codex: {agent.obstacle}"])
    denied = tool_lists.denied(agent, notes)
    instructions = agent.body or agent.description  # Codex drops an agent that has none
    data = {
        "name": agent.name,
        "description": agent.description,
        **_options(agent, notes),
        "developer_instructions": tomlkit.string(instructions + "\n", multiline=True),
        **_switches(agent, denied, notes),
    }
    comment = f"{denials.COMMENT}{' '.join(denied)}\n" if denied else ""
    return Translation(filename, comment + tomlkit.dumps(data), notes)


def _options(agent: ClaudeAgent, notes: list[str]) -> dict[str, Any]:
    options = dict(agent.options)
    if _CLAUDE_MODEL.search(options.get("model", "")):
        model = options.pop("model")
        notes.append(f"model {model} is ignored: Codex does not run Claude's models")
    if options.get("model_reasoning_effort", "none") not in _EFFORTS:
        del options["model_reasoning_effort"]
        notes.append(f"model_reasoning_effort is ignored: it must be one of {', '.join(_EFFORTS)}")
    return options


def _switches(agent: ClaudeAgent, denied: list[tool_lists.Act], notes: list[str]) -> dict[str, Any]:
    """What Codex can be asked to withhold. Version 0.177.3 heeds only `features`."""
    switches: dict[str, Any] = {}
    if "edit" in denied and "run" in denied:
        switches["sandbox_mode"] = "read-only"
    if not agent.may_use("WebSearch"):
        switches["web_search"] = "disabled"
        notes.append("the session's web search stays on: Codex cannot take it from one agent")
    if not any(agent.may_use(tool) for tool in ("Bash", "Read", "Grep", "Glob")):
        switches["features"] = {"shell_tool": False}
    return switches
