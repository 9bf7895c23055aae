"""Reading the host's transcript while it still exists, and keeping the verdicts in the ledger."""

from __future__ import annotations

import os

from kload.engine import assumptions, evidence, ledger, ledger_reading, multipart
from kload.engine import context as contexts
from kload.store import files
from kload.store.files import Lock
from kload.store.text import first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.ledger import Entry
    from kload.model import HookCall
    from kload.project import Project


def run(call: HookCall, project: Project) -> str:
    path = contexts.path_of(project.profile.name, call.session, call.agent_id)
    if call.agent_id:
        # Or its parts would wake the extra commands for the rest of the session.
        files.remove(path + multipart.DUE)
    if not os.path.exists(path + contexts.UNPROVEN):
        return ""
    files.remove(path + contexts.UNPROVEN)
    own = []
    for entry in evidence.joined(ledger_reading.read(project.first_root, session=call.session, last_days=2)):
        if entry.agent_id == call.agent_id:
            own.append(entry.replace(transcript=call.transcript or entry.transcript))
    receipts = evidence.receipts(own)
    ledger.append(project.first_root, receipts)
    _take_back_cuts(path, evidence.joined(own + receipts))
    return _check_assumptions(path, call, project)


def _check_assumptions(path: str, call: HookCall, project: Project) -> str:
    """By the end of a turn, a host's record is as complete as it will get."""
    if not contexts.read(path).assumed:
        return ""
    with Lock(path + ".lock", 2):
        before = contexts.read(path)
        checked = assumptions.checked(call, before, project)
        contexts.write(path, checked.context)
    ledger.append(project.first_root, checked.entries)
    missed = [want.name for want in before.assumed if not checked.context.wanted[want.key].native]
    if not missed:
        return ""
    names = one_line(first_few(missed, 5))
    return f"kload: {project.profile.title} did not load all of {names}. That goes with the next prompt."


def _take_back_cuts(path: str, entries: list[Entry]) -> None:
    """So that the next event sends them again."""
    cut_in_epoch: dict[str, int] = {}  # by hash, where the latest sending was cut
    for entry in entries:
        for item in entry.documents:
            if item.parts and item.status == "cut":
                cut_in_epoch[item.sha256] = entry.epoch
            elif item.parts:
                cut_in_epoch.pop(item.sha256, None)
    if not cut_in_epoch:
        return
    with Lock(path + ".lock", 2):
        context = contexts.read(path)
        cut = [key for key, held in context.held.items() if cut_in_epoch.get(held.sha256) == context.epoch]
        contexts.write(path, context.after_cut(cut))
