"""What `events.jsonl` tells of the instructions that Copilot gave a context.

The file is written late, so a line that is missing proves nothing. It holds every tool result, so only the
lines that matter are parsed.
"""

from __future__ import annotations

import os

from kload.hosts import jsonlines, mapping, text
from kload.hosts.copilot import transcript
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_MAX_BYTES = 64 << 20
_ATTACHED_FROM, _ATTACHED_TEXT = "Custom instructions from ", ". Apply these to any code you write here:\n\n"
_IMPORT_OPENS, _IMPORT_CLOSES = "\n\n<imported_custom_instruction ", "</imported_custom_instruction>"
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


class InstructionRecord:
    """Of the running process only: a resume reads the files afresh, and drops what was attached to views."""

    def __init__(self, context_transcript: str, compactions: int) -> None:
        path = transcript.file_of(context_transcript)
        self._agent_id = transcript.subagent_of(context_transcript)
        self._data = jsonlines.tail(path, _MAX_BYTES)
        marks = (b'\n{"type":"session.resume"', b'\n{"type":"session.shutdown"')
        self._run_start = max(0, *map(self._data.rfind, marks))
        compacted = [
            at for at, entry in self._entries(b'"hookType":"preCompact","input"', 0) if self._is_own(entry)
        ]
        # A record that has yet to show the last compaction shows nothing that came after it.
        is_behind = len(compacted) < compactions
        self._window_start = len(self._data) if is_behind else max([self._run_start, *compacted])

    def held(self) -> list[str] | None:
        """The system prompt and what was attached since the last compaction, with each import on its own."""
        prompts = [entry for _, entry in self._entries(b'{"type":"system.message"', self._run_start)]
        own = [text(mapping(entry, "data"), "content") for entry in prompts if self._is_own(entry)]
        if not own or not own[-1]:
            return None
        attached = [body for at, _, body in self._attachments() if at >= self._window_start]
        return [piece for each in (own[-1], *attached) for piece in _with_imports_apart(each)]

    def compacted_away(self) -> list[tuple[str, str]]:
        """Each attached file that a compaction took: Copilot's name for it, and its text."""
        lost = [each for each in self._attachments() if each[0] < self._window_start]
        return [(name, _with_imports_apart(body)[0]) for _, name, body in lost]

    def viewed(self, cwd: str) -> set[str]:
        """By any context of the session."""
        return {path for _, _, path in self._views(self._run_start, cwd)}

    def has_finished_view(self, path: str, cwd: str) -> bool:
        """Whether this context's last view of the file is there, with all that was attached to it."""
        real = os.path.realpath(path)
        for at, entry, viewed in reversed(self._views(self._window_start, cwd)):
            if self._is_own(entry) and os.path.realpath(viewed) == real:
                call = jsontext.dumps(text(mapping(entry, "data"), "toolCallId")).encode()
                for end, result in self._entries(
                    b'"tool.execution_complete","data":{"toolCallId":' + call, at
                ):
                    # Attachments are noted only as the input of hooks, and only if there are such hooks.
                    is_noted = self._data.find(b'"hookType":"postToolUse"', at, end) >= 0
                    return is_noted or mapping(result, "data").get("success") is False
                break
        return False

    def _views(self, start: int, cwd: str) -> list[tuple[int, dict[str, Any], str]]:
        found = []
        for at, entry in self._entries(b'"toolName":"view","arguments"', start):
            path = text(mapping(mapping(entry, "data"), "arguments"), "path")
            if entry.get("type") == "tool.execution_start" and "\0" not in path:
                found.append((at, entry, os.path.normpath(os.path.join(cwd, path))))
        return found

    def _attachments(self) -> Iterator[tuple[int, str, str]]:
        for at, entry in self._entries(b'"source":"instruction-discovery"', self._run_start):
            messages = mapping(mapping(mapping(entry, "data"), "input"), "toolResult").get("newMessages")
            for message in messages if self._is_own(entry) and isinstance(messages, list) else ():
                content = text(message, "content") if isinstance(message, dict) else ""
                for reminder in content.split("\n</system_reminder>"):
                    name, _, body = (
                        _unescaped(reminder).partition(_ATTACHED_FROM)[2].partition(_ATTACHED_TEXT)
                    )
                    if body:
                        yield at, name, body

    def _is_own(self, entry: dict[str, Any]) -> bool:
        return text(entry, "agentId") == self._agent_id

    def _entries(self, needle: bytes, start: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each whole line that holds `needle`, with its place in the file."""
        at = self._data.find(needle, start)
        while at >= 0:
            end = self._data.find(b"\n", at)
            if end < 0:
                return
            for entry in jsonlines.entries(self._data[self._data.rfind(b"\n", 0, at) + 1 : end], needle):
                yield at, entry
            at = self._data.find(needle, end)


def _unescaped(escaped: str) -> str:
    for escape, character in _ESCAPES.items():
        escaped = escaped.replace(escape, character)
    return escaped


def _with_imports_apart(expanded: str) -> list[str]:
    """The text as it was before Copilot put imports into it, and then those."""
    outer, *openings = expanded.split(_IMPORT_OPENS)
    unclosed, closed = [outer], []
    for opening in openings:
        tag, _, rest = opening.partition(">")
        if not tag.endswith("/"):  # or it stands for a file that is already there
            unclosed.append("")
        first, *after_closings = rest.split(_IMPORT_CLOSES)
        unclosed[-1] += first
        for piece in after_closings:
            if len(unclosed) > 1:
                closed.append(unclosed.pop())
            unclosed[-1] += piece
    return unclosed + closed
