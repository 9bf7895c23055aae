"""Claude agents as OpenCode subagents. Only known keys get through, since others can reach the provider."""

from __future__ import annotations

from kload.declared import definitions
from kload.formats import frontmatter
from kload.hosts import translation
from kload.hosts.opencode import permissions
from kload.hosts.translation import COUNT, EVERY_MCP_TOOL, MODEL, NAME, NUMBER
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.declared.definitions import Definition
    from kload.project import Project

_BUILT_IN = ("build", "plan", "general", "explore", "compaction", "title", "summary")
_OPTIONS = {
    "model": MODEL,
    "variant": NAME,
    "temperature": NUMBER,
    "top_p": NUMBER,
    "steps": COUNT,
}
_TOOLS = {
    "read": ("read",),
    "bash": ("bash",),
    "grep": ("grep",),
    "lsp": ("lsp",),
    "webfetch": ("webfetch",),
    "websearch": ("websearch",),
    "todowrite": ("todowrite",),
    "skill": ("skill",),
    "task": ("task",),
    "write": ("edit",),
    "edit": ("edit",),
    "multiedit": ("edit",),
    "notebookedit": ("edit",),
    "glob": ("glob", "list"),
    "ls": ("list",),
    "agent": ("task",),
    "askuserquestion": ("question",),
}
_ALIASES = {"list": "LS", "question": "AskUserQuestion", "apply_patch": "Edit", "patch": "Edit"}


def registered(
    project: Project, taken: list[str], servers: list[str], settings: Any
) -> dict[str, dict[str, Any]]:
    """Each agent's `config` and `notes`, by name.

    The host has the agents `taken`, the MCP `servers`, and `settings` as its global `permission`.
    """
    found = definitions.every("agent", project)
    contents = cache.parsed(f"opencode agents {project.cwd}", [each.path for each in found], _read)
    agents: dict[str, dict[str, Any]] = {}
    for definition in found:
        fields, body = contents[definition.path]
        is_free = definition.name not in (*agents, *taken, *_BUILT_IN)
        if is_free and translation.is_agent(definition, fields):
            notes: list[str] = []
            config = _translate(definition, fields, body, project, servers, settings, notes)
            agents[definition.name] = {"config": config, "notes": notes}
    return agents


def review(definition: Definition, project: Project) -> list[str]:
    """What registering this agent will lose."""
    if definition.name in _BUILT_IN:
        return [f"not registered: OpenCode has its own agent {definition.name}"]
    fields, body = _read(definition.path)
    notes: list[str] = []
    config = _translate(definition, fields, body, project, [], {}, notes)
    return notes + translation.lost_model(fields, config, project.profile.name)


def _read(path: str) -> tuple[dict[str, Any], str]:
    try:
        head = frontmatter.parse(files.read_text(path))
    except OSError:
        return {}, ""
    return head.fields, head.body.strip()


def _translate(
    definition: Definition,
    fields: dict[str, Any],
    body: str,
    project: Project,
    servers: list[str],
    settings: Any,
    notes: list[str],
) -> dict[str, Any]:
    blocks = translation.option_blocks(definition, fields, project, notes)
    options = translation.merged([translation.turn_limit(fields, "steps"), *blocks], _OPTIONS, notes)
    # An agent's `allow` beats the user's global `deny`, so a list of tools becomes denials of all the others.
    denied = _not_granted(fields, servers, notes)
    for name in translation.denied_tools(fields, blocks, _ALIASES):
        denied += _equivalents(translation.without_pattern(name), servers)
    options["permission"] = permissions.of_agent(blocks, denied, settings, notes)
    notes += translation.lost_keys(fields)
    description = str(fields.get("description") or definition.name).strip()
    return {"mode": "subagent", "description": description, "prompt": body or description, **options}


def _not_granted(fields: dict[str, Any], servers: list[str], notes: list[str]) -> list[str]:
    granted = translation.granted_tools(fields, _ALIASES, notes)
    if granted is None:
        return []
    kept: set[str] = set()
    for name in granted:
        equivalents = _equivalents(name, servers)
        kept.update(equivalents)
        if not equivalents:
            notes.append(f"tools: OpenCode has no equivalent of {name}, so the agent goes without")
    for tool in sorted(kept):
        if "_" in tool and not tool.endswith("_*"):
            notes.append(
                f"tools: single tools of an MCP server cannot be granted, so the agent goes without {tool}"
            )
    every: list[str] = []
    for equivalents in _TOOLS.values():
        every += equivalents
    every += _equivalents(EVERY_MCP_TOOL, servers)
    return [tool for tool in every if tool not in kept]


def _equivalents(name: str, servers: list[str]) -> tuple[str, ...]:
    if name == EVERY_MCP_TOOL:
        return tuple(f"{_identifier(server)}_*" for server in servers)
    if name.startswith("mcp__"):
        server, _, tool = name.removeprefix("mcp__").partition("__")
        return (f"{_identifier(server)}_{tool or '*'}",)
    return _TOOLS.get(name.strip().lower(), ())


def _identifier(server: str) -> str:
    """A server's name as it starts the names of its tools."""
    identifier = ""
    for character in server:
        is_kept = character == "-" or (character.isascii() and character.isalnum())
        identifier += character if is_kept else "_"
    return identifier
