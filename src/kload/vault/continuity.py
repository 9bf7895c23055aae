"""Picking work up again after a compaction or a clear, and pointing to the journal before a note changes."""

from __future__ import annotations

import os
import time

from kload.model import Want
from kload.project.trust import holds_private_key
from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.sources import Scene
    from kload.model import Event, Touch
    from kload.project import Project
    from kload.vault.location import Vault

_RECOVERY_SECONDS = 15 * 60  # an older record is about an earlier compaction, or another piece of work
_FIRST = -2  # before associations, should the budget run short
# Hosts pass on a notice with the call's result, so only the one for a read comes before the change.
_OPENINGS = (("before tool", "write"), ("before tool", "read"), ("after tool", "read"))


def wants(event: Event, scene: Scene) -> list[Want]:
    resumes = event.kind == "start" and event.cause in ("compacted", "cleared") and not scene.is_subagent
    opened = [t for t in event.touches if (event.kind, t.how) in _OPENINGS and t.path.lower().endswith(".md")]
    if not (resumes or opened):
        return []
    from kload.vault.location import open_vault

    vault = open_vault(scene.project)
    if vault is None:
        return []
    if resumes:
        moment = "a compaction" if event.cause == "compacted" else "a clear"
        # A clear starts a new session, which does not know the id of the one before.
        record = {"session": scene.session} if event.cause == "compacted" else {"trigger": "cleared"}
        return _session_state(vault, moment) + _recovery_data(scene.project, moment, record)
    return [want for touch in opened for want in _journal_notice(vault, touch, scene)]


def survey(project: Project) -> list[Want]:
    from kload.vault.location import open_vault

    vault = open_vault(project)
    return _session_state(vault, "a compaction or a clear") if vault else []


def _session_state(vault: Vault, moment: str) -> list[Want]:
    from kload.vault import session

    path, reason = session.path_in(vault), f"it comes back after {moment}"
    as_file = [Want("memory", "session state", reason, path=path, restore=False)]  # the plan names its fault
    try:
        text = session.read(vault)
    except OSError:
        return as_file
    if text is None or session.is_blank(text):
        return []
    if len(text.encode()) > vault.project.limit("maxFileBytes") or holds_private_key(text):
        return as_file
    # Sent as text: as a file it would be sent again each time that the agent itself updates it.
    note = f"Where work stood before {moment}, from {vault.project.shown(path)}. Keep that file current."
    return [
        Want(
            "memory",
            "session state",
            reason,
            text=text,
            origin=path,
            priority=(_FIRST, 0),
            note=note,
            restore=False,
        )
    ]


def _recovery_data(project: Project, moment: str, having: dict[str, str]) -> list[Want]:
    from kload.vault import recovery

    record = recovery.latest(project, **having)
    said = recovery.last_words(record)
    if not said or time.time() - record["time"] > _RECOVERY_SECONDS:
        return []
    text = "\n\n".join("> " + message.replace("\n", "\n> ") for message in said)
    note = f"Your last messages before {moment}, oldest first. `kload vault boot --full` shows more."
    reason = f"it comes back after {moment}"
    return [
        Want("memory", "recovery data", reason, text=text, priority=(_FIRST, 1), note=note, restore=False)
    ]


def _journal_notice(vault: Vault, touch: Touch, scene: Scene) -> list[Want]:
    project, path, writes = vault.project, os.path.realpath(touch.path), touch.how == "write"
    full = f"journal of {project.shown(path)}"
    name = full if writes else f"{full}, in brief"
    is_told = f"memory:{full}" in scene.has or f"memory:{name}" in scene.has
    is_note = any(is_inside(path, os.path.realpath(folder)) for folder in vault.note_folders)
    if is_told or not is_note or not os.path.isfile(path) or vault.refusal(path):
        return []
    from kload.vault import session
    from kload.vault.journal import showing

    is_state = path == os.path.realpath(session.path_in(vault))
    if is_state or not (text := showing.notice(vault, path, brief=not writes)):
        return []
    reason = f"the agent {'is about to change' if writes else 'reads'} a note that has journal entries"
    guards = writes and bool(project["guardWrites"])
    return [
        Want(
            "memory", name, reason, text=text, origin=path, priority=(_FIRST, 2), guards=guards, restore=False
        )
    ]
