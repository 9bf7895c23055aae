"""Grok's hook entries. The user's and the project's are identical, so that Grok runs each once.

Grok reads Claude's agents and skills where they are, so nothing is translated.
"""

from __future__ import annotations

import os
import sys
from typing import Any

from kload.hosts import commands, hostfiles
from kload.hosts.grok import COMMANDS, SEARCHES, SHELLS, TASK_OUTPUT, settings
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders, guarded
from kload.store import SHELL_STATE_DIR, tilde

_FILES = {"user": "{grok}/hooks/kload.json", "project": ".grok/hooks/kload.json"}
_CLAUDES_POLICY = {
    "darwin": "/Library/Application Support/ClaudeCode/managed-settings.json",
}.get(sys.platform, "/etc/claude-code/managed-settings.json")
_TIMEOUT_SECONDS = 20
_CHORE_TIMEOUT_SECONDS = 60
_CHORE_EVENTS = ("SessionStart", "PreCompact", "SubagentStop", "Stop", "SessionEnd")
_AFTER = "|".join((*SHELLS, *SEARCHES, "spawn_subagent"))
# Commands run one after another, so an extra one can ask the shell whether the first has left parts.
# Grok refuses a command that names an unset variable without a default.
_ONLY_IF_DUE = f'set -- "{SHELL_STATE_DIR}/sessions/grok/${{GROK_SESSION_ID:-}}"/*.due; [ ! -e "$1" ] || '


def _command(arguments: str, *, only_if_due: bool = False) -> str:
    condition = _ONLY_IF_DUE if only_if_due else ""
    return commands.any_shell(arguments, condition + commands.posix(arguments))


def _group(command_lines: list[str], timeout: int = _TIMEOUT_SECONDS) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": line, "timeout": timeout} for line in command_lines]}


def _hooks(scope: Scope) -> list[Edit]:
    if scope not in _FILES:
        return []
    # Not bare numbers, so that an earlier entry in the other scope counts as a sibling.
    parts = [_command(f"grok --slot any{slot}", only_if_due=slot > 0) for slot in range(COMMANDS)]
    events = {
        "SessionStart": [_group(parts[:1])],
        "UserPromptSubmit": [_group(parts[:1])],
        "PostCompact": [_group(parts[:1])],
        "PreToolUse": [_group(parts)],
        "PostToolUse": [{"matcher": _AFTER, **_group(parts)}],
    }
    batch_end = _command(f"grok --slot any{COMMANDS}", only_if_due=True)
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
    return _command("grok --slot any0"), commands.session_start(cwd, workspaceRoot=cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    cure = _cure_for_policy(project) or _cure_for_disabled(scope, project)
    if cure:
        return TrustState(False, cure)
    if scope != "project" or settings.trust(project):
        return TrustState(True)
    return TrustState(False, "run grok --trust here once")


def _cure_for_policy(project: Project) -> str:
    """Any one file can limit Grok to managed hooks, and no other can undo that."""
    policies = [path for path in settings.paths(project.root) if os.path.basename(path) != "config.toml"]
    for path in (*policies, _CLAUDES_POLICY):
        policy = hostfiles.read(path, project)
        for key in ("allow_managed_hooks_only", "allowManagedHooksOnly"):
            if policy.get(key, False) is not False:
                return f"ask your administrator to remove {key} from {tilde(path)}"
    return ""


def _cure_for_disabled(scope: Scope, project: Project) -> str:
    path = folders.expand_own("{grok}/disabled-hooks", project.root)
    ours = "project/kload:" if scope == "project" else "global/kload:"
    if any(line.strip().startswith(ours) for line in guarded.read_text(path, project).split("\n")):
        return f"remove the lines that start with {ours} from {tilde(path)}"
    return ""


WIRING = Wiring(
    program="grok",
    signs=Folders(user="{grok}", project=".grok"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    earlier_commands=(_ONLY_IF_DUE + commands.posix("grok"),),
    trust=_trust,
    instruction_files=("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "AGENT.md"),
    lint=LintFacts(skips_skills=("utf-16", "file-case", "flat")),
)
