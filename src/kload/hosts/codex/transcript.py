"""Codex's rollout files: one for each thread, holding what its model was given."""

from __future__ import annotations

import time

from kload.hosts import jsonlines, mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PREAMBLES = ("<environment_context>", "# AGENTS.md instructions", "<skill>")
_META_BYTES = 1_000  # the ids lead the first line, which goes on with the whole system prompt
_TAIL_BYTES = (1 << 16, 1 << 23)  # a command's entry is among the last, and holds all of its output


def is_fork(path: str) -> bool:
    """Whether this thread began with a copy of another's history."""
    return b'"forked_from_id":"' in jsonlines.head(path, _META_BYTES)


def has_failed(path: str, call_id: str, seconds: float) -> bool:
    """Whether this shell call is on record as failed. Codex may still be writing that, for `seconds`."""
    give_up = time.monotonic() + seconds
    while call_id:
        for size in _TAIL_BYTES if seconds else _TAIL_BYTES[:1]:
            tail = jsonlines.tail(path, size)
            for entry in jsonlines.entries(tail, f'"id":"{call_id}"'.encode("utf-8", "replace")):
                item = mapping(mapping(entry, "payload"), "item")
                if item.get("id") == call_id and "exit_code" in item:
                    return bool(item["exit_code"] != 0)
        if not tail or time.monotonic() >= give_up:
            break
        time.sleep(0.01)
    return False


def texts(path: str) -> list[str] | None:
    entries = jsonlines.read(path, b'"role":"developer"', b'"role":"user"')
    if entries is None:
        return None
    found = []
    for item in _response_items(entries):
        found += jsonlines.texts_of(item.get("content"))
    return found


def messages(path: str) -> list[tuple[str, str]]:
    """The conversation as (role, text), without what Codex says in the user's name."""
    entries = jsonlines.read(path, b'"role":"assistant"', b'"role":"user"') or []
    found = []
    for item in _response_items(entries):
        if item.get("role") not in ("user", "assistant"):
            continue
        for text in jsonlines.texts_of(item.get("content")):
            if text and not text.startswith(_PREAMBLES):
                found.append((item["role"], text))
    return found


def _response_items(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [mapping(entry, "payload") for entry in entries if entry.get("type") == "response_item"]
