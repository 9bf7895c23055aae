"""Gemini CLI's hook entries. The user's and the project's are identical, so the host runs each once."""

from __future__ import annotations

import json
import os
from typing import Any

from kload.hosts import commands, hostfiles
from kload.hosts.gemini import HAND_BACK, OTHERS_PREFIXES, WATCHED, agents, host_settings
from kload.hosts.gemini.host_settings import FILES
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders
from kload.store import is_inside, tilde

_TIMEOUT_MS = 20_000
_CHORE_TIMEOUT_MS = 60_000
_NAME, _CHORES_NAME = "kload", "kload chores"
_ABSENT = json.dumps({"systemMessage": commands.NOT_INSTALLED})
_CHORE_EVENTS = ("SessionStart", "PreCompress", "AfterAgent", "SessionEnd")


def _command(arguments: str, absent: str = "") -> str:
    if "--chores" not in arguments:
        arguments += " --slot any"  # an earlier entry in the other scope has none, and so counts as a sibling
    return commands.any_shell(arguments, commands.posix(arguments, absent=absent))


def _group(name: str, command: str, timeout: int) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "name": name, "command": command, "timeout": timeout}]}


def _hooks(scope: Scope) -> list[Edit]:
    deliver = _group(_NAME, _command("gemini"), _TIMEOUT_MS)
    on_tools = {"matcher": f"^({'|'.join(WATCHED)})$", **deliver}
    events = {
        "SessionStart": [_group(_NAME, _command("gemini", _ABSENT), _TIMEOUT_MS)],
        "BeforeAgent": [deliver],
        "BeforeModel": [deliver],
        "BeforeTool": [on_tools],
        "AfterTool": [on_tools],
    }
    for event in _CHORE_EVENTS:
        chores = _group(_CHORES_NAME, _command("gemini --chores"), _CHORE_TIMEOUT_MS)
        events.setdefault(event, []).append(chores)
    events["AfterAgent"].append(_group(_NAME, _command("gemini --event AfterAgent"), _TIMEOUT_MS))
    events["BeforeTool"].append({"matcher": f"^{HAND_BACK}$", **deliver})
    for event in ("BeforeTool", "AfterTool"):
        events[event].append({"matcher": f"^({'|'.join(OTHERS_PREFIXES)}).*", **deliver})
    return [JsonEntries(FILES[scope], {("hooks", event): groups for event, groups in events.items()})]


def _mcp(scope: Scope) -> list[Edit]:
    return commands.mcp_server(FILES[scope], "mcpServers")


def _probe(cwd: str) -> tuple[str, str]:
    return _command("gemini"), commands.session_start(cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    folder = project.root if scope == "project" else project.cwd
    settings = host_settings.layers(folder, project)
    switches = host_settings.given(settings, "hooksConfig", "enabled")
    if host_settings.value(settings, "hooksConfig", "enabled") is False:
        return TrustState(False, f"remove hooksConfig.enabled from {tilde(next(iter(switches)))}")
    for path, disabled in host_settings.given(settings, "hooksConfig", "disabled").items():
        for name in (_NAME, _CHORES_NAME):
            if isinstance(disabled, list) and name in disabled:
                return TrustState(False, f'remove "{name}" from hooksConfig.disabled in {tilde(path)}')
    for variable, distrusting in (
        ("GEMINI_RESTRICTED_MODE", "true"),
        ("GEMINI_CLI_TRUST_WORKSPACE", "false"),
    ):
        if os.environ.get(variable) == distrusting:
            return TrustState(False, f"unset {variable}")
    if _trusts_folder(folder, settings, project):
        return TrustState(True)
    return TrustState(False, 'start gemini in this folder and choose "Trust folder"')


def _trusts_folder(root: str, settings: host_settings.Layers, project: Project) -> bool:
    """The longest path in trustedFolders.json that holds the folder decides."""
    own = {folders.expand_own(FILES["project"], root)} - {folders.expand_own(FILES["user"], root)}
    others = {path: values for path, values in settings.items() if path not in own}
    if host_settings.value(others, "security", "folderTrust", "enabled") is False:
        return True
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    listed = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or "{gemini}/trustedFolders.json"
    levels = hostfiles.json_object(folders.expand(listed, root), project)
    for path in sorted(levels, key=len, reverse=True):
        level = levels[path]
        folder = os.path.dirname(path) if level == "TRUST_PARENT" else path
        if is_inside(root, os.path.realpath(folder)):
            return level in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


WIRING = Wiring(
    program="gemini",
    signs=Folders(user="{gemini}", project=".gemini"),
    more_signs=("GEMINI.md",),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    earlier_commands=(commands.posix("gemini", absent=_ABSENT),),
    trust=_trust,
    trust_step='Start gemini here, trust the folder, and choose "Acknowledge and Enable" for its agents.',
    agent_dirs=Folders(user="{gemini}/agents", project=".gemini/agents"),
    translate_agent=agents.translate,
    skill_dirs=Folders(user="{skills}", project=".agents/skills"),
    tolerates=("comments",),
    instruction_files=("GEMINI.md",),
    lint=LintFacts(
        skips_skills=("blank-start", "no-frontmatter", "no-name", "no-description", "file-case", "flat"),
        strict_agent_folder=".gemini/agents",
        skill_bytes=64 * 1024,
    ),
)
