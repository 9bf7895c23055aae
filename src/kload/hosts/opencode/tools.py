"""What OpenCode's tool calls mean."""

from __future__ import annotations

import os

from kload.hosts import touches
from kload.hosts.opencode.profile import DENIAL, RESULT, SYSTEM
from kload.hosts.payload import mapping, text
from kload.model import Event, Touch
from kload.profile import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    _Moment = tuple[tuple[Event, ...], tuple[Channel, ...], Channel | None]

_FILE_TOOLS = {"read": "read", "write": "create", "edit": "edit", "multiedit": "edit"}
_WRITERS = ("write", "edit", "multiedit", "apply_patch", "bash")
_SEARCHERS = ("grep", "glob", "list")
# Nothing is due before a call that cannot write, so one process after it does for both moments.
WATCHED = {"before": ["task", *_WRITERS], "after": ["skill", "read", *_SEARCHERS, *_WRITERS]}


def before(payload: dict[str, Any], cwd: str) -> _Moment:
    tool, arguments = text(payload, "tool"), mapping(payload, "args")
    if tool != "task":
        return (Event("before tool", touches=_touched(tool, arguments, cwd)),), (DENIAL,), RESULT
    if text(arguments, "task_id"):
        return (), (), None  # a child that carries on has its knowledge
    spawn = Event("spawn", name=text(arguments, "subagent_type"), text=text(arguments, "prompt"))
    return (spawn,), (), SYSTEM


def after(payload: dict[str, Any], cwd: str) -> _Moment:
    tool, arguments, output = text(payload, "tool"), mapping(payload, "args"), text(payload, "output")
    events = [Event("after tool")]
    if tool == "skill":
        # The host's own choice of folder settles which of two skills with one name is meant.
        file = os.path.join(text(payload, "dir"), "SKILL.md")
        named = file if os.path.isabs(file) and os.path.isfile(file) else text(arguments, "name")
        events.insert(0, Event("skill", name=named))
    elif tool == "bash":
        events = [touches.after_shell(text(arguments, "command"), output, _shell_folder(arguments, cwd))]
    elif tool in _WRITERS:  # again, for where no state can be kept between the two moments
        events = [Event("after tool", touches=_touched(tool, arguments, cwd))]
    else:
        done = touches.after_search(output, cwd) if tool in _SEARCHERS else events[0]
        events = [Event("before tool", touches=_touched(tool, arguments, cwd)), done]
    return tuple(events), (RESULT, SYSTEM), None


def _touched(tool: str, arguments: dict[str, Any], cwd: str) -> tuple[Touch, ...]:
    if tool in _FILE_TOOLS:
        return touches.of_file(text(arguments, "filePath"), _FILE_TOOLS[tool], cwd)
    if tool == "apply_patch":
        return touches.of_patch(text(arguments, "patchText"), cwd)
    if tool == "bash":
        return touches.of_shell(text(arguments, "command"), _shell_folder(arguments, cwd))
    if tool in _SEARCHERS:
        pattern = text(arguments, "pattern" if tool == "glob" else "include")
        return touches.of_search(text(arguments, "path"), pattern, cwd)
    return ()


def _shell_folder(arguments: dict[str, Any], cwd: str) -> str:
    return touches.absolute(text(arguments, "workdir"), cwd)
