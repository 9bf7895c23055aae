"""What a translated agent may not do. An unknown key would cost it its place, so a comment says it."""

from __future__ import annotations

import os

from kload.hosts import jsonlines
from kload.project import folders

MARK = "# kload denies: "
EDIT = "edit"
RUN = "run"  # anything in the shell but reading, for which Codex has no other tool
SPAWN = "spawn"
MCP = "mcp"
_HEAD_BYTES = 2_000
_WORDS = {
    EDIT: "change files",
    RUN: "run programs. It may read with plain cat, head, sed -n, ls, find, grep and rg, and pipes of those",
    SPAWN: "start subagents",
    MCP: "call MCP tools",
}


def refusal(agent: str, tool: str, command: str, cwd: str) -> str:
    act = _act(tool)
    if not act or act not in _denied(agent, cwd):
        return ""
    if act == RUN:
        from kload.hosts.codex.reading import only_reads

        if only_reads(command):
            return ""
    return f"kload: the tool list of agent {agent} does not let it {_WORDS[act]}."


def _act(tool: str) -> str:
    if tool.startswith("mcp__") or "_mcp_resource" in tool:
        return MCP
    if tool.endswith("spawn_agent"):
        return SPAWN
    return {"apply_patch": EDIT, "Bash": RUN}.get(tool, "")


def _denied(agent: str, cwd: str) -> list[str]:
    homes = [os.path.join(folder, ".codex") for folder in folders.project_chain(cwd)]
    for home in (*homes, folders.expand("{codex}", cwd)):
        path = os.path.join(home, "agents", os.path.basename(agent) + ".toml")
        if start := jsonlines.head(path, _HEAD_BYTES):
            for line in start.decode("utf-8", "replace").splitlines():
                if line.startswith(MARK):
                    return line[len(MARK) :].split()
            break
    return []
