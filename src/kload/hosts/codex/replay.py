"""Codex's rollouts, as the payloads that its hooks would have been given.

A command or a patch is recorded as a completed item, even one that was made from code. A plain tool call is
also recorded as the model made it, with the same id, which is all that a rollout without items has.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from kload.hosts import jsonlines, mapping, recordings, text, texts
from kload.hosts.recordings import PastCall, Recording, Row
from kload.project.folders import expand_own

_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.M)
_SHELL_TOOLS = ("exec_command", "shell_command")
_PATCH_HEADS = {"add": "Add File", "delete": "Delete File"}


def folders(root: str) -> list[str]:
    """All projects share them."""
    return [expand_own("{codex}/" + name, root) for name in ("sessions", "archived_sessions")]


def identify(path: str, opening: Sequence[Row]) -> Recording | None:
    meta = mapping(opening[0], "payload")
    if opening[0].get("type") != "session_meta" or not text(meta, "id") or not text(meta, "cwd"):
        return None
    parent = text(_launch_of(meta), "parent_thread_id")
    if "subagent" in mapping(meta, "source") and not parent:
        return Recording(path)  # a thread of Codex's own, such as one that judges an approval
    session = text(meta, "session_id") or parent or meta["id"]
    return Recording(path, session, meta["id"] if parent else "", meta["cwd"], text(opening[0], "timestamp"))


def _launch_of(meta: Row) -> Row:
    return mapping(mapping(mapping(meta, "source"), "subagent"), "thread_spawn")


def calls(threads: Sequence[Recording]) -> Iterator[PastCall]:
    readers = {recording: _Thread(recording) for recording in threads}
    for recording, row in recordings.in_order(threads):
        yield from readers[recording].read(row)


class _Thread:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._cwd = recording.cwd
        self._agent = ""
        self._running: dict[str, Row] = {}

    def read(self, row: Row) -> Iterator[PastCall]:
        body, agent_id = mapping(row, "payload"), self._recording.agent_id
        kind = text(body, "type") or text(row, "type")
        if kind == "session_meta" and not self._agent:  # a fork goes on with a copy of its parent's
            self._agent = text(_launch_of(body), "agent_role") or "default"
            event = "SubagentStart" if agent_id else "SessionStart"
            yield self._call(event, text(body, "id"), source="startup", transcript_path=self._recording.path)
        elif kind == "turn_context":
            self._cwd = text(body, "cwd") or self._cwd
        elif kind == "compacted":
            yield self._call("PostCompact" if agent_id else "SessionStart", "", source="compact")
        elif kind == "task_complete":
            yield self._call("SubagentStop" if agent_id else "Stop", text(body, "turn_id"))
        elif kind == "user_message":
            yield self._call("UserPromptSubmit", "", prompt=text(body, "message"))
        elif kind == "item_completed":
            yield from self._item(mapping(body, "item"))
        elif kind in ("function_call", "custom_tool_call"):
            self._running[text(body, "call_id")] = body
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._plain_call(self._running.pop(text(body, "call_id"), {}), text(body, "output"))

    def _call(self, event: str, row_id: str, **fields: object) -> PastCall:
        payload = {"hook_event_name": event, "cwd": self._cwd, **fields}
        if self._recording.agent_id:
            payload |= {"agent_id": self._recording.agent_id, "agent_type": self._agent}
        return PastCall(f"{event} {row_id}" if row_id else "", payload)

    def _item(self, item: Row) -> Iterator[PastCall]:
        kind, item_id = item.get("type"), text(item, "id")
        if kind == "UserMessage":
            prompt = "\n".join(jsonlines.texts_of(item.get("content")))
            yield self._call("UserPromptSubmit", item_id, prompt=prompt)
        elif kind == "FileChange" and item.get("status") == "completed":
            yield self._patch(item_id, _as_patch(mapping(item, "changes")))
        elif kind == "CommandExecution" and item.get("status") in ("completed", "failed"):
            script, cwd = _script(texts(item, "command")), _from_url(text(item, "cwd")) or self._cwd
            output = text(item, "aggregated_output")
            yield from self._command(item_id, script, cwd, output, failed=item["status"] == "failed")

    def _plain_call(self, call: Row, result: str) -> Iterator[PastCall]:
        head, _, output = result.partition("Output:\n")
        code = _EXIT_CODE.search(head)
        if code is None:
            return  # it was refused, or is still running
        call_id, failed = text(call, "call_id"), int(code[1]) != 0
        if call.get("name") == "apply_patch" and not failed:
            yield self._patch(call_id, text(call, "input"))
        elif call.get("name") in _SHELL_TOOLS:
            arguments = _arguments(call)
            cwd = text(arguments, "workdir") or self._cwd
            if not cwd.startswith("/") and cwd[1:2] != ":":
                cwd = f"{self._cwd}/{cwd}"
            yield from self._command(call_id, text(arguments, "cmd", "command"), cwd, output, failed=failed)

    def _patch(self, call_id: str, patch: str) -> PastCall:
        return self._call("PreToolUse", call_id, tool_name="apply_patch", tool_input={"command": patch})

    def _command(
        self, call_id: str, script: str, cwd: str, output: str, *, failed: bool
    ) -> Iterator[PastCall]:
        fields: dict[str, Any] = {"cwd": cwd, "tool_name": "Bash", "tool_input": {"command": script}}
        yield self._call("PreToolUse", call_id, **fields)
        result = self._call("PostToolUse", call_id, tool_response=output, **fields)
        yield PastCall(result.key, result.payload, failed)


def _arguments(call: Row) -> Row:
    try:
        arguments = json.loads(text(call, "arguments"))
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _script(words: list[str]) -> str:
    """What the model typed, which Codex hands to a shell."""
    if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command"):
        return words[-1]
    return shlex.join(words)


def _from_url(folder: str) -> str:
    if not folder.startswith("file://"):
        return folder
    path = unquote(folder.removeprefix("file://"))
    has_drive = path[2:3] == ":"
    return path[1:].replace("/", "\\") if has_drive else path


def _as_patch(changes: Row) -> str:
    lines = ["*** Begin Patch"]
    for path in changes:
        change = mapping(changes, path)
        lines.append(f"*** {_PATCH_HEADS.get(text(change, 'type'), 'Update File')}: {path}")
        if text(change, "move_path"):
            lines.append(f"*** Move to: {change['move_path']}")
        if change.get("type") == "add":
            lines += ["+" + line for line in text(change, "content").splitlines()]
        lines += text(change, "unified_diff").splitlines()
    return "\n".join([*lines, "*** End Patch"])
