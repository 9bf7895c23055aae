"""A Claude agent in the terms that a translation for another host starts from."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from kload.hosts.payload import mapping
from kload.library import frontmatter
from kload.library.definitions import Definition
from kload.settings import Settings
from kload.store import jsonc

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_SAME_TOOL = {"Task": "Agent", "MultiEdit": "Edit", "NotebookEdit": "Edit", "LS": "Glob"}
_NO_EQUIVALENT = ("permissionMode", "maxTurns", "hooks", "mcpServers", "memory", "isolation", "skills")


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


def read(
    definition: Definition, settings: Settings, options: Collection[str], taken: Collection[str]
) -> Agent:
    """`options` are the per-agent settings that the host takes, and `taken` the names of its own agents."""
    head = definition.read()
    agent = Agent(
        definition.name, str(head.fields.get("description") or "").strip(), head.body.strip(), None, [], {}
    )
    if not _NAME.fullmatch(agent.name):
        agent.obstacle = "its name may hold only letters, digits, - and _"
    elif agent.name in taken:
        agent.obstacle = f"{settings.profile.title} has its own agent {agent.name}"
    elif not agent.description:
        agent.obstacle = "it has no description"
    _take_tools(agent, head.fields)
    _take_options(agent, head.fields, settings, options)
    ignored = [key for key in _NO_EQUIVALENT if head.fields.get(frontmatter.normal_key(key))]
    if head.fields.get("model") not in (None, "inherit") and "model" not in agent.options:
        ignored.append("model")
    if ignored:
        agent.notes.append(f"{settings.profile.title} has no equivalent of {', '.join(ignored)}")
    return agent


def _take_tools(agent: Agent, fields: dict[str, Any]) -> None:
    """A tool with a pattern, such as `Bash(git *)`, cannot be narrowed elsewhere, so it is withheld whole."""
    listed = _tools(fields.get("tools"))
    if fields.get("tools") is not None and "*" not in listed:
        agent.granted = [_SAME_TOOL.get(tool, tool) for tool in listed if "(" not in tool]
    refused = _tools(fields.get("disallowedtools"))
    names = (tool.partition("(")[0] for tool in refused)
    agent.denied = [_SAME_TOOL.get(tool, tool) for tool in names]
    if narrowed := [tool for tool in listed + refused if "(" in tool]:
        agent.notes.append(
            f"a tool's pattern has no equivalent, so the tool is not granted: {', '.join(narrowed)}"
        )


def _tools(value: Any) -> list[str]:
    return [tool for item in frontmatter.strings(value) for tool in re.findall(r"[^\s(]+(?:\(.*?\))?", item)]


def _take_options(agent: Agent, fields: dict[str, Any], settings: Settings, known: Collection[str]) -> None:
    host, runtimes = settings.profile.name, _object(fields.get("runtimes"), "runtimes", agent)
    layers = {
        "agentDefaults": settings["agentDefaults"],
        f"agentOverrides.{agent.name}": mapping(settings["agentOverrides"], agent.name),
        f"runtimes.{host}": _object(runtimes.get(host), f"runtimes.{host}", agent),
    }
    for origin, values in layers.items():
        for key, value in values.items():
            if key not in known:
                agent.notes.append(f"{origin}.{key} is ignored: {host} takes only {', '.join(known)}")
            elif value == "inherit":
                agent.options.pop(key, None)
            elif isinstance(value, str) and value.isprintable() and value:
                agent.options[key] = value
            else:
                agent.notes.append(f"{origin}.{key} is ignored: it must be one line of text")


def _object(value: Any, name: str, agent: Agent) -> dict[str, Any]:
    try:
        value = jsonc.loads(value) if isinstance(value, str) else value
    except ValueError:
        pass
    if value is not None and not isinstance(value, dict):
        agent.notes.append(f"{name} is ignored: it must be a block of keys, or a JSON object")
    return value if isinstance(value, dict) else {}
