"""Knowledge that an agent or skill declares in `knowledge_files`."""

from __future__ import annotations

import os

from kload.model import DECLARED, SKILL, START, Want

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.library.definitions import Definition
    from kload.model import Event
    from kload.settings import Settings
    from kload.sources import Scene


def wants(event: Event, scene: Scene) -> list[Want]:
    if event.kind == START and scene.agent:
        return of_name("agent", scene.agent, scene.settings)
    if event.kind == SKILL and event.name:
        return of_name("skill", event.name, scene.settings)
    return []


def survey(settings: Settings) -> list[Want]:
    from kload.library import definitions

    every = definitions.every("agent", settings) + definitions.every("skill", settings)
    return [want for definition in every for want in of_definition(definition, settings)]


def of_name(kind: str, name: str, settings: Settings) -> list[Want]:
    definition, plugin_root = resolve(kind, name, settings)
    if definition is None:
        return []
    found = of_definition(definition, settings, plugin_root=plugin_root)
    for skill_name in definition.skills if kind == "agent" else ():
        skill, skill_root = resolve("skill", skill_name, settings)
        if skill is None and plugin_root:
            skill, skill_root = resolve("skill", f"{name.partition(':')[0]}:{skill_name}", settings)
        if skill:
            reason = f"declared by skill {skill.name}, which agent {definition.name} preloads"
            found += of_definition(skill, settings, reason, skill_root)
    return found


def of_definition(
    definition: Definition, settings: Settings, reason: str = "", plugin_root: str = ""
) -> list[Want]:
    settings.problems += definition.problems
    if not definition.declared:
        return []
    owner = f"{definition.kind} {definition.name}"
    settings.memo.setdefault("definitions", {})[owner] = definition
    by_project = (
        settings.in_project(definition.path) if plugin_root else not settings.is_users(definition.path)
    )
    return [
        Want(
            DECLARED,
            name,
            reason or f"declared by {owner}",
            origin=definition.path,
            line=line,
            by_project=by_project,
            owner=owner,
            base=plugin_root,
        )
        for name, line in definition.declared
    ]


def resolve(kind: str, name: str, settings: Settings) -> tuple[Definition | None, str]:
    """The definition that a host means by this name, and the root of its plugin if it has one."""
    from kload.library import definitions

    if kind == "skill" and os.path.isabs(name) and os.path.basename(name).lower() == "skill.md":
        readable = "\0" not in name and os.path.isfile(name) and not settings.refusal(name, by_project=False)
        return definitions.at(kind, _original(name, settings)) if readable else None, ""
    name = name.strip().removeprefix("/")
    if found := definitions.find(kind, name, settings):
        return found, ""
    prefix, _, short = name.rpartition(":")
    if prefix:
        from kload.library import plugins

        root = plugins.root_of(prefix.partition(":")[0], settings)
        among = _readable(plugins.definition_roots(root, kind), settings) if root else []
        if found := definitions.find(kind, short, settings, among):
            return found, root
    return _command(name, settings) if kind == "skill" else None, ""


def _original(path: str, settings: Settings) -> str:
    """A skill that `kload sync` linked into a host's folder is still the skill that it leads to."""
    real = os.path.realpath(path)
    return real if settings.in_project(real) else path


def _command(name: str, settings: Settings) -> Definition | None:
    """Files in `.claude/commands` are skills by another name; `group:name` lies in a subfolder."""
    from kload.library import definitions
    from kload.settings.folders import expand

    if not name.replace(":", "").replace("-", "").replace("_", "").isalnum():
        return None
    file = os.path.join("commands", *name.split(":")) + ".md"
    bases = [
        *(os.path.join(folder, ".claude") for folder in settings.chain),
        expand("{claude}", settings.root),
    ]
    paths = _readable([path for base in bases if os.path.isfile(path := os.path.join(base, file))], settings)
    return definitions.at("skill", paths[0]) if paths else None


def _readable(paths: list[str], settings: Settings) -> list[str]:
    return [path for path in paths if not settings.refusal(path, by_project=False)]
