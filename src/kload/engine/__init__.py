"""payload → events → wants → documents → plan → reply.

`decide` works all that out and writes nothing; `commit.run` gives it state and makes it happen. `kload why`
calls `simulate`, which is the same `decide` on a blank context.
"""

from __future__ import annotations

from kload.engine import announcing
from kload.engine.context import ContextState
from kload.engine.deciding import Decision, begin, deliver, raise_wants
from kload.model import Event, HookCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project


def decide(firing: HookCall, state: ContextState, main: ContextState, project: Project) -> Decision:
    """`state` is changed in memory to what it will be. `main` is that of the session's main thread."""
    if firing.event("spawn") or firing.event("skill"):
        from kload.engine import spawning

        if launch := spawning.launch_of(firing, project):
            return spawning.decide(launch, firing, main, project)
    decision = Decision(firing, state, project)
    events = begin(decision)
    wants = raise_wants(decision, events)
    deliver(decision, announcing.permitted(wants, firing, main, project))
    announcing.report(decision, main)
    return decision


def simulate(
    project: Project,
    events: tuple[Event, ...],
    agent: str = "",
    subagent: bool = False,
    state: ContextState | None = None,
) -> Decision:
    """What a context, by default a new one, would get for these events, by the host's roomiest channel."""
    channels = project.profile.channels
    appending = [channel for channel in channels if channel.kind == "append"]
    roomiest = max(appending or channels, key=lambda channel: channel.capacity * channel.parts)
    agent_id = "child" if subagent else ""
    firing = HookCall(
        events, session="", cwd=project.cwd, agent_id=agent_id, agent=agent, channels=(roomiest,)
    )
    return decide(firing, state or ContextState(), announcing.all_mentioned(), project)


def forecast(project: Project, kind: str, name: str, caller: ContextState | None = None) -> Decision:
    """What launching this "agent", or loading this "skill" into the caller's context, would give."""
    if kind == "skill":
        state = caller.copy() if caller else ContextState()
        state.known, state.outbox = True, []
        return simulate(project, (Event("skill", name=name),), state=state)
    channels = {channel.kind: channel for channel in reversed(project.profile.channels)}
    if "rewrite" not in channels:
        return simulate(project, (Event("start", cause="new"),), name, subagent=True)
    firing = HookCall(
        (Event("spawn", name=name),),
        session="",
        cwd=project.cwd,
        channels=(channels["rewrite"],),
        later=channels["append"] if project.profile.needs_inject else None,
    )
    return decide(firing, ContextState(), announcing.all_mentioned(), project)
