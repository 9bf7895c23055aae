"""The paths that Copilot's tools touch."""

from __future__ import annotations

from kload.hosts import touches
from kload.hosts.payload import text
from kload.model import Event, Touch
from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_TOOLS = {"view": "read", "create": "create", "edit": "edit", "str_replace": "edit", "insert": "edit"}
_SHELLS = ("bash", "powershell")
_SEARCHES = ("grep", "rg", "glob")


def _arguments(given: Any) -> dict[str, Any]:
    """They come as an object, as JSON text, or for `apply_patch` as the bare patch."""
    if isinstance(given, str):
        try:
            given = fastjson.loads(given) if given.startswith("{") else {"input": given}
        except ValueError:
            return {}
    return given if isinstance(given, dict) else {}


def before(tool: str, given: Any, cwd: str) -> tuple[Event, ...]:
    arguments = _arguments(given)
    if tool == "skill":
        return (Event("skill", name=text(arguments, "skill")),)
    if tool == "str_replace_editor":
        tool = text(arguments, "command")
    touched: tuple[Touch, ...] = ()
    if tool in _FILE_TOOLS:
        touched = touches.of_file(text(arguments, "path"), _FILE_TOOLS[tool], cwd)
    elif tool == "apply_patch":
        touched = touches.of_patch(text(arguments, "input", "patch"), cwd)
    elif tool in _SHELLS:
        touched = touches.of_shell(text(arguments, "command"), cwd)
    elif tool in _SEARCHES:
        pattern = text(arguments, "pattern" if tool == "glob" else "glob")
        paths = arguments.get("paths")
        for path in paths if isinstance(paths, list) and paths else [text(arguments, "paths", "path")]:
            touched += touches.of_search(str(path), pattern, cwd)
    return (Event("before tool", touches=touched),)


def after(tool: str, given: Any, output: str, cwd: str) -> Event:
    if tool in _SHELLS:
        return touches.after_shell(text(_arguments(given), "command"), output, cwd)
    return touches.after_search(output, cwd) if tool in _SEARCHES else Event("after tool")
