"""Gemini CLI's record of a session: a line of JSON for each message, written again whenever it changes."""

from __future__ import annotations

import os

from kload import hosts
from kload.hosts import mapping, text
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Utterance

# Ends the reason for which we turn a stop back, since the host then passes it off as the user's prompt.
NOT_A_PROMPT = "\n<!-- kload: the turn goes on -->"
_TAIL_BYTES = 256 * 1024
_ROLES = {"user": "user", "gemini": "assistant", "model": "assistant"}


def texts(path: str) -> list[str] | None:
    data = read(path)
    if not data:
        return None
    found = []
    for line in data.split(b"\n"):
        if b',"type":"user",' in line[:200]:
            found += texts_of(parse(line))
    return found


def messages(path: str) -> list[Utterance]:
    from kload.hosts import jsonlines  # every hook call loads this module, and only a chore asks this

    return [said for said in jsonlines.conversation(path, _ROLES) if NOT_A_PROMPT not in said.text]


def read(path: str, offset: int = 0) -> bytes:
    """The file from `offset`, which counts from its end if negative; nothing where there is no such file."""
    try:
        if not os.path.isfile(path):
            return b""
        if offset < 0:
            offset = max(0, os.path.getsize(path) + offset)
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read()
    except OSError:
        return b""


def parse(line: bytes) -> dict[str, Any]:
    try:
        record = jsontext.loads(line.decode("utf-8", "replace"))
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def last_reply(path: str) -> dict[str, Any]:
    """The latest message of the model."""
    return _last(path, b',"type":"gemini",')


def last_message(path: str) -> dict[str, Any]:
    return _last(path, b'\n{"id":')


def _last(path: str, needle: bytes) -> dict[str, Any]:
    """The last record with `needle`. The whole file is read only if its end has none."""
    for offset in (-_TAIL_BYTES, 0):
        data = read(path, offset)
        position = data.rfind(needle)
        if position < 0:
            continue
        line_start = data.rfind(b"\n", 0, position + 1) + 1
        record = parse(data[line_start:].partition(b"\n")[0])
        if record:
            return record
    return {}


def given(data: bytes) -> dict[str, list[str]]:
    """The history that these lines leave: by message id, the texts that the model was given."""
    history: dict[str, list[str]] = {}
    for line in data.split(b"\n"):
        record = parse(line)
        patch = mapping(record, "$patch")
        if text(record, "id"):
            history[record["id"]] = texts_of(record) if record.get("type") == "user" else []
        for update in objects(patch.get("updates")):
            if history.get(text(update, "id")) and "content" in update:
                history[update["id"]] = texts_of(update)
        for key in hosts.texts(patch, "removeIds"):
            history.pop(key, None)
        while text(record, "$rewindTo") in history:
            history.popitem()
    return history


def objects(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def texts_of(record: dict[str, Any]) -> list[str]:
    """What a message gives the model to read: its text parts, and its tools' results and errors."""
    found = [record.get("content")]
    for part in objects(record.get("content")):
        found.append(part.get("text"))
        found += mapping(mapping(part, "functionResponse"), "response").values()
    return [each for each in found if isinstance(each, str) and each]


def output_of(response: dict[str, Any]) -> str:
    """What a tool's response gives the model to read, as a hook is told it."""
    content = response.get("llmContent")
    parts = content if isinstance(content, list) else [content]
    return "\n".join(text(part, "text") if isinstance(part, dict) else str(part or "") for part in parts)
