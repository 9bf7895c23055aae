"""`guardWrites`: a write waits until the model has had the chance to read its rules.

A rule that arrives with a tool's result is unread until the model's next reply, so the other writes of the
same reply are turned back too. Where a host does not say when a reply ends, a retry or a pause stands for it.
"""

from __future__ import annotations

import time

from kload.store.digest import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import ContextState
    from kload.model import HookCall
    from kload.profile import Profile

_PAUSE_SECONDS = 3  # longer than the gap between the calls of one reply
_GIVE_UP_SECONDS = 120  # in case the end of a batch never reaches us


def _written(firing: HookCall) -> str:
    return checksum("\n".join(t.path for e in firing.events for t in e.touches if t.how == "write"))


def _call(firing: HookCall) -> str:
    return _written(firing) + ("" if firing.call is None else checksum(repr(firing.call)))


def release_if_replied(state: ContextState, firing: HookCall, profile: Profile) -> None:
    """For a state that has a guard."""
    replied = any(event.kind in ("batch end", "prompt", "start") for event in firing.events)
    if firing.event("before tool"):
        calls, waited = state.guard["calls"], time.time() - state.guard["time"]
        replied |= _call(firing) in calls or waited > _GIVE_UP_SECONDS
        if firing.issued:
            replied |= firing.issued > state.guard["time"]
        elif not profile.ends_batches:
            same_files = sum(call.startswith(_written(firing)) for call in calls)
            replied |= waited > _PAUSE_SECONDS or same_files >= 2
    if replied:
        state.guard = {}


def unread(state: ContextState, identity: str) -> bool:
    return identity in state.guard.get("unread", ())


def note(state: ContextState, firing: HookCall, sent: list[str], *, denied: bool) -> None:
    if sent or denied:
        calls = state.guard.get("calls", []) + ([_call(firing)] if denied else [])
        state.guard = {"unread": state.guard.get("unread", []) + sent, "calls": calls, "time": time.time()}
