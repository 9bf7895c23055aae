"""Read what is due, plan it, and carry the plan into the state, the reply and the ledger's records."""

from __future__ import annotations

import os

from kload import model
from kload.engine import due, guard, knowledge, ledger, plan, proof

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.engine.budget import Budget
    from kload.engine.deciding import Decision
    from kload.engine.message import Message
    from kload.model import Want


def send(
    decision: Decision, wants: list[Want], budget: Budget, invoked: set[str], guarding: list[Want]
) -> None:
    firing, state, project = decision.firing, decision.state, decision.project
    documents = [knowledge.load(want, project) for want in wants]
    # A rule lives in its file, so one that has just gone is no failure.
    documents = [d for d in documents if d.status != "missing" or d.want.source != "rules"]
    for document in documents:
        state.follow_rename(document)
        state.inherit(document)
        due.reopen_if_edited(document, state)
    guarded = {want.key for want in guarding}
    made = decision.plan = plan.make(
        documents, state, firing, budget, project, invoked=invoked, guarded=guarded
    )
    _hold_write(decision, guarding)
    turned_back = bool(made.message("deny") or decision.reply.deny)
    unsent = [d for d in made.news if d.status != "sent" and not d.want.fleeting]
    if unsent:
        decision.records.append(decision.record(_moment(decision), documents=list(map(ledger.entry, unsent))))
    for message in made.messages:
        _carry(decision, message, turned_back)
    for document in made.documents:
        if document.status == "native":
            state.add(document, None)
        due.settle(document, state)
    declared = [d for d in made.news if d.want.owner]
    decision.reply.total = len(declared)
    decision.reply.loaded = sum(d.status not in model.FAILURES for d in declared)
    if (project["guardWrites"] or guarding) and _moment(decision) in ("before tool", "after tool"):
        sent = [d.identity for d in made.documents if d.status == "sent" and d.want.source == "rules"]
        guard.note(state, firing, sent, denied=turned_back)


def _moment(decision: Decision) -> str:
    return decision.firing.events[-1].kind


def _hold_write(decision: Decision, guarding: list[Want]) -> None:
    """Turn back a write whose rules went out earlier in the same reply."""
    state = decision.state
    settled = [(want, state.settled[want.key]) for want in guarding if want.key in state.settled]
    if names := [want.name for want, last in settled if guard.unread(state, last["identity"])]:
        decision.reply.deny = plan.guard_preface(names) + "They come with another result of this same reply."


def _carry(decision: Decision, message: Message, turned_back: bool) -> None:
    state, reply, channel = decision.state, decision.reply, message.channel
    proofs = [proof.of(part, channel) | {"id": os.urandom(4).hex()} for part in message.parts]
    writes = any(t.how == "write" for event in decision.firing.events for t in event.touches)
    timing = ("before the write" if turned_back else "after the write") if writes else ""
    finished: list[list[dict[str, Any]]] = [[] for _ in message.parts]
    for document, indexes in message.carried:
        state.add(document, channel)
        parts = [proofs[index] for index in indexes]
        finished[indexes[-1]].append(ledger.entry(document, channel=channel.name, timing=timing, parts=parts))
    records = [
        [decision.record(_moment(decision), documents=entries)] if entries else [] for entries in finished
    ]
    # Whoever prints a document's last part records it as sent.
    queued = [{"text": text, "records": r} for text, r in zip(message.parts, records, strict=True)]
    if channel.kind == "append":
        state.outbox += queued
        return
    state.outbox += queued[1:]
    decision.records += records[0]
    if channel.kind == "deny":
        reply.deny = message.parts[0]
    elif channel.kind == "standing":
        state.standing = f"{state.standing}\n{message.parts[0]}" if state.standing else message.parts[0]
    else:
        reply.rewrite = message.parts[0]
        if records[0]:
            identities = [document.identity for document, _ in message.carried]
            state.unconfirmed = {"proof": proofs[0], "record": records[0][0]["id"], "identities": identities}
