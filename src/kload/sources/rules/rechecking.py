"""Whether a rule that fired earlier in the session would fire for the same cause today."""

from __future__ import annotations

import os

from kload.library.rules import AGENT, KEYWORD, KNOWLEDGE, PATH, Rule
from kload.model import BEFORE_TOOL, PROMPT, READ, START, Event, Touch
from kload.sources import Scene
from kload.sources.rules import choosing, firing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Want
    from kload.settings import Settings


def todays(want: Want, agent: str, is_subagent: bool, settings: Settings) -> dict[str, Want]:
    """By key, all that the cause of `want` calls for now."""
    if not want.cause:  # stored by a release that kept no causes
        rule = Rule(KNOWLEDGE, want.name, want.path, want.origin, [], settings.root)
        is_gone = bool(want.path) and not os.path.lexists(want.path)
        return {} if is_gone or choosing.is_excluded(rule, settings) else {want.key: want}

    def fire() -> dict[str, Want]:
        kind, subject = want.cause
        scene = Scene(settings, subject if kind == AGENT else agent, is_subagent)
        if kind == PATH:
            event = Event(BEFORE_TOOL, touches=(Touch(subject, READ, "recheck"),))
        elif kind == KEYWORD:
            event = Event(PROMPT, text=subject)
        else:
            event = Event(START)
        found = choosing.of_hits(firing.hits(event, scene), scene, with_copies=True)
        return {each.key: each for each in found}

    return settings.once(f"recheck {agent} {want.cause}", fire)
