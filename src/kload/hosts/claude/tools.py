"""The paths that Claude Code's tools touch."""

from __future__ import annotations

from kload.hosts import touches
from kload.hosts.payload import mapping, text
from kload.model import AFTER_TOOL, BEFORE_TOOL, Event, Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_TOOLS = {"Read": "read", "Write": "create", "Edit": "edit", "MultiEdit": "edit", "NotebookEdit": "edit"}


def before(tool: str, arguments: dict[str, Any], cwd: str) -> Event:
    touched: tuple[Touch, ...] = ()
    if tool in _FILE_TOOLS:
        touched = touches.of_file(text(arguments, "file_path", "notebook_path"), _FILE_TOOLS[tool], cwd)
    elif tool == "Bash":
        touched = touches.of_shell(text(arguments, "command"), cwd)
    elif tool in ("Grep", "Glob"):
        pattern = text(arguments, "glob" if tool == "Grep" else "pattern")
        touched = touches.of_search(text(arguments, "path"), pattern, cwd)
    return Event(BEFORE_TOOL, touches=touched)


def after(payload: dict[str, Any], cwd: str) -> Event:
    result = mapping(payload, "tool_response")
    if text(payload, "tool_name") == "Bash":
        return touches.after_shell(
            text(mapping(payload, "tool_input"), "command"), text(result, "stdout"), cwd
        )
    names = result.get("filenames")
    listed = "\n".join(map(str, names)) if isinstance(names, list) else ""
    found = text(result, "content") or listed
    return touches.after_search(found, cwd) if found else Event(AFTER_TOOL)
