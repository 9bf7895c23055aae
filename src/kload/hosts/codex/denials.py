"""What a translated agent may not do. An unknown key would cost it its place, so a comment says it."""

from __future__ import annotations

import os

from kload.hosts import records
from kload.settings import folders

MARK = "# kload denies: "
EDIT = "edit"  # by a patch or in the shell
PATCH = "patch"
SPAWN = "spawn"
MCP = "mcp"
_HEAD_BYTES = 2_000


def refusal(agent: str, tool: str, writes: bool, cwd: str) -> str:
    if tool == "apply_patch":
        acts, words = {EDIT, PATCH}, "change files"
    elif writes:
        acts, words = {EDIT}, "change files"
    elif tool.startswith("mcp__"):
        acts, words = {MCP}, "call MCP tools"
    elif tool.endswith("spawn_agent"):
        acts, words = {SPAWN}, "start subagents"
    else:
        return ""
    if acts.isdisjoint(_denied(agent, cwd)):
        return ""
    return f"kload: the tool list of agent {agent} does not let it {words}."


def _denied(agent: str, cwd: str) -> list[str]:
    homes = [os.path.join(folder, ".codex") for folder in folders.project_chain(cwd)]
    for home in (*homes, folders.expand("{codex}", cwd)):
        path = os.path.join(home, "agents", os.path.basename(agent) + ".toml")
        if start := records.head(path, _HEAD_BYTES):
            for line in start.decode("utf-8", "replace").splitlines():
                if line.startswith(MARK):
                    return line[len(MARK) :].split()
            break
    return []
