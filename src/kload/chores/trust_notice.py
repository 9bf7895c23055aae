"""Saying which of the vault's chores stand still for want of trust, as they do after a switch of tools."""

from __future__ import annotations

from kload.chores import bridge, checkpoint, opens_session
from kload.vault import open_vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall
    from kload.project import Project


def run(call: HookCall, project: Project) -> str:
    if not opens_session(call):
        return ""
    return "\n".join(f"kload: {line}" for line in lines(project))


def lines(project: Project) -> list[str]:
    return [f"{stalled} until you run `kload trust`" for stalled in stalled_chores(project)]


def stalled_chores(project: Project) -> list[str]:
    vault = open_vault(project)
    if vault is None or "memory" in project.muted:
        return []
    stalled = []
    if checkpoint.waits_for_trust(vault):
        stalled.append("the vault is not committed automatically")
    if bridge.waits_for_trust(project):
        stalled.append("Claude Code's MEMORY.md is not refreshed from the vault")
    return stalled
