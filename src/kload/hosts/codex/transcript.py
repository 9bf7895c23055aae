"""Codex's rollout files: one for each thread, holding what its model was given."""

from __future__ import annotations

from kload.hosts import jsonlines, mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PREAMBLES = ("<environment_context>", "# AGENTS.md instructions", "<skill>")
_META_BYTES = 1_000  # the ids lead the first line, which goes on with the whole system prompt


def is_fork(path: str) -> bool:
    """Whether this thread began with a copy of another's history."""
    return b'"forked_from_id":"' in jsonlines.head(path, _META_BYTES)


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
