"""The plugin's two questions: what to register at start-up, and what a context holds."""

from __future__ import annotations

from kload.hosts.opencode import agents
from kload.hosts.opencode.profile import PROFILE
from kload.hosts.opencode.tools import WATCHED
from kload.hosts.payload import folder, text, texts
from kload.project import Project
from kload.rules import source as rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOL_DESCRIPTION = "List the skills and rules that are already in this context, with their sizes in tokens."


def answer(payload: dict[str, Any]) -> dict[str, Any]:
    project = Project(folder(payload, "cwd"), PROFILE)
    return _config(payload, project) if payload["event"] == "config" else _loaded(payload, project)


def _config(payload: dict[str, Any], project: Project) -> dict[str, Any]:
    if project.off:
        return {"watch": WATCHED}
    return {
        "watch": WATCHED,
        "agents": agents.registered(project, texts(payload, "agents"), texts(payload, "servers")),
        "tools": {"loaded_skills": _TOOL_DESCRIPTION} if rules.tools_enabled(project) else {},
    }


def _loaded(payload: dict[str, Any], project: Project) -> dict[str, Any]:
    from kload.engine import context

    state = context.read(context.path_of(PROFILE.name, text(payload, "session"), text(payload, "child")))
    listing = rules.loaded_skills(project, state.has)
    return {"output": listing, "report": listing if rules.shows_toasts(project) else ""}
