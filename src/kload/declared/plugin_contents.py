"""The agents, skills and commands of one plugin, and the names by which Claude Code knows them."""

from __future__ import annotations

import os

from kload.declared import definitions
from kload.formats import is_skill_file
from kload.project.walk import files_below
from kload.record import Record
from kload.store import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.declared.plugins import Plugin
    from kload.model import DefinitionKind
    from kload.project import Project


class PluginMember(Record):
    name: str  # after the plugin's own name and a colon
    definition: Definition


def find(kind: DefinitionKind, name: str, plugin: Plugin, project: Project) -> Definition | None:
    """By the name that the host lists, then by `name:`, then by one spelled loosely alike."""
    every = members(kind, plugin, project)
    for member in every:
        if member.name == name:
            return member.definition
    for member in every:
        if member.definition.name in (name, f"{plugin.name}:{name}"):
            return member.definition
    for member in every:
        if definitions.loose_name(member.name) == definitions.loose_name(name):
            return member.definition
    return None


def find_by_bare_name(name: str, plugin: Plugin, project: Project) -> Definition | None:
    """A skill answers to its `name:` without the plugin's name too."""
    for member in members("skill", plugin, project):
        if member.definition.name == name:
            return member.definition
    return None


def members(kind: DefinitionKind, plugin: Plugin, project: Project) -> list[PluginMember]:
    """Of two with one name, the host runs the first."""
    if kind == "agent":
        return _agents(plugin, project)
    return _commands(plugin, project) + _skills(plugin, project)


def _agents(plugin: Plugin, project: Project) -> list[PluginMember]:
    found = []
    for place in _places([*_listed("agents", plugin), "agents"], plugin, project):
        for definition in _at_or_below("agent", place, project):
            found.append(
                PluginMember(":".join([*_folders(definition.path, place), definition.name]), definition)
            )
    return found


def _commands(plugin: Plugin, project: Project) -> list[PluginMember]:
    found = _mapped_commands(plugin, project)
    for place in _places([*_listed("commands", plugin), "commands"], plugin, project):
        for definition in _at_or_below("skill", place, project):
            folders = _folders(definition.path, place)
            if is_skill_file(definition.path):
                folders = folders[:-1]  # the last is its stem
            found.append(PluginMember(":".join([*folders, definition.stem]), definition))
    return found


def _mapped_commands(plugin: Plugin, project: Project) -> list[PluginMember]:
    """`commands` may give each name a file, or the text itself."""
    found = []
    for manifest in plugin.manifests:
        commands = manifest.fields.get("commands")
        for name, command in commands.items() if isinstance(commands, dict) else ():
            if not isinstance(command, dict):
                continue
            for path in _places([command.get("source")], plugin, project):
                found.append(PluginMember(name, definitions.at("skill", path)))
            if isinstance(command.get("content"), str):
                found.append(
                    PluginMember(name, definitions.of_text("skill", manifest.file, name, command["content"]))
                )
    return found


def _skills(plugin: Plugin, project: Project) -> list[PluginMember]:
    listed = _listed("skills", plugin)
    # Plugins that share their marketplace's folder share its `skills` too, so each means what it lists.
    names = [*listed, "skills"] if plugin.shares_root else ["skills", *listed]
    found = []
    for folder in _places(names, plugin, project):
        found += _skill_in(folder, project) or _skills_below(folder, project)
    return found + _skill_in(plugin.root, project)


def _skill_in(folder: str, project: Project) -> list[PluginMember]:
    """A folder that is itself a skill goes by its `name:`."""
    path = os.path.join(folder, "SKILL.md")
    if not os.path.isfile(path) or project.refusal(path, by_project=False):
        return []
    definition = definitions.at("skill", path)
    return [PluginMember(_plain(definition.name), definition)]


def _skills_below(folder: str, project: Project) -> list[PluginMember]:
    """These go by their folders' names."""
    below = definitions.below("skill", folder, project) if os.path.isdir(folder) else []
    return [PluginMember(_plain(definition.stem), definition) for definition in below]


def _plain(name: str) -> str:
    return "".join(each if each.isascii() and (each.isalnum() or each == "_") else "-" for each in name)


def _listed(key: str, plugin: Plugin) -> list[object]:
    found = []
    for manifest in plugin.manifests:
        value = manifest.fields.get(key) or []
        found += value if isinstance(value, list) else [value]
    return found


def _places(names: list[object], plugin: Plugin, project: Project) -> list[str]:
    """Those that exist, lie in the plugin and may be read."""
    paths = [os.path.normpath(os.path.join(plugin.root, name)) for name in names if isinstance(name, str)]
    inside = [path for path in dict.fromkeys(paths) if is_inside(path, plugin.root) and os.path.exists(path)]
    return [path for path in inside if not project.refusal(path, by_project=False)]


def _at_or_below(kind: DefinitionKind, place: str, project: Project) -> list[Definition]:
    if os.path.isfile(place):
        return [definitions.at(kind, place)]
    return definitions.at_each(kind, f"{kind} files {place}", files_below(place, project))


def _folders(path: str, place: str) -> list[str]:
    """Those between the listed place and the file."""
    return os.path.relpath(path, place).split(os.sep)[:-1]
