"""A launch, decided for a child that does not exist yet."""

from __future__ import annotations

import os

from kload.declared import source as declared
from kload.engine import announcing
from kload.engine.context import ContextState
from kload.engine.deciding import Decision, begin, deliver, raise_wants
from kload.model import Event, HookCall, Want

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.profile import Channel
    from kload.project import Project

_SEVERAL_PARTS = 2  # all that matters is that one command will not do


def launch_of(firing: HookCall, project: Project) -> tuple[str, Event | None] | None:
    """The agent that this firing launches, if any, and the skill that it is forked to run."""
    if spawn := firing.event("spawn"):
        return spawn.name, None
    skill = firing.event("skill")
    if skill and project.profile.prefers_user_skills:
        definition, _ = declared.resolve("skill", skill.name, project)
        if definition and definition.fork_agent:
            return definition.fork_agent, skill
    return None


def decide(
    launch: tuple[str, Event | None], firing: HookCall, main: ContextState, project: Project
) -> Decision:
    """A forecast, where the child's own start can carry it all; else the rewritten task."""
    agent, skill = launch
    later = firing.later
    if skill and not later:
        later = next(channel for channel in project.profile.channels if channel.kind == "append")
    rewrite = firing.channel("rewrite")
    via = project["injectVia"] if project.profile.needs_inject else None
    if not agent and not rewrite:
        decision = Decision(firing, ContextState(), project)
        decision.child_parts = _SEVERAL_PARTS
        return decision
    forecast = _for_child(agent, skill, later, firing, main, project) if later else None
    overflowed = bool(forecast and forecast.plan and forecast.plan.overflowed)
    if forecast is None or (rewrite and (via == "prompt" or (overflowed and via != "context"))):
        decision = _for_child(agent, skill, rewrite, firing, main, project)
        decision.child_parts = _SEVERAL_PARTS if decision.plan and decision.plan.overflowed else 1
        decision.child = decision.state if decision.news else None
    else:
        decision = forecast
        # A start with nothing to send still counts if it has something to record, or a history to inherit.
        matters = bool(decision.news) or any(event.cause == "cloned" for event in firing.events)
        decision.child_parts = len(decision.state.outbox) or int(matters)
        decision.child, decision.records = _reminder(decision), []
    announcing.report(decision, main)
    if decision.child:
        decision.child.known, decision.child.announced = False, decision.state.announced
    return decision


def _for_child(
    agent: str,
    skill: Event | None,
    channel: Channel | None,
    firing: HookCall,
    main: ContextState,
    project: Project,
) -> Decision:
    spawn = firing.event("spawn") or Event("spawn", name=agent)
    child = HookCall(
        (Event("start", cause="new"), *([skill] if skill else []), spawn),
        session=firing.session,
        cwd=firing.cwd,
        agent_id="spawn-" + os.urandom(4).hex(),
        agent=agent,
        channels=(channel,) if channel else (),
    )
    decision = Decision(child, ContextState(), project)
    wants = raise_wants(decision, begin(decision))
    deliver(decision, announcing.permitted(wants, child, main, project))
    return decision


def _reminder(forecast: Decision) -> ContextState:
    """All that the child's start cannot work out by itself: what its task, or a forked skill, calls for."""
    ticket = ContextState()
    for want in forecast.state.wants():
        if want.moment in ("skill", "spawn"):
            ticket.want(want)
    # A child in a worktree of its own cannot see a definition that is not committed.
    for document in forecast.documents:
        if document.want.owner and document.want.moment == "start" and document.text:
            found = Want(*document.want.fields())
            found.path, found.by_project, found.moment = document.path, False, "spawn"
            ticket.fallback.append(found.fields())
    return ticket
