"""Reading the host's transcript while it still exists, and keeping the verdicts in the ledger."""

from __future__ import annotations

import os

from kload import registry
from kload.engine import context, evidence, ledger, spares
from kload.store import files
from kload.store.lock import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import HookCall
    from kload.project import Project


def run(firing: HookCall, project: Project) -> str:
    path = context.path_of(project.profile.name, firing.session, firing.agent_id)
    if firing.agent_id:
        # Or its parts would wake the spare commands for the rest of the session.
        files.remove(path + spares.DUE)
    if os.path.exists(path + context.UNPROVEN):
        files.remove(path + context.UNPROVEN)
        records = evidence.joined(ledger.read(project.root, session=firing.session, last_days=2))
        own = [record for record in records if record["agent_id"] == firing.agent_id]
        for record in own:
            record["transcript"] = firing.transcript or record["transcript"]
        ledger.append(project.root, evidence.settle(own, registry.transcript_texts))
        _take_back_cuts(path, own)
    return ""


def _take_back_cuts(path: str, records: list[dict[str, Any]]) -> None:
    """So that the next event sends them again. Only once, since the cause may well be lasting."""
    latest = {
        d["sha256"]: (d["status"], record["epoch"])
        for record in records
        for d in record["documents"]
        if d["parts"]
    }
    if any(status == "cut" for status, _ in latest.values()):
        with Lock(path + ".lock", 2):
            state = context.read(path)
            cut = [i for i, held in state.has.items() if latest.get(held["sha256"]) == ("cut", state.epoch)]
            state.lose(identity for identity in cut if identity not in state.resent)
            state.resent = list(dict.fromkeys(state.resent + cut))
            context.write(path, state)
