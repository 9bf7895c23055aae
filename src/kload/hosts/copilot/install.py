"""Copilot CLI's hook entries.

Prompts are served at `userPromptTransformed`: of several `userPromptSubmitted` hooks only the last one's text
arrives, so ours would displace the user's own, or be displaced.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any

from kload.hosts import commands, hostfiles
from kload.hosts.copilot import agents
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders

_FILES = {"user": "{copilot}/hooks/kload.json", "project": ".github/hooks/kload.json"}
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/GitHubCopilot",
    "win32": os.path.join(os.environ.get("PROGRAMFILES", "C:\\Program Files"), "GitHubCopilot"),
}
_MANAGED_SETTINGS = os.path.join(
    _MANAGED_FOLDERS.get(sys.platform, "/etc/github-copilot"), "managed-settings.json"
)
_USER_SETTINGS = "{copilot}/settings.json"
_PROJECT_SETTINGS = (  # the first that has a key decides
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
)
_ALL_OFF = "disableAllHooks"
_TIMEOUT_SECONDS = 20
_CHORE_TIMEOUT_SECONDS = 60
_CHORE_EVENTS = ("sessionStart", "preCompact", "agentStop", "sessionEnd")
_MATCHERS = {
    "sessionStart": "",
    "userPromptTransformed": "",
    "subagentStart": "",
    "preToolUse": "",  # after a compaction, any tool is the next chance
    "postToolUse": "bash|powershell|grep|rg|glob",
    "preCompact": "",
}
# An upgrade renews entries by their position, so these go after the chores.
_LAST_MATCHERS = {"postToolUse": "read_bash|read_powershell", "agentStop": "", "subagentStop": ""}


def _entry(arguments: str, timeout: int, absent: str = "") -> dict[str, Any]:
    return {
        "type": "command",
        "bash": commands.posix(arguments, absent=absent),
        "powershell": commands.powershell(arguments),
        "timeoutSec": timeout,
    }


def _delivery(event: str, matcher: str, scope: Scope, absent: str = "") -> dict[str, Any]:
    entry = _entry(f"copilot --event {event} --slot {scope}", _TIMEOUT_SECONDS, absent)
    if matcher:
        entry["matcher"] = matcher
    return entry


def _hooks(scope: Scope) -> list[Edit]:
    if scope not in _FILES:
        return []
    hint = json.dumps({"type": "progress", "message": commands.NOT_INSTALLED})
    arrays: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for event, matcher in _MATCHERS.items():
        absent = hint if (event, scope) == ("sessionStart", "project") else ""
        arrays["hooks", event] = [_delivery(event, matcher, scope, absent)]
    for event in _CHORE_EVENTS:
        chores = _entry(f"copilot --event {event} --chores", _CHORE_TIMEOUT_SECONDS)
        entries = arrays.setdefault(("hooks", event), [])
        if event == "preCompact":  # entries run in order, and this delivery looks for what the chores saved
            entries.insert(0, chores)
        else:
            entries.append(chores)
    for event, matcher in _LAST_MATCHERS.items():
        arrays.setdefault(("hooks", event), []).append(_delivery(event, matcher, scope))
    return [JsonEntries(_FILES[scope], arrays, base={"version": 1})]


def _mcp(scope: Scope) -> list[Edit]:
    path = "{copilot}/mcp-config.json" if scope == "user" else ".mcp.json"
    return commands.mcp_server(path, "mcpServers", type="stdio")


def _probe(cwd: str) -> tuple[str, str]:
    payload = {"sessionId": "doctor", "source": "new", "cwd": cwd}
    return commands.posix("copilot --event sessionStart --slot user"), json.dumps(payload)


def _trust(project: Project, scope: Scope) -> TrustState:
    def setting(template: str, key: str) -> Any:
        return hostfiles.read(template, project.root).get(key)

    def removal(key: str, template: str) -> str:
        return f"remove {key} from {project.shown(folders.expand_own(template, project.root))}"

    for key in ("allowManagedHooksOnly", "strictPluginOnlyCustomization"):
        value = setting(_MANAGED_SETTINGS, key)
        if value is True or (isinstance(value, list) and "hooks" in value):
            return TrustState(False, f"ask your administrator to {removal(key, _MANAGED_SETTINGS)}")
    trusted = setting("{copilot}/config.json", "trustedFolders")
    is_trusted = isinstance(trusted, list) and hostfiles.covers(trusted, project.root)
    is_trusted = is_trusted or os.environ.get("COPILOT_ALLOW_ALL") == "true"
    if scope == "project" and not is_trusted:
        return TrustState(False, "run copilot here and let it remember this folder as trusted")
    if scope == "project" and setting(_FILES[scope], _ALL_OFF) is True:
        return TrustState(False, removal(_ALL_OFF, _FILES[scope]))
    deciding = [each for each in _PROJECT_SETTINGS if isinstance(setting(each, _ALL_OFF), bool)]
    if deciding and setting(deciding[0], _ALL_OFF):
        # It counts only where the folder is trusted, which a user may grant for a single session.
        return TrustState(False if is_trusted else None, removal(_ALL_OFF, deciding[0]))
    # Copilot's help says that these stop hooks, but under `-p` they do not.
    for template in (_USER_SETTINGS, _FILES.get(scope, _FILES["user"])):
        if setting(template, _ALL_OFF) is True:
            return TrustState(None, removal(_ALL_OFF, template))
    if setting(_USER_SETTINGS, "disabledHooks"):  # it has hashes, which do not show whose hooks they are
        return TrustState(None, removal("any of kload's hooks in disabledHooks", _USER_SETTINGS))
    return TrustState(True)


WIRING = Wiring(
    program="copilot",
    signs=Folders(user="{copilot}", project=".github/copilot-instructions.md"),
    more_signs=(".github/agents", ".github/instructions", ".github/copilot", ".github/hooks"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    trust=_trust,
    agent_dirs=Folders(user="{copilot}/agents"),
    translate_agent=agents.translate,
    skill_dirs=Folders(user="{skills}"),
    instruction_files=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    lint=LintFacts(
        skips_skills=(
            "utf-16",
            "blank-start",
            "no-frontmatter",
            "repeated-key",
            "long-description",
            "file-case",
            "flat",
            "bare-colon",
            "not-yaml",
        ),
        skips_agents=(
            "utf-16",
            "cp1252",
            "blank-start",
            "no-frontmatter",
            "no-description",
            "key-case",
            "repeated-key",
            "bare-colon",
            "not-yaml",
        ),
        own_agent_endings=(".agent.md", ".chatmode.md"),
        own_agent_folder=".github",
    ),
)
