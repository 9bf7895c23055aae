"""Picking work up again after a compaction or a clear, and pointing to the journal before a note changes."""

from __future__ import annotations

import os
import time

from kload.model import BeforeTool, Start, Want
from kload.store import is_inside
from kload.store.text import holds_private_key
from kload.vault import open_vault, session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Event, Situation, Touch
    from kload.project import Project
    from kload.vault import Vault

_RECOVERY_SECONDS = 15 * 60  # an older record is about an earlier compaction, or another piece of work
_FIRST = -2  # before associations, should the budget run short


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    vault = open_vault(project)
    if vault is None:
        return []
    if isinstance(event, Start):
        return [] if situation.is_subagent else _after_loss(event, vault, situation)
    found = []
    for touch in event.touches:
        # Hosts pass on a notice with the call's result, so only the one for a read comes before the change.
        is_in_time = touch.how == "read" or (touch.how == "write" and isinstance(event, BeforeTool))
        if is_in_time and touch.path.lower().endswith(".md"):
            found += _journal_notice(vault, touch, situation)
    return found


def survey(project: Project) -> list[Want]:
    vault = open_vault(project)
    return _session_state(vault, "a compaction or a clear") if vault else []


def _want(name: str, reason: str, place: int) -> Want:
    return Want("memory", name, reason, priority=(_FIRST, place), lifetime="until compaction")


def _after_loss(start: Start, vault: Vault, situation: Situation) -> list[Want]:
    if start.cause == "compacted":
        loss, record = "a compaction", session.latest_recovery(vault.project, session=situation.session)
    elif start.cause == "cleared":
        # A clear starts a new session, which does not know the id of the one before.
        loss, record = "a clear", session.latest_recovery(vault.project, trigger="cleared")
    else:
        return []
    found = _session_state(vault, loss)
    if record and record.last_words() and time.time() - record.time <= _RECOVERY_SECONDS:
        text = "\n\n".join("> " + message.replace("\n", "\n> ") for message in record.last_words())
        note = f"Your last messages before {loss}, oldest first. `kload vault boot --full` shows more."
        found.append(_want("recovery data", f"it comes back after {loss}", 1).replace(text=text, note=note))
    return found


def _session_state(vault: Vault, loss: str) -> list[Want]:
    path, want = session.path_in(vault), _want("session state", f"it comes back after {loss}", 0)
    as_file = [want.replace(path=path, priority=())]  # so that delivery names what is wrong with it
    try:
        text = session.read(vault)
    except OSError:
        return as_file
    if text is None or session.is_blank(text):
        return []
    if len(text.encode()) > vault.project.max_file_bytes or holds_private_key(text):
        return as_file
    # Sent as text: as a file it would be sent again each time that the agent itself updates it.
    note = f"Where work stood before {loss}, from {vault.project.shown(path)}. Keep that file current."
    return [want.replace(text=text, origin=path, note=note)]


def _journal_notice(vault: Vault, touch: Touch, situation: Situation) -> list[Want]:
    project, path, writes = vault.project, os.path.realpath(touch.path), touch.how == "write"
    in_full = f"journal of {project.shown(path)}"
    name = in_full if writes else f"{in_full}, in brief"
    if f"memory:{in_full}" in situation.has or f"memory:{name}" in situation.has:
        return []
    is_note = any(is_inside(path, os.path.realpath(folder)) for folder in vault.note_folders)
    is_state = path == os.path.realpath(session.path_in(vault))
    if not is_note or is_state or not os.path.isfile(path) or vault.refusal(path):
        return []
    from kload.vault import journal

    text = journal.notice(vault, path, brief=not writes)
    reason = f"the agent {'is about to change' if writes else 'reads'} a note that has journal entries"
    guards = writes and project.config.guard_writes
    return [_want(name, reason, 2).replace(text=text, origin=path, guards=guards)] if text else []
