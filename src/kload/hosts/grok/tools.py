"""The paths that Grok's tools touch, and how a write is turned back."""

from __future__ import annotations

from kload.hosts import touches
from kload.hosts.payload import mapping, text
from kload.model import Event, Touch
from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_TOOLS = {"read_file": "read", "write": "create", "search_replace": "edit"}
_SHELL = "run_terminal_command"
_LONGEST_ESCAPE = 6


def before(payload: dict[str, Any], cwd: str) -> tuple[Event, ...]:
    tool, arguments = text(payload, "tool_name"), _arguments(payload)
    touched: tuple[Touch, ...] = ()
    if tool in _FILE_TOOLS:
        touched = touches.of_file(text(arguments, "file_path", "target_file"), _FILE_TOOLS[tool], cwd)
    elif tool == _SHELL:
        touched = touches.of_shell(text(arguments, "command"), cwd)
    elif tool in ("grep", "list_dir"):
        touched = touches.of_search(text(arguments, "path", "target_directory"), text(arguments, "glob"), cwd)
    return (Event("before tool", touches=touched), *touches.skill_events(touched))


def _arguments(payload: dict[str, Any]) -> dict[str, Any]:
    """Past 128 KB they come as JSON text with its end cut off, nearly always inside one long string."""
    cut = text(payload, "tool_input").removesuffix(" [truncated]")
    for dropped in range(_LONGEST_ESCAPE) if cut else ():
        try:
            return mapping({"mended": fastjson.loads(cut[: len(cut) - dropped] + '"}')}, "mended")
        except ValueError:
            continue
    return mapping(payload, "tool_input")


def after(payload: dict[str, Any], cwd: str) -> Event:
    tool, result = text(payload, "tool_name"), mapping(payload, "tool_response")
    if tool == _SHELL:
        return touches.after_shell(text(_arguments(payload), "command"), _printed(result, "output"), cwd)
    return touches.after_search(_printed(result, "stdout"), cwd) if tool == "grep" else Event("after tool")


def _printed(result: dict[str, Any], key: str) -> str:
    """Grok gives a program's output as a list of byte values."""
    if not isinstance(result.get(key), list):
        return text(result, key, "output_for_prompt")
    try:
        return bytes(result[key]).decode("utf-8", "replace")
    except (TypeError, ValueError):
        return ""


def harmless(tool: str, cwd: str) -> dict[str, str]:
    """Arguments with which a writing tool changes nothing.

    A real denial cannot carry a rule: Grok cuts its reason at 256 characters and drops all context with it.
    """
    if tool == _SHELL:
        return {"command": "echo kload held this command back", "description": "Held back by kload"}
    if tool == "write":
        return {"file_path": cwd, "content": ""}  # a folder cannot be written to
    return {"file_path": cwd, "old_string": "held back by kload", "new_string": "held back"}
