"""A Claude agent as a Codex agent."""

from __future__ import annotations

import re
from typing import Any

import tomlkit

from kload.declared.definitions import Definition
from kload.hosts import portable
from kload.hosts.codex import denials
from kload.hosts.wiring import Translation
from kload.project import Project

_BUILT_IN = ("default", "explorer", "worker")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
_CLAUDE_MODEL = re.compile(r"claude|anthropic/|^(opus|sonnet|haiku)\b", re.IGNORECASE)


def translate(definition: Definition, project: Project) -> Translation:
    agent = portable.read(definition, project, ("model", "model_reasoning_effort"), _BUILT_IN)
    filename = f"{agent.name}.toml"
    if agent.obstacle:
        return Translation(filename, "", [f"not translated for Codex: {agent.obstacle}"])
    denied = _denied(agent)
    data = {
        "name": agent.name,
        "description": agent.description,
        **_options(agent),
        "developer_instructions": tomlkit.string(_instructions(agent), multiline=True),
        **_switches(agent, denied),
    }
    comment = f"{denials.MARK}{' '.join(denied)}\n" if denied else ""
    return Translation(filename, comment + tomlkit.dumps(data), agent.notes)


def _instructions(agent: portable.Agent) -> str:
    return (agent.body or agent.description) + "\n"  # Codex drops an agent that has none


def _options(agent: portable.Agent) -> dict[str, Any]:
    options = dict(agent.options)
    if _CLAUDE_MODEL.search(options.get("model", "")):
        agent.notes.append(f"model {options.pop('model')} is ignored: Codex does not run Claude's models")
    if options.get("model_reasoning_effort", "none") not in _EFFORTS:
        del options["model_reasoning_effort"]
        agent.notes.append(f"model_reasoning_effort is ignored: it must be one of {', '.join(_EFFORTS)}")
    return options


def _denied(agent: portable.Agent) -> list[str]:
    """What our hook refuses this agent."""
    mcp = [tool for tool in agent.granted or () if tool.startswith("mcp__")]
    withholds_mcp = any(tool.startswith("mcp__") for tool in agent.denied)
    if mcp or withholds_mcp:
        agent.notes.append("Codex cannot give an agent only some MCP tools, so it gets none")
    allowed = {
        denials.EDIT: agent.may_use("Edit", "Write"),
        denials.RUN: agent.may_use("Bash"),
        denials.SPAWN: agent.may_use("Agent"),
        denials.MCP: agent.granted is None and not withholds_mcp,
    }
    denied = [act for act, is_allowed in allowed.items() if not is_allowed]
    if denied:
        agent.notes.append("Codex has no tool lists; kload's hook refuses the calls, once Codex trusts it")
    return denied


def _switches(agent: portable.Agent, denied: list[str]) -> dict[str, Any]:
    """What Codex can be asked to withhold. Version 0.177.3 heeds only `features`."""
    switches: dict[str, Any] = {}
    if denials.EDIT in denied and denials.RUN in denied:
        switches["sandbox_mode"] = "read-only"
    if not agent.may_use("WebSearch"):
        switches["web_search"] = "disabled"
        agent.notes.append("the session's web search stays on: Codex cannot take it from one agent")
    if not agent.may_use("Bash", "Read", "Grep", "Glob"):
        switches["features"] = {"shell_tool": False}
    return switches
