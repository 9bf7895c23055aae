"""Claude Code's plugins: where each lies, and what its manifests say. Only some names need this module."""

from __future__ import annotations

import os

from kload.declared import elsewhere
from kload.project import command_line, once_per_project
from kload.project.folders import expand
from kload.record import Record
from kload.store import is_inside, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from kload.project import Project

    Json = dict[str, Any]

_MANIFEST = os.path.join(".claude-plugin", "plugin.json")
_CATALOGUE = os.path.join(".claude-plugin", "marketplace.json")


class PluginManifest(Record):
    """A plugin.json, or an entry in a marketplace. Either may list `skills`, `agents` and `commands`."""

    file: str
    fields: Json


class Plugin(Record):
    name: str  # that its agents and skills have in front of theirs
    root: str
    manifests: tuple[PluginManifest, ...]
    shares_root: bool = False  # with its marketplace, and so with that one's other plugins


class _Marketplace(Record):
    root: str
    file: str
    entries: dict[str, Json]  # by name
    plugin_root: str  # where a source that is a bare name lies
    is_read_in_place: bool  # the host passes over its own copies of the plugins in a local folder


def named(name: str, project: Project) -> Iterator[Plugin]:
    """Likeliest first. Settings that we do not read can switch a plugin on, so those that seem off follow."""
    for plugin in in_use(project, likely=name):
        if plugin.name == name:
            yield plugin
    others = list(_installs(project))
    others += [f"{name}@{marketplace}" for marketplace in _known_marketplaces(project)]
    for identifier in dict.fromkeys(others):
        other = _from_marketplace(identifier, project)
        if other and other.name == name:
            yield other


def in_use(project: Project, likely: str = "") -> Iterator[Plugin]:
    """One that is given for the session wins over an installed one. Each is read only when it is reached."""
    yield from _at_each(_session_roots(project), project)
    switches = _switches(project)
    identifiers = [identifier for identifier, is_on in switches.items() if is_on]
    for identifier, installs in _installs(project).items():
        if identifier not in switches and any(_is_for(install, project) for install in installs):
            identifiers.append(identifier)
    for identifier in sorted(identifiers, key=lambda each: each.partition("@")[0] != likely):
        plugin = _from_marketplace(identifier, project)
        if plugin:
            yield plugin
    for folder in (expand("{claude}/skills", ""), expand(".claude/skills", project.cwd)):
        yield from _at_each(_plugins_in(folder), project)


@once_per_project
def offered_by(project: Project) -> list[str]:
    """Where the project is a marketplace: the roots of its plugins, innermost first, installed or not."""
    marketplace = _catalogued(project.root, os.path.join(project.root, _CATALOGUE), project, in_place=True)
    roots = {_source_folder(entry, marketplace) for entry in marketplace.entries.values()}
    return sorted(filter(None, roots), reverse=True)


def _at_each(roots: list[str], project: Project) -> Iterator[Plugin]:
    return filter(None, (_at(root, project) for root in roots))


def _at(root: str, project: Project) -> Plugin | None:
    """By its own manifest alone."""
    if not os.path.isdir(root) or project.refusal(root, by_project=False):
        return None
    file = os.path.join(root, _MANIFEST)
    manifest = _read(file, project)
    return Plugin(_text(manifest, "name") or os.path.basename(root), root, (PluginManifest(file, manifest),))


# Given for one session


def _session_roots(project: Project) -> list[str]:
    given = elsewhere.folders_given_by("--plugin-dir", project) + _listed_in("CLAUDE_CODE_PLUGIN_DIRS")
    urls = command_line.values_of(command_line.of_claude(), "--plugin-url")
    if urls or any(path.lower().endswith(".zip") for path in given):
        given += _unpacked_archives()
    found = []
    for folder in given + _listed_in("CLAUDE_PLUGIN_ROOT"):
        is_plugin = os.path.isfile(os.path.join(folder, _MANIFEST))
        found += [folder] if is_plugin else [*_plugins_in(folder), folder]
    return found


def _unpacked_archives() -> list[str]:
    """Nothing says which session a temporary folder is for, so the newest come first."""
    import tempfile

    found = []
    for temporary in dict.fromkeys([tempfile.gettempdir(), *_listed_in("CLAUDE_CODE_TMPDIR")]):
        for folder in _newest_first(temporary, "claude-plugin-session-"):
            if _is_own_folder(folder):
                found += _children(folder)
    return found


def _is_own_folder(path: str) -> bool:
    """Other users can write to the temporary folder too."""
    try:
        return not hasattr(os, "getuid") or os.lstat(path).st_uid == os.getuid()
    except OSError:
        return False


def _plugins_in(folder: str) -> list[str]:
    return [path for path in _children(folder) if os.path.isfile(os.path.join(path, _MANIFEST))]


# From a marketplace


def _from_marketplace(identifier: str, project: Project) -> Plugin | None:
    """`identifier` is NAME@MARKETPLACE, where NAME need not be the name in the plugin's own manifest."""
    name, _, marketplace_name = identifier.partition("@")
    if not _is_folder_name(name) or not _is_folder_name(marketplace_name):
        return None
    marketplace = _marketplace(project, marketplace_name)
    entry = marketplace.entries.get(name, {})
    source = _source_folder(entry, marketplace)
    installs = sorted(_installs(project).get(identifier, []), key=lambda each: not _is_for(each, project))
    copies = [_text(install, "installPath") for install in installs]
    for store in _stores():
        versions = _newest_first(os.path.join(store, "cache", marketplace_name, name))
        copies += sorted(versions, key=lambda path: os.path.basename(path) != entry.get("version"))
    places = [source, *copies] if marketplace.is_read_in_place else [*copies, source]
    root = next((place for place in places if os.path.isabs(place) and os.path.isdir(place)), "")
    plugin = _at(os.path.normpath(root), project) if root else None
    if plugin is None:
        return None
    own = plugin.manifests[0]
    manifests = [own, PluginManifest(marketplace.file, entry)]
    for install in installs:
        # What the entry said when this copy was made.
        if install.get("installPath") == root:
            manifests.append(PluginManifest(_installs_file(), _object(install, "entryDeclarations")))
    return Plugin(
        _text(own.fields, "name") or name,
        plugin.root,
        tuple(manifests),
        shares_root=bool(source) and source == marketplace.root,
    )


def _source_folder(entry: Json, marketplace: _Marketplace) -> str:
    """Nothing for a plugin that is fetched from elsewhere."""
    source = _text(entry, "source")
    if not source:
        return ""
    start = "" if source.startswith(".") else marketplace.plugin_root
    folder = os.path.normpath(os.path.join(marketplace.root, start, source))
    return folder if is_inside(folder, marketplace.root) else ""


@once_per_project
def _marketplace(project: Project, name: str) -> _Marketplace:
    known = _object(_known_marketplaces(project), name)
    source = _object(known, "source")
    # A seed may have been made at another path than it is mounted at.
    places = [
        _text(known, "installLocation"),
        *(os.path.join(each, "marketplaces", name) for each in _stores()),
    ]
    place = next((each for each in places if os.path.isabs(each) and os.path.exists(each)), "")
    if not place:
        return _Marketplace("", "", {}, "", is_read_in_place=False)
    root = os.path.normpath(place)
    file = os.path.join(root, _CATALOGUE)
    if os.path.isfile(root):
        file, root = root, os.path.dirname(root.removesuffix(os.sep + "marketplace.json"))
    elif _text(source, "path").endswith(".json"):
        file = os.path.join(root, _text(source, "path"))
    return _catalogued(root, file, project, in_place=source.get("source") in ("directory", "file"))


def _catalogued(root: str, file: str, project: Project, *, in_place: bool) -> _Marketplace:
    catalogue = _read(file, project)
    entries = {_text(entry, "name"): entry for entry in _objects(catalogue.get("plugins"))}
    plugin_root = _text(_object(catalogue, "metadata"), "pluginRoot")
    return _Marketplace(root, file, entries, plugin_root, in_place)


@once_per_project
def _known_marketplaces(project: Project) -> Json:
    """The host enters here those that settings name, once it has accepted them."""
    known: Json = {}
    for store in _stores():
        known = jsontext.read_object(os.path.join(store, "known_marketplaces.json")) | known
    return known


@once_per_project
def _installs(project: Project) -> dict[str, list[Json]]:
    """By identifier, one for each scope."""
    listing = _object(jsontext.read_object(_installs_file()), "plugins")
    return {identifier: _objects(installs) for identifier, installs in listing.items()}


def _is_for(install: Json, project: Project) -> bool:
    only_in = _text(install, "projectPath")
    return not only_in or is_inside(project.cwd, os.path.realpath(only_in))


def _switches(project: Project) -> Json:
    """`enabledPlugins`, where the nearest settings decide."""
    paths = [expand("{claude}/settings.json", "")]
    for folder in reversed(project.chain):
        paths += [os.path.join(folder, ".claude", name) for name in ("settings.json", "settings.local.json")]
    switches: Json = {}
    for path in paths:
        switches |= _object(_read(path, project), "enabledPlugins")
    return switches


def _installs_file() -> str:
    return os.path.join(_stores()[0], "installed_plugins.json")


def _stores() -> list[str]:
    """The host's own folder of plugins, and then the read-only seeds, which are laid out like it."""
    own = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or "{claude}/plugins"
    return [expand(own, os.environ.get("CLAUDE_PROJECT_DIR", "")), *_listed_in("CLAUDE_CODE_PLUGIN_SEED_DIR")]


# The host's files, which may hold anything


def _read(path: str, project: Project) -> Json:
    if not os.path.isfile(path) or project.refusal(path, by_project=False):
        return {}
    return jsontext.read_object(path)


def _text(fields: Json, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) and value.isprintable() else ""


def _object(fields: Json, key: str) -> Json:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Json]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _is_folder_name(name: str) -> bool:
    return name.isprintable() and name == os.path.basename(name) and name not in ("", ".", "..")


def _listed_in(variable: str) -> list[str]:
    paths = [expand(each, "") for each in os.environ.get(variable, "").split(os.pathsep) if each]
    return [path for path in paths if os.path.isabs(path)]


def _children(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _newest_first(folder: str, prefix: str = "") -> list[str]:
    times = {}
    for path in _children(folder):
        if os.path.basename(path).startswith(prefix):
            try:
                times[path] = os.path.getmtime(path)
            except OSError:
                continue
    return sorted(times, key=lambda path: -times[path])
