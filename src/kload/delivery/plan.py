"""Which documents go now, and by which channel. A pure function of documents, state, channels and budget."""

from __future__ import annotations

from kload import model
from kload.delivery import due, render
from kload.delivery.message import Message, Slot
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.delivery.budget import Budget
    from kload.delivery.context import ContextState
    from kload.model import Document, Firing
    from kload.settings import Settings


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
    firing: Firing,
    budget: Budget,
    settings: Settings,
    *,
    invoked: set[str],
    guarded: set[str],
) -> Plan:
    """Wants in `invoked` are reported even if nothing changed; those in `guarded` stop a write."""
    plan = Plan()
    documents.sort(key=lambda d: (model.SOURCES.index(d.want.source), d.want.priority))
    going, twins = _admit(documents, state, budget, settings)

    def is_news(document: Document) -> bool:
        if document.status == model.ALREADY and document.want.moment == model.START:
            return any(document is twin for twin, _ in twins)
        return document.want.key in invoked or due.is_news(document, state)

    shown_only = [d for d in documents if d.want.source == model.DECLARED and not settings.injects]
    others = [d for d in documents if d.status != model.OK and d not in shown_only and is_news(d)]
    told = {key for key, last in state.settled.items() if last["status"] == model.HELD} - invoked
    routes = _routes(going, others, state, firing, settings, guarded)
    naming = _naming_slot(routes, opening=firing.event(model.START) is not None)
    next_takes_all = firing.later is not None and firing.later.kind == model.STANDING
    for slot, routed in routes:
        if next_takes_all and slot.channel.kind == model.APPEND and not slot.message(routed, [], settings):
            routed = []
        message = slot.fill(routed, others if slot is naming else [], settings, told)
        plan.overflowed |= len(message.carried) < len(routed)
        for document, _ in message.carried:
            document.status = model.SENT
        if message.parts:
            plan.messages.append(message)
    for twin, first in twins:
        if first.status != model.SENT:
            twin.status, twin.detail = first.status, first.detail
    # What no channel of this event could take, or name, waits for the next.
    waiting = [d for d in documents if d.status == model.OK] + ([] if naming else others)
    plan.documents = [d for d in documents if d in shown_only or d not in waiting]
    plan.news = [d for d in plan.documents if is_news(d)]
    return plan


def _admit(
    documents: list[Document], state: ContextState, budget: Budget, settings: Settings
) -> tuple[list[Document], list[tuple[Document, Document]]]:
    """Those that need sending and have room; and each repeat of one of them, with the one that it repeats."""
    going: dict[str, Document] = {}
    twins = []
    native = {d.identity for d in documents if d.want.native}
    for document in documents:
        want, identity = document.want, document.identity
        if document.status != model.OK or (want.source == model.DECLARED and not settings.injects):
            continue
        if want.fleeting and any(key.partition(":")[2] in going for key in want.covers):
            document.status = model.ALREADY  # it points to a file that goes whole
        elif want.fleeting:
            going[want.key] = document
        elif state.holds(document):
            document.status = model.ALREADY
        elif identity in native:
            document.status = model.NATIVE
        elif identity in going:
            document.status = model.ALREADY
            twins.append((document, going[identity]))
        elif objection := budget.objection(want.source, document.size):
            outdated = "; the version that was sent earlier is out of date" if identity in state.has else ""
            document.status, document.detail = model.HELD, objection + outdated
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
    firing: Firing,
    settings: Settings,
    guarded: set[str],
) -> list[tuple[Slot, list[Document]]]:
    if rewrite := firing.channel(model.REWRITE):
        ending = render.TASK_SEPARATOR[1:]
        return [(Slot(rewrite, 1, ending=ending), going)]
    routes = []
    append = firing.channel(model.APPEND)
    slot = Slot(append, append.parts - len(state.outbox) if append.parts > 1 else 1) if append else None
    if standing := firing.channel(model.STANDING):
        # Once a context has its standing text, only the user's explicit wish may change it.
        opening = firing.event(model.START) is not None and not state.standing
        routed = [d for d in going if d.want.standing or (opening and d.want.moment == model.START)]
        routed = going if len(firing.channels) == 1 else routed
        routes.append((Slot(standing, 1), routed))
        going = [d for d in going if d not in routed]
    if denial := _denial(going, others, firing, slot, settings, guarded):
        routes.append(denial)
        going = [d for d in going if d not in denial[1]]
    return [*routes, (slot, going)] if slot else routes


def _denial(
    going: list[Document],
    others: list[Document],
    firing: Firing,
    append: Slot | None,
    settings: Settings,
    guarded: set[str],
) -> tuple[Slot, list[Document]] | None:
    deny = firing.channel(model.DENY)
    if deny is None:
        return None
    if rules := [d for d in going if d.want.key in guarded]:
        slot = Slot(deny, deny.parts, guard_preface([d.want.name for d in rules]))
        # Rules too large for the denial may still go beside it; with no room at all, the write goes ahead.
        if slot.message(rules, [], settings) or not (append and append.message(rules, [], settings)):
            return (slot, rules) if any(slot.message([d], [], settings) for d in rules) else None
        return slot, []
    declared = [d for d in going if d.want.source == model.DECLARED]
    gentler = append or (Slot(firing.later, firing.later.parts) if firing.later else None)
    if firing.event(model.SKILL) and declared and not (gentler and gentler.message(going, others, settings)):
        slot = Slot(deny, 1, render.SKILL_PREFACE)
        return (slot, declared) if any(slot.message([d], [], settings) for d in declared) else None
    return None


def guard_preface(names: list[str]) -> str:
    return render.GUARD_PREFACE.format(names=one_line(", ".join(names), 1000))


def _naming_slot(routes: list[tuple[Slot, list[Document]]], *, opening: bool) -> Slot | None:
    """Where failures are named: beside the files, if any go. They never change standing text alone."""
    passing = [(slot, routed) for slot, routed in routes if slot.channel.kind != model.STANDING]
    carrying = [slot for slot, routed in passing if routed]
    standing = [slot for slot, routed in routes if routed or opening]
    return next(iter(carrying or [slot for slot, _ in passing] or standing), None)
