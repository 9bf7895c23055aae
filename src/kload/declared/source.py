"""Knowledge that an agent or skill declares in `knowledge_files`."""

from __future__ import annotations

import os

from kload.formats import is_skill_file
from kload.model import Want
from kload.project.folders import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.engine.sources import Scene
    from kload.model import Event
    from kload.project import Project


def wants(event: Event, scene: Scene) -> list[Want]:
    if event.kind == "start" and scene.agent:
        return of_name("agent", scene.agent, scene.project)
    if event.kind == "skill" and event.name:
        return of_name("skill", event.name, scene.project)
    return []


def survey(project: Project) -> list[Want]:
    from kload.declared import definitions, elsewhere

    every = definitions.every("agent", project) + definitions.every("skill", project)
    every += elsewhere.every_command(project)
    return [want for definition in every for want in of_definition(definition, project)]


def survey_packages(project: Project) -> list[Want]:
    """Those of the skills and plugins that lie further down in the project, which only a search finds."""
    from kload.declared import definitions, elsewhere, plugins

    places = [
        ("skill", base, root)
        for base in elsewhere.other_folders(project)
        for root in elsewhere.skill_roots(base, project)
    ]
    for base in filter(project.in_project, plugins.installed_roots(project)):
        for kind in ("agent", "skill"):
            places += [
                (kind, base, root)
                for root in elsewhere.readable(plugins.definition_roots(base, kind), project)
            ]
    found = ((each, base) for kind, base, root in places for each in definitions.below(kind, root, project))
    return [want for definition, base in found for want in of_definition(definition, project, "", base)]


def of_name(kind: str, name: str, project: Project) -> list[Want]:
    definition, plugin_root = resolve(kind, name, project)
    if definition is None:
        return []
    found = of_definition(definition, project, plugin_root=plugin_root)
    for skill_name in definition.skills if kind == "agent" else ():
        skill, skill_root = resolve("skill", skill_name, project)
        if skill is None and plugin_root:
            skill, skill_root = resolve("skill", f"{name.partition(':')[0]}:{skill_name}", project)
        if skill:
            reason = f"declared by skill {skill.name}, which agent {definition.name} preloads"
            found += of_definition(skill, project, reason, skill_root)
    return found


def of_definition(
    definition: Definition, project: Project, reason: str = "", plugin_root: str = ""
) -> list[Want]:
    project.problems += definition.problems
    if not definition.declared:
        return []
    owner = f"{definition.kind} {definition.name}"
    project.memo.setdefault("definitions", {})[owner] = definition
    by_project = project.in_project(definition.path) if plugin_root else not project.is_users(definition.path)
    return [
        Want(
            "declared",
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


def resolve(kind: str, name: str, project: Project, *, invoked: bool = True) -> tuple[Definition | None, str]:
    """The definition that a host means by this name, and the root of its plugin or package if it has one.

    Without `invoked` the name may be any word of a prompt, and is not worth a search of the project.
    """
    from kload.declared import definitions

    if kind == "skill" and os.path.isabs(name) and is_skill_file(name):
        readable = "\0" not in name and os.path.isfile(name) and not project.refusal(name, by_project=False)
        return definitions.at(kind, _original(name, project)) if readable else None, ""
    name = name.strip().removeprefix("/")
    roots = definitions.roots(kind, project)
    if kind == "skill" and project.profile.prefers_user_skills:
        roots = sorted(roots, key=lambda root: root != expand("{claude}/skills", ""))
    if found := definitions.find(kind, name, project, roots):
        return found, ""
    if kind == "agent" and ":" not in name:
        return None, ""
    from kload.declared import elsewhere, plugins

    prefix, _, short = name.rpartition(":")
    if prefix and (root := plugins.root_of(prefix.partition(":")[0], project)):
        among = elsewhere.readable(plugins.definition_roots(root, kind), project)
        if found := definitions.find(kind, short, project, among):
            return found, root
    if kind == "skill" and (found := elsewhere.command(name, project)):
        return found, ""
    if kind == "skill" and invoked and project.profile.prefers_user_skills:
        return elsewhere.in_other_folder(name, project)
    return None, ""


def _original(path: str, project: Project) -> str:
    """A skill that `kload sync` linked into a host's folder is still the skill that it leads to."""
    real = os.path.realpath(path)
    return real if project.in_project(real) else path
