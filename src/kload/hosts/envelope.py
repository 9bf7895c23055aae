"""The form of a reply that several hosts took from Claude Code."""

from __future__ import annotations

from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The reason of a denial whose rules travel beside it.
TURNED_BACK = "kload held this call back once. Read the rules that come with this result, then try again."


def denial(reason: str) -> dict[str, str]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def dumps(payload: dict[str, Any], specific: dict[str, Any], report: str = "", **more: str) -> str:
    """`specific` is what the payload's event takes. Empty where there is nothing to say."""
    output: dict[str, Any] = dict(more)
    if report:
        output["systemMessage"] = report
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **specific}
    return fastjson.dumps(output) if output else ""
