"""One event in one context: what it wants, less what it has, on the channels that the event offers.

Nothing here writes a file, so `kload why` runs the very code that delivers.
"""

from __future__ import annotations

import os
import time

from kload.engine import Budget, Cost, Decision, ledger, sources
from kload.model import FAILURES, BatchEnd, Prompt, SkillLoad, Start, Stop
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from kload.engine.context import Attempt, Context
    from kload.model import Event, HookCall, Want
    from kload.project import Project
    from kload.rules.requirements import Review
    from kload.rules.work import Work

_HEADING_CHARACTERS = 500


def decide(
    call: HookCall,
    context: Context,
    project: Project,
    named: Collection[str] | None = None,
    history: Sequence[str] = (),
    work: Work | None = None,
) -> Decision:
    """Under `trigger: "explicit"`, `named` has the agents and skills that the user has just named.

    `history` has the texts that a forked subagent starts with. Without the session's `work`, no rule comes at
    a command or at the finish.
    """
    entries = _note_of_compaction(call, context, project)
    events = context.events_of(call)
    context = context.after(call, project.profile, time.time())
    context = _without_what_the_host_restores(call, context, project)
    raised = _raised(events, call, context, project, named)
    entries += _notes_of_unfound(events, call, context, project)
    review = None if work is None else sources.review(call, work, context.situation(call), project)
    if review:
        raised += [want.replace(moment=call.events[-1].kind) for want in review.wants]
    context = context.without_launch_wants().wanting(raised)
    if context.assumed and call.session:
        from kload.engine import assumptions

        checked = assumptions.checked(call, context, project)
        context, entries = checked.context, entries + checked.entries
    decision = _for_wants(raised, call, context.without_stranded_copies(), project, history)
    decision = decision.replace(entries=entries + decision.entries)
    return _with_review(decision, review, call, project) if review else decision


def _for_wants(
    raised: list[Want], call: HookCall, context: Context, project: Project, history: Sequence[str]
) -> Decision:
    # The commands at the end of a batch are there to print what is queued.
    if not call.channels or (context.outbox.parts and call.event(BatchEnd)):
        return Decision(context)
    guarding = [want for want in raised if want.guards] if call.channel("deny") else []
    if call.event(Stop) and not guarding:
        return Decision(context)  # nothing else is worth another request

    context, due = _due(call, context, raised, project)
    invoked = _invoked(call, raised)
    if not (due or invoked or guarding):
        return Decision(context)

    from kload.engine.deliver import deliver

    return deliver(call, context, project, due, invoked, guarding, history)


def _with_review(decision: Decision, review: Review, call: HookCall, project: Project) -> Decision:
    """A requirement is followed or skipped only by a call that goes ahead."""
    if decision.reply.deny:
        return decision.replace(work=review.if_turned_back)
    entries, context = decision.entries, decision.context
    if review.checks:
        entry = context.entry(project.profile.name, call)
        entries += (entry.replace(checks=review.checks),)
    return decision.replace(
        entries=entries, work=review.if_passed, checks=review.checks, awaits_result=review.awaits_result
    )


def _note_of_compaction(call: HookCall, context: Context, project: Project) -> tuple[ledger.Entry, ...]:
    start = call.event(Start)
    if start and start.cause == "compacted" and (context.held or context.covered):
        return (context.entry(project.profile.name, call, kind="compaction"),)
    return ()


def _without_what_the_host_restores(call: HookCall, context: Context, project: Project) -> Context:
    """A compaction may bring the host's own copy of a rule that we had to send before it."""
    start = call.event(Start)
    if not (start and start.cause == "compacted"):
        return context
    situation, lapsed = context.situation(call), []
    for want in context.wanted.values():
        todays = sources.as_of_today(want, situation, project) if want.causes and want.path else []
        # The same name at another path is the same rule in another worktree.
        lifetimes = {each.lifetime for each in todays if each.key == want.key or each.name == want.name}
        if lifetimes == {"until compaction"}:
            lapsed.append(want.key)
    return context.forgetting(lapsed)


def _notes_of_unfound(
    events: tuple[Event, ...], call: HookCall, context: Context, project: Project
) -> tuple[ledger.Entry, ...]:
    items = [ledger.item(each) for each in sources.unfound(events, context.situation(call), project)]
    return (context.entry(project.profile.name, call, items),) if items else ()


def _raised(
    events: tuple[Event, ...],
    call: HookCall,
    context: Context,
    project: Project,
    named: Collection[str] | None,
) -> list[Want]:
    raised = sources.wants(events, context.situation(call), project)
    if not any(want.owner and want.moment == "start" for want in raised):
        raised += context.from_launch
    return [want for want in raised if not project.mute_on(want) and _is_asked_for(want, call, named)]


def _is_asked_for(want: Want, call: HookCall, named: Collection[str] | None) -> bool:
    """Typing a skill, or starting the session as an agent, names it too."""
    if named is None or want.owner is None or want.owner.label in named:
        return True
    skill = call.event(SkillLoad)
    if want.moment == "skill":
        return skill is not None and skill.typed
    return want.moment == "start" and not call.agent_id


def _invoked(call: HookCall, raised: list[Want]) -> list[Want]:
    """The files of an agent or skill that is called on now. They are reported even if already there."""
    start = call.event(Start)
    carries_on = start is not None and start.cause in ("resumed", "pruned")
    return [want for want in raised if want.owner and not (carries_on and want.moment == "start")]


def _due(
    call: HookCall, context: Context, raised: list[Want], project: Project
) -> tuple[Context, list[Want]]:
    """The wants that are new, lost or edited, or that had no room and may have now."""
    between_turns = bool(call.event(Start) or call.event(Prompt))
    just_raised = {want.key for want in raised}
    due, earlier_rules = [], []
    for key, want in context.wanted.items():
        last = context.attempts.get(key)
        if last and not _needs_another_try(want, last, call, context, project, between_turns=between_turns):
            continue
        if last and want.hosts_lines and last.stamp not in ("", files.stamp(last.path)):
            want = want.replace(hosts_lines=())  # the host's lines are those of an earlier version
        if key in just_raised or not (want.causes or want.source == "rules"):
            due.append(want)
        elif between_turns or key not in context.dormant:
            earlier_rules.append(want)
    if earlier_rules:
        applying = _still_applying(earlier_rules, call, context, project)
        context = context.with_dormant(want.key for want in earlier_rules).wanting(applying)
        order = {key: position for position, key in enumerate(context.wanted)}
        due = sorted(due + applying, key=lambda want: order[want.key])
    return context, [want for want in due if _may_be_sent(want, project)]


def _may_be_sent(want: Want, project: Project) -> bool:
    return (want.source != "declared" or project.injects) and not project.mute_on(want)


def _needs_another_try(
    want: Want, last: Attempt, call: HookCall, context: Context, project: Project, *, between_turns: bool
) -> bool:
    if want.withheld:
        return False
    if last.status in FAILURES and not last.characters:
        return between_turns  # it could not be read
    if last.path and (not last.stamp or last.stamp != files.stamp(last.path)):
        return True
    if last.status != "held":
        return last.identity not in context.held
    queued = len(context.outbox.parts)
    rooms = [
        each.capacity * (each.parts - queued) for each in call.channels if each.kind != "deny" or want.guards
    ]
    if last.characters + _HEADING_CHARACTERS > max(rooms, default=0):
        return False
    cost = Cost(last.source, last.bytes, last.characters)
    return not Budget.left_in(context, project).objection(cost, is_incidental=want.is_incidental)


def _still_applying(wants: list[Want], call: HookCall, context: Context, project: Project) -> list[Want]:
    """Of rules that fired earlier: those that still apply, and the successors of those that have moved.

    The others stay wanted, since they may only be missing from the branch that is checked out.
    """
    situation = context.situation(call)
    found: dict[str, Want] = {}
    for want in wants:
        todays = {each.key: each for each in sources.as_of_today(want, situation, project)}
        if want.key in todays:
            today = todays[want.key]
            found[want.key] = want.replace(text=today.text, note=today.note)
            if today.withheld != want.withheld:
                found[want.key] = today.replace(moment=want.moment, guards=False)
            # An edit may add an import, or take out the text of a file beside it that it stood in for.
            for key, other in todays.items() if want.key in context.attempts else ():
                if key not in context.wanted and (other.causes, other.note) == (today.causes, today.note):
                    found[key] = other.replace(moment=want.moment, guards=False)
            continue
        may_be_renamed = bool(want.path) and not os.path.lexists(want.path)
        for key, other in todays.items():
            # The same name at another path is the same rule in another worktree.
            if (may_be_renamed or other.name == want.name) and key not in context.wanted and not other.native:
                found[key] = other.replace(moment=want.moment, guards=False)
    return list(found.values())
