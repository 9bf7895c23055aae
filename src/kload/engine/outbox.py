"""How the several commands of one event share one plan.

Each takes the context's lock. The first plans and queues the parts; each then prints the next one. No command
owns a part, so the loss of a command costs nothing while there is one to spare.
"""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import ContextState
    from kload.model import HookCall, Reply

_FIRING_SECONDS = 30
_REMEMBERED_FIRINGS = 24
_ORDER_WAIT_SECONDS = 0.1


def joins_firing(state: ContextState, payload: str, slot: str, now: float) -> bool:
    """Whether a sibling has planned this event. Equal payloads do recur, but a slot runs once in each."""
    when, *slots = state.firings.get(payload) or [0]
    if slot in slots or abs(now - when) > _FIRING_SECONDS:
        return False
    state.firings[payload].append(slot)
    return True


def open_firing(state: ContextState, payload: str, slot: str, now: float) -> None:
    state.firings.pop(payload, None)
    recent = list(state.firings.items())[-_REMEMBERED_FIRINGS:]
    state.firings = dict([*recent, (payload, [now, slot])])


def may_print(state: ContextState, firing: HookCall, reply: Reply) -> bool:
    append, deny = firing.channel("append"), firing.channel("deny")
    if not (state.outbox and append) or firing.event("spawn"):
        return False
    if append.measure(state.outbox[0]["text"]) > append.capacity:
        return False  # left by a command that was killed, at an event with more room
    if reply.deny and deny and deny.parts > 1:
        return False  # the denial is this command's part
    # Printed here, a first part would lose its place among those that the batch's end prints.
    return len(state.outbox) == 1 or not append.relayed


def await_turn(state: ContextState) -> None:
    """Hosts join parts in the order in which their commands end, so let the last printer's end first."""
    if sys.platform == "win32":
        return
    give_up = time.monotonic() + _ORDER_WAIT_SECONDS
    # The host starts each command's shell as the leader of a process group.
    while state.printer not in (0, os.getpgrp()) and time.monotonic() < give_up:
        try:
            os.kill(state.printer, 0)
        except OSError:
            break
        time.sleep(0.001)
    state.printer = os.getpgrp() if len(state.outbox) > 1 else 0
