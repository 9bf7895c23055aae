"""Gemini CLI's record of a session: a line of JSON for each message, written again whenever it changes."""

from __future__ import annotations

import os

from kload.hosts import payload
from kload.hosts.payload import mapping, text
from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TAIL_BYTES = 256 * 1024


def read(path: str, offset: int = 0) -> bytes:
    """The file from `offset`, which counts from its end if negative; nothing where there is no such file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            file.seek(offset if offset >= 0 else max(0, os.path.getsize(path) + offset))
            return file.read()
    except OSError:
        return b""


def parse(line: bytes) -> dict[str, Any]:
    try:
        record = fastjson.loads(line.decode("utf-8", "replace"))
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def last_reply(path: str) -> dict[str, Any]:
    """The latest message of the model."""
    return _last(path, b',"type":"gemini",')


def last_message(path: str) -> dict[str, Any]:
    return _last(path, b'\n{"id":')


def _last(path: str, mark: bytes) -> dict[str, Any]:
    for offset in (-_TAIL_BYTES, 0):
        data = read(path, offset)
        found = data.rfind(mark)
        start = data.rfind(b"\n", 0, found + 1) + 1
        if found >= 0 and (record := parse(data[start:].partition(b"\n")[0])):
            return record
    return {}


def given(data: bytes) -> dict[str, list[str]]:
    """The history that these lines leave: by message, the `texts` that the model was given."""
    messages: dict[str, list[str]] = {}
    for record in map(parse, data.split(b"\n")):
        patch = mapping(record, "$patch")
        if text(record, "id"):
            messages[record["id"]] = texts(record) if record.get("type") == "user" else []
        for update in objects(patch.get("updates")):
            if messages.get(text(update, "id")) and "content" in update:
                messages[update["id"]] = texts(update)
        for key in payload.texts(patch, "removeIds"):
            messages.pop(key, None)
        while text(record, "$rewindTo") in messages:
            messages.popitem()
    return messages


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(record: dict[str, Any]) -> list[str]:
    """What a message gives the model to read: its text parts, and its tools' results and errors."""
    found = [record.get("content")]
    for part in objects(record.get("content")):
        found.append(part.get("text"))
        for call in objects([part.get("functionResponse")]):
            found += [value for response in objects([call.get("response")]) for value in response.values()]
    return [each for each in found if isinstance(each, str) and each]
