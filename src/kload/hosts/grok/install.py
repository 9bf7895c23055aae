"""Grok's hook entries. The user's and the project's are identical, so that Grok runs each once.

Grok reads Claude's agents and skills where they are, so nothing is translated.
"""

from __future__ import annotations

import os
from typing import Any

from kload.hosts import commands, hostfiles, mapping
from kload.hosts.grok import COMMANDS, SEARCHES, SHELLS, TASK_OUTPUT
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project
from kload.store import SHELL_STATE_DIR

_FILES = {"user": "{grok}/hooks/kload.json", "project": ".grok/hooks/kload.json"}
_TIMEOUT_SECONDS = 20
_CHORE_TIMEOUT_SECONDS = 60
_CHORE_EVENTS = ("SessionStart", "PreCompact", "SubagentStop", "Stop", "SessionEnd")
_AFTER = "|".join((*SHELLS, *SEARCHES, "spawn_subagent"))
# Commands run one after another, so an extra one can ask the shell whether the first has left parts.
# Grok refuses a command that names an unset variable without a default.
_ONLY_IF_DUE = f'set -- "{SHELL_STATE_DIR}/sessions/grok/${{GROK_SESSION_ID:-}}"/*.due; [ ! -e "$1" ] || '


def _command(arguments: str, *, only_if_due: bool = False) -> str:
    if os.name == "nt":  # an entry has one command, and there PowerShell runs it
        return f"kload-hook {arguments}"
    if only_if_due:
        return _ONLY_IF_DUE + commands.posix(arguments)
    return commands.posix(arguments)


def _group(command_lines: list[str], timeout: int = _TIMEOUT_SECONDS) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": line, "timeout": timeout} for line in command_lines]}


def _hooks(scope: Scope) -> list[Edit]:
    if scope not in _FILES:
        return []
    parts = [_command(f"grok --slot {slot}", only_if_due=slot > 0) for slot in range(COMMANDS)]
    events = {
        "SessionStart": [_group(parts[:1])],
        "UserPromptSubmit": [_group(parts[:1])],
        "PostCompact": [_group(parts[:1])],
        "PreToolUse": [_group(parts)],
        "PostToolUse": [{"matcher": _AFTER, **_group(parts)}],
    }
    batch_end = _command(f"grok --slot {COMMANDS}", only_if_due=True)
    for event in ("PostToolUse", "PostToolUseFailure"):  # a guarded write waits for the end of its batch
        events.setdefault(event, []).append(_group([batch_end]))
    for event in _CHORE_EVENTS:
        events.setdefault(event, []).append(_group([_command("grok --chores")], _CHORE_TIMEOUT_SECONDS))
    events["PostToolUse"].append({"matcher": TASK_OUTPUT, **_group(parts[:1])})
    for event in ("SubagentStop", "Stop"):
        events[event].append(_group(parts[:1]))
    return [JsonEntries(_FILES[scope], {("hooks", event): groups for event, groups in events.items()})]


def _mcp(scope: Scope) -> list[Edit]:
    path = "{grok}/config.toml" if scope == "user" else ".grok/config.toml"
    return commands.mcp_server(path, "mcp_servers")


def _probe(cwd: str) -> tuple[str, str]:
    return _command("grok --slot 0"), commands.session_start(cwd, workspaceRoot=cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    gate = mapping(hostfiles.read("{grok}/config.toml", project.root), "folder_trust")
    if scope != "project" or gate.get("enabled") is False:
        return TrustState(True)
    decided = mapping(hostfiles.read("{grok}/trusted_folders.toml", project.root), "folders")
    trusted = [path for path in decided if mapping(decided, path).get("trusted")]
    if hostfiles.covers(trusted, project.root):
        return TrustState(True)
    return TrustState(False, "run grok --trust here once")


WIRING = Wiring(
    program="grok",
    signs=Folders(user="{grok}", project=".grok"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    trust=_trust,
    instruction_files=("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "AGENT.md"),
    lint=LintFacts(skips_skills=("utf-16", "file-case", "flat")),
)
