"""Claude Code's transcripts, as the payloads that its hooks would have been given.

A subagent has a file of its own. Some versions also copy its messages into the main file, as progress.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from kload.hosts import jsonlines, mapping, recordings, text
from kload.hosts.recordings import PastCall, Recording, Row
from kload.project.folders import expand_own

_LONGEST_FOLDER_NAME = 200  # a longer one is cut, and ends in a hash
_TAIL_BYTES = 1 << 18
_SESSION_ID = re.compile(rb'"sessionId": ?"([\w-]+)"')
_ROWS_WITHOUT_SESSION = ("summary", "file-history-snapshot")
_LAUNCHERS = ("Agent", "Task")
_SEARCHES = ("Bash", "PowerShell", "Grep", "Glob")  # the hook reads no other tool's output
# Any other error is of a call that was invalid, rejected, cancelled or turned back, and so did nothing.
_RAN_AND_FAILED = ("Exit code ", "Command timed out", "Command was aborted")
# The host's own commands and the user's shell commands start no turn.
_NO_PROMPTS = ("<command-name>", "<local-command-", "<bash-")
_INTERRUPTION = "[Request interrupted by user"
_TYPED_SKILL = re.compile(
    r"<command-name>/?([^<]*)</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.S
)


def folders(root: str) -> list[str]:
    """One for each folder in which a session started, named after its path."""
    projects = expand_own("{claude}/projects", root)
    name = re.sub(r"[^A-Za-z0-9]", "-", root)[:_LONGEST_FOLDER_NAME]
    return sorted(glob.glob(os.path.join(glob.escape(projects), name + "*")))


def identify(path: str, opening: Sequence[Row]) -> Recording | None:
    row = opening[-1]
    if text(row, "sessionId") and text(row, "cwd"):
        agent_id = text(row, "agentId") if row.get("isSidechain") else ""
        session = _last_session(path) or text(row, "sessionId")
        return Recording(path, session, agent_id, text(row, "cwd"), text(row, "timestamp"))
    if all(
        "type" in each and ("sessionId" in each or each["type"] in _ROWS_WITHOUT_SESSION) for each in opening
    ):
        return Recording(path)
    return None


def _last_session(path: str) -> str:
    """A resumed session may begin with rows that still have the id of the one that it copies."""
    with open(path, "rb") as stream:
        stream.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        found = _SESSION_ID.findall(stream.read(_TAIL_BYTES))
    return found[-1].decode() if found else ""


def calls(threads: Sequence[Recording]) -> Iterator[PastCall]:
    session = _Session(threads)
    for recording, row in recordings.in_order(threads):
        yield from session.read(recording, row)
    yield from session.end()


@dataclass(frozen=True)
class _ToolUse:
    id: str
    name: str
    arguments: dict[str, Any]
    cwd: str


@dataclass
class _Thread:
    agent_id: str
    agent: str
    cwd: str
    running: dict[str, _ToolUse] = field(default_factory=dict)
    message_id: str = ""  # of the model's latest reply, which may take several rows
    last_reply: str = ""  # the id of the model's last row in this turn
    has_answered: bool = False  # that row calls no tool


class _Session:
    def __init__(self, threads: Sequence[Recording]) -> None:
        self._id = threads[0].session
        self._with_own_file = {each.agent_id for each in threads}
        self._threads: dict[str, _Thread] = {}
        self._launches: list[_ToolUse] = []

    def read(self, recording: Recording, row: Row) -> Iterator[PastCall]:
        cwd = text(row, "cwd")
        agent_id = recording.agent_id
        if row.get("isSidechain") and not agent_id:
            agent_id = text(row, "agentId") or "sidechain"
        progress = mapping(row, "data")
        if progress.get("type") == "agent_progress":
            agent_id, row = text(progress, "agentId"), mapping(progress, "message")
            if agent_id in self._with_own_file:
                return
        is_compaction = row.get("subtype") == "compact_boundary"
        if row.get("type") not in ("user", "assistant") and not is_compaction:
            return

        thread = self._threads.get(agent_id)
        if thread is None:
            agent = self._agent_of(recording, row) if agent_id else ""
            thread = self._threads[agent_id] = _Thread(agent_id, agent, cwd or recording.cwd)
            event = "SubagentStart" if agent_id else "SessionStart"
            yield self._call(thread, event, agent_id or self._id, source="startup")
        thread.cwd = cwd or thread.cwd
        if is_compaction:
            yield from self._stop(thread)
            yield self._call(thread, "SessionStart", text(row, "uuid"), source="compact")
        elif row["type"] == "assistant":
            yield from self._reply(thread, row)
        else:
            yield from self._from_user(thread, row)

    def end(self) -> Iterator[PastCall]:
        for thread in reversed(self._threads.values()):
            yield from self._unanswered(thread)
            yield from self._stop(thread)

    def _call(self, thread: _Thread, event: str, row_id: str, **fields: object) -> PastCall:
        payload = {"hook_event_name": event, "cwd": thread.cwd, **fields}
        if thread.agent_id:
            payload |= {"agent_id": thread.agent_id, "agent_type": thread.agent}
        return PastCall(f"{event} {row_id}" if row_id else "", payload)

    def _tool_call(self, thread: _Thread, event: str, use: _ToolUse, **fields: object) -> PastCall:
        fields |= {"cwd": use.cwd, "tool_name": use.name, "tool_input": use.arguments, "tool_use_id": use.id}
        return self._call(thread, event, use.id, **fields)

    def _agent_of(self, recording: Recording, first_row: Row) -> str:
        """By the file beside its transcript, or else by the launch that has its task."""
        beside = jsonlines.read(recording.path.removesuffix(".jsonl") + ".meta.json", b"agentType")
        if recording.agent_id and beside and text(beside[0], "agentType"):
            return text(beside[0], "agentType")
        task = _words(first_row)
        for launch in reversed(self._launches):
            if task and task.endswith(text(launch.arguments, "prompt")):
                return text(launch.arguments, "subagent_type") or "general-purpose"
        return "general-purpose"

    def _reply(self, thread: _Thread, row: Row) -> Iterator[PastCall]:
        message = mapping(row, "message")
        if text(message, "id") != thread.message_id:
            thread.message_id = text(message, "id")
            yield from self._unanswered(thread)
        for block in _blocks(row, "tool_use"):
            use = _ToolUse(text(block, "id"), text(block, "name"), mapping(block, "input"), thread.cwd)
            thread.running[use.id] = use
            if use.name in _LAUNCHERS:
                self._launches.append(use)
                yield self._tool_call(thread, "PreToolUse", use)
        thread.last_reply = text(row, "uuid")
        thread.has_answered = not thread.running and not row.get("isApiErrorMessage")
        if thread.agent_id and message.get("stop_reason") == "end_turn":
            yield from self._stop(thread)

    def _from_user(self, thread: _Thread, row: Row) -> Iterator[PastCall]:
        results = _blocks(row, "tool_result")
        for block in results:
            yield from self._result(thread, block, mapping(row, "toolUseResult"))
        words = _words(row)
        if words.startswith(_INTERRUPTION):
            thread.has_answered = False  # the host runs no stop hook then
            return
        is_hosts = row.get("isMeta") or row.get("isCompactSummary") or words.startswith(_NO_PROMPTS)
        if results or is_hosts or thread.agent_id:
            return
        yield from self._unanswered(thread)
        yield from self._stop(thread)
        skill = _TYPED_SKILL.search(words) if words.startswith("<command-message>") else None
        if skill:
            words = f"/{skill[1]} {skill[2] or ''}"
            yield self._call(thread, "UserPromptExpansion", text(row, "uuid"), command_name=skill[1])
        yield self._call(thread, "UserPromptSubmit", text(row, "uuid"), prompt=words)

    def _result(self, thread: _Thread, block: Row, details: Row) -> Iterator[PastCall]:
        """A call is played when its result comes, since only that tells whether it ran."""
        use = thread.running.pop(text(block, "tool_use_id"), None)
        if use is None:
            return
        if use.name in _LAUNCHERS:
            subagent = self._threads.get(text(details, "agentId"))
            if subagent and subagent.agent_id and details.get("status") == "completed":
                subagent.has_answered = bool(subagent.last_reply)  # progress leaves out its last words
                yield from self._stop(subagent)
            return
        output = "\n".join(jsonlines.texts_of(block.get("content")))
        if block.get("is_error") and not output.startswith(_RAN_AND_FAILED):
            return
        yield self._tool_call(thread, "PreToolUse", use)
        if block.get("is_error") or details.get("interrupted"):
            yield self._tool_call(thread, "PostToolUseFailure", use)
        elif use.name in _SEARCHES:
            # A subagent's rows have the output only as the model saw it.
            response = details or {"stdout": output, "content": output}
            yield self._tool_call(thread, "PostToolUse", use, tool_response=response)

    def _unanswered(self, thread: _Thread) -> Iterator[PastCall]:
        """Calls whose result is not on record, as when the transcript was copied while they ran."""
        for use in thread.running.values():
            if use.name not in _LAUNCHERS:
                yield self._tool_call(thread, "PreToolUse", use)
        thread.running.clear()

    def _stop(self, thread: _Thread) -> Iterator[PastCall]:
        if thread.has_answered:
            yield self._call(thread, "SubagentStop" if thread.agent_id else "Stop", thread.last_reply)
            thread.has_answered, thread.last_reply = False, ""


def _blocks(row: Row, kind: str) -> list[Row]:
    content = mapping(row, "message").get("content")
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == kind]


def _words(row: Row) -> str:
    return "\n".join(jsonlines.texts_of(mapping(row, "message").get("content")))
