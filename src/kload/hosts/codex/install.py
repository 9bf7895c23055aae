"""Codex's hook entries, and whether the user has approved them. We never write an approval.

Any change to an entry, or to its position, makes Codex stop running it until each user approves it again. So
these are frozen: a new need is met in `decode`, or by a group appended after the others.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from typing import Any

from kload.hosts import commands, hostfiles, mapping
from kload.hosts.codex import agents, settings
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Edit, Folders, JsonEntries, Scope, TrustState, Wiring
from kload.project import Project, folders
from kload.store import tilde

_FILES = {"user": "{codex}/hooks.json", "project": ".codex/hooks.json", "plugin": "hooks/hooks.json"}
_USER_CONFIG = "{codex}/config.toml"
_PROJECT_CONFIG = ".codex/config.toml"
_INSTRUCTION_FILES = ("AGENTS.override.md", "AGENTS.md")
_APPROVE = 'run codex and choose "Trust all and continue" (or type /hooks); until then it skips the hooks'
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
        entry = _entry(deliver, _TIMEOUT_SECONDS, absent)
        entry["additionalContextLimit"] = 0  # no limit
        groups[event] = [{"hooks": [entry]}]
    groups["PostToolUse"][0] = {"matcher": "Bash", **groups["PostToolUse"][0]}
    for event in ("PostCompact", "PreModelRequest"):  # these take no text
        groups[event] = [{"hooks": [_entry(deliver, _TIMEOUT_SECONDS)]}]
    for event, seconds in _CHORE_SECONDS.items():
        groups.setdefault(event, []).append({"hooks": [_entry("codex --chores", seconds)]})
    for event in ("SubagentStop", "Stop"):
        groups[event].append({"hooks": [_entry(deliver, _TIMEOUT_SECONDS)]})
    return groups


def _hooks(scope: Scope) -> list[Edit]:
    return [
        JsonEntries(_FILES[scope], {("hooks", event): groups for event, groups in _groups(scope).items()})
    ]


def _mcp(scope: Scope) -> list[Edit]:
    path = _USER_CONFIG if scope == "user" else _PROJECT_CONFIG
    return commands.mcp_server(path, "mcp_servers")


def _probe(cwd: str) -> tuple[str, str]:
    return commands.posix("codex --slot user"), commands.session_start(cwd)


def _trust(project: Project, scope: Scope) -> TrustState:
    cure = _cure_for_hooks_off(project)
    if cure:
        return TrustState(False, cure)
    config = hostfiles.read(_USER_CONFIG, project)
    approvals = mapping(mapping(config, "hooks"), "state")
    if scope == "plugin":
        if any(key.startswith("kload@") for key in approvals):
            return TrustState(None, _APPROVE)  # its approval also covers files that only Codex can list
        return TrustState(False, _APPROVE)
    projects = mapping(config, "projects")
    trusted = [path for path in projects if mapping(projects, path).get("trust_level") == "trusted"]
    if scope == "project" and not hostfiles.covers(trusted, project.root):
        return TrustState(False, f"trust this folder when Codex asks, then {_APPROVE}")
    return _trust_in_entries(_FILES[scope], approvals, project)


def _cure_for_hooks_off(project: Project) -> str:
    """Nothing, unless a setting stops all of our hooks. Requirements win over every layer."""
    path = os.path.join(settings.SYSTEM_FOLDER, "requirements.toml")
    required = hostfiles.read(path, project)
    if required.get("allow_managed_hooks_only") is True:
        return f"ask your administrator to remove allow_managed_hooks_only from {path}"
    layers = [*settings.read(project, project.cwd, ("hooks",)).layers, settings.ConfigLayer(path, required)]
    for layer in reversed(layers):
        for key in ("hooks", "codex_hooks"):
            is_on = mapping(layer.values, "features").get(key)
            if isinstance(is_on, bool):
                return "" if is_on else f"remove {key} = false from [features] in {tilde(layer.file)}"
    return ""


def _trust_in_entries(hooks_file: str, approvals: dict[str, Any], project: Project) -> TrustState:
    path = folders.expand_own(hooks_file, project.root)
    matches = []
    for position, digest in _our_digests(hostfiles.read(hooks_file, project)).items():
        approval = mapping(approvals, f"{path}:{position}")
        approval = approval or mapping(approvals, f"{os.path.realpath(path)}:{position}")
        if approval.get("enabled") is False:
            config = tilde(folders.expand_own(_USER_CONFIG, project.root))
            return TrustState(False, f"type /hooks in codex and turn on kload's, which {config} disables")
        if not approval.get("trusted_hash"):
            return TrustState(False, _APPROVE)
        matches.append(approval["trusted_hash"] == digest)
    if all(matches):
        return TrustState(True)
    if any(matches):
        return TrustState(False, _APPROVE)  # the others have changed or moved
    return TrustState(None, _APPROVE)  # this version of Codex may hash in another way


def _our_digests(document: dict[str, Any]) -> dict[str, str]:
    """The hash that approves each of our entries, by the entry's position as Codex names it."""
    digests = {}
    for event, groups in mapping(document, "hooks").items():
        label = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()  # SessionStart is session_start
        for group_index, group in _objects_by_index(groups).items():
            for index, entry in _objects_by_index(group.get("hooks")).items():
                if commands.is_ours(entry):
                    digests[f"{label}:{group_index}:{index}"] = _digest(label, group, entry)
    return digests


def _objects_by_index(items: Any) -> dict[int, dict[str, Any]]:
    if not isinstance(items, list):
        return {}
    return {index: item for index, item in enumerate(items) if isinstance(item, dict)}


def _digest(label: str, group: dict[str, Any], entry: dict[str, Any]) -> str:
    handler = {"async": False} | entry
    windows = handler.pop("commandWindows", None)
    if windows and os.name == "nt":
        handler["command"] = windows
    identity = group | {"event_name": label, "hooks": [handler]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()


WIRING = Wiring(
    program="codex",
    signs=Folders(user="{codex}", project=".codex"),
    hooks=_hooks,
    mcp=_mcp,
    probe=_probe,
    trust=_trust,
    trust_step=_APPROVE,
    plugin_list=_USER_CONFIG,
    agent_dirs=Folders(user="{codex}/agents", project=".codex/agents"),
    translate_agent=agents.translate,
    skill_dirs=Folders(user="{skills}", project=".agents/skills"),
    instruction_files=_INSTRUCTION_FILES,
    reads_first_only=True,
    lint=LintFacts(
        skips_skills=(
            "bom",
            "utf-16",
            "cp1252",
            "blank-start",
            "no-frontmatter",
            "no-description",
            "key-case",
            "repeated-key",
            "file-case",
            "flat",
        ),
        strict_agent_folder=".codex/agents",
        toml_agent_folder=".codex/agents",
        variant_skill_folder=".codex",
        skill_bytes=40_000,
        cuts_instructions=True,
    ),
)
