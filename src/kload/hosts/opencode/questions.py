"""The plugin's two questions: what to register at start-up, and what a context holds."""

from __future__ import annotations

from kload.hosts.opencode import agents
from kload.hosts.opencode.profile import PROFILE
from kload.hosts.opencode.tools import WATCHED
from kload.hosts.payload import folder, text, texts
from kload.settings import Settings
from kload.sources import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOL_DESCRIPTION = "List the skills and rules that are already in this context, with their sizes in tokens."


def answer(payload: dict[str, Any]) -> dict[str, Any]:
    settings = Settings(folder(payload, "cwd"), PROFILE)
    return _config(payload, settings) if payload["event"] == "config" else _loaded(payload, settings)


def _config(payload: dict[str, Any], settings: Settings) -> dict[str, Any]:
    if settings.off:
        return {"watch": WATCHED}
    return {
        "watch": WATCHED,
        "agents": agents.registered(settings, texts(payload, "agents"), texts(payload, "servers")),
        "tools": {"loaded_skills": _TOOL_DESCRIPTION} if rules.tools_enabled(settings) else {},
    }


def _loaded(payload: dict[str, Any], settings: Settings) -> dict[str, Any]:
    from kload.delivery import context

    state = context.read(context.path_of(PROFILE.name, text(payload, "session"), text(payload, "child")))
    listing = rules.loaded_skills(settings, state.has)
    return {"output": listing, "report": listing if rules.shows_toasts(settings) else ""}
