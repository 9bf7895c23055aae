"""Claude Code's hook entries.

The user's and the project's commands are identical, so that the host runs each once when both are installed.
The light set has only the first commands, and leaves the extra ones to the user's scope.
A plugin's always run besides those, so they have slots of their own.
"""

from __future__ import annotations

import json
from typing import Any

from kload.engine.multipart import (
    DUE,
    NO_FILES,
    PROMPT_NEEDS_ONE,
    RESULT_NEEDS_NONE,
    SPAWN_NEEDS_NONE,
    SPAWN_NEEDS_ONE,
    VERDICT,
    WORK,
)
from kload.hosts import commands
from kload.hosts.claude import COMMANDS, settings
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Arrays, Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders, guarded
from kload.store import SHELL_STATE_DIR

_FILES = {"user": "{claude}/settings.json", "project": ".claude/settings.json", "plugin": "hooks/hooks.json"}
_TIMEOUT_SECONDS = 20  # well past the hook's own deadlines, since a timeout discards what was printed
_CHORE_TIMEOUT_SECONDS = 60
_SESSIONS = f'"{SHELL_STATE_DIR}/sessions/claude"'
_SESSION = "${CLAUDE_CODE_SESSION_ID:-}"
# Other hosts run these entries too. Grok and Copilot set these variables for hooks alone.
_NOT_GROK_OR_COPILOT = '[ -z "${GROK_HOOK_EVENT:-}${COPILOT_PROJECT_DIR:-}" ] || exit 0; '
# Claude Code may run inside an editor. But it names its session or, if it is old, at least its folder.
_ONLY_UNDER_CLAUDE = (
    f'{_NOT_GROK_OR_COPILOT}case "{_SESSION}/'
    '${CURSOR_VERSION:+c}/${CLAUDE_PROJECT_DIR:-${VSCODE_CWD:+v}}" in /c/* | //v) exit 0;; esac; '
)
_IS_CLAUDE_IN_POWERSHELL = (
    "!${env:GROK_HOOK_EVENT} -and !${env:COPILOT_PROJECT_DIR} -and (${env:CLAUDE_CODE_SESSION_ID} -or "
    "(!${env:CURSOR_VERSION} -and (${env:CLAUDE_PROJECT_DIR} -or !${env:VSCODE_CWD})))"
)
_LAUNCHES = "Agent|Task|Workflow|Skill"
_BEFORE = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Grep|Glob"
# Apart, since one pattern would make all of the names above match inside others, as Write does in TodoWrite.
_BEFORE_OTHERS = "^(mcp__.*|LSP|Monitor)$"
_BEFORE_ALL = f"^({_BEFORE}|mcp__.*|LSP|Monitor)$"
_SHELLS = "Bash|PowerShell"
_AFTER = f"{_SHELLS}|Grep|Glob"
_SWITCHES = ("disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization")
_CHORE_EVENTS = ("SessionStart", "PreCompact", "SubagentStop", "Stop", "SessionEnd")
_EVENTS_LEFT_TO_USER = ("PreCompact", "SessionEnd")  # by the light set; they have chores alone


def _marker(name: str) -> str:
    return f'{_SESSIONS}/"{_SESSION}"/{name}'


def _unless(marker: str) -> str:
    """A shell test that skips the command, and Python's start, where an earlier event left this marker."""
    return f"[ -e {_marker(marker)} ] || "


def _only_if(pattern: str) -> str:
    """One that skips it unless the session has such a file; any session, where the host does not name it."""
    return f'set -- {_SESSIONS}/${{CLAUDE_CODE_SESSION_ID:-*}}/{pattern}; [ ! -e "$1" ] || '


_UNLESS_SILENT_SPAWN = f"rm {_marker(SPAWN_NEEDS_NONE)} 2>/dev/null || "  # the marker is good for one start


_UNLESS_NO_FILES = f"( . {_marker(NO_FILES)} ) 2>/dev/null || "
# An extra command waits for the first one's verdict on this very payload. After a second it runs regardless.
_UNLESS_ALL_SAID = (
    f'IFS= read -r p; [ -z "{_SESSION}" ] || for t in 0.05 0.05 0.1 0.3 0.5; do '
    f'{commands.IS_INSTALLED} || exit 0; sleep "${{t:-}}" 2>/dev/null; '
    f"{{ read -r v k <{_marker(VERDICT)}; }} 2>/dev/null && "
    'case "${CLAUDE_PID:-}:${p:-}" in "${k:-}"*) [ "${v:-}" = more ] && break; exit 0;; esac; done; '
    """{ printf '%s\\n' "${p:-}"; cat 2>/dev/null; } | """
)
_ABSENT = json.dumps({"systemMessage": commands.NOT_INSTALLED})


def _entry(arguments: str, condition: str = "", *, absent: str = "") -> dict[str, Any]:
    in_sh = _ONLY_UNDER_CLAUDE + condition + commands.posix(arguments, absent=absent)
    return {
        "type": "command",
        "command": commands.any_shell(arguments, in_sh, powershell_if=_IS_CLAUDE_IN_POWERSHELL),
        "timeout": _CHORE_TIMEOUT_SECONDS if "--chores" in arguments else _TIMEOUT_SECONDS,
        # Copilot, which denies a call whose hook fails, runs these instead. Claude Code ignores them.
        "bash": commands.NOTHING,
        "powershell": commands.NOTHING,
    }


def _group(entries: list[dict[str, Any]], matcher: str = "") -> dict[str, Any]:
    if matcher:
        return {"matcher": matcher, "hooks": entries}
    return {"hooks": entries}


def _hooks(scope: Scope) -> list[Edit]:
    # Not bare numbers, so that an earlier entry in the other scope counts as a sibling.
    deliver = "claude --slot plugin" if scope == "plugin" else "claude --slot any"

    def first(condition: str = "", absent: str = "") -> dict[str, Any]:
        return _entry(f"{deliver}0", condition, absent=absent)

    def extra(condition: str) -> list[dict[str, Any]]:
        """The host takes 10,000 characters from one command, so these print the rest of a long text."""
        return [_entry(f"{deliver}{slot}", condition) for slot in range(1, COMMANDS)]

    result = first(_unless(RESULT_NEEDS_NONE) + _UNLESS_NO_FILES)
    events = {
        "SessionStart": [_group([first(absent=_ABSENT), *extra(_UNLESS_ALL_SAID)])],
        "UserPromptSubmit": [_group([first(), *extra(_unless(PROMPT_NEEDS_ONE))])],
        "UserPromptExpansion": [_group([first(), *extra(_UNLESS_ALL_SAID)])],
        "SubagentStart": [_group([first(_UNLESS_SILENT_SPAWN), *extra(_unless(SPAWN_NEEDS_ONE))])],
        "PreToolUse": [_group([first(_UNLESS_NO_FILES)], _BEFORE)],
        "PostToolUse": [_group([result], _AFTER)],
        "PostToolBatch": [_group([first(_only_if(f"*{DUE}")), *extra(_only_if(f"*{DUE}"))])],
    }
    for event in _CHORE_EVENTS:
        events.setdefault(event, []).append(_group([_entry("claude --chores")]))
    # An upgrade renews entries by their position, so later needs go last.
    events["PostToolUseFailure"] = [_group([result], _SHELLS)]
    for event in ("SubagentStop", "Stop"):
        events[event].append(_group([first(_only_if(WORK))]))
    events["PreToolUse"] += [_group([first(_UNLESS_NO_FILES)], _BEFORE_OTHERS), _group([first()], _LAUNCHES)]
    arrays: Arrays = {("hooks", event): groups for event, groups in events.items()}
    return [JsonEntries(_FILES[scope], arrays, light=_light_set(events) if scope == "project" else {})]


def _light_set(events: dict[str, list[dict[str, Any]]]) -> Arrays:
    """The first command of each group, in as few lines as a formatter will leave alone."""
    light: Arrays = {}
    for event, groups in events.items():
        if event in _EVENTS_LEFT_TO_USER:
            continue
        # The host's own timeouts are longer than ours, and only before a tool can Copilot deny anything.
        keys = ("type", "command", "bash", "powershell") if event == "PreToolUse" else ("type", "command")
        by_matcher: dict[str, list[dict[str, Any]]] = {}
        for group in groups:
            matcher = group.get("matcher", "")
            matcher = _BEFORE_ALL if matcher in (_BEFORE, _BEFORE_OTHERS) else matcher
            entry = {key: group["hooks"][0][key] for key in keys}
            if entry not in by_matcher.setdefault(matcher, []):
                by_matcher[matcher].append(entry)
        light["hooks", event] = [_group(entries, matcher) for matcher, entries in by_matcher.items()]
    return light


def _earlier_commands() -> list[str]:
    conditions = ["", _UNLESS_SILENT_SPAWN, _only_if(f"*{DUE}"), _only_if(WORK)]
    conditions += map(_unless, (PROMPT_NEEDS_ONE, SPAWN_NEEDS_ONE, RESULT_NEEDS_NONE))
    lines = [condition + commands.posix("claude") for condition in conditions]
    lines.append(commands.posix("claude", absent=_ABSENT))
    return [_NOT_GROK_OR_COPILOT + line for line in lines]


def _mcp(scope: Scope) -> list[Edit]:
    path = settings.user_state_file() if scope == "user" else ".mcp.json"
    return commands.mcp_server(path, "mcpServers", type="stdio")


def _probe(cwd: str) -> tuple[str, str]:
    return commands.any_shell("claude --slot any0"), commands.session_start(cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    layers = settings.layers(project, project.root)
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
    fault = settings.fault(guarded.read_text(path, project))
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
    earlier_commands=_earlier_commands(),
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
