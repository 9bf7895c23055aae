"""`analytics`: how often each rule was sent, counted from the ledger into preload-skills' own file."""

from __future__ import annotations

import os

from kload.project import CURE
from kload.store import files, project_path
from kload.store.files import Lock
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import HookCall
    from kload.project import Project

FILE = os.path.join(".opencode", "preload-skills-analytics.json")
MAX_SESSIONS = 1_000
_TRIGGER_TYPES = {
    "always": "initial",
    "condition": "conditional",
    "extension": "fileType",
    "path": "path",
    "agent": "agent",
    "keyword": "content",
}


def run(call: HookCall, project: Project) -> str:
    path = _destination(project)
    if not path or not (usage := _usage(call.session, project.root)):
        return ""
    if refusal := _refusal(path, project):
        return f"kload: analytics are not written: {one_line(refusal)}"
    try:
        with Lock(project_path(project.root, "analytics.lock"), 2):
            _merge(path, call.session, usage)
    except (OSError, ValueError, RecursionError) as error:
        return one_line(f"kload: {project.shown(path)} is left as it is: {files.cause(error)}")
    return ""


def survey(project: Project) -> None:
    if path := _destination(project):
        _refusal(path, project)


def _destination(project: Project) -> str:
    layer = project.config.layer_of("analytics")
    if layer is None or not project.config.analytics or "rules" in project.muted:
        return ""
    return os.path.join(layer.folder or project.root, FILE)


def _refusal(path: str, project: Project) -> str:
    """A stranger's link must not choose what we overwrite, inside the project or out."""
    real = os.path.realpath(path)
    if real == path or project.trust.allows(f"write analytics to {real}"):
        return ""
    return f"{project.shown(path)} is a link to another place; {CURE}"


def _usage(session: str, root: str) -> dict[str, dict[str, Any]]:
    from kload.engine import ledger_reading

    usage: dict[str, dict[str, Any]] = {}
    for record in ledger_reading.read(root, session=session):
        for document in record.documents:
            if document.source == "rules" and document.status == "sent" and document.path:
                name, when = document.name, round(record.time * 1000)
                trigger = _TRIGGER_TYPES.get(document.trigger, "initial")
                first = {"skillName": name, "loadCount": 0, "triggerType": trigger, "firstLoaded": when}
                entry = usage.setdefault(name, first)
                entry |= {"loadCount": entry["loadCount"] + 1, "lastLoaded": when}
    return usage


def _is_session(entry: object) -> bool:
    return isinstance(entry, dict) and "skillUsage" in entry


def _merge(path: str, session: str, usage: dict[str, dict[str, Any]]) -> None:
    import json

    # Strict JSON, since a comment would not survive the rewrite.
    sessions = json.loads(files.read_text(path).strip() or "{}") if os.path.exists(path) else {}
    if not isinstance(sessions, dict) or not all(map(_is_session, sessions.values())):
        raise ValueError("it does not hold analytics; move it away to start afresh")
    entry = {"sessionId": session, "skillUsage": usage}
    if sessions.pop(session, None) != entry:
        kept = dict([*sessions.items(), (session, entry)][-MAX_SESSIONS:])
        files.write_atomic(path, json.dumps(kept, indent=2).encode() + b"\n", private=False)
