"""payload → events → wants → documents → plan → reply.

`decide` works all that out and writes nothing; `commit.run` gives it state and makes it happen. `kload why`
calls `simulate`, which is the same `decide` on a blank context.
"""

from __future__ import annotations

from kload import model
from kload.delivery.context import ContextState
from kload.model import Event, Firing
from kload.pipeline import announcing
from kload.pipeline.deciding import Decision, begin, deliver, raise_wants

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.settings import Settings


def decide(firing: Firing, state: ContextState, main: ContextState, settings: Settings) -> Decision:
    """`state` is changed in memory to what it will be. `main` is that of the session's main thread."""
    if firing.event(model.SPAWN) or firing.event(model.SKILL):
        from kload.pipeline import spawning

        if launch := spawning.launch_of(firing, settings):
            return spawning.decide(launch, firing, main, settings)
    decision = Decision(firing, state, settings)
    events = begin(decision)
    wants = raise_wants(decision, events)
    deliver(decision, announcing.permitted(wants, firing, main, settings))
    announcing.report(decision, main)
    return decision


def simulate(
    settings: Settings,
    events: tuple[Event, ...],
    agent: str = "",
    subagent: bool = False,
    state: ContextState | None = None,
) -> Decision:
    """What a context, by default a new one, would get for these events, by the host's roomiest channel."""
    channels = settings.profile.channels
    appending = [channel for channel in channels if channel.kind == model.APPEND]
    roomiest = max(appending or channels, key=lambda channel: channel.capacity * channel.parts)
    agent_id = "child" if subagent else ""
    firing = Firing(
        events, session="", cwd=settings.cwd, agent_id=agent_id, agent=agent, channels=(roomiest,)
    )
    return decide(firing, state or ContextState(), announcing.all_mentioned(), settings)


def forecast(settings: Settings, kind: str, name: str, caller: ContextState | None = None) -> Decision:
    """What launching this "agent", or loading this "skill" into the caller's context, would give."""
    if kind == "skill":
        state = caller.copy() if caller else ContextState()
        state.known, state.outbox = True, []
        return simulate(settings, (Event(model.SKILL, name=name),), state=state)
    channels = {channel.kind: channel for channel in reversed(settings.profile.channels)}
    if model.REWRITE not in channels:
        return simulate(settings, (Event(model.START, cause=model.NEW),), name, subagent=True)
    firing = Firing(
        (Event(model.SPAWN, name=name),),
        session="",
        cwd=settings.cwd,
        channels=(channels[model.REWRITE],),
        later=channels[model.APPEND] if settings.profile.opt_in else None,
    )
    return decide(firing, ContextState(), announcing.all_mentioned(), settings)
