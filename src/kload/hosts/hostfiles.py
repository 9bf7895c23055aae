"""Reading a host's own configuration, which may be absent or broken."""

from __future__ import annotations

import os

from kload.project import folders, guarded
from kload.store import is_inside, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from kload.project import Project


def read(template: str, project: Project) -> dict[str, Any]:
    """A JSON or TOML file's data; none where it cannot or may not be read."""
    path = folders.expand_own(template, project.root)
    return (
        parse_toml(guarded.read_text(path, project)) if path.endswith(".toml") else json_object(path, project)
    )


def json_object(path: str, project: Project) -> dict[str, Any]:
    text = guarded.read_text(path, project)
    try:
        data = jsontext.loads_jsonc(text) if text else {}
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib  # it brings `re`

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def covers(trusted: Iterable[object], folder: str) -> bool:
    """Whether `folder` is in one of a host's trusted folders."""
    return any(is_inside(folder, os.path.realpath(path)) for path in trusted if isinstance(path, str))


def toml_that_mentions(path: str, project: Project, *words: str) -> dict[str, Any]:
    """For the hook, which can afford to parse only a file that has one of these words, and only once."""
    data = guarded.read_bytes(path, project)
    if not any(word.encode() in data for word in words):
        return {}
    return guarded.parsed(f"hosts' settings {path}", [path], parse_toml, project).get(path, {})


def merged(layers: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Tables merge at any depth. Anything else replaces what an earlier layer has."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = result.get(key)
            are_tables = isinstance(earlier, dict) and isinstance(value, dict)
            result[key] = merged([result[key], value]) if are_tables else value
    return result
