"""Recovery data: what a context said last before it was compacted or cleared. It lives in our own state."""

from __future__ import annotations

import os
import time

from kload.store import files, records
from kload.store.places import project_path, safe_name
from kload.store.text import clipped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project

_KEPT = 5
_LAST_MESSAGES = 3
_MESSAGE_CHARACTERS = 500


def _newest_first(project: Project) -> list[str]:
    try:
        with os.scandir(project_path(project.root, "recovery")) as listing:
            found = [(item.stat().st_mtime_ns, item.path) for item in listing if item.name.endswith(".json")]
    except OSError:
        return []
    return [path for _, path in sorted(found, reverse=True)]


def save(project: Project, session: str, trigger: str, messages: list[tuple[str, str]]) -> None:
    """`messages` are (role, text), already redacted."""
    record = {"session": session, "trigger": trigger, "time": time.time(), "messages": messages}
    records.write(project_path(project.root, "recovery", safe_name(session) + ".json"), record)
    for path in _newest_first(project)[_KEPT:]:
        files.remove(path)


def latest(project: Project, **having: str) -> dict[str, Any]:
    """The newest record, or the newest with this `session` or `trigger`; empty where there is none."""
    for path in _newest_first(project):
        record = records.read(path)
        if record.get("messages") and all(record.get(key) == value for key, value in having.items()):
            return record
    return {}


def last_words(record: dict[str, Any]) -> list[str]:
    said = [text for role, text in record.get("messages", []) if role == "assistant"][-_LAST_MESSAGES:]
    return [clipped(text, _MESSAGE_CHARACTERS) for text in said]
