"""An agent's tools as OpenCode permissions.

An agent's `allow` beats the user's global `deny`, so a list of tools becomes denials of all the others, and
only the user's own files may say anything but `deny`. Of several rules that match, the host takes the last.
"""

from __future__ import annotations

from kload.hosts import agent_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.hosts.agent_options import Block

_DENY = "deny"
_ACTIONS = ("allow", "ask", _DENY)
_SAME_NAME = ("read", "bash", "grep", "lsp", "webfetch", "websearch", "todowrite", "skill", "task")
_TOOLS = {
    **{name: (name,) for name in _SAME_NAME},
    **dict.fromkeys(("write", "edit", "multiedit", "notebookedit"), ("edit",)),
    "glob": ("glob", "list"),
    "ls": ("list",),
    "agent": ("task",),
    "askuserquestion": ("question",),
}
# Subagents lack these until any rule names them, even one that denies a single pattern.
_OFF_UNLESS_NAMED = ("task", "todowrite")


def translate(
    fields: dict[str, Any], blocks: list[Block], servers: list[str], notes: list[str]
) -> dict[str, Any]:
    permission: dict[str, Any] = {}
    for block in sorted(blocks, key=lambda block: block.by_project):
        _take(permission, block, notes)
    for tool in _denied(fields, [_identifier(server) for server in servers], notes):
        _add(permission, tool, "*", _DENY)
    return permission


def _take(permission: dict[str, Any], block: Block, notes: list[str]) -> None:
    rules = block.values.get("permission", {})
    if rules == agent_options.INHERIT:
        if not block.by_project:
            permission.clear()
        return
    for tool, value in (rules if isinstance(rules, dict) else {"*": rules}).items():
        for pattern, action in (value if isinstance(value, dict) else {"*": value}).items():
            if action not in _ACTIONS:
                notes.append(f"{block.where}: permission {tool} must be allow, ask or deny; ignored")
            elif block.by_project and action != _DENY:
                notes.append(f"{block.where}: a project's permission may only deny; {tool} is ignored")
            elif action == _DENY or not block.replaced:  # a later file must not undo the user's denials
                unlocks = block.by_project and tool in _OFF_UNLESS_NAMED and tool not in permission
                _add(permission, str(tool), "*" if unlocks else str(pattern), action)


def _add(permission: dict[str, Any], tool: str, pattern: str, action: str) -> None:
    if pattern == "*":
        permission.pop(tool, None)
        permission[tool] = action
        return
    earlier = permission.get(tool, {})
    patterns = {"*": earlier} if isinstance(earlier, str) else earlier
    permission[tool] = {**{key: value for key, value in patterns.items() if key != pattern}, pattern: action}


def _denied(fields: dict[str, Any], servers: list[str], notes: list[str]) -> list[str]:
    denied = []
    granted = agent_options.granted_tools(fields)
    if granted is not None:
        kept: set[str] = set()
        for name in granted:
            found = _equivalents(name)
            kept.update(found)
            if not found:
                notes.append(f"tools: OpenCode has no equivalent of {name}, so the agent goes without")
        every = [*(tool for tools in _TOOLS.values() for tool in tools), *(f"{name}_*" for name in servers)]
        denied = [tool for tool in every if tool not in kept]
        notes += [
            f"tools: single tools of an MCP server cannot be granted, so the agent goes without {tool}"
            for tool in sorted(kept)
            if "_" in tool and not tool.endswith("_*")
        ]
    for name in agent_options.denied_tools(fields):
        denied += _equivalents(name.partition("(")[0])
    return denied


def _equivalents(name: str) -> tuple[str, ...]:
    if name.startswith("mcp__"):
        server, _, tool = name.removeprefix("mcp__").partition("__")
        return (f"{_identifier(server)}_{tool or '*'}",)
    return _TOOLS.get(name.strip().lower(), ())


def _identifier(server: str) -> str:
    return "".join(c if (c.isascii() and c.isalnum()) or c == "-" else "_" for c in server)
