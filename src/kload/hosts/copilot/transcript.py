"""Copilot's `events.jsonl`. A session's subagents share it, so one of theirs is named `PATH#agent=ID`."""

from __future__ import annotations

import os
import time

from kload.hosts import jsonlines, mapping, text
from kload.project import folders
from kload.store import safe_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Utterance

_OF_AGENT = "#agent="
_HEAD_BYTES = 32_000
_NEW_SECONDS, _WAIT_SECONDS = 30, 1
_TAIL_BYTES = 8 << 20
_ROLES = {"user.message": "user", "assistant.message": "assistant"}


def locate(given: str, session: str, agent_id: str) -> str:
    path = given or folders.expand_own(f"{{copilot}}/session-state/{safe_name(session)}/events.jsonl", "/")
    return path + _OF_AGENT + agent_id if agent_id else path


def file_of(path: str) -> str:
    return path.partition(_OF_AGENT)[0]


def subagent_of(path: str) -> str:
    """The id of the subagent that is meant, if any."""
    return path.partition(_OF_AGENT)[2]


def main_agent(path: str) -> str:
    """The agent that `copilot --agent` started with, which no payload names."""
    for entry in jsonlines.entries(_beginning(path), b'"subagent.selected"'):
        if entry.get("type") == "subagent.selected" and not entry.get("agentId"):
            return text(mapping(entry, "data"), "agentName")
    return ""


def _beginning(path: str) -> bytes:
    """A new session's first hooks can be ahead of its record, which names the agent before any hook."""
    try:
        give_up = min(os.path.getmtime(os.path.dirname(path)) + _NEW_SECONDS, time.time() + _WAIT_SECONDS)
    except OSError:
        return b""
    while True:
        head = jsonlines.head(path, _HEAD_BYTES)
        is_behind = head.count(b"\n") < 2  # the session's start, then the agent or else the first hook
        if not is_behind or time.time() >= give_up:
            return head
        time.sleep(0.005)


def exit_status(result: str) -> str:
    """From the host's remark at the end of a shell tool's result. Nothing while the command runs."""
    _, found, status = _remark(result).partition(" exit code ")
    return status.removesuffix(">") if found else ""


def _remark(result: str) -> str:
    """Such as `<shellId: 3 completed with exit code 0>`."""
    last_line = result[-2_000:].rstrip().rpartition("\n")[2]
    return last_line if last_line.startswith("<") and last_line.endswith(">") else ""


def running_command(path: str, shell: str) -> str:
    """What was left running in this shell, unless an earlier result has told of its end."""
    tail = jsonlines.tail(file_of(path), _TAIL_BYTES)
    commands, running = {}, ""
    for entry in jsonlines.entries(tail, b'"command":', b"shellId: "):
        data = mapping(entry, "data")
        if entry.get("type") == "tool.execution_start":
            commands[text(data, "toolCallId")] = text(mapping(data, "arguments"), "command")
        elif entry.get("type") == "tool.execution_complete":
            remark = _remark(text(mapping(data, "result"), "content"))
            if f"shellId: {shell} " in remark.replace(">", " "):
                running = "" if exit_status(remark) else commands.get(text(data, "toolCallId")) or running
    return running


def texts(path: str) -> list[str] | None:
    """Copilot keeps no record of text given before a tool call, so that stays `sent`."""
    path, agent_id = file_of(path), subagent_of(path)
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


def messages(path: str) -> list[Utterance]:
    return jsonlines.conversation(path, _ROLES, wrapper="data")
