"""The instruction files that Claude Code's transcript shows it to have loaded.

The host writes that file a little late, so it counts only up to a request that it already records.
"""

from __future__ import annotations

import os

from kload.hosts import jsonlines, mapping, text
from kload.hosts.claude import shell_reads, transcript
from kload.hosts.touches import absolute
from kload.model import BeforeTool, Stop
from kload.project import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from kload.model import HookCall
    from kload.project import Project

_MAX_BYTES = 64 << 20
_COMPACTION = b'"subtype":"compact_boundary"'
_REQUEST = b'"type":"api-request"'
_REPLY = b'"type":"assistant"'
_NESTED = b'"type":"nested_memory"'
_ATTACHMENTS = (b'"type":"instructions"', _NESTED, b'"hookName":"tool.call"')


def texts(touched: str, call: HookCall, compactions: int, project: Project) -> list[str] | None:
    """Since the last compaction. None unless it is complete, for the touch of that path or for the start."""
    before = call.event(BeforeTool)
    if not (before or call.event(Stop)) or (before and any(each.path == touched for each in before.touches)):
        return None
    data = _since_compaction(call.transcript, compactions)
    # A resumed session gets the files that have changed with its first prompt.
    turn = data.find(f'"promptId":"{text(call.payload, "prompt_id")}'.encode(errors="replace"))
    if turn < 0 or max(data.find(_REQUEST, turn), data.find(_REPLY, turn)) < 0:
        return None
    if touched and before and not _is_past(touched, data, project):
        return None
    found = []
    for needle in _ATTACHMENTS:
        for _, record in _latest_first(data, needle):
            found += _loaded(mapping(record, "attachment"))
    # The host takes a file that the model has read or written for loaded, and does not attach it.
    for _, _, paths in _calls(data, b".md", project) if touched else ():
        found += [guarded.read_text(path, project) for path in paths if path.endswith(".md")]
    return found


def attached_for_touches(path: str) -> list[str]:
    """In the whole session."""
    found = []
    for _, record in _latest_first(_whole(path), _NESTED):
        found += _loaded(mapping(record, "attachment"))
    return found


def folder_of_last_compaction(path: str) -> str:
    records = jsonlines.read(path, _COMPACTION)
    return text(records[-1], "cwd") if records else ""


def _whole(path: str) -> bytes:
    try:
        path = transcript.located(path)
        return jsonlines.head(path, _MAX_BYTES) if os.path.getsize(path) < _MAX_BYTES else b""
    except (OSError, ValueError):
        return b""


def _since_compaction(path: str, compactions: int) -> bytes:
    data = _whole(path)
    if compactions and data.count(_COMPACTION) < compactions:
        return b""
    return data[max(data.rfind(_COMPACTION), 0) :]


def _latest_first(data: bytes, needle: bytes, also: bytes = b"") -> Iterator[tuple[int, dict[str, Any]]]:
    """The records that hold both, each with the position of its end."""
    at = data.rfind(needle)
    while at >= 0:
        start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at)
        for record in jsonlines.entries(data[start:end], also) if end > 0 else ():
            yield end, record
        at = data.rfind(needle, 0, start)


def _calls(data: bytes, needle: bytes, project: Project) -> Iterator[tuple[int, str, list[str]]]:
    """The tool calls that hold `needle`, the latest first: each one's position, id and files."""
    for end, record in _latest_first(data, _REPLY, needle):
        blocks = mapping(record, "message").get("content")
        for block in blocks if isinstance(blocks, list) else ():
            if isinstance(block, dict):
                yield end, text(block, "id"), _paths(mapping(block, "input"), text(record, "cwd"), project)


def _is_past(touched: str, data: bytes, project: Project) -> bool:
    """Whether the last call that touched it has succeeded, and a request has followed."""
    for end, call_id, paths in _calls(data, os.path.basename(touched).encode(errors="replace"), project):
        if touched in paths:
            result = data.find(f'"tool_use_id":"{call_id}"'.encode(errors="replace"), end)
            line = data[data.rfind(b"\n", 0, result) + 1 : data.find(b"\n", result)]
            return result > 0 and b'"is_error":true' not in line and data.find(_REQUEST, result) > 0
    return False


def _paths(arguments: Any, cwd: str, project: Project) -> list[str]:
    path = text(arguments, "file_path", "notebook_path")
    return [absolute(path, cwd)] if path else shell_reads.files_read(text(arguments, "command"), cwd, project)


def _loaded(attachment: Any) -> list[str]:
    kind, files, content = attachment.get("type"), attachment.get("files"), attachment.get("content")
    if kind == "instructions" and isinstance(files, list):
        return [text(file, "content") for file in files if isinstance(file, dict)]
    if kind == "nested_memory":
        return [text(mapping(attachment, "content"), "content")]
    # A nested AGENTS.md comes from a hook of the host's own.
    if attachment.get("hookName") == "tool.call" and isinstance(content, list):
        return [str(each).partition(":\n\n")[2] for each in content if str(each).startswith("Contents of ")]
    return []
