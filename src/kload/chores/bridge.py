"""On each start, turn Claude Code's auto-memory index into a view of the vault."""

from __future__ import annotations

import os

from kload.model import MEMORY
from kload.settings import folders, keys
from kload.vault.location import open_vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing
    from kload.settings import Settings

ASK = "rewrite Claude Code's auto-memory index from the vault"


def run(firing: Firing, settings: Settings) -> str:
    if firing.agent_id or MEMORY in settings.muted or _switched_off():
        return ""
    vault = open_vault(settings)
    folder = vault and _memory_folder(firing.cwd, settings)
    if not (vault and folder and settings.trust.allows(ASK)):
        return ""
    from kload.vault import automemory

    return automemory.regenerate(vault, folder)


def survey(settings: Settings) -> None:
    if not _switched_off() and open_vault(settings):
        settings.trust.allows(ASK)


def _switched_off() -> bool:
    return keys.switch(os.environ.get("KNOWLEDGE_AUTO_MEMORY_BRIDGE")) is False


def _memory_folder(cwd: str, settings: Settings) -> str:
    """The host names it after the repository. The older tool put dashes for slashes alone."""
    for project in (settings.root, cwd):
        dashed = "".join(c if c.isascii() and c.isalnum() else "-" for c in project)
        for slug in (dashed, project.replace(os.sep, "-")):
            folder = os.path.join(folders.user_folders()["{claude}"], "projects", slug, "memory")
            if os.path.isdir(folder):
                return folder
    return ""
