"""Gemini CLI's hook entries. The user's and the project's are identical, so the host runs each once."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import Any

from kload.engine.multipart import STEP_NEEDS_NONE
from kload.hosts import commands, hostfiles
from kload.hosts.gemini import FILE_TOOLS, HAND_BACK, OTHERS_PREFIXES, WATCHED, agents, host_settings
from kload.hosts.gemini.host_settings import FILES
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders
from kload.store import SHELL_STATE_DIR, is_inside, tilde

_TIMEOUT_MS = 20_000
_CHORE_TIMEOUT_MS = 60_000
_NAME, _CHORES_NAME = "kload", "kload chores"
_ABSENT = json.dumps({"systemMessage": commands.NOT_INSTALLED})
# Without colons, since Gemini itself replaces `${NAME:-DEFAULT}` when it reads its settings.
_MARKER = f'"{SHELL_STATE_DIR.replace(":-", "-")}/sessions/gemini/${{GEMINI_SESSION_ID-}}/{STEP_NEEDS_NONE}"'
_UNLESS_SILENT = f"[ -s {_MARKER} ] || "
_UNLESS_STILL_SILENT = f"( [ -s {_MARKER} ] && . {_MARKER} ) 2>/dev/null || "


def _command(arguments: str, absent: str = "", condition: str = "") -> str:
    if "--chores" not in arguments:
        arguments += " --slot any"  # an earlier entry in the other scope has none, and so counts as a sibling
    return commands.any_shell(arguments, condition + commands.posix(arguments, absent=absent))


def _group(command: str, matcher: str = "") -> dict[str, Any]:
    name, timeout = (_CHORES_NAME, _CHORE_TIMEOUT_MS) if "--chores" in command else (_NAME, _TIMEOUT_MS)
    hooks = {"hooks": [{"type": "command", "name": name, "command": command, "timeout": timeout}]}
    return {"matcher": matcher, **hooks} if matcher else hooks


def _tools(names: Iterable[str], prefixes: Iterable[str] = ()) -> str:
    patterns = [*names, *(f"{prefix}.*" for prefix in prefixes)]
    return f"^({'|'.join(patterns)})$"


def _hooks(scope: Scope) -> list[Edit]:
    deliver, chores = _command("gemini"), _command("gemini --chores")
    others = [tool for tool in WATCHED if tool not in FILE_TOOLS]
    events = {
        "SessionStart": [_group(_command("gemini", _ABSENT)), _group(chores)],
        "BeforeAgent": [_group(deliver)],
        "BeforeModel": [_group(_command("gemini", condition=_UNLESS_STILL_SILENT))],
        "BeforeTool": [_group(deliver, _tools([*WATCHED, HAND_BACK], OTHERS_PREFIXES))],
        "AfterTool": [
            _group(deliver, _tools(others, OTHERS_PREFIXES)),
            _group(_command("gemini", condition=_UNLESS_SILENT), _tools(FILE_TOOLS)),
        ],
        # "auto" comes before every request, whether or not a compression follows.
        "PreCompress": [
            _group(chores, "manual"),
            _group(_command("gemini --chores", condition=_UNLESS_SILENT), "auto"),
        ],
        "AfterAgent": [_group(chores), _group(_command("gemini --event AfterAgent"))],
        "SessionEnd": [_group(chores)],
    }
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
