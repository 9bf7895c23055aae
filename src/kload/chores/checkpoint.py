"""Commit the vault when a turn or session ends and before a compaction, in a project that is trusted to."""

from __future__ import annotations

import os

from kload.model import BEFORE_COMPACT, END, MEMORY
from kload.store import files, records
from kload.store.places import project_path
from kload.store.text import one_line
from kload.vault.location import open_vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing
    from kload.settings import Settings

ASK_COMMIT = "commit the vault automatically"
ASK_PUSH = "push the vault's checkpoints"


def may_push(settings: Settings) -> bool:
    return bool(settings["pushCheckpoints"]) and settings.trust.allows(ASK_PUSH)


def run(firing: Firing, settings: Settings) -> str:
    if firing.agent_id or MEMORY in settings.muted or not settings["autoCheckpoint"]:
        return ""
    vault = open_vault(settings)
    if not vault or not settings.trust.allows(ASK_COMMIT) or _is_shared(vault.base):
        return ""
    from kload.vault import checkpoint

    moment = "on session end" if firing.event(END) else "on stop"
    moment = "before compact" if firing.event(BEFORE_COMPACT) else moment
    outcome = checkpoint.make(vault, checkpoint.dated(f"Auto-save vault {moment}"), push=may_push(settings))
    return _unless_said(settings, firing.session, outcome.refusal or outcome.push_failure)


def survey(settings: Settings) -> None:
    if open_vault(settings):
        if settings["autoCheckpoint"]:
            settings.trust.allows(ASK_COMMIT)
        may_push(settings)


def _is_shared(project: str) -> bool:
    """Several agents work in a listed folder, so its vault is nobody's to commit."""
    listing = os.environ.get("KNOWLEDGE_SHARED_ROOTS_FILE")
    if not listing or not os.path.isfile(listing) or os.path.isabs(os.environ.get("KNOWLEDGE_VAULT", "")):
        return False
    named = (line.partition("#")[0].strip() for line in files.read_text(listing).splitlines())
    return any(name and os.path.realpath(name) == project for name in named)


def _unless_said(settings: Settings, session: str, trouble: str) -> str:
    """The same trouble would otherwise be reported after every turn."""
    path, record = project_path(settings.root, "checkpoint.json"), {"session": session, "trouble": trouble}
    if not trouble:
        files.remove(path)
    elif records.read(path) != record:
        records.write(path, record)
        return f"kload: vault checkpoint: {one_line(trouble, 800)}"
    return ""
