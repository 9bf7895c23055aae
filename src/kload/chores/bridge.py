"""On each start, turn Claude Code's auto-memory index into a view of the vault."""

from __future__ import annotations

import os

from kload.project import config, folders
from kload.store import files
from kload.vault import open_vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall
    from kload.project import Project

ASK = "rewrite Claude Code's auto-memory index from the vault"


def run(call: HookCall, project: Project) -> str:
    if call.agent_id or "memory" in project.muted or _switched_off():
        return ""
    vault = open_vault(project)
    folder = vault and _memory_folder(project)
    if not (vault and folder and project.trust.allows(ASK)):
        return ""
    from kload.vault import automemory

    return automemory.regenerate(vault, folder)


def survey(project: Project) -> None:
    if not _switched_off() and open_vault(project):
        project.trust.allows(ASK)


def waits_for_trust(project: Project) -> bool:
    """Whether an index that a bridge once wrote is going stale."""
    if _switched_off() or project.trust.allows(ASK):
        return False
    folder = _memory_folder(project)
    if not folder:
        return False
    try:
        first_line = files.read_text(os.path.join(folder, "MEMORY.md")).partition("\n")[0]
    except OSError:
        return False
    return "/auto-memory-bridge -->" in first_line


def _switched_off() -> bool:
    return config.switch(os.environ.get("KNOWLEDGE_AUTO_MEMORY_BRIDGE")) is False


def _memory_folder(project: Project) -> str:
    """The host names it after the repository. The older tool put dashes for slashes alone."""
    for place in (project.root, project.cwd):
        dashed = "".join(c if c.isascii() and c.isalnum() else "-" for c in place)
        for slug in (dashed, place.replace(os.sep, "-")):
            folder = os.path.join(folders.expand_own("{claude}", os.getcwd()), "projects", slug, "memory")
            if os.path.isdir(folder):
                return folder
    return ""
