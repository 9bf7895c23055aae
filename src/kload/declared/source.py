"""The files that an agent or skill declares, as wants."""

from __future__ import annotations

import os

from kload.declared import definitions, elsewhere
from kload.declared.definitions import Definition
from kload.formats import is_skill_file
from kload.model import Owner, SkillLoad, Start, Want
from kload.project.folders import expand
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import DefinitionKind, Event, Situation
    from kload.project import Project


class Resolved(Record):
    definition: Definition
    base: str = ""  # the root of its plugin or package, if it has one


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    if isinstance(event, Start) and situation.agent:
        return of_name("agent", situation.agent, project)
    if isinstance(event, SkillLoad) and event.name:
        return of_name("skill", event.name, project)
    return []


def survey(project: Project) -> list[Want]:
    every = definitions.every("agent", project) + definitions.every("skill", project)
    found = []
    for definition in every + elsewhere.every_command(project):
        found += of_definition(definition, project)
    return found


def survey_packages(project: Project) -> list[Want]:
    """Those of the skills and plugins that lie further down in the project, which only a search finds."""
    found = []

    def add(kind: DefinitionKind, roots: list[str], base: str) -> None:
        for root in roots:
            for definition in definitions.below(kind, root, project):
                found.extend(of_definition(definition, project, base=base))

    for base in elsewhere.folders_with_skills(project):
        add("skill", elsewhere.skill_roots(base, project), base)
    for base in filter(project.in_project, elsewhere.installed_plugins(project)):
        for kind in definitions.KINDS:
            add(kind, elsewhere.roots_in_plugin(base, kind, project), base)
    return found


def of_name(kind: DefinitionKind, name: str, project: Project) -> list[Want]:
    """An agent also gets the files of the skills that it preloads."""
    named = resolve(kind, name, project)
    if named is None:
        return []
    found = of_definition(named.definition, project, base=named.base)
    for skill_name in named.definition.skills if kind == "agent" else ():
        skill = resolve("skill", skill_name, project)
        if skill is None and named.base:
            skill = resolve("skill", f"{name.partition(':')[0]}:{skill_name}", project)
        if skill:
            reason = (
                f"declared by skill {skill.definition.name}, which agent {named.definition.name} preloads"
            )
            found += of_definition(skill.definition, project, reason, skill.base)
    return found


def of_definition(definition: Definition, project: Project, reason: str = "", base: str = "") -> list[Want]:
    project.report(*definition.problems)
    if not definition.declared:
        return []
    owner = Owner(definition.kind, definition.name, definition.stale)
    reason = reason or f"declared by {owner.label}"
    by_project = project.in_project(definition.path) if base else not project.is_users(definition.path)
    shared = Want(
        "declared", "", reason, origin=definition.path, by_project=by_project, owner=owner, base=base
    )
    return [shared.replace(name=name, line=line) for name, line in definition.declared.items()]


def resolve(kind: DefinitionKind, name: str, project: Project, *, invoked: bool = True) -> Resolved | None:
    """The definition that a host means by this name.

    Without `invoked` the name may be any word of a prompt, and is not worth a search of the project.
    """
    if kind == "skill" and os.path.isabs(name) and is_skill_file(name):
        return _skill_file(name, project)
    name = name.strip().removeprefix("/")
    roots = definitions.roots(kind, project)
    if kind == "skill" and project.profile.prefers_user_skills:
        roots = sorted(roots, key=lambda root: root != expand("{claude}/skills", ""))
    in_roots = definitions.find(kind, name, project, roots)
    if in_roots:
        return Resolved(in_roots)
    in_plugin = _in_plugin(kind, name, project)
    if in_plugin or kind == "agent":
        return in_plugin
    command = elsewhere.command(name, project)
    if command:
        return Resolved(command)
    return _in_package(name, project) if invoked and project.profile.finds_nested_skills else None


def _skill_file(path: str, project: Project) -> Resolved | None:
    if "\0" in path or not os.path.isfile(path) or project.refusal(path, by_project=False):
        return None
    # A skill that `kload sync` linked into a host's folder is still the skill that it leads to.
    real = os.path.realpath(path)
    return Resolved(definitions.at("skill", real if project.in_project(real) else path))


def _in_plugin(kind: DefinitionKind, name: str, project: Project) -> Resolved | None:
    prefix, _, short_name = name.rpartition(":")
    root = elsewhere.plugin_root(prefix.partition(":")[0], project) if prefix else ""
    if not root:
        return None
    found = definitions.find(kind, short_name, project, elsewhere.roots_in_plugin(root, kind, project))
    return Resolved(found, root) if found else None


def _in_package(name: str, project: Project) -> Resolved | None:
    """`apps/web:deploy` names the package's folder too."""
    prefix, _, short_name = name.rpartition(":")
    for folder in elsewhere.folders_with_skills(project):
        if prefix and not folder.endswith(os.sep + prefix.replace("/", os.sep)):
            continue
        found = definitions.find("skill", short_name, project, elsewhere.skill_roots(folder, project))
        if found:
            return Resolved(found, folder)
    return None
