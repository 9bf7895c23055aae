"""Reading a host's own configuration, which may be absent or broken."""

from __future__ import annotations

import os

from kload.project import folders
from kload.store import cache, files, is_inside, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def read(template: str, root: str) -> dict[str, Any]:
    """A JSON or TOML file's data; none where it cannot be read."""
    path = folders.expand_own(template, root)
    return _toml(path) if path.endswith(".toml") else jsontext.read_object(path)


def _toml(path: str) -> dict[str, Any]:
    import tomllib  # it brings `re`

    try:
        return tomllib.loads(files.read_text(path))
    except (OSError, ValueError, RecursionError):
        return {}


def covers(trusted: Iterable[object], folder: str) -> bool:
    """Whether `folder` is in one of a host's trusted folders."""
    return any(is_inside(folder, os.path.realpath(path)) for path in trusted if isinstance(path, str))


def toml_that_mentions(path: str, *words: str) -> dict[str, Any]:
    """For the hook, which can afford to parse only a file that has one of these words, and only once."""
    try:
        data = files.read_bytes(path)
    except (OSError, ValueError):
        return {}
    if not any(word.encode() in data for word in words):
        return {}
    return cache.parsed(f"hosts' settings {path}", [path], _toml)[path]


def merged(layers: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Tables merge at any depth. Anything else replaces what an earlier layer has."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = result.get(key)
            are_tables = isinstance(earlier, dict) and isinstance(value, dict)
            result[key] = merged([result[key], value]) if are_tables else value
    return result
