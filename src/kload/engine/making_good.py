"""Taking in the events on which an earlier command gave up, and telling the user of them."""

from __future__ import annotations

from kload import errorlog
from kload.engine import context, ledger, outbox
from kload.model import HookCall
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.engine.context import ContextState
    from kload.engine.deciding import Decision
    from kload.engine.unfinished import Unfinished
    from kload.project import Project

    Decide = Callable[[ContextState, HookCall, Project], tuple[ContextState, Decision]]

_MOMENTS = {
    "prompt": "at a prompt",
    "spawn": "at a subagent's launch",
    "skill": "when a skill was loaded",
    "before tool": "at a tool call",
    "after tool": "at a tool's result",
}
_MOST_TRIES = 3  # an event that is slow by its nature must not cost the session all of its later events


def catch_up(missed: list[Unfinished], path: str, firing: HookCall, project: Project, decide: Decide) -> None:
    """Each is decided with no channel, so what it calls for waits in the state for the current event."""
    for each in missed:
        state = context.read(path)
        if not outbox.joins_firing(state, each.payload, each.slot, each.time):
            state = _take_in(each, state, firing, project, decide)
            outbox.open_firing(state, each.payload, each.slot, each.time)
        context.write(path, state)
        files.remove(each.path)


def _take_in(
    missed: Unfinished, state: ContextState, firing: HookCall, project: Project, decide: Decide
) -> ContextState:
    late = HookCall(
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
    if made_good and not late.event("spawn"):
        missed.count_try()
        try:
            decided, decision = decide(state.copy(), late, project)
            ledger.append(project.root, decision.records)
            state = decided
        except Exception as error:
            errorlog.note("hook making good", error)
            made_good = False
    start = late.event("start")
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
    causes = [event.cause for event in missed.events if event.kind == "start"]
    if causes:
        return "at the start after a compaction" if "compacted" in causes else "at a start"
    return _MOMENTS.get(missed.events[0].kind, "between two requests")
