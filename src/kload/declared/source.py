"""The files that an agent or skill declares, as wants."""

from __future__ import annotations

import os

from kload.declared import definitions, elsewhere, frozen, instructions
from kload.declared.definitions import Definition
from kload.formats import is_skill_file
from kload.model import Document, Owner, SkillLoad, Start, Want
from kload.project import once_per_project
from kload.project.folders import expand
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import DefinitionKind, Event, Situation
    from kload.project import Project

_MCP_PROMPT = "mcp__"  # a server's command, which has no file
_MOST_NAME_CHARACTERS = 500


class Resolved(Record):
    definition: Definition
    base: str = ""  # the root of its plugin or package, if it has one


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    copy = situation.call.hosts_copy if situation.call else None
    found = []
    if isinstance(event, Start) and situation.agent:
        agent = resolve("agent", situation.agent, project)
        if agent and copy:
            found += instructions.of_agent(agent.definition, copy, project)
        found += of_name("agent", situation.agent, project)
    elif isinstance(event, SkillLoad) and event.name:
        skill = resolve("skill", event.name, project)
        if skill:
            found += instructions.of_skill(skill.definition, copy, project)
        found += of_name("skill", event.name, project)
    return found


def unfound(event: Event, situation: Situation, project: Project) -> list[Document]:
    """For the log: what the host loads, and we find no definition of. Whatever that declares is not sent."""
    if isinstance(event, SkillLoad) and not event.guessed:
        is_hosts_own = event.name in project.profile.own_skills or event.name.startswith(_MCP_PROMPT)
        return [] if is_hosts_own else _unless_found("skill", event.name, project)
    # Only a plugin's agent is known to have a file. Any other may be the host's own.
    if isinstance(event, Start) and event.cause == "new" and ":" in situation.agent:
        return _unless_found("agent", situation.agent, project)
    return []


def _unless_found(kind: DefinitionKind, name: str, project: Project) -> list[Document]:
    if not name.strip() or resolve(kind, name, project):
        return []
    name = name[:_MOST_NAME_CHARACTERS]
    want = Want("declared", f"{kind} {name}", f"called under {project.profile.title}")
    if project.mute_on(want.replace(owner=Owner(kind, name))):
        return []
    refusal = project.refusal(name, by_project=False) if os.path.isabs(name) and os.path.isfile(name) else ""
    if refusal:
        return [Document(want, "refused", refusal)]
    return [Document(want, "missing", "its definition was not found, so no knowledge_files of it were sent")]


def survey(project: Project) -> list[Want]:
    every = definitions.every("agent", project) + definitions.every("skill", project)
    found = []
    for definition in every + elsewhere.every_command(project):
        found += of_definition(definition, project)
    return found


def survey_packages(project: Project) -> list[Want]:
    """Those of the skills and plugins that lie further down in the project, which only a search finds."""
    from kload.declared import plugin_contents, plugins

    found = []
    for base in elsewhere.folders_with_skills(project):
        for root in elsewhere.roots_in(base, "skill", project):
            for definition in definitions.below("skill", root, project):
                found += of_definition(definition, project, base=base)
    for plugin in plugins.in_use(project):
        for kind in definitions.KINDS if project.in_project(plugin.root) else ():
            for member in plugin_contents.members(kind, plugin, project):
                found += of_definition(member.definition, project, base=plugin.root)
    return found


def of_name(kind: DefinitionKind, name: str, project: Project) -> list[Want]:
    """An agent also gets the files of the skills that it preloads."""
    named = resolve(kind, name, project)
    if named is None:
        return []
    found = of_definition(named.definition, project, base=named.base)
    for skill_name in named.definition.skills if kind == "agent" else ():
        skill = _preloaded(skill_name, name, project)
        if skill:
            reason = (
                f"declared by skill {skill.definition.name}, which agent {named.definition.name} preloads"
            )
            found += of_definition(skill.definition, project, reason, skill.base)
    return found


def _preloaded(name: str, agent: str, project: Project) -> Resolved | None:
    """A plugin's agent means its own plugin's skill sooner than another plugin's."""
    plugin, in_plugin, _ = agent.partition(":")
    if not in_plugin:
        return resolve("skill", name, project)
    return (
        resolve("skill", name, project, invoked=False)
        or resolve("skill", f"{plugin}:{name}", project)
        or resolve("skill", name, project)
    )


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
    return _resolved(project, kind, name, invoked)


@once_per_project
def _resolved(project: Project, kind: DefinitionKind, name: str, invoked: bool) -> Resolved | None:
    if kind == "skill" and os.path.isabs(name) and is_skill_file(name):
        return _skill_file(name, project)
    name = name.strip().removeprefix("/")
    roots = definitions.roots(kind, project)
    if kind == "skill" and project.profile.prefers_user_skills:
        roots = sorted(roots, key=lambda root: root != expand("{claude}/skills", ""))
    in_roots = definitions.find(kind, name, project, roots)
    if in_roots:
        return Resolved(in_roots)
    in_plugin = _in_plugin(kind, name, project) if ":" in name else None
    if in_plugin:
        return in_plugin
    if kind == "agent":
        return _in_folders(kind, name, elsewhere.added_folders(project), project)
    command = elsewhere.command(name, project)
    if command:
        return Resolved(command)
    if not (invoked and project.profile.finds_nested_skills):
        return None
    return _in_package(name, project) or _in_any_plugin(name, project)


def _skill_file(path: str, project: Project) -> Resolved | None:
    if "\0" in path or not os.path.isfile(path) or project.refusal(path, by_project=False):
        return None
    # A skill that `kload sync` linked into a host's folder is still the skill that it leads to.
    real = os.path.realpath(path)
    folder = os.path.dirname(real)
    original = (
        definitions.find("skill", os.path.basename(folder), project) if frozen.is_copy(folder) else None
    )
    if original:
        return Resolved(original)
    return Resolved(definitions.at("skill", real if project.in_project(real) else path))


def _in_plugin(kind: DefinitionKind, name: str, project: Project) -> Resolved | None:
    from kload.declared import plugin_contents, plugins

    plugin_name, _, short_name = name.partition(":")
    for plugin in plugins.named(plugin_name, project):
        found = plugin_contents.find(kind, short_name, plugin, project)
        if found:
            return Resolved(found, plugin.root)
    return None


def _in_any_plugin(name: str, project: Project) -> Resolved | None:
    if name in project.profile.own_skills:
        return None
    from kload.declared import plugin_contents, plugins

    for plugin in plugins.in_use(project):
        found = plugin_contents.find_by_bare_name(name, plugin, project)
        if found:
            return Resolved(found, plugin.root)
    return None


def _in_package(name: str, project: Project) -> Resolved | None:
    """`apps/web:deploy` names the package's folder too."""
    prefix, _, short_name = name.rpartition(":")
    folders = elsewhere.folders_with_skills(project)
    if prefix:
        folders = [folder for folder in folders if folder.endswith(os.sep + prefix.replace("/", os.sep))]
    return _in_folders("skill", short_name, folders, project)


def _in_folders(kind: DefinitionKind, name: str, folders: list[str], project: Project) -> Resolved | None:
    for folder in folders:
        found = definitions.find(kind, name, project, elsewhere.roots_in(folder, kind, project))
        if found:
            return Resolved(found, folder)
    return None
