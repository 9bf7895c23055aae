"""Claude Code's hook entries.

The user's and the project's commands are identical, so that the host runs each once when both are installed.
A plugin's always run besides those, so they have slots of their own.
"""

from __future__ import annotations

import json
from typing import Any

from kload.engine.multipart import (
    DUE,
    PROMPT_NEEDS_ONE,
    RESULT_NEEDS_NONE,
    SPAWN_NEEDS_NONE,
    SPAWN_NEEDS_ONE,
    WORK,
)
from kload.hosts import commands, loading
from kload.hosts.claude import COMMANDS, settings
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders
from kload.store import SHELL_STATE_DIR

_FILES = {"user": "{claude}/settings.json", "project": ".claude/settings.json", "plugin": "hooks/hooks.json"}
_TIMEOUT_SECONDS = 20  # well past the hook's own deadlines, since a timeout discards what was printed
_CHORE_TIMEOUT_SECONDS = 60
_SESSIONS = f'"{SHELL_STATE_DIR}/sessions/claude"'
# Grok and Copilot run these entries too, and set these variables for hooks alone.
_ONLY_UNDER_CLAUDE = '[ -z "${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}" ] || exit 0; '
_BEFORE = "Agent|Task|Workflow|Skill|Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Grep|Glob"
# Apart, since one pattern would make all of the names above match inside others, as Write does in TodoWrite.
_BEFORE_OTHERS = "^(mcp__.*|LSP|Monitor)$"
_SHELLS = "Bash|PowerShell"
_AFTER = f"{_SHELLS}|Grep|Glob"
_SWITCHES = ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization")
_CHORE_EVENTS = ("SessionStart", "PreCompact", "SubagentStop", "Stop", "SessionEnd")


def _marker(name: str) -> str:
    return f'{_SESSIONS}/"${{CLAUDE_CODE_SESSION_ID:-}}"/{name}'


def _unless(marker: str) -> str:
    """A shell test that skips the command, and Python's start, where an earlier event left this marker."""
    return f"[ -e {_marker(marker)} ] || "


def _only_if(pattern: str) -> str:
    """One that skips it unless the session has such a file; any session, where the host does not name it."""
    return f'set -- {_SESSIONS}/${{CLAUDE_CODE_SESSION_ID:-*}}/{pattern}; [ ! -e "$1" ] || '


_UNLESS_SILENT_SPAWN = f"rm {_marker(SPAWN_NEEDS_NONE)} 2>/dev/null || "  # the marker is good for one start


def _group(command_lines: list[str], matcher: str = "", timeout: int = _TIMEOUT_SECONDS) -> dict[str, Any]:
    entries = []
    for line in command_lines:
        entries.append({"type": "command", "command": _ONLY_UNDER_CLAUDE + line, "timeout": timeout})
    if matcher:
        return {"matcher": matcher, "hooks": entries}
    return {"hooks": entries}


def _behind(condition: str, command_lines: list[str]) -> list[str]:
    return [condition + line for line in command_lines]


def _hooks(scope: Scope) -> list[Edit]:
    prefix = "plugin" if scope == "plugin" else ""
    # The host takes 10,000 characters from one command, so the extra ones print the rest of a long text.
    first, *extra = [commands.posix(f"claude --slot {prefix}{slot}") for slot in range(COMMANDS)]
    hint = json.dumps({"systemMessage": commands.NOT_INSTALLED})
    first_or_hint = commands.posix(f"claude --slot {prefix}0", absent=hint)
    events = {
        "SessionStart": [_group([first_or_hint, *extra])],
        "UserPromptSubmit": [_group([first, *_behind(_unless(PROMPT_NEEDS_ONE), extra)])],
        "UserPromptExpansion": [_group([first, *extra])],
        "SubagentStart": [_group([_UNLESS_SILENT_SPAWN + first, *_behind(_unless(SPAWN_NEEDS_ONE), extra)])],
        "PreToolUse": [_group([first], _BEFORE)],
        "PostToolUse": [_group([_unless(RESULT_NEEDS_NONE) + first], _AFTER)],
        "PostToolBatch": [_group(_behind(_only_if(f"*{DUE}"), [first, *extra]))],
    }
    for event in _CHORE_EVENTS:
        chores = _group([commands.posix("claude --chores")], timeout=_CHORE_TIMEOUT_SECONDS)
        events.setdefault(event, []).append(chores)
    # An upgrade renews entries by their position, so later needs go last.
    events["PostToolUseFailure"] = [_group([_unless(RESULT_NEEDS_NONE) + first], _SHELLS)]
    for event in ("SubagentStop", "Stop"):
        events[event].append(_group([_only_if(WORK) + first]))
    events["PreToolUse"].append(_group([first], _BEFORE_OTHERS))
    return [JsonEntries(_FILES[scope], {("hooks", event): groups for event, groups in events.items()})]


def _mcp(scope: Scope) -> list[Edit]:
    path = settings.user_state_file() if scope == "user" else ".mcp.json"
    return commands.mcp_server(path, "mcpServers", type="stdio")


def _probe(cwd: str) -> tuple[str, str]:
    return commands.posix("claude --slot 0"), commands.session_start(cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    layers = settings.layers(project.root, project.root)
    for key in _SWITCHES:
        layer = _stopping(key, layers, scope)
        if layer and layer.scope == "managed":
            return TrustState(False, f"ask your administrator to remove {key} from {layer.path}")
        if layer:
            return TrustState(False, f"remove {key} from {project.shown(layer.path)}")
    users = [layer for layer in layers if layer.scope in ("user", "managed")]
    for variable, among in (("CLAUDE_CODE_SAFE_MODE", users), ("CLAUDE_CODE_SIMPLE", [])):
        if settings.is_on(variable, among):
            places = [project.shown(each.path) for each in among if variable in each.values.get("env", {})]
            return TrustState(False, f"remove {variable} from {places[-1] if places else 'your environment'}")
    path = folders.expand_own(_FILES["user" if scope == "plugin" else scope], project.root)
    fault = settings.fault(loading.read(path))
    if fault:
        return TrustState(False, f"mend {project.shown(path)}, which Claude Code ignores because {fault}")
    if scope == "project" and project.cwd != project.root:
        return TrustState(None, "start Claude Code in the project's root, or run `kload install claude`")
    return TrustState(True)


def _stopping(key: str, layers: list[settings.SettingsLayer], scope: Scope) -> settings.SettingsLayer | None:
    """The strongest layer that sets it, if that stops this scope's hooks."""
    found = None
    for layer in layers:
        value = layer.values.get(key)
        if value is None or (key != "disableAllHooks" and layer.scope != "managed"):
            continue
        if value is True or (isinstance(value, list) and "hooks" in value):
            found = layer
        elif layer.scope != "project":  # a project cannot turn on what its user has turned off
            found = None
    return None if key == "strictPluginOnlyCustomization" and scope == "plugin" else found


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
    lint=LintFacts(
        skips_skills=("file-case", "flat"),
        skips_agents=("utf-16", "blank-start", "no-frontmatter", "no-name", "no-description", "key-case"),
        skill_listing_characters=8_000,
        exclusion_files=(".claude/settings.json", ".claude/settings.local.json"),
        exclusion_key="claudeMdExcludes",
    ),
)
