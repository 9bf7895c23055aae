"""Reading the JSON-lines records that hosts keep of a session."""

from __future__ import annotations

import os

from kload.store import fastjson, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_BYTES = 64 << 20


def head(path: str, size: int) -> bytes:
    """The start of a file; nothing where there is no such file."""
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as stream:
            return stream.read(size)
    except OSError:
        return b""


def entries(data: bytes, *marks: bytes) -> list[dict[str, Any]]:
    """The objects on lines that hold one of `marks`. The host may still be writing the last line."""
    found = []
    for line in data.split(b"\n"):
        if any(mark in line for mark in marks):
            try:
                entry = fastjson.loads(line.decode("utf-8", "replace"))
            except ValueError:
                continue
            if isinstance(entry, dict):
                found.append(entry)
    return found


def read(path: str, *marks: bytes) -> list[dict[str, Any]] | None:
    try:
        return entries(files.read_stamped(path, _MAX_BYTES)[0], *marks)
    except (OSError, ValueError):
        return None


def texts_of(content: Any) -> list[str]:
    """The texts of a message, whose content is a string or a list of blocks."""
    if isinstance(content, list):
        content = [block.get("text") for block in content if isinstance(block, dict)]
    return [text for text in (content if isinstance(content, list) else [content]) if isinstance(text, str)]
