"""Claude agents as OpenCode subagents. Only known keys get through, since others can reach the provider."""

from __future__ import annotations

from kload.declared import definitions
from kload.formats import frontmatter
from kload.hosts import agent_options
from kload.hosts.agent_options import COUNT, MODEL, NAME, NUMBER, OBJECT
from kload.hosts.opencode import permissions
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


def registered(project: Project, taken: list[str], servers: list[str]) -> dict[str, dict[str, Any]]:
    """Each agent's `config` and `notes`, by name. The host has the agents `taken` and MCP `servers`."""
    found = definitions.every(definitions.AGENT, project)
    contents = cache.parsed(f"opencode agents {project.cwd}", [each.path for each in found], _read)
    agents: dict[str, dict[str, Any]] = {}
    for definition in found:
        fields, body = contents[definition.path]
        is_free = definition.name not in (*agents, *taken, *_BUILT_IN)
        if is_free and agent_options.is_agent(definition, fields):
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
    return notes + agent_options.lost_model(fields, config, project.profile.name)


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
    blocks = agent_options.blocks(definition.name, definition.path, fields, project, notes)
    options = agent_options.merged([agent_options.turn_limit(fields, "steps"), *blocks], _OPTIONS, notes)
    options["permission"] = permissions.translate(fields, blocks, servers, notes)
    notes += agent_options.unmatched(fields)
    description = str(fields.get("description") or definition.name).strip()
    return {"mode": "subagent", "description": description, "prompt": body or description, **options}
