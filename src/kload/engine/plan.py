"""Which documents go now, and by which channel. A pure function of documents, context, call and project."""

from __future__ import annotations

from kload.engine import Budget, Cost, message
from kload.engine.message import Offer
from kload.model import SOURCES, SkillLoad, Start
from kload.record import Record
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from kload.engine.context import Context
    from kload.engine.message import Message
    from kload.model import Document, HookCall
    from kload.project import Project


class Plan(Record):
    documents: tuple[Document, ...]  # all that this event settles, in the order of the budget
    news: tuple[Document, ...]  # those to report and record
    messages: tuple[Message, ...]
    overflowed: bool  # a channel, not the budget, held something back


class _Route(Record):
    offer: Offer
    documents: Sequence[Document]


def make(
    documents: Sequence[Document],
    context: Context,
    call: HookCall,
    project: Project,
    *,
    invoked: Collection[str],
    guarded: Collection[str],
) -> Plan:
    """Wants with a key in `invoked` are reported even if nothing changed; those in `guarded` stop a call."""
    ordered = sorted(documents, key=lambda each: (SOURCES.index(each.want.source), each.want.priority))
    outcomes, repeats = _admitted(ordered, context, project)

    def is_news(document: Document) -> bool:
        if document.status == "already" and document.want.moment == "start":
            return document.want.key in repeats
        return document.want.key in invoked or context.is_news(document)

    sendable = [each for each in outcomes.values() if not _is_display_only(each, project)]
    going = [each for each in sendable if each.status == "ok"]
    named = [each for each in sendable if each.status != "ok" and not each.is_skipped and is_news(each)]
    routes = _routes(going, named, context, call, project, guarded)
    naming = _route_for_names(routes, at_start=bool(call.event(Start)))
    told = {key for key, last in context.attempts.items() if last.status == "held" and key not in invoked}
    # The model has no file to open in place of the map, so a map with no room here waits, unnamed.
    waiting = {each.want.key for each in going if each.want.source == "map"}

    messages = []
    for route in routes:
        filled = route.offer.filled(
            _due_now(route, call, project), named if route is naming else [], project, told | waiting
        )
        held = [each for each in filled.left_over if each.want.key not in waiting]
        for document in (*held, *(each.document for each in filled.carried)):
            outcomes[document.want.key] = document
        messages.append(filled)
    for key, first_key in repeats.items():
        first = outcomes[first_key]
        if first.status != "sent":
            outcomes[key] = outcomes[key].replace(status=first.status, detail=first.detail, original="")

    # What no channel of this event could take, or name, waits for the next.
    unnamed = set() if naming else {each.want.key for each in named}
    settled = []
    for key, document in outcomes.items():
        if _is_display_only(document, project) or not (document.status == "ok" or key in unnamed):
            settled.append(document)
    return Plan(
        documents=tuple(settled),
        news=tuple(filter(is_news, settled)),
        messages=tuple(each for each in messages if each.parts),
        overflowed=any(each.left_over for each in messages),
    )


def _is_display_only(document: Document, project: Project) -> bool:
    return document.want.source == "declared" and not project.injects


def _admitted(
    documents: list[Document], context: Context, project: Project
) -> tuple[dict[str, Document], dict[str, str]]:
    """By key: each document, still "ok" if it is to be sent; and for a repeat, the key that it repeats."""
    budget = Budget.left_in(context, project)
    native = {document.identity for document in documents if document.want.native}
    going: dict[str, str] = {}  # keys, by identity
    # By essence: the documents that go now, or that the host loads now; and those of earlier events.
    texts = {each.essence: each for each in documents if each.want.native}
    held_texts = {held.essence: held for held in context.held.values()}
    outcomes, repeats = {}, {}
    for document in documents:
        want, identity = document.want, document.identity
        text = document.essence if want.source == "rules" else ""  # a declared file is always given whole
        if document.status != "ok" or _is_display_only(document, project):
            pass
        elif want.lifetime == "once":
            if any(key.removeprefix(f"{want.source}:") in going for key in want.covers):
                document = document.replace(status="already")  # it points to a file that goes whole
        elif context.holds(document):
            document = document.replace(status="already")
        elif identity in native:
            document = document.replace(status="native", detail=want.detail)
        elif identity in going:
            document = document.replace(status="already")
            repeats[want.key] = going[identity]
        elif text and text in texts:
            original = texts[text].want
            fired_together = {each.path for each in original.causes} & {each.path for each in want.causes}
            document = _as_copy(document, original.name, "" if fired_together else original.note)
            if not original.native and document.original:
                repeats[want.key] = original.key
        elif text and text in held_texts:
            document = _as_copy(document, held_texts[text].name, held_texts[text].note)
        else:
            document = _charged(document, budget, is_update=identity in context.held)
            if document.status == "ok":
                going[identity] = want.key
                texts[document.essence] = document
        outcomes[want.key] = document
    return outcomes, repeats


def _as_copy(document: Document, original: str, its_note: str) -> Document:
    """The model is told where the original applies, so it must learn of a copy for other files."""
    if its_note in ("", document.want.note):
        return document.replace(
            status="already", original=original, detail=f"it has the same text as {original}"
        )
    text = f"The text of {one_line(original)} applies here too.\n"
    return document.replace(text=text, size=len(text.encode("utf-8", "replace")), shortened="")


def _charged(document: Document, budget: Budget, *, is_update: bool) -> Document:
    want, cost = document.want, Cost.of(document)
    objection = budget.objection(cost, is_incidental=want.is_incidental)
    if objection:
        outdated = "; the version that was sent earlier is out of date" if is_update else ""
        # A model that is told of a listed skill would open it, and maxTokens would protect nothing.
        is_skipped = want.is_listed and budget.exceeds_tokens(cost)
        return document.replace(status="held", detail=objection + outdated, is_skipped=is_skipped)
    budget.spend(cost)
    if is_update:
        return document.replace(detail="This replaces the version that you were given earlier.")
    return document


def _routes(
    going: list[Document],
    named: list[Document],
    context: Context,
    call: HookCall,
    project: Project,
    guarded: Collection[str],
) -> list[_Route]:
    rewrite, standing, append = call.channel("rewrite"), call.channel("standing"), call.channel("append")
    if rewrite:
        return [_Route(Offer(rewrite, 1, ending=message.TASK_SEPARATOR[1:]), going)]
    appending = None
    if append:
        appending = Offer(append, append.parts - len(context.outbox.parts) if append.parts > 1 else 1)
    routes = []
    if standing:
        routes.append(_Route(Offer(standing, 1), _for_standing(going, context, call)))
        going = _without(going, routes[-1].documents)
    denial = _denial(going, named, call, appending, project, guarded)
    if denial:
        routes.append(denial)
        going = _without(going, denial.documents)
    if appending:
        routes.append(_Route(appending, going))
    return routes


def _without(documents: list[Document], taken: Sequence[Document]) -> list[Document]:
    keys = {document.want.key for document in taken}
    return [document for document in documents if document.want.key not in keys]


def _for_standing(going: list[Document], context: Context, call: HookCall) -> list[Document]:
    """Once a context has its standing text, only the user's wish or the lack of a choice changes it."""
    if len(call.channels) == 1:
        return going
    is_first = bool(call.event(Start)) and not context.standing
    return [each for each in going if each.want.standing or (is_first and each.want.moment == "start")]


def _denial(
    going: list[Document],
    named: list[Document],
    call: HookCall,
    appending: Offer | None,
    project: Project,
    guarded: Collection[str],
) -> _Route | None:
    """A call is turned back for a guarded rule, or where nothing gentler can hold a skill's files."""
    deny = call.channel("deny")
    if deny is None:
        return None
    rules = [each for each in going if each.want.key in guarded]
    # A command or a stop is held even for a rule that cannot be sent, so that the model can read the file.
    unsent = [
        each for each in named if each.want.key in guarded and each.failed and not each.want.is_for_write
    ]
    if rules or unsent:
        offer = Offer(deny, deny.parts, message.guard_preface([each.want for each in rules + unsent], call))
        if deny.drops_appended:
            return _Route(offer, []) if appending and appending.takes(rules, project) else None
        if not offer.takes(rules, project) and appending and appending.takes(rules, project):
            return _Route(offer, [])  # too large for the denial, they go beside it
        if unsent or not all(each.want.is_for_write for each in rules):
            return _Route(offer, rules)
        return _if_any_fits(offer, rules, project)
    declared = [each for each in going if each.want.source == "declared"]
    gentler = appending or (Offer(call.later, call.later.parts) if call.later else None)
    if call.event(SkillLoad) and declared and not (gentler and gentler.takes(going, project, named)):
        return _if_any_fits(Offer(deny, 1, message.SKILL_PREFACE), declared, project)
    return None


def _if_any_fits(offer: Offer, documents: list[Document], project: Project) -> _Route | None:
    """With no room at all, the call goes ahead."""
    return _Route(offer, documents) if any(offer.takes([each], project) for each in documents) else None


def _due_now(route: _Route, call: HookCall, project: Project) -> Sequence[Document]:
    """What is too large for this event waits, if standing text can take all of it before the next request."""
    can_wait = call.later and call.later.kind == "standing" and route.offer.channel.kind == "append"
    return [] if can_wait and not route.offer.takes(route.documents, project) else route.documents


def _route_for_names(routes: list[_Route], *, at_start: bool) -> _Route | None:
    """Where failures are named: beside the files, if any go. They alone never change standing text."""
    passing = [route for route in routes if route.offer.channel.kind != "standing"]
    carrying = [route for route in passing if route.documents]
    standing = [route for route in routes if route.documents or at_start]
    candidates = carrying or passing or standing
    return candidates[0] if candidates else None
