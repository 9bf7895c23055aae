"""VS Code's transcript of a chat. It has the subagents' lines too, and no text of any hook."""

from __future__ import annotations

from datetime import datetime

from kload.hosts import jsonlines, mapping, text
from kload.model import Utterance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from kload.hosts import Payload

RECENT_BYTES = 8 << 20
_REPLY_BYTES = 1 << 20
_ROLES = {"user.message": "user", "assistant.message": "assistant"}


def is_vscodes(path: str) -> bool:
    return "/github.copilot-chat/transcripts/" in path.lower().replace("\\", "/")


def call_id(given: str) -> str:
    """As the transcript has it. A payload's has a counter at its end."""
    return given.partition("__vscode")[0]


def seconds(entry: Payload) -> float:
    """The time of a line or of a hook's payload; 0 where it has none."""
    try:
        return datetime.fromisoformat(text(entry, "timestamp")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0


def issued(path: str, call: str) -> float:
    """The time of the reply that made this tool call; 0 where that is not written yet."""
    for entry in reversed(jsonlines.entries(jsonlines.tail(path, _REPLY_BYTES), f'"{call}"'.encode())):
        if text(entry, "type") == "assistant.message":
            return seconds(entry)
    return 0


def texts(path: str) -> list[str] | None:
    return None


def messages(path: str) -> list[Utterance]:
    found = []
    for entry in jsonlines.entries(jsonlines.tail(path, RECENT_BYTES), b'.message"'):
        role, said = _ROLES.get(text(entry, "type")), text(mapping(entry, "data"), "content")
        if role and said:
            found.append(Utterance(role, said))
    return found


def outcomes(path: str, calls: Collection[str]) -> dict[str, bool]:
    found = {}
    for entry in jsonlines.entries(jsonlines.tail(path, RECENT_BYTES), b'"tool.execution_complete"'):
        data = mapping(entry, "data")
        if text(data, "toolCallId") in calls:
            found[text(data, "toolCallId")] = data.get("success") is not False
    return found
