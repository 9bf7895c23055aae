"""Picking work up again after a compaction or a clear, and pointing to the journal before a note changes."""

from __future__ import annotations

import os
import time

from kload.model import BEFORE_TOOL, CLEARED, COMPACTED, MEMORY, START, WRITE, Want
from kload.settings.trust import holds_private_key
from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Event
    from kload.settings import Settings
    from kload.sources import Scene
    from kload.vault.location import Vault

_RECOVERY_SECONDS = 15 * 60  # an older record is about an earlier compaction, or another piece of work
_FIRST = -2  # before associations, should the budget run short


def wants(event: Event, scene: Scene) -> list[Want]:
    resumes = event.kind == START and event.cause in (COMPACTED, CLEARED) and not scene.is_subagent
    written = [t.path for t in event.touches if t.how == WRITE and t.path.lower().endswith(".md")]
    if not (resumes or (written and event.kind == BEFORE_TOOL)):
        return []
    from kload.vault.location import open_vault

    vault = open_vault(scene.settings)
    if vault is None:
        return []
    if resumes:
        moment = "a compaction" if event.cause == COMPACTED else "a clear"
        session = scene.session if event.cause == COMPACTED else ""  # a clear starts a new session
        return _session_state(vault, moment) + _recovery_data(scene.settings, moment, session)
    return [want for path in written for want in _journal_notice(vault, os.path.realpath(path), scene)]


def survey(settings: Settings) -> list[Want]:
    from kload.vault.location import open_vault

    vault = open_vault(settings)
    return _session_state(vault, "a compaction or a clear") if vault else []


def _session_state(vault: Vault, moment: str) -> list[Want]:
    from kload.vault import session

    path, reason = session.path_in(vault), f"it comes back after {moment}"
    as_file = [Want(MEMORY, "session state", reason, path=path, restore=False)]  # the plan names its fault
    try:
        text = session.read(vault)
    except OSError:
        return as_file
    if text is None or session.is_blank(text):
        return []
    if len(text.encode()) > vault.settings.limit("maxFileBytes") or holds_private_key(text):
        return as_file
    # Sent as text: as a file it would be sent again each time that the agent itself updates it.
    note = f"Where work stood before {moment}, from {vault.settings.shown(path)}. Keep that file current."
    return [
        Want(
            MEMORY,
            "session state",
            reason,
            text=text,
            origin=path,
            priority=(_FIRST, 0),
            note=note,
            restore=False,
        )
    ]


def _recovery_data(settings: Settings, moment: str, session: str) -> list[Want]:
    from kload.vault import recovery

    record = recovery.latest(settings, session)
    said = recovery.last_words(record)
    if not said or time.time() - record["time"] > _RECOVERY_SECONDS:
        return []
    text = "\n\n".join("> " + message.replace("\n", "\n> ") for message in said)
    note = "Your last messages before it, oldest first. `kload vault boot --full` shows more."
    reason = f"it comes back after {moment}"
    return [Want(MEMORY, "recovery data", reason, text=text, priority=(_FIRST, 1), note=note, restore=False)]


def _journal_notice(vault: Vault, path: str, scene: Scene) -> list[Want]:
    settings = vault.settings
    name = f"journal of {settings.shown(path)}"
    is_note = any(is_inside(path, os.path.realpath(folder)) for folder in vault.note_folders)
    if not is_note or f"{MEMORY}:{name}" in scene.has or not os.path.isfile(path) or vault.refusal(path):
        return []
    from kload.vault import session
    from kload.vault.journal import showing

    text = "" if path == os.path.realpath(session.path_in(vault)) else showing.notice(vault, path)
    if not text:
        return []
    reason = "the agent is about to change a note that has journal entries"
    guards = bool(settings["guardWrites"])
    return [
        Want(MEMORY, name, reason, text=text, origin=path, priority=(_FIRST, 2), guards=guards, restore=False)
    ]
