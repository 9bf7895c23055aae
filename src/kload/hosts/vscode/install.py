"""VS Code's hook entries.

They lie in a file of their own, in a folder whose hooks Copilot CLI runs too.
"""

import json
from typing import Any

from kload.hosts import commands
from kload.hosts.vscode import COMMANDS
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, Wiring
from kload.store import SHELL_STATE_DIR

_FILES = {"user": "~/.copilot/hooks/kload-vscode.json", "project": ".github/hooks/kload-vscode.json"}
_TIMEOUT_SECONDS = 20
_CHORE_TIMEOUT_SECONDS = 60
_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "SubagentStart",
    "PreToolUse",
    "PostToolUse",
    "PreCompact",
    "SubagentStop",
    "Stop",
)
_CHORE_EVENTS = ("SessionStart", "PreCompact", "Stop")
_NAME, _NAME_ON_WINDOWS = ": kload; ", "<# kload #> "  # for whoever reads a list of hooks
_NOT_UNDER_COPILOT = '[ -z "${COPILOT_PROJECT_DIR:-}" ] || exit 0; '
_NOT_UNDER_COPILOT_ON_WINDOWS = "if ($env:COPILOT_PROJECT_DIR) { exit 0 }; "
# VS Code ignores a matcher. Copilot CLI heeds it, and so starts no shell for these at a tool call.
_NO_TOOL_OF_COPILOTS = "vscode-only"
# No variable names the session, so an extra command asks whether any has parts queued.
_ONLY_IF_DUE = f'set -- "{SHELL_STATE_DIR}/sessions/vscode"/*/*.due; [ ! -e "$1" ] || '


def _entry(arguments: str, timeout: int = _TIMEOUT_SECONDS, absent: str = "") -> dict[str, Any]:
    posix = _NAME + _NOT_UNDER_COPILOT + commands.posix(arguments, absent=absent)
    windows = _NAME_ON_WINDOWS + _NOT_UNDER_COPILOT_ON_WINDOWS + commands.powershell(arguments)
    return {"type": "command", "linux": posix, "osx": posix, "windows": windows, "timeout": timeout}


def _extra_entry(arguments: str) -> dict[str, Any]:
    posix = _NAME + _ONLY_IF_DUE + commands.posix(arguments)
    return {"type": "command", "linux": posix, "osx": posix, "timeout": _TIMEOUT_SECONDS}


def _hooks(scope: Scope) -> list[Edit]:
    if scope not in _FILES:
        return []
    hint = json.dumps({"systemMessage": commands.NOT_INSTALLED})
    events = {}
    for event in _EVENTS:
        absent = hint if (event, scope) == ("SessionStart", "project") else ""
        events[event] = [_entry(f"vscode --slot {scope}0", absent=absent)]
    events["PreToolUse"] += [_extra_entry(f"vscode --slot {scope}{slot}") for slot in range(1, COMMANDS)]
    for entry in (*events["PreToolUse"], *events["PostToolUse"]):
        entry["matcher"] = _NO_TOOL_OF_COPILOTS
    for event in _CHORE_EVENTS:
        # Entries run in order, and the delivery at a compaction looks for what the chores saved.
        place = 0 if event == "PreCompact" else 1
        events[event].insert(place, _entry("vscode --chores", _CHORE_TIMEOUT_SECONDS))
    return [JsonEntries(_FILES[scope], {("hooks", event): entries for event, entries in events.items()})]


def _mcp(scope: Scope) -> list[Edit]:
    """The user's own list lies in a profile's folder, which differs with each build of the editor."""
    return commands.mcp_server(".vscode/mcp.json", "servers", type="stdio") if scope == "project" else []


def _probe(cwd: str) -> tuple[str, str]:
    payload = commands.session_start(cwd, transcript_path="/GitHub.copilot-chat/transcripts/doctor.jsonl")
    return _entry("vscode --slot user0")["linux"], payload


WIRING = Wiring(
    program="code",
    signs=Folders(user="~/.vscode", project=".vscode/mcp.json"),
    # Nearly every repository has a .vscode folder, whether or not its team uses the editor's agent.
    more_signs=(".vscode/kload.json", ".github/prompts", ".github/chatmodes", _FILES["project"]),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    tolerates=("comments", "trailing commas"),
    instruction_files=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"),
)
