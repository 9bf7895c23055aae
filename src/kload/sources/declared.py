"""Knowledge that an agent or skill declares in `knowledge_files`."""

from __future__ import annotations

import os

from kload.library import is_skill_file
from kload.model import DECLARED, SKILL, START, Want
from kload.settings.folders import expand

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
    from kload.library import definitions, elsewhere

    every = definitions.every("agent", settings) + definitions.every("skill", settings)
    every += elsewhere.every_command(settings)
    return [want for definition in every for want in of_definition(definition, settings)]


def survey_packages(settings: Settings) -> list[Want]:
    """Those of the skills and plugins that lie further down in the project, which only a search finds."""
    from kload.library import definitions, elsewhere, plugins

    places = [
        ("skill", base, root)
        for base in elsewhere.other_folders(settings)
        for root in elsewhere.skill_roots(base, settings)
    ]
    for base in filter(settings.in_project, plugins.installed_roots(settings)):
        for kind in ("agent", "skill"):
            places += [
                (kind, base, root)
                for root in elsewhere.readable(plugins.definition_roots(base, kind), settings)
            ]
    found = ((each, base) for kind, base, root in places for each in definitions.below(kind, root, settings))
    return [want for definition, base in found for want in of_definition(definition, settings, "", base)]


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


def resolve(
    kind: str, name: str, settings: Settings, *, invoked: bool = True
) -> tuple[Definition | None, str]:
    """The definition that a host means by this name, and the root of its plugin or package if it has one.

    Without `invoked` the name may be any word of a prompt, and is not worth a search of the project.
    """
    from kload.library import definitions

    if kind == "skill" and os.path.isabs(name) and is_skill_file(name):
        readable = "\0" not in name and os.path.isfile(name) and not settings.refusal(name, by_project=False)
        return definitions.at(kind, _original(name, settings)) if readable else None, ""
    name = name.strip().removeprefix("/")
    roots = definitions.roots(kind, settings)
    if kind == "skill" and settings.profile.claude_skills:
        roots = sorted(roots, key=lambda root: root != expand("{claude}/skills", ""))
    if found := definitions.find(kind, name, settings, roots):
        return found, ""
    if kind == "agent" and ":" not in name:
        return None, ""
    from kload.library import elsewhere, plugins

    prefix, _, short = name.rpartition(":")
    if prefix and (root := plugins.root_of(prefix.partition(":")[0], settings)):
        among = elsewhere.readable(plugins.definition_roots(root, kind), settings)
        if found := definitions.find(kind, short, settings, among):
            return found, root
    if kind == "skill" and (found := elsewhere.command(name, settings)):
        return found, ""
    if kind == "skill" and invoked and settings.profile.claude_skills:
        return elsewhere.in_other_folder(name, settings)
    return None, ""


def _original(path: str, settings: Settings) -> str:
    """A skill that `kload sync` linked into a host's folder is still the skill that it leads to."""
    real = os.path.realpath(path)
    return real if settings.in_project(real) else path
