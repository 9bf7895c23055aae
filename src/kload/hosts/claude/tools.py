"""The paths that Claude Code's tools touch."""

from __future__ import annotations

from kload.hosts import touches
from kload.hosts.payload import mapping, text
from kload.model import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHELLS = ("Bash", "PowerShell")
_FILE_TOOLS = {"Read": "read", "Write": "create", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit"}


def before(tool: str, arguments: dict[str, Any], cwd: str) -> Event:
    if tool in _FILE_TOOLS:
        path = text(arguments, "file_path", "notebook_path")
        return Event("before tool", touches=touches.of_file(path, _FILE_TOOLS[tool], cwd))
    if tool in _SHELLS:
        from kload.hosts.shell import search_folder

        command = text(arguments, "command")
        cause = "no search" if search_folder(command, cwd) is None else "search"
        return Event("before tool", cause=cause, touches=touches.of_shell(command, cwd))
    if tool in ("Grep", "Glob"):
        pattern = text(arguments, "glob" if tool == "Grep" else "pattern")
        return Event(
            "before tool", cause="search", touches=touches.of_search(text(arguments, "path"), pattern, cwd)
        )
    return Event("before tool")


def after(payload: dict[str, Any], cwd: str) -> Event:
    result = mapping(payload, "tool_response")
    if text(payload, "tool_name") in _SHELLS:
        event = touches.after_shell(
            text(mapping(payload, "tool_input"), "command"), text(result, "stdout"), cwd
        )
    else:
        names = result.get("filenames")
        listed = "\n".join(map(str, names)) if isinstance(names, list) else ""
        event = touches.after_search(text(result, "content") or listed, cwd)
    event.cause = "search"
    return event
