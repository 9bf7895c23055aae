"""What Gemini CLI's tool calls mean."""

from __future__ import annotations

import os

from kload.hosts import touches
from kload.hosts.gemini import callers, profile
from kload.hosts.payload import mapping, text
from kload.model import Event, HookCall, Touch
from kload.project import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SPAWN, _SKILL, _SHELL = callers.SPAWN_TOOL, "activate_skill", "run_shell_command"
_FILE_TOOLS = {"read_file": "read", "write_file": "create", "replace": "edit"}
_SEARCHERS = ("grep_search", "search_file_content", "glob", "list_directory")
WATCHED = (_SPAWN, _SKILL, _SHELL, "read_many_files", *_FILE_TOOLS, *_SEARCHERS)
_SKILL_WRAPPING = 4_000  # bytes around a skill's body: tags, and a listing of its folder


def describe(firing: HookCall, *, before: bool) -> None:
    """Fills in the context, events and channels of a tool hook's firing."""
    tool, arguments = text(firing.payload, "tool_name"), mapping(firing.payload, "tool_input")
    firing.call = arguments
    if tool != _SPAWN:
        callers.identify_call(firing, tool, arguments, before=before)
    # The user's own `/name` is a call that no model made or can repeat; the prompt after it takes the text.
    typed = tool == _SKILL and callers.is_unrecorded(firing.transcript, tool)
    if not before:
        firing.events = (_after(tool, arguments, firing),)
        response = mapping(firing.payload, "tool_response")
        if not (typed or response.get("error")):  # a failed call's result is its error alone
            limit = profile.SHELL_RESULT_BYTES if tool == _SHELL else profile.RESULT_BYTES
            firing.channels = (profile.result(limit - len(_output(response).encode("utf-8", "replace"))),)
            firing.later = None if firing.agent_id else profile.REQUEST
    elif tool == _SPAWN:
        task = text(arguments, "prompt")
        firing.events = (Event("spawn", name=text(arguments, "agent_name"), text=task),)
        firing.channels = (profile.TASK,) if task else ()
    elif tool == _SKILL:
        name = text(arguments, "name")
        firing.events = (Event("skill", name=name),)
        firing.channels = () if typed else (profile.denial(in_subagent=bool(firing.agent_id)),)
        firing.later = profile.PROMPT if typed else profile.result(_room_beside_skill(name, firing.cwd))
    else:
        firing.events = (Event("before tool", touches=_touched(tool, arguments, firing.cwd)),)
        firing.channels = (profile.denial(in_subagent=bool(firing.agent_id)),)
        firing.later = profile.result()


def _touched(tool: str, arguments: dict[str, Any], cwd: str) -> tuple[Touch, ...]:
    if tool in _FILE_TOOLS:
        return touches.of_file(text(arguments, "file_path"), _FILE_TOOLS[tool], cwd)
    if tool == _SHELL:
        return touches.of_shell(text(arguments, "command"), _folder(arguments, cwd))
    if tool in _SEARCHERS:
        pattern = text(arguments, "pattern") if tool == "glob" else text(arguments, "include_pattern")
        return touches.of_search(text(arguments, "dir_path"), pattern, cwd)
    patterns = arguments.get("include") if tool == "read_many_files" else None
    listed = patterns if isinstance(patterns, list) else []
    return tuple(touch for pattern in listed for touch in touches.of_search("", str(pattern), cwd))


def _after(tool: str, arguments: dict[str, Any], firing: HookCall) -> Event:
    output, folder = _output(mapping(firing.payload, "tool_response")), _folder(arguments, firing.cwd)
    if tool == _SHELL:
        printed = output.removeprefix("<untrusted_context>\n").removeprefix("Output: ")
        return touches.after_shell(text(arguments, "command"), printed, folder)
    if tool == "read_many_files":
        headings = [line[4:-4] for line in output.split("\n") if line[:4] == "--- " and line[-4:] == " ---"]
        read = (t for path in headings if os.path.isfile(path) for t in touches.of_file(path, "read", folder))
        return Event("after tool", touches=tuple(read))
    if tool in _SEARCHERS and tool != "list_directory":
        return touches.after_search(output, os.path.dirname(folder) if os.path.isfile(folder) else folder)
    # Again, for where no state can be kept between the two moments.
    return Event("after tool", touches=_touched(tool, arguments, firing.cwd) if tool in _FILE_TOOLS else ())


def _folder(arguments: dict[str, Any], cwd: str) -> str:
    return touches.absolute(text(arguments, "dir_path"), cwd)


def _output(response: dict[str, Any]) -> str:
    content = response.get("llmContent")
    parts = content if isinstance(content, list) else [content]
    return "\n".join(text(part, "text") if isinstance(part, dict) else str(part or "") for part in parts)


def _room_beside_skill(name: str, cwd: str) -> int:
    paths = (os.path.join(folders.expand(each, cwd), name, "SKILL.md") for each in profile.PROFILE.skill_dirs)
    body = next((os.path.getsize(path) for path in paths if os.path.isfile(path)), 0)
    return profile.RESULT_BYTES - _SKILL_WRAPPING - body
