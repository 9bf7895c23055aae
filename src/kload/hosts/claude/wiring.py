"""Claude Code's hook entries.

The user's and the project's commands are identical, so that the host runs each once when both are installed.
A plugin's always run besides those, so they have slots of their own.
"""

from __future__ import annotations

import json
from typing import Any

from kload.engine.spares import DUE, PROMPT_CALM, RESULT_SILENT, SPAWN_CALM, SPAWN_SILENT
from kload.hosts import commands, hostfiles
from kload.hosts.claude.profile import COMMANDS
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
from kload.project import Project, folders
from kload.store.places import SHELL_STATE_DIR

_FILES = {"user": "{claude}/settings.json", "project": ".claude/settings.json", "plugin": "hooks/hooks.json"}
_TIMEOUT_SECONDS = 20  # well past the hook's own deadlines, since a timeout discards what was printed
_CHORE_TIMEOUT_SECONDS = 60
_SESSIONS = f'"{SHELL_STATE_DIR}/sessions/claude"'
# Grok and Copilot run these entries too, and set these variables for hooks alone.
_ONLY_UNDER_CLAUDE = '[ -z "${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}" ] || exit 0; '
_BEFORE = "Agent|Task|Workflow|Skill|Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Grep|Glob"
_AFTER = "Bash|PowerShell|Grep|Glob"
_CHORE_EVENTS = ("SessionStart", "PreCompact", "SubagentStop", "Stop", "SessionEnd")


def _marker(name: str) -> str:
    return f'{_SESSIONS}/"${{CLAUDE_CODE_SESSION_ID:-}}"/{name}'


def _unless(marker: str) -> str:
    """The command stays in the shell where an earlier event has found that it is not needed."""
    return f"[ -e {_marker(marker)} ] || "


_UNLESS_SILENT_SPAWN = f"rm {_marker(SPAWN_SILENT)} 2>/dev/null || "  # the marker is good for one start
_ONLY_IF_DUE = f'set -- {_SESSIONS}/${{CLAUDE_CODE_SESSION_ID:-*}}/*{DUE}; [ ! -e "$1" ] || '


def _group(command_lines: list[str], matcher: str = "", timeout: int = _TIMEOUT_SECONDS) -> dict[str, Any]:
    entries = [
        {"type": "command", "command": _ONLY_UNDER_CLAUDE + line, "timeout": timeout}
        for line in command_lines
    ]
    return {"matcher": matcher, "hooks": entries} if matcher else {"hooks": entries}


def _hooks(scope: Scope) -> list[Edit]:
    prefix = "plugin" if scope == "plugin" else ""
    first, *spares = (commands.posix(f"claude --slot {prefix}{slot}") for slot in range(COMMANDS))
    hint = json.dumps({"systemMessage": commands.NOT_INSTALLED})
    events = {
        "SessionStart": [_group([commands.posix(f"claude --slot {prefix}0", absent=hint), *spares])],
        "UserPromptSubmit": [_group([first, *(_unless(PROMPT_CALM) + spare for spare in spares)])],
        "UserPromptExpansion": [_group([first, *spares])],
        "SubagentStart": [
            _group([_UNLESS_SILENT_SPAWN + first, *(_unless(SPAWN_CALM) + spare for spare in spares)])
        ],
        "PreToolUse": [_group([first], _BEFORE)],
        "PostToolUse": [_group([_unless(RESULT_SILENT) + first], _AFTER)],
        "PostToolBatch": [_group([_ONLY_IF_DUE + line for line in (first, *spares)])],
    }
    for event in _CHORE_EVENTS:
        chores = _group([commands.posix("claude --chores")], timeout=_CHORE_TIMEOUT_SECONDS)
        events.setdefault(event, []).append(chores)
    return [JsonEntries(_FILES[scope], {("hooks", event): groups for event, groups in events.items()})]


def _user_state_file() -> str:
    """`.claude.json` lies beside the default folder, but inside a folder that the user has moved."""
    moved = folders.expand("{claude}", "/") != folders.expand("~/.claude", "/")
    return "{claude}/.claude.json" if moved else "~/.claude.json"


def _mcp(scope: Scope) -> list[Edit]:
    path = _user_state_file() if scope == "user" else ".mcp.json"
    return mcp_server(path, "mcpServers", type="stdio")


def _probe(cwd: str) -> tuple[str, str]:
    return commands.posix("claude --slot 0"), session_start(cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    for template in (".claude/settings.local.json", _FILES["project"], _FILES["user"]):
        disabled = hostfiles.read(template, project.root).get("disableAllHooks")
        if disabled:
            path = folders.expand(template, project.root)
            return TrustState(False, f"remove disableAllHooks from {project.shown(path)}")
        if disabled is not None:
            break
    return TrustState(True)


WIRING = Wiring(
    program="claude",
    signs=Folders(user="{claude}", project=".claude"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    trust=_trust,
    more_signs=("CLAUDE.md",),
    tolerates=("BOM",),
    plugin_list=_FILES["user"],
    instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
    reads_first_only=True,
)
