"""The plugin's questions: where its code is, what to register at start-up, and what a context holds."""

from __future__ import annotations

import os

import kload
from kload.engine import context, loaded
from kload.hosts import folder, text, texts
from kload.hosts.opencode import agents
from kload.hosts.opencode.profile import KNOWN, PROFILE, WATCHED
from kload.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts import Payload

_TOOL_DESCRIPTION = "List the skills and rules that are already in this context, with their sizes in tokens."


def answer(payload: Payload) -> dict[str, object]:
    if payload["event"] == "plugin":
        return {"path": os.path.join(os.path.dirname(kload.__file__), "assets", "opencode", "kload.js")}
    project = Project(folder(payload, "cwd"), PROFILE)
    return _config(payload, project) if payload["event"] == "config" else _loaded(payload, project)


def _config(payload: Payload, project: Project) -> dict[str, object]:
    if project.off:
        return {"watch": WATCHED}
    return {
        "watch": WATCHED,
        "known": KNOWN,
        "agents": agents.registered(
            project, texts(payload, "agents"), texts(payload, "servers"), payload.get("permission")
        ),
        "tools": {"loaded_skills": _TOOL_DESCRIPTION} if loaded.is_offered(project) else {},
    }


def _loaded(payload: Payload, project: Project) -> dict[str, object]:
    state = context.read(context.path_of(PROFILE.name, text(payload, "session"), text(payload, "child")))
    listing = loaded.listing(state, project)
    return {"output": listing, "report": listing if project.config.asks_for_toasts else ""}
