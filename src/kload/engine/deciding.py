"""The steps of one decision: take in the events, ask the sources, read what is due, and plan."""

from __future__ import annotations

import os

from kload import model
from kload.engine import due, ledger, sources
from kload.engine.budget import Budget
from kload.engine.sources import Scene
from kload.model import Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.engine.context import ContextState
    from kload.engine.plan import Plan
    from kload.model import Document, HookCall, Want
    from kload.project import Project


class Decision:
    __slots__ = ("firing", "state", "project", "scene", "plan", "reply", "records", "child", "child_parts")

    def __init__(self, firing: HookCall, state: ContextState, project: Project) -> None:
        self.firing = firing
        self.state = state
        self.project = project
        self.scene = Scene(project)
        self.plan: Plan | None = None  # None where nothing was due
        self.reply = Reply()  # but for appended text, which goes through the state's outbox
        self.records: list[dict[str, Any]] = []  # for the ledger
        self.child: ContextState | None = None  # a spawn's ticket
        self.child_parts: int | None = None  # for a spawn: how many parts the child's start will need

    @property
    def documents(self) -> list[Document]:
        return self.plan.documents if self.plan else []

    @property
    def news(self) -> list[Document]:
        return self.plan.news if self.plan else []

    @property
    def text(self) -> str:
        """All that the model gets, with the parts joined as hosts join them."""
        return "\n".join(
            part for message in (self.plan.messages if self.plan else ()) for part in message.parts
        )

    def record(self, event: str, **more: Any) -> dict[str, Any]:
        host, state = self.project.profile.name, self.state
        return ledger.record(host, self.firing, event, state.agent, state.epoch, **more)


def begin(decision: Decision) -> tuple[Event, ...]:
    """Bring the state up to date. A context that we meet midway, or under a new agent, gets a start."""
    firing, state = decision.firing, decision.state
    events = firing.events
    start = firing.event("start")
    if start:
        if start.cause == "compacted" and (state.has or state.covered):
            decision.records.append(decision.record(ledger.COMPACTION))
        state.start(start.cause, firing.intact)
    elif not state.known or firing.agent not in ("", state.agent):
        events = (Event("start", cause="resumed" if state.known else "new"), *events)
    if state.known and firing.agent not in ("", state.agent):
        state.forget(want.key for want in state.wants() if want.moment == "start" and want.owner)
    state.known, state.agent = True, firing.agent or state.agent
    if firing.event("prompt"):
        state.forget(key for key in state.wanted if key not in state.settled and _is_fleeting(state, key))
    if state.guard:
        from kload.engine import guard

        guard.release_if_replied(state, firing, decision.project.profile)
    return events


def _is_fleeting(state: ContextState, key: str) -> bool:
    return model.Want(*state.wanted[key]).fleeting


def raise_wants(decision: Decision, events: tuple[Event, ...]) -> list[Want]:
    state, project = decision.state, decision.project
    firing, has = decision.firing, {*state.has, *state.covered}
    decision.scene = Scene(project, state.agent, bool(firing.agent_id), has, firing.session)
    raised = sources.wants(events, decision.scene)
    if not any(want.owner and want.moment == "start" for want in raised):
        raised += [model.Want(*fields) for fields in state.fallback]
    state.fallback = []
    return [want for want in raised if not due.is_muted(want, project)]


def deliver(decision: Decision, raised: list[Want]) -> None:
    firing, state, project = decision.firing, decision.state, decision.project
    invoked = {want.key: want for want in raised if want.owner}
    if (start := firing.event("start")) and start.cause in ("resumed", "pruned"):
        invoked = {key: want for key, want in invoked.items() if want.moment != "start"}
    for want in raised:
        if want.fleeting and not want.text:
            state.cover(want.covers)
        else:
            state.want(want)
    # The commands at the end of a batch are there to print what is queued.
    if not firing.channels or (state.outbox and firing.event("batch end")):
        return
    budget = Budget(state, project.limit("maxContextBytes"), decision.scene.token_caps)
    passing = (channel for channel in firing.channels if channel.kind != "deny")
    capacity = max((c.capacity * (c.parts - len(state.outbox)) for c in passing), default=0)
    between_turns = any(event.kind in ("start", "prompt") for event in firing.events)
    wants: dict[str, Want] = {}
    just_raised = {want.key for want in raised}
    for want in due.wants(state, budget, capacity, retry_failures=between_turns):
        if want.key in just_raised or not (want.cause or want.source == "rules"):
            wants[want.key] = want
        elif between_turns or want.key not in state.dormant:
            wants |= {each.key: each for each in _as_of_today(want, decision)}
    wants = {key: want for key, want in wants.items() if _still_wanted(want, project)} | invoked
    guarding = [want for want in raised if want.guards] if firing.channel("deny") else []
    if wants or guarding:
        from kload.engine import sending

        sending.send(decision, list(wants.values()), budget, set(invoked), guarding)


def _as_of_today(want: Want, decision: Decision) -> list[Want]:
    """A rule that fired earlier, if it still applies; or else the rules that have taken its place.

    One that does not apply stays wanted, since it may only be missing from the branch that is checked out.
    """
    from kload.rules import rechecking

    state = decision.state
    todays = rechecking.todays(want, state.agent, bool(decision.firing.agent_id), decision.project)
    if want.key in todays:
        want.text = todays[want.key].text
        state.want(want)
        return [want]
    if want.key not in state.dormant:
        state.dormant.append(want.key)
    if not want.path or os.path.lexists(want.path):
        return []
    successors = [each for key, each in todays.items() if key not in state.wanted and not each.native]
    successors = [each for each in successors if each.cause == want.cause]
    for successor in successors:
        successor.moment = want.moment
        state.want(successor)
    return successors


def _still_wanted(want: Want, project: Project) -> bool:
    return (want.source != "declared" or project.injects) and not due.is_muted(want, project)
