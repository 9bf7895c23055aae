"""What a subagent has before its first event: its parent's history, or what its spawn put into its task."""

from __future__ import annotations

import time

from kload import registry
from kload.engine import context, evidence, ledger, proof, render, tickets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.engine.context import ContextState
    from kload.model import HookCall
    from kload.project import Project

_LOOKS = 3  # events without a transcript, after which we repeat rather than omit
_FLUSH_SECONDS = 2  # a host writes its transcript in the background, and a quick model can get ahead of it


def catch_up(
    state: ContextState, firing: HookCall, project: Project
) -> tuple[ContextState, list[dict[str, Any]]]:
    """The state to go on with, and records for the ledger."""
    if not state.unconfirmed:
        state = _inheritance(firing, project)
    return state, _confirm_rewrite(state, firing, project.profile.name) if state.unconfirmed else []


def _inheritance(firing: HookCall, project: Project) -> ContextState:
    host = project.profile.name
    state = tickets.claim(host, firing.family, firing.agent) or context.ContextState()
    start = firing.event("start")
    if start and start.cause in ("cloned", "forked") and firing.agent_id:
        parent = context.read(context.path_of(host, firing.session))
        if start.cause == "cloned":
            state.wanted, state.settled = parent.wanted | state.wanted, parent.settled | state.settled
            state.has, state.covered = parent.has | state.has, parent.covered
        elif history := registry.transcript_texts(host, firing.transcript):
            from kload.engine import knowledge

            state.history = history
            for want in parent.wants():
                state.inherit(knowledge.load(want, project))
    return state


def _confirm_rewrite(state: ContextState, firing: HookCall, host: str) -> list[dict[str, Any]]:
    """Our own record proves nothing, as another hook may displace a rewrite. Only the transcript does."""
    pending = state.unconfirmed
    records = []
    if not state.known:
        records.append(ledger.record(host, firing, ledger.ADOPTION, of=pending["record"]))
    reader = registry.transcripts(host) if firing.transcript else None
    texts = reader.texts(firing.transcript) if reader else None
    pending["looks"] = pending.get("looks", 0) + 1
    give_up = time.monotonic() + _FLUSH_SECONDS
    while reader and not texts and pending["looks"] >= _LOOKS and time.monotonic() < give_up:
        time.sleep(0.05)
        texts = reader.texts(firing.transcript)
    if reader and not texts and pending["looks"] < _LOOKS:
        held = [state.has[identity] for identity in pending["identities"] if identity in state.has]
        files = [(each["name"], each["path"]) for each in held if each["path"]]
        if files and not state.known and firing.channel("append"):
            state.outbox.append({"text": render.rewrite_notice(files), "records": []})
        return records
    state.unconfirmed = {}
    if reader and not any(whole for _, whole in proof.sightings(pending["proof"], texts or [])):
        state.lose(pending["identities"])
        if texts:
            verdicts = evidence.displaced(len(pending["identities"]))
            records.append(
                ledger.record(host, firing, ledger.RECEIPT, of=pending["record"], verdicts=verdicts)
            )
    return records
