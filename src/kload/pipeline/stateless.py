"""When no state can be stored, each command plans alone and prints the part of its own number."""

from __future__ import annotations

from kload import model, pipeline
from kload.model import Channel, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.delivery.context import ContextState
    from kload.model import Firing
    from kload.settings import Settings


def reply(state: ContextState, firing: Firing, settings: Settings, slot: str) -> Reply:
    """No call is turned back, as nothing would remember to let its retry through."""
    state.known, state.outbox = True, []
    state.agent = state.agent or firing.agent
    firing.channels = tuple(_alone(channel) for channel in firing.channels if channel.kind != model.DENY)
    decision = pipeline.decide(firing, state, state, settings)
    number = int(slot[len(slot.rstrip("0123456789")) :] or 0)
    said = decision.reply if number == 0 else Reply()
    said.append = state.outbox[number]["text"] if number < len(state.outbox) else ""
    said.standing = state.standing
    return said


def _alone(channel: Channel) -> Channel:
    if not channel.relayed:
        return channel
    return Channel(channel.name, channel.kind, channel.capacity, channel.unit, escapes=channel.escapes)
