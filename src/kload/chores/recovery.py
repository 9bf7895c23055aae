"""Before a compaction or a clear, keep the end of the conversation, redacted, outside the project."""

from __future__ import annotations

import os

from kload.hosts import jsonlines
from kload.vault import recovery
from kload.vault.location import open_vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import HookCall
    from kload.project import Project

_TAIL_BYTES = 8 * 1024 * 1024
_MESSAGES = 60
_MESSAGE_CHARACTERS = 4000
# The hosts' transcripts differ in their words, but each line is a message or a wrapper around one.
_ROLES = dict.fromkeys(("assistant", "assistant.message", "gemini", "model"), "assistant")
_ROLES |= dict.fromkeys(("user", "user.message"), "user")
_WRAPPERS = ("message", "payload", "data")


def run(firing: HookCall, project: Project) -> str:
    ending = firing.event("end")
    event = firing.event("before compaction") or (ending if ending and ending.cause == "cleared" else None)
    if not event or firing.agent_id or "memory" in project.muted or not open_vault(project):
        return ""
    from kload import registry
    from kload.store import secrets

    read = getattr(registry.transcripts(project.profile.name), "messages", _messages)
    # Redacting comes before cutting, since half a secret is no longer recognised.
    messages = [
        (role, secrets.redact(text, eager=True)[:_MESSAGE_CHARACTERS])
        for role, text in read(firing.transcript)[-_MESSAGES:]
    ]
    if messages:
        recovery.save(project, firing.session, event.cause, messages)
    return ""


def _messages(transcript: str) -> list[tuple[str, str]]:
    if not os.path.isfile(transcript):
        return []
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        entries = jsonlines.entries(file.read(_TAIL_BYTES), b"content")
    found: list[tuple[str, str]] = []
    for message in map(_message, entries):
        if message and message not in found[-1:]:
            found.append(message)
    return found


def _message(record: Any, role: str = "") -> tuple[str, str] | None:
    if not isinstance(record, dict) or record.get("isMeta") or record.get("isCompactSummary"):
        return None
    role = _ROLES.get(str(record.get("role") or record.get("type")), role)
    content = record.get("content")
    if content is None:
        return next(filter(None, (_message(record.get(key), role) for key in _WRAPPERS)), None)
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    text = "\n".join(text for text in texts if isinstance(text, str)).strip()
    return (role, text) if role and text else None
