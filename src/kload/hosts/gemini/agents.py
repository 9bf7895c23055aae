"""Claude agents as Gemini CLI's. It refuses a file with any key or tool that it does not know."""

from __future__ import annotations

import re
from typing import Any

import yaml

from kload.declared.definitions import Definition
from kload.hosts import translation
from kload.hosts.translation import COUNT, EVERY_MCP_TOOL, NAME, NUMBER, OptionBlock
from kload.hosts.wiring import Translation
from kload.project import Project

_BUILT_IN = ("generalist", "cli_help", "codebase_investigator", "browser_agent")
_OPTIONS = {"model": NAME, "temperature": NUMBER, "max_turns": COUNT, "timeout_mins": COUNT}
_TOOLS = {
    "read": ("read_file", "read_many_files"),
    "write": ("write_file",),
    "edit": ("replace",),
    "multiedit": ("replace",),
    "bash": ("run_shell_command",),
    "grep": ("grep_search",),
    "glob": ("glob", "list_directory"),
    "ls": ("list_directory",),
    "webfetch": ("web_fetch",),
    "websearch": ("google_web_search",),
    "todowrite": ("write_todos",),
    "skill": ("activate_skill",),
    "askuserquestion": ("ask_user",),
}
_ALIASES = {
    "read_file": "Read",
    "read_many_files": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "run_shell_command": "Bash",
    "grep_search": "Grep",
    "list_directory": "LS",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "write_todos": "TodoWrite",
    "activate_skill": "Skill",
    "ask_user": "AskUserQuestion",
}
_MCP_TOOL = re.compile(r"mcp__([a-z0-9][\w.:-]*?)(?:__(\*|[a-z0-9][\w.:-]*))?", re.ASCII | re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\$\{(\w+)\}(?=(\w?))", re.ASCII)


def translate(definition: Definition, project: Project) -> Translation:
    head = definition.read()
    name = re.sub(r"[^a-z0-9_-]+", "-", definition.name.lower()).strip("-")
    if not name:
        return Translation(
            f"{definition.stem}.md", "", ["Gemini CLI needs a name in Latin letters or digits"]
        )
    if name in _BUILT_IN:
        return Translation(f"{name}.md", "", ["Gemini CLI has an agent of this name"])
    notes = []
    if name != definition.name:
        notes.append(f"Gemini CLI knows it as {name}")
    blocks = translation.option_blocks(definition, head.fields, project, notes)
    fields = {
        "name": name,
        "description": " ".join(str(head.fields.get("description") or name).split()) or name,
        **_tools(head.fields, blocks, notes),
        **translation.options_for_file(definition, head.fields, blocks, project, _OPTIONS, notes),
    }
    body, count = _PLACEHOLDER.subn(_without_placeholder, head.body.strip().replace("\r\n", "\n"))
    if count:
        notes.append("Gemini CLI fails on ${name} in an agent's text, so that is written $NAME or ${ name }")
    header = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1_000_000)
    return Translation(f"{name}.md", f"---\n{header}---\n{body}\n", notes)


def _without_placeholder(match: re.Match[str]) -> str:
    """The same meaning in a shell for a name in capitals, and in JavaScript for any other."""
    name, next_letter = match.groups()
    if name.isupper() and not next_letter:
        return "$" + name
    return "${ " + name + " }"


def _tools(fields: dict[str, Any], blocks: list[OptionBlock], notes: list[str]) -> dict[str, list[str]]:
    """The host's list only picks from the session's own tools, under the session's own approvals."""
    granted = translation.granted_tools(fields, _ALIASES, notes)
    denied: set[str] = set()
    withheld = translation.withheld_by_permission(blocks, notes)
    for name in translation.denied_tools(fields, blocks, _ALIASES) + withheld:
        denied.update(_equivalents(translation.without_pattern(name)))
    if granted is None and not denied:
        return {}
    kept: list[str] = []
    if granted is None:
        for equivalents in _TOOLS.values():
            kept += equivalents
        kept.append("mcp_*")
    for name in granted or ():
        equivalents = _equivalents(name)
        kept += equivalents
        if not equivalents:
            notes.append(f"tools: Gemini CLI has no equivalent of {name}, so the agent goes without")
    tools = []
    for tool in dict.fromkeys(kept):
        if tool in denied or any(_covers(each, tool) for each in denied):
            continue
        if any(_covers(tool, each) for each in denied):
            notes.append(f"disallowedTools: Gemini CLI cannot deny a part of {tool}, so all of it is denied")
        else:
            tools.append(tool)
    return {"tools": tools}


def _covers(wildcard: str, tool: str) -> bool:
    return wildcard.endswith("*") and tool.startswith(wildcard[:-1])


def _equivalents(name: str) -> tuple[str, ...]:
    if name == EVERY_MCP_TOOL:
        return ("mcp_*",)
    found = _MCP_TOOL.fullmatch(name)
    if found:
        return (f"mcp_{found[1]}_{found[2] or '*'}",)
    return _TOOLS.get(name.strip().lower(), ())
