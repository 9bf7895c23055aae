"""What Claude Code's transcript shows that the model was given.

The raw file will not do: it also keeps each hook's full output, even where the host cut it.
"""

from __future__ import annotations

import os

from kload.hosts import jsonlines
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Utterance

_WORTH_PARSING = (b"hook_additional_context", b'"user"')
_ROLES = {"user": "user", "assistant": "assistant"}


def texts(path: str) -> list[str] | None:
    found: list[str] = []
    try:
        with open(located(path), "rb") as lines:
            for line in lines:
                if any(needle in line for needle in _WORTH_PARSING):
                    found += _given(line)
    except (OSError, ValueError):
        return None
    return found


def messages(path: str) -> list[Utterance]:
    return jsonlines.conversation(path, _ROLES, wrapper="message", unless=("isMeta", "isCompactSummary"))


def located(path: str) -> str:
    """A workflow's agents lie deeper than the others."""
    path = _moved(path)
    folder, name = os.path.split(path)
    if not os.path.exists(path) and name.startswith("agent-"):
        for below, _, names in os.walk(folder):
            if name in names:
                path = os.path.join(below, name)
                break
    if not os.path.isfile(path):
        raise FileNotFoundError(path)
    return path


def _moved(path: str) -> str:
    """A session's files go to another project's folder when it enters or leaves a worktree."""
    session = path.partition("/subagents/")[0].removesuffix(".jsonl")
    folder, name = os.path.split(session)
    projects = os.path.dirname(folder)
    if os.path.exists(path) or os.path.exists(f"{session}.jsonl") or os.path.basename(projects) != "projects":
        return path
    for other in os.listdir(projects):
        if os.path.exists(os.path.join(projects, other, f"{name}.jsonl")):
            return os.path.join(projects, other) + path[len(folder) :]
    return path


def _given(line: bytes) -> list[str]:
    try:
        record = jsontext.loads(line.decode("utf-8", "replace"))
        if record["type"] == "attachment" and record["attachment"]["type"] == "hook_additional_context":
            return _strings(record["attachment"]["content"])
        if record["type"] == "user" and not record.get("isCompactSummary"):
            return _strings(record["message"]["content"])
    except (ValueError, KeyError, TypeError):
        pass
    return []


def _strings(content: Any) -> list[str]:
    """A denial's reason comes as a failed tool result. Other results are the model's own finds."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, dict):
        key = "content" if content.get("is_error") else "text"
        return _strings(content.get(key))
    found = []
    if isinstance(content, list):
        for item in content:
            found += _strings(item)
    return found
