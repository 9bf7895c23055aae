"""Codex's rollout files: one for each thread, holding what its model was given."""

from __future__ import annotations

import os
import time

from kload.hosts import jsonlines, mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PREAMBLES = ("<environment_context>", "# AGENTS.md instructions", "<skill>")
_META_BYTES = 1_000  # the ids lead the first line, which goes on with the whole system prompt
_OPENING_BYTES = 1 << 20  # the list of skills comes before the first prompt
_TAIL_BYTES = (1 << 16, 1 << 23)  # a command's entry is among the last, and holds all of its output


def is_fork(path: str) -> bool:
    """Whether this thread began with a copy of another's history."""
    return b'"forked_from_id":"' in jsonlines.head(path, _META_BYTES)


def skill_files(path: str, names: list[str]) -> list[str]:
    """For each name, the file that Codex lists for its model under that name, or else the name itself."""
    if not names:
        return []
    roots, listed = {}, {}
    for line in _skill_listing(path).split("\n"):
        if line.startswith("- `"):
            alias, _, folder = line.removeprefix("- ").partition(" = ")
            roots[alias.strip("`")] = folder.strip("`")
        elif "(file: " in line:
            place = line.rpartition("(file: ")[2].removesuffix(")")
            alias, _, rest = place.partition("/")
            file = os.path.join(roots[alias], rest) if alias in roots else place
            listed[line.removeprefix("- ").partition(": ")[0]] = file
    return [listed[name] if os.path.isfile(listed.get(name, "")) else name for name in names]


def _skill_listing(path: str) -> str:
    opening = jsonlines.entries(jsonlines.head(path, _OPENING_BYTES), b"<skills_instructions>")
    for item in reversed(_response_items(opening)):
        for text in jsonlines.texts_of(item.get("content")):
            if item.get("role") == "developer" and text.startswith("<skills_instructions>"):
                return text
    return ""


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
