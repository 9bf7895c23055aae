"""What a Claude agent may not do under Codex. `kload sync` asks, and so does the hook, after an edit."""

from __future__ import annotations

from kload.declared import definitions
from kload.hosts.translation import read_agent
from kload.project import Project
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from kload.declared.definitions import Definition
    from kload.hosts.translation import ClaudeAgent
    from kload.model import Profile

    # "run" is anything in the shell but reading, for which Codex has no other tool.
    Act = Literal["edit", "run", "spawn", "mcp"]

_BUILT_IN = ("default", "explorer", "worker")
_OPTIONS = ("model", "model_reasoning_effort")
_ALIASES = {
    "shell": "Bash",
    "exec_command": "Bash",
    "apply_patch": "Edit",
    "web_search": "WebSearch",
    "spawn_agent": "Agent",
}


def read(definition: Definition, project: Project, notes: list[str]) -> ClaudeAgent:
    return read_agent(definition, project, _OPTIONS, _BUILT_IN, _ALIASES, notes)


def denied(agent: ClaudeAgent, notes: list[str]) -> list[Act]:
    """What our hook refuses this agent."""
    grants_mcp = any(tool.startswith("mcp__") for tool in agent.granted or ())
    withholds_mcp = any(tool.startswith("mcp__") for tool in agent.denied)
    if grants_mcp or withholds_mcp:
        notes.append("Codex cannot give an agent only some MCP tools, so it gets none")
    acts: list[Act] = []
    # One tool does both, so to deny either is to deny it.
    if (
        "Edit" in agent.denied
        or "Write" in agent.denied
        or not (agent.may_use("Edit") or agent.may_use("Write"))
    ):
        acts.append("edit")
    if not agent.may_use("Bash"):
        acts.append("run")
    if not agent.may_use("Agent"):
        acts.append("spawn")
    if agent.granted is not None or withholds_mcp:
        acts.append("mcp")
    if acts:
        notes.append("Codex has no tool lists; kload's hook refuses the calls, once Codex trusts it")
    return acts


def denied_by_original(name: str, cwd: str, profile: Profile) -> list[Act]:
    """As the original stands today. Every call of an agent asks, so the answer is cached."""
    project = Project(cwd, profile)
    definition = definitions.find("agent", name, project)
    if definition is None:
        return []
    version = [definition.path, files.stamp(definition.path), *(each.text for each in project.config.layers)]
    key = f"codex denials {cwd} {name}"
    known, acts = cache.load(key) or (None, [])
    if known != version or not version[1]:
        try:
            acts = denied(read(definition, project, []), [])
        except OSError:
            return []
        cache.save(key, (version, acts))
    return list(acts)
