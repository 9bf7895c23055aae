"""Reading the JSON-lines records that hosts keep of a session."""

from __future__ import annotations

import os

from kload.model import Utterance
from kload.store import files, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_MAX_BYTES = 64 << 20
_CONVERSATION_BYTES = 8 << 20


def head(path: str, size: int) -> bytes:
    """The start of a file; nothing where there is no such file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as stream:
            return stream.read(size)
    except OSError:
        return b""


def tail(path: str, size: int) -> bytes:
    """The end of a file; nothing where there is no such file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as stream:
            stream.seek(max(0, os.path.getsize(path) - size))
            return stream.read(size)
    except OSError:
        return b""


def entries(data: bytes, *needles: bytes) -> list[dict[str, Any]]:
    """The objects on lines that hold one of `needles`. The host may still be writing the last line."""
    found = []
    for line in data.split(b"\n"):
        if any(needle in line for needle in needles):
            try:
                entry = jsontext.loads(line.decode("utf-8", "replace"))
            except ValueError:
                continue
            if isinstance(entry, dict):
                found.append(entry)
    return found


def read(path: str, *needles: bytes) -> list[dict[str, Any]] | None:
    try:
        return entries(files.read_stamped(path, _MAX_BYTES)[0], *needles)
    except (OSError, ValueError):
        return None


def texts_of(content: Any) -> list[str]:
    """The texts of a message, whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    found = []
    if isinstance(content, list):
        for block in content:
            if isinstance(block, dict) and isinstance(block.get("text"), str):
                found.append(block["text"])
    return found


def conversation(
    path: str, roles: Mapping[str, str], wrapper: str = "", unless: tuple[str, ...] = ()
) -> list[Utterance]:
    """The end of a conversation, from a file with a message on each line.

    `roles` turns the host's words for a line's `role` or `type` into ours. A line without content may have
    its message under the key `wrapper`. A line on which a key of `unless` is set is left out.
    """
    found: list[Utterance] = []
    for entry in entries(tail(path, _CONVERSATION_BYTES), b"content"):
        if any(entry.get(key) for key in unless):
            continue
        role = _role(entry, roles)
        content = entry.get("content")
        wrapped = entry.get(wrapper)
        if content is None and isinstance(wrapped, dict):
            role = _role(wrapped, roles) or role
            content = wrapped.get("content")
        text = _joined(content)
        is_repeat = found[-1:] == [Utterance(role, text)]
        if role and text and not is_repeat:
            found.append(Utterance(role, text))
    return found


def _role(entry: dict[str, Any], roles: Mapping[str, str]) -> str:
    return roles.get(str(entry.get("role") or entry.get("type")), "")


def _joined(content: Any) -> str:
    blocks = content if isinstance(content, list) else [content]
    texts = []
    for block in blocks:
        text = block.get("text") if isinstance(block, dict) else block
        if isinstance(text, str):
            texts.append(text)
    return "\n".join(texts).strip()
