"""Copilot's `events.jsonl`. A session's subagents share it, so one of theirs is named `PATH#agent=ID`."""

from __future__ import annotations

from kload.hosts import jsonlines, mapping, text
from kload.project import folders
from kload.store.places import safe_name

_OF_AGENT = "#agent="
_HEAD_BYTES = 32_000
_ROLES = {"user.message": "user", "assistant.message": "assistant"}


def locate(given: str, session: str, agent_id: str) -> str:
    path = given or folders.expand_own(f"{{copilot}}/session-state/{safe_name(session)}/events.jsonl", "/")
    return path + _OF_AGENT + agent_id if agent_id else path


def main_agent(path: str) -> str:
    """The agent that `copilot --agent` started with, which no payload names."""
    for entry in jsonlines.entries(jsonlines.head(path, _HEAD_BYTES), b'"subagent.selected"'):
        if entry.get("type") == "subagent.selected" and not entry.get("agentId"):
            return text(mapping(entry, "data"), "agentName")
    return ""


def texts(path: str) -> list[str] | None:
    """Copilot keeps no record of text given before a tool call, so that stays `sent`."""
    path, _, agent_id = path.partition(_OF_AGENT)
    entries = jsonlines.read(path, b'"user.message"', b'"additionalContext"', b"postToolUse hooks")
    if entries is None:
        return None
    found = []
    for entry in entries:
        kind, data = entry.get("type"), mapping(entry, "data")
        if text(entry, "agentId") != agent_id:
            continue
        if kind == "user.message":
            found.append(text(data, "transformedContent", "content"))
        elif kind == "tool.execution_complete":
            found.append(text(mapping(data, "result"), "content"))
        elif kind == "hook.end" and data.get("hookType") == "sessionStart":
            found.append(text(mapping(data, "output"), "additionalContext"))
    return found


def messages(path: str) -> list[tuple[str, str]]:
    return jsonlines.conversation(path, _ROLES, wrapper="data")
