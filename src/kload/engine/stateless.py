"""When no state can be stored, each command plans alone and prints the part of its own number."""

from __future__ import annotations

from kload import engine as pipeline
from kload.model import Reply
from kload.profile import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import ContextState
    from kload.model import HookCall
    from kload.project import Project


def reply(state: ContextState, firing: HookCall, project: Project, slot: str) -> Reply:
    """No call is turned back, as nothing would remember to let its retry through."""
    state.known, state.outbox = True, []
    state.agent = state.agent or firing.agent
    firing.channels = tuple(_alone(channel) for channel in firing.channels if channel.kind != "deny")
    decision = pipeline.decide(firing, state, state, project)
    number = int(slot[len(slot.rstrip("0123456789")) :] or 0)
    said = decision.reply if number == 0 else Reply()
    said.append = state.outbox[number]["text"] if number < len(state.outbox) else ""
    said.standing = state.standing
    return said


def _alone(channel: Channel) -> Channel:
    if not channel.relayed:
        return channel
    return Channel(channel.name, channel.kind, channel.capacity, channel.unit, escapes=channel.escapes)
