"""Taking in the events on which an earlier command gave up, and telling the user of them."""

from __future__ import annotations

from kload import errorlog, model
from kload.delivery import context, ledger, outbox
from kload.model import Firing
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.delivery.context import ContextState
    from kload.delivery.unfinished import Unfinished
    from kload.pipeline.deciding import Decision
    from kload.settings import Settings

    Decide = Callable[[ContextState, Firing, Settings], tuple[ContextState, Decision]]

_MOMENTS = {
    model.PROMPT: "at a prompt",
    model.SPAWN: "at a subagent's launch",
    model.SKILL: "when a skill was loaded",
    model.BEFORE_TOOL: "at a tool call",
    model.AFTER_TOOL: "at a tool's result",
}
_MOST_TRIES = 3  # an event that is slow by its nature must not cost the session all of its later events


def catch_up(missed: list[Unfinished], path: str, firing: Firing, settings: Settings, decide: Decide) -> None:
    """Each is decided with no channel, so what it calls for waits in the state for the current event."""
    for each in missed:
        state = context.read(path)
        if not outbox.joins_firing(state, each.payload, each.slot, each.time):
            state = _take_in(each, state, firing, settings, decide)
            outbox.open_firing(state, each.payload, each.slot, each.time)
        context.write(path, state)
        files.remove(each.path)


def _take_in(
    missed: Unfinished, state: ContextState, firing: Firing, settings: Settings, decide: Decide
) -> ContextState:
    late = Firing(
        missed.events,
        session=firing.session,
        cwd=firing.cwd,
        agent_id=firing.agent_id,
        agent=missed.agent,
        transcript=firing.transcript,
        family=firing.family,
        intact=missed.intact,
    )
    made_good = missed.tries < _MOST_TRIES
    # The child of a launch that was missed works out what it needs at its own first event.
    if made_good and not late.event(model.SPAWN):
        missed.count_try()
        try:
            decided, decision = decide(state.copy(), late, settings)
            ledger.append(settings.root, decision.records)
            state = decided
        except Exception as error:
            errorlog.note("hook making good", error)
            made_good = False
    start = late.event(model.START)
    if start and not made_good:
        state.start(start.cause, late.intact)
        state.known = False
    outcome = "what was due then comes late" if made_good or start else "what was due then is not known"
    notice = f"kload: the hook gave up {moment(missed)}; {outcome}. `kload doctor` has the cause."
    if notice not in state.notices:
        state.notices.append(notice)
    return state


def moment(missed: Unfinished) -> str:
    """Such as "at a prompt"."""
    causes = [event.cause for event in missed.events if event.kind == model.START]
    if causes:
        return "at the start after a compaction" if model.COMPACTED in causes else "at a start"
    return _MOMENTS.get(missed.events[0].kind, "between two requests")
