"""Which documents go now, and by which channel. A pure function of documents, state, channels and budget."""

from __future__ import annotations

from kload import model
from kload.engine import due, render
from kload.engine.message import Message, Slot
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.budget import Budget
    from kload.engine.context import ContextState
    from kload.model import Document, HookCall
    from kload.project import Project


class Plan:
    __slots__ = ("documents", "news", "messages", "overflowed")

    def __init__(self) -> None:
        self.documents: list[Document] = []  # all that this event settles, in the order of the budget
        self.news: list[Document] = []  # those to report and record
        self.messages: list[Message] = []
        self.overflowed = False  # a channel, not the budget, held something back

    def message(self, kind: str) -> Message | None:
        return next((message for message in self.messages if message.channel.kind == kind), None)


def make(
    documents: list[Document],
    state: ContextState,
    firing: HookCall,
    budget: Budget,
    project: Project,
    *,
    invoked: set[str],
    guarded: set[str],
) -> Plan:
    """Wants in `invoked` are reported even if nothing changed; those in `guarded` stop a write."""
    plan = Plan()
    documents.sort(key=lambda d: (model.SOURCES.index(d.want.source), d.want.priority))
    going, twins = _admit(documents, state, budget, project)

    def is_news(document: Document) -> bool:
        if document.status == "already" and document.want.moment == "start":
            return any(document is twin for twin, _ in twins)
        return document.want.key in invoked or due.is_news(document, state)

    shown_only = [d for d in documents if d.want.source == "declared" and not project.injects]
    others = [d for d in documents if d.status != "ok" and d not in shown_only and is_news(d)]
    told = {key for key, last in state.settled.items() if last["status"] == "held"} - invoked
    routes = _routes(going, others, state, firing, project, guarded)
    naming = _naming_slot(routes, opening=firing.event("start") is not None)
    next_takes_all = firing.later is not None and firing.later.kind == "standing"
    for slot, routed in routes:
        if next_takes_all and slot.channel.kind == "append" and not slot.message(routed, [], project):
            routed = []
        message = slot.fill(routed, others if slot is naming else [], project, told)
        plan.overflowed |= len(message.carried) < len(routed)
        for document, _ in message.carried:
            document.status = "sent"
        if message.parts:
            plan.messages.append(message)
    for twin, first in twins:
        if first.status != "sent":
            twin.status, twin.detail = first.status, first.detail
    # What no channel of this event could take, or name, waits for the next.
    waiting = [d for d in documents if d.status == "ok"] + ([] if naming else others)
    plan.documents = [d for d in documents if d in shown_only or d not in waiting]
    plan.news = [d for d in plan.documents if is_news(d)]
    return plan


def _admit(
    documents: list[Document], state: ContextState, budget: Budget, project: Project
) -> tuple[list[Document], list[tuple[Document, Document]]]:
    """Those that need sending and have room; and each repeat of one of them, with the one that it repeats."""
    going: dict[str, Document] = {}
    twins = []
    native = {d.identity for d in documents if d.want.native}
    for document in documents:
        want, identity = document.want, document.identity
        if document.status != "ok" or (want.source == "declared" and not project.injects):
            continue
        if want.fleeting and any(key.partition(":")[2] in going for key in want.covers):
            document.status = "already"  # it points to a file that goes whole
        elif want.fleeting:
            going[want.key] = document
        elif state.holds(document):
            document.status = "already"
        elif identity in native:
            document.status = "native"
        elif identity in going:
            document.status = "already"
            twins.append((document, going[identity]))
        elif objection := budget.objection(want.source, document.size):
            outdated = "; the version that was sent earlier is out of date" if identity in state.has else ""
            document.status, document.detail = "held", objection + outdated
        else:
            budget.spend(want.source, document.size)
            going[identity] = document
            if identity in state.has:
                document.detail = "This replaces the version that you were given earlier."
    return list(going.values()), twins


def _routes(
    going: list[Document],
    others: list[Document],
    state: ContextState,
    firing: HookCall,
    project: Project,
    guarded: set[str],
) -> list[tuple[Slot, list[Document]]]:
    if rewrite := firing.channel("rewrite"):
        ending = render.TASK_SEPARATOR[1:]
        return [(Slot(rewrite, 1, ending=ending), going)]
    routes = []
    append = firing.channel("append")
    slot = Slot(append, append.parts - len(state.outbox) if append.parts > 1 else 1) if append else None
    if standing := firing.channel("standing"):
        # Once a context has its standing text, only the user's explicit wish may change it.
        opening = firing.event("start") is not None and not state.standing
        routed = [d for d in going if d.want.standing or (opening and d.want.moment == "start")]
        routed = going if len(firing.channels) == 1 else routed
        routes.append((Slot(standing, 1), routed))
        going = [d for d in going if d not in routed]
    if denial := _denial(going, others, firing, slot, project, guarded):
        routes.append(denial)
        going = [d for d in going if d not in denial[1]]
    return [*routes, (slot, going)] if slot else routes


def _denial(
    going: list[Document],
    others: list[Document],
    firing: HookCall,
    append: Slot | None,
    project: Project,
    guarded: set[str],
) -> tuple[Slot, list[Document]] | None:
    deny = firing.channel("deny")
    if deny is None:
        return None
    if rules := [d for d in going if d.want.key in guarded]:
        slot = Slot(deny, deny.parts, guard_preface([d.want.name for d in rules]))
        # Rules too large for the denial may still go beside it; with no room at all, the write goes ahead.
        if slot.message(rules, [], project) or not (append and append.message(rules, [], project)):
            return (slot, rules) if any(slot.message([d], [], project) for d in rules) else None
        return slot, []
    declared = [d for d in going if d.want.source == "declared"]
    gentler = append or (Slot(firing.later, firing.later.parts) if firing.later else None)
    if firing.event("skill") and declared and not (gentler and gentler.message(going, others, project)):
        slot = Slot(deny, 1, render.SKILL_PREFACE)
        return (slot, declared) if any(slot.message([d], [], project) for d in declared) else None
    return None


def guard_preface(names: list[str]) -> str:
    return render.GUARD_PREFACE.format(names=one_line(", ".join(names), 1000))


def _naming_slot(routes: list[tuple[Slot, list[Document]]], *, opening: bool) -> Slot | None:
    """Where failures are named: beside the files, if any go. They never change standing text alone."""
    passing = [(slot, routed) for slot, routed in routes if slot.channel.kind != "standing"]
    carrying = [slot for slot, routed in passing if routed]
    standing = [slot for slot, routed in routes if routed or opening]
    return next(iter(carrying or [slot for slot, _ in passing] or standing), None)
