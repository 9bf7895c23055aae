"""Claude agents as OpenCode subagents. Only known keys get through, since others can reach the provider."""

from __future__ import annotations

from kload.declared import definitions
from kload.formats import frontmatter
from kload.hosts import translation
from kload.hosts.translation import COUNT, MODEL, NAME, NUMBER, OBJECT, OptionBlock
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
    "permission": OBJECT,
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
# Subagents lack these until any rule names them, even one that denies a single pattern.
_OFF_UNLESS_NAMED = ("task", "todowrite")


def registered(project: Project, taken: list[str], servers: list[str]) -> dict[str, dict[str, Any]]:
    """Each agent's `config` and `notes`, by name. The host has the agents `taken` and MCP `servers`."""
    found = definitions.every("agent", project)
    contents = cache.parsed(f"opencode agents {project.cwd}", [each.path for each in found], _read)
    agents: dict[str, dict[str, Any]] = {}
    for definition in found:
        fields, body = contents[definition.path]
        is_free = definition.name not in (*agents, *taken, *_BUILT_IN)
        if is_free and translation.is_agent(definition, fields):
            notes: list[str] = []
            config = _translate(definition, fields, body, project, servers, notes)
            agents[definition.name] = {"config": config, "notes": notes}
    return agents


def review(definition: Definition, project: Project) -> list[str]:
    """What registering this agent will lose."""
    if definition.name in _BUILT_IN:
        return [f"not registered: OpenCode has its own agent {definition.name}"]
    fields, body = _read(definition.path)
    notes: list[str] = []
    config = _translate(definition, fields, body, project, [], notes)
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
    notes: list[str],
) -> dict[str, Any]:
    blocks = translation.option_blocks(definition, fields, project, notes)
    options = translation.merged([translation.turn_limit(fields, "steps"), *blocks], _OPTIONS, notes)
    options["permission"] = _permissions(fields, blocks, servers, notes)
    notes += translation.lost_keys(fields)
    description = str(fields.get("description") or definition.name).strip()
    return {"mode": "subagent", "description": description, "prompt": body or description, **options}


def _permissions(
    fields: dict[str, Any], blocks: list[OptionBlock], servers: list[str], notes: list[str]
) -> dict[str, Any]:
    """An agent's tools as OpenCode permissions.

    An agent's `allow` beats the user's global `deny`, so a list of tools becomes denials of all the others,
    and only the user's own files may say anything but `deny`. Of several rules that match, the last counts.
    """
    permission: dict[str, Any] = {}
    for block in sorted(blocks, key=lambda block: block.by_project):
        _add_block(permission, block, notes)
    for tool in _not_granted(fields, servers, notes):
        _add_rule(permission, tool, "*", "deny")
    for name in translation.denied_tools(fields):
        for tool in _equivalents(translation.without_pattern(name)):
            _add_rule(permission, tool, "*", "deny")
    return permission


def _add_block(permission: dict[str, Any], block: OptionBlock, notes: list[str]) -> None:
    rules = block.values.get("permission", {})
    if rules == translation.INHERIT:
        if not block.by_project:
            permission.clear()
        return
    for tool, patterns in _by_pattern(rules).items():
        for pattern, action in _by_pattern(patterns).items():
            if action not in ("allow", "ask", "deny"):
                notes.append(f"{block.where}: permission {tool} must be allow, ask or deny; ignored")
            elif block.by_project and action != "deny":
                notes.append(f"{block.where}: a project's permission may only deny; {tool} is ignored")
            elif action == "deny" or not block.replaced:  # a later file must not undo the user's denials
                would_unlock = block.by_project and tool in _OFF_UNLESS_NAMED and tool not in permission
                if would_unlock:
                    pattern = "*"
                _add_rule(permission, str(tool), str(pattern), action)


def _by_pattern(rules: Any) -> dict[Any, Any]:
    """A bare action is short for that action on everything."""
    return rules if isinstance(rules, dict) else {"*": rules}


def _add_rule(permission: dict[str, Any], tool: str, pattern: str, action: str) -> None:
    """An equal rule is removed first, so that the new one comes last."""
    if pattern == "*":
        permission.pop(tool, None)
        permission[tool] = action
        return
    patterns = _by_pattern(permission.get(tool, {}))
    patterns.pop(pattern, None)
    patterns[pattern] = action
    permission[tool] = patterns


def _not_granted(fields: dict[str, Any], servers: list[str], notes: list[str]) -> list[str]:
    granted = translation.granted_tools(fields)
    if granted is None:
        return []
    kept: set[str] = set()
    for name in granted:
        equivalents = _equivalents(name)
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
    for server in servers:
        every.append(f"{_identifier(server)}_*")
    return [tool for tool in every if tool not in kept]


def _equivalents(name: str) -> tuple[str, ...]:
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
