"""Codex's hook entries.

Any change to an entry, or to its position, makes Codex stop running it until each user approves it again. So
these are frozen: a new need is met in `decode`, or by a group appended after the others.
"""

from __future__ import annotations

import json
from typing import Any

from kload.hosts import commands
from kload.hosts.codex import agents, trust
from kload.hosts.wiring import (
    Edit,
    Folders,
    JsonEntries,
    Scope,
    TrustState,
    Wiring,
    mcp_server,
    session_start,
)
from kload.project import Project

_FILES = {"user": "{codex}/hooks.json", "project": ".codex/hooks.json", "plugin": "hooks/hooks.json"}
_TIMEOUT_SECONDS = 20
_CHORE_SECONDS = {"SessionStart": 60, "PreCompact": 60, "SubagentStop": 60, "Stop": 60, "SessionEnd": 3}
_DELIVERIES = ("SessionStart", "UserPromptSubmit", "SubagentStart", "PreToolUse", "PostToolUse")
_ABSENT = json.dumps({"systemMessage": commands.NOT_INSTALLED})


def _entry(arguments: str, timeout: int, absent: str = "") -> dict[str, Any]:
    return {
        "type": "command",
        "command": commands.posix(arguments, absent=absent),
        "commandWindows": commands.powershell(arguments),
        "timeout": timeout,
    }


def _groups(scope: Scope) -> dict[str, list[dict[str, Any]]]:
    deliver = f"codex --slot {scope}"
    groups: dict[str, list[dict[str, Any]]] = {}
    for event in _DELIVERIES:
        absent = _ABSENT if event == "SessionStart" and scope != "user" else ""
        groups[event] = [
            {"hooks": [_entry(deliver, _TIMEOUT_SECONDS, absent) | {"additionalContextLimit": 0}]}
        ]
    groups["PostToolUse"][0] = {"matcher": "Bash", **groups["PostToolUse"][0]}
    for event in ("PostCompact", "PreModelRequest"):  # these take no text
        groups[event] = [{"hooks": [_entry(deliver, _TIMEOUT_SECONDS)]}]
    for event, seconds in _CHORE_SECONDS.items():
        groups.setdefault(event, []).append({"hooks": [_entry("codex --chores", seconds)]})
    return groups


def _hooks(scope: Scope) -> list[Edit]:
    return [
        JsonEntries(_FILES[scope], {("hooks", event): groups for event, groups in _groups(scope).items()})
    ]


def _mcp(scope: Scope) -> list[Edit]:
    path = "{codex}/config.toml" if scope == "user" else ".codex/config.toml"
    return mcp_server(path, "mcp_servers")


def _probe(cwd: str) -> tuple[str, str]:
    return commands.posix("codex --slot user"), session_start(cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    return trust.state(project, scope, _FILES[scope])


WIRING = Wiring(
    program="codex",
    signs=Folders(user="{codex}", project=".codex"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    trust=_trust,
    trust_step=trust.APPROVE,
    plugin_list="{codex}/config.toml",
    agent_dirs=Folders(user="{codex}/agents", project=".codex/agents"),
    translate_agent=agents.translate,
    skill_dirs=Folders(user="{skills}", project=".agents/skills"),
    instruction_files=("AGENTS.override.md", "AGENTS.md"),
    reads_first_only=True,
)
