"""Whether a rule that fired earlier in the session would fire for the same cause today."""

from __future__ import annotations

import os

from kload.engine.sources import Scene
from kload.model import Event, Touch
from kload.rules import AGENT, KEYWORD, KNOWLEDGE, PATH, Rule, choosing, firing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Want
    from kload.project import Project


def todays(want: Want, agent: str, is_subagent: bool, project: Project) -> dict[str, Want]:
    """By key, all that the cause of `want` calls for now."""
    if not want.cause:  # stored by a release that kept no causes
        rule = Rule(KNOWLEDGE, want.name, want.path, want.origin, [], project.root)
        is_gone = bool(want.path) and not os.path.lexists(want.path)
        return {} if is_gone or choosing.is_excluded(rule, project) else {want.key: want}

    def fire() -> dict[str, Want]:
        kind, subject = want.cause
        scene = Scene(project, subject if kind == AGENT else agent, is_subagent)
        if kind == PATH:
            event = Event("before tool", touches=(Touch(subject, "read", "recheck"),))
        elif kind == KEYWORD:
            event = Event("prompt", text=subject)
        else:
            event = Event("start")
        found = choosing.of_hits(firing.hits(event, scene), scene, with_copies=True)
        return {each.key: each for each in found}

    return project.once(f"recheck {agent} {want.cause}", fire)
