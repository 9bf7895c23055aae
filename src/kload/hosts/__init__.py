"""One folder per host. This module has what all of them use to read a payload and to form a reply."""

from __future__ import annotations

import os

from kload import _on_first_use
from kload.model import Stop
from kload.record import Record
from kload.store import jsontext, usual_spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from kload.hosts import other_tools as other_tools
    from kload.hosts import shell as shell
    from kload.hosts import touches as touches
    from kload.model import Channel, Event

    Payload = Mapping[str, Any]  # a JSON object as the host wrote it
else:
    __getattr__ = _on_first_use(__name__, "other_tools", "shell", "touches")


# The reason of a denial whose rules travel beside it.
TURNED_BACK = "kload held this call back once. Read the rules that come with this result, then try again."


class Moment(Record):
    """The fields of a `HookCall` that depend on which of the host's events it is."""

    events: tuple[Event, ...]
    channels: tuple[Channel, ...] = ()
    later: Channel | None = None


def text(payload: Payload, *keys: str) -> str:
    """The first of these fields that is a string with something in it."""
    for key in keys:
        value = payload.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def texts(payload: Payload, key: str) -> list[str]:
    value = payload.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mapping(payload: Payload, key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}


def folder(payload: Payload, *keys: str) -> str:
    """The folder that the payload names, else that of this process."""
    named = text(payload, *keys)
    return os.path.abspath(usual_spelling(named)) if named and "\0" not in named else os.getcwd()


def stopping(payload: Payload, channel: Channel) -> Moment:
    """The end of a turn. One that a hook has turned back offers no channel, so that there is never a loop."""
    continued = payload.get("stop_hook_active") is True
    return Moment((Stop(continued=continued),), () if continued else (channel,))


def denial(reason: str) -> dict[str, object]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def envelope(payload: Payload, specific: Mapping[str, object], report: str = "", **more: str) -> str:
    """The reply that several hosts took from Claude Code. Empty where there is nothing to say."""
    output: dict[str, object] = dict(more)
    if report:
        output["systemMessage"] = report
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return jsontext.dumps(output) if output else ""
