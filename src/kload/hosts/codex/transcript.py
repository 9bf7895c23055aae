"""Codex's rollout files: one for each thread, holding what its model was given."""

from __future__ import annotations

import os
import time

from kload.hosts import jsonlines, mapping
from kload.model import Utterance
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_PREAMBLES = ("<environment_context>", "# AGENTS.md instructions", "<skill>")
_META_BYTES = 1_000  # the ids lead the first line, which goes on with the whole system prompt
_OPENING_BYTES = 1 << 20  # the list of skills comes before the first prompt
_ROLLOUT_BYTES = 64 << 20
_DEVELOPER_KIND = "generic.developer_instructions"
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


def instructions(path: str) -> list[str] | None:
    """What Codex gave this thread from the user's files and settings. None until that is on record."""
    try:
        data = files.read_bytes(path, _ROLLOUT_BYTES)
    except (OSError, ValueError):
        return None
    unfinished = data[data.rfind(b"\n") + 1 :]
    agents_md = _agents_md(data)
    if agents_md is None or b'"type":"world_state"' in unfinished:
        return None
    return list(filter(None, (agents_md, _own_system_prompt(data), _developer_instructions(data))))


def _agents_md(data: bytes) -> str | None:
    """All the files as one text. A full state follows each compaction, and later ones hold only changes."""
    for entry in _latest_first(data, b'"type":"world_state"', after=data.rfind(b'"type":"compacted"')):
        payload = mapping(entry, "payload")
        agents_md = mapping(payload, "state").get("agents_md")
        if isinstance(agents_md, dict) and ("text" in agents_md or payload.get("full")):
            return str(agents_md.get("text") or "")
    return None


def _own_system_prompt(data: bytes) -> str:
    for entry in jsonlines.entries(data[: data.find(b"\n") + 1], b'"provenance":{"type":"custom"'):
        return str(mapping(mapping(entry, "payload"), "base_instructions").get("text") or "")
    return ""


def _developer_instructions(data: bytes) -> str:
    for entry in _latest_first(data, f'"{_DEVELOPER_KIND}"'.encode()):
        item = mapping(entry, "payload")
        kinds = mapping(item, "internal_chat_message_metadata_passthrough").get("content_item_kinds")
        blocks = jsonlines.texts_of(item.get("content"))
        if isinstance(kinds, list) and _DEVELOPER_KIND in kinds[: len(blocks)]:
            return blocks[kinds.index(_DEVELOPER_KIND)]
    return ""


def _latest_first(data: bytes, needle: bytes, after: int = -1) -> Iterator[dict[str, Any]]:
    """The entries that hold `needle`, from the end of a rollout back to the position `after`."""
    at = data.rfind(needle, after + 1)
    while at >= 0:
        start = data.rfind(b"\n", 0, at) + 1
        yield from jsonlines.entries(data[start : data.find(b"\n", at) + 1], needle)
        at = data.rfind(needle, after + 1, start)


def texts(path: str) -> list[str] | None:
    entries = jsonlines.read(path, b'"role":"developer"', b'"role":"user"')
    if entries is None:
        return None
    found = []
    for item in _response_items(entries):
        found += jsonlines.texts_of(item.get("content"))
    return found


def messages(path: str) -> list[Utterance]:
    """The conversation, without what Codex says in the user's name."""
    entries = jsonlines.read(path, b'"role":"assistant"', b'"role":"user"') or []
    found = []
    for item in _response_items(entries):
        if item.get("role") not in ("user", "assistant"):
            continue
        for text in jsonlines.texts_of(item.get("content")):
            if text and not text.startswith(_PREAMBLES):
                found.append(Utterance(item["role"], text))
    return found


def _response_items(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [mapping(entry, "payload") for entry in entries if entry.get("type") == "response_item"]
