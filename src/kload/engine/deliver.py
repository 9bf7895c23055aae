"""Something is due: read it, plan it, and carry the plan into the context, the reply and the ledger."""

from __future__ import annotations

import time

from kload.engine import Decision, ledger, plan, read
from kload.engine.context import Rewrite
from kload.engine.message import guard_preface
from kload.engine.multipart import Part
from kload.model import AfterTool, BeforeTool, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kload.engine.context import Context
    from kload.engine.message import Message
    from kload.model import Document, HookCall, Want
    from kload.project import Project


def deliver(
    call: HookCall,
    context: Context,
    project: Project,
    due: list[Want],
    invoked: list[Want],
    guarding: list[Want],
    history: Sequence[str],
) -> Decision:
    wants = {want.key: want for want in due + invoked}
    documents = [read.document(want, project) for want in wants.values()]
    # A rule lives in its file, so one that has just gone is no failure.
    documents = [each for each in documents if each.status != "missing" or each.want.source != "rules"]
    context = context.having_read(documents).holding(found_in(history, documents))
    invoked_keys, guarded_keys = {want.key for want in invoked}, {want.key for want in guarding}
    made = plan.make(documents, context, call, project, invoked=invoked_keys, guarded=guarded_keys)

    decision = Decision(context, documents=made.documents, news=made.news, overflowed=made.overflowed)
    decision = decision.replace(
        reply=decision.reply.replace(deny=_denial_for_unread(guarding, context, call))
    )
    turned_back = bool(decision.reply.deny) or any(each.channel.kind == "deny" for each in made.messages)
    unsent = [each for each in made.news if each.status != "sent" and each.want.lifetime != "once"]
    entry = context.entry(project.profile.name, call, list(map(ledger.item, unsent)))
    if unsent:
        decision = decision.replace(entries=(entry,))
    for message in made.messages:
        decision = _carry(message, decision, call, project, turned_back=turned_back)

    # A copy counts as held, so that it is not read again at every event.
    copies = [each for each in made.documents if each.status == "already" and each.path]
    present = [each for each in made.documents if each.status == "native"]
    present += [each for each in copies if each.is_copy or each.identity not in decision.context.held]
    context = decision.context.holding(present)
    context = context.having_tried(made.documents, entry.id, [each.want.key for each in unsent])
    may_guard = guarding or any(each.want.may_guard for each in made.documents)
    if may_guard and isinstance(call.events[-1], (BeforeTool, AfterTool)):
        rules = [each for each in made.documents if each.status == "sent" and each.want.source == "rules"]
        sent = [each.identity for each in rules if each.path or each.want.guards]
        context = context.guarding(call, sent, time.time(), turned_back=turned_back)
    declared = [each for each in made.news if each.want.owner]
    reply = decision.reply.replace(total=len(declared), loaded=sum(not each.failed for each in declared))
    text = "\n".join(part for message in made.messages for part in message.parts)
    return decision.replace(context=context, reply=reply, text=text)


def found_in(history: Sequence[str], documents: Sequence[Document]) -> list[Document]:
    """Those that a forked subagent has from its parent."""
    return [each for each in documents if each.text and any(each.text.strip() in text for text in history)]


def _denial_for_unread(guarding: list[Want], context: Context, call: HookCall) -> str:
    """For a call whose rules went out earlier in the same reply."""
    unread = []
    for want in guarding:
        last = context.attempts.get(want.key)
        if last and context.guard and last.identity in context.guard.unread:
            unread.append(want)
    if not unread:
        return ""
    return guard_preface(unread, call) + "They come with another result of this same reply."


def _carry(
    message: Message, decision: Decision, call: HookCall, project: Project, *, turned_back: bool
) -> Decision:
    """Appended text is queued. On any other channel, the first part is this command's own reply."""
    channel, reply = message.channel, decision.reply
    documents = [each.document for each in message.carried]
    context = decision.context.holding(documents, channel)
    timing = ""
    if call.written:
        timing = "before the write" if turned_back else "after the write"
    elif turned_back and (call.event(BeforeTool) or call.event(Stop)):
        timing = "turned back"
    proofs = [ledger.proof_of(text, channel) for text in message.parts]
    parts = []
    for number, text in enumerate(message.parts):
        items = []
        for each in message.carried:
            if each.parts[-1] == number:
                items.append(
                    ledger.item(each.document, [proofs[n] for n in each.parts], channel.name, timing)
                )
        parts.append(Part(text, (context.entry(project.profile.name, call, items),) if items else ()))
    if channel.kind == "append":
        return decision.replace(context=context.queueing(parts))

    first = parts[0]
    context = context.queueing(parts[1:])
    if channel.kind == "deny":
        reply = reply.replace(deny=first.text)
    elif channel.kind == "standing":
        context = context.with_standing(first.text)
    else:
        reply = reply.replace(rewrite=first.text)
        if first.entries:
            identities = tuple(document.identity for document in documents)
            context = context.with_rewrite(Rewrite(proofs[0], first.entries[0].id, identities))
    return decision.replace(context=context, reply=reply, entries=decision.entries + first.entries)
