"""The instruction files that Claude Code loads by itself, as measured on version 2.1.358."""

from __future__ import annotations

import os

from kload.declared import definitions, elsewhere
from kload.formats import essence, frontmatter, globs, imports
from kload.hosts import loading, mapping, text
from kload.hosts.claude import instructions_record, settings, shell_reads
from kload.model import Start
from kload.project import command_line, folders, guarded, once_per_project
from kload.record import Record
from kload.store import is_inside, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Dialect, Situation, Touch
    from kload.project import Project
    from kload.rules.native import LoadedFile

_MAX_BYTES = 4 << 20  # a larger file is skipped whole
_CLAUDE_FILES = {"CLAUDE.md": "project", ".claude/CLAUDE.md": "project", "CLAUDE.local.md": "local"}
_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_AGENTS_PLUGINS = ("agents-md@builtin", "cc-plugin-agents-md@builtin")
_MODES = {  # of `instructionFiles`, by their names under the older key `projectInstructions`
    "agents-fallback": "claude-md-or-agents-md",
    "both": "claude-md-and-agents-md",
    "claude": "claude-md",
    "none": "managed-only",
}
_AGENTS_WITHOUT_FILES = ("Explore", "Plan")


class _Setup(Record):
    """What the settings and flags of one run say."""

    project: Project
    layers: list[settings.SettingsLayer]
    sources: list[str]
    excludes: list[str]
    mode: str


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    setup = _setup(project, situation.call is not None)
    if switched_off(situation, project) or _is_built_in_without_files(situation, project):
        return []
    root = _root_of_start(situation, project)
    managed = settings.MANAGED_FOLDER
    found = _loaded([os.path.join(managed, "CLAUDE.md")], "", setup)
    found += _due_rules(os.path.join(managed, ".claude", "rules"), "", "", setup)
    if "user" in setup.sources:
        found += _loaded([folders.expand("{claude}/CLAUDE.md", root)], "", setup)
        found += _due_rules(folders.expand("{claude}/rules", root), "", "", setup)
    reach = "" if _may_import_from_outside(root, project) else root
    above, reads_agents_md = _down_to(root), _reads_agents_md(root, setup)
    for folder, sources in above.items():
        found += _of_folder(folder, sources, reach, "", setup)
        if reads_agents_md:
            found += _agents_files(folder, sources, reach, setup)
    if situation.call and settings.is_on("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", setup.layers):
        for folder in elsewhere.added_folders(project):
            found += _of_folder(folder, settings.SOURCES, folder, "", setup)
    return found


def at_touch(touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
    setup, root = _setup(project, situation.call is not None), _root(situation, project)
    path = touch.path if is_inside(touch.path, root) else os.path.realpath(touch.path)
    variables = ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_ATTACHMENTS")
    is_off = any(settings.is_on(variable, setup.layers) for variable in variables)
    if is_off or not is_inside(path, root) or not _is_noticed(touch, situation, project):
        return []
    # The host's own worktrees have the rules of the folder of launch, and only their nested files.
    top = project.checkout_of(path)
    if os.path.dirname(top) != os.path.join(root, ".claude", "worktrees"):
        top = root
    found = []
    if "user" in setup.sources:
        found += _due_rules(folders.expand("{claude}/rules", root), "", os.path.relpath(path, top), setup)
    for folder, sources in _down_to(root).items():
        if "project" in sources and "project" in setup.sources:
            relative = os.path.relpath(folders.moved(path, top, root), folder)
            found += _due_rules(os.path.join(folder, ".claude", "rules"), root, relative, setup)
    reads_agents_md = touch.tool == "read" and _reads_agents_md(root, setup)
    for folder in loading.folders_between(top, os.path.dirname(path))[1:]:
        for relative in ("", os.path.relpath(path, folder)):
            found += _of_folder(folder, settings.SOURCES, root, relative, setup)
        if reads_agents_md and (setup.mode == _MODES["both"] or not _has_claude_file(folder, setup)):
            found += _agents_files(folder, settings.SOURCES, root, setup)
    return found


def evidence(touched: str, situation: Situation, project: Project) -> list[str] | None:
    call = situation.call
    return instructions_record.texts(touched, call, situation.epoch, project) if call else None


def may_put_back(situation: Situation, project: Project) -> list[str]:
    """It restores some of the files that were read, and with them their rules. Which ones varies."""
    return instructions_record.attached_for_touches(situation.call.transcript) if situation.call else []


def switched_off(situation: Situation, project: Project) -> str:
    setup = _setup(project, situation.call is not None)
    if settings.is_on("CLAUDE_CODE_DISABLE_CLAUDE_MDS", setup.layers):
        return "CLAUDE_CODE_DISABLE_CLAUDE_MDS"
    if setup.mode == _MODES["none"]:
        return "instructionFiles: managed-only"
    agent = definitions.find("agent", situation.agent, project) if situation.is_subagent else None
    headers = loading.headers_of([agent.path], agent.path, project) if agent else {}
    if agent and headers.get(agent.path, {}).get("omitClaudeMd") in (True, "true"):
        return f"omitClaudeMd in {project.shown(agent.path)}"
    return ""


def exclusion(path: str, situation: Situation, project: Project) -> str:
    setup = _setup(project, situation.call is not None)
    scope = "local" if os.path.basename(path) == "CLAUDE.local.md" else "project"
    if is_inside(path, folders.expand("{claude}", project.root)):
        scope = "user"
    if scope not in setup.sources:
        return "--setting-sources"
    # The host silently ignores a pattern that is not absolute, but the user's wish is plain.
    meant = [os.path.expanduser(pattern) for pattern in setup.excludes if not pattern.startswith("!")]
    for start in (project.first_chain[0], project.checkout_of(path) or project.root):
        if is_inside(path, start) and _is_excluded(os.path.relpath(path, start), meant):
            return "claudeMdExcludes"
    return "claudeMdExcludes" if _is_excluded(path, setup.excludes + meant) else ""


# Settings


@once_per_project
def _setup(project: Project, is_running: bool) -> _Setup:
    arguments = command_line.of_claude() if is_running else []
    named = command_line.values_of(arguments, "--setting-sources")
    given = command_line.values_of(arguments, "--settings")
    sources = [name.strip() for name in named[-1].split(",")] if named else list(settings.SOURCES)
    if project.is_teams_view:
        sources = ["project"]
    layers = settings.layers(project, project.first_chain[0], sources, "".join(given[-1:]))
    excludes = [pattern for layer in layers for pattern in layer.values.get("claudeMdExcludes", ())]
    return _Setup(project, layers, sources, excludes, _mode(layers))


def _mode(layers: list[settings.SettingsLayer]) -> str:
    mode, is_enabled = _MODES["agents-fallback"], True
    for layer in layers:
        for plugin in _AGENTS_PLUGINS:
            is_enabled = mapping(layer.values, "enabledPlugins").get(plugin, is_enabled)
            options = mapping(mapping(mapping(layer.values, "pluginConfigs"), plugin), "options")
            chosen = text(options, "instructionFiles") or _MODES.get(text(options, "projectInstructions"))
            if chosen and chosen in _MODES.values() and layer.scope not in ("project", "local"):
                mode = chosen
    return mode if is_enabled else _MODES["claude"]


def _is_excluded(path: str, patterns: list[str]) -> bool:
    """As picomatch has it. An absolute path is tried with the target of its links too."""
    spellings = {path, os.path.realpath(path)} if patterns and os.path.isabs(path) else {path}
    for pattern in patterns:
        glob = pattern.removeprefix("!")
        if "@(" in glob:
            glob = glob.replace("@(", "{").replace("|", ",").replace(")", "}")
        can_match = not glob.endswith("/") and (
            glob.startswith("**") or os.path.isabs(glob) == os.path.isabs(path)
        )
        if any(
            (can_match and _covers(glob, "rooted", each)) != pattern.startswith("!") for each in spellings
        ):
            return True
    return False


def _covers(pattern: str, dialect: Dialect, path: str) -> bool:
    try:
        return globs.covers_as_spelled(pattern, dialect, path.strip(os.sep).split(os.sep))
    except ValueError:
        return False


def _may_import_from_outside(root: str, project: Project) -> bool:
    state = guarded.read_text(folders.expand(settings.user_state_file(), root), project)
    if '"hasClaudeMdExternalIncludesApproved": true' not in state.replace('":true', '": true'):
        return False  # the file is often large, so it is parsed only then
    try:
        return jsontext.loads(state)["projects"][root]["hasClaudeMdExternalIncludesApproved"] is True
    except (ValueError, KeyError, TypeError):
        return False


# The context


def _is_built_in_without_files(situation: Situation, project: Project) -> bool:
    is_named_so = situation.is_subagent and situation.agent in _AGENTS_WITHOUT_FILES
    return is_named_so and definitions.find("agent", situation.agent, project) is None


def _root(situation: Situation, project: Project) -> str:
    """The folder of launch, or the worktree that EnterWorktree led to. A shell's `cd` does not count."""
    if situation.call and project.root != project.first_root:
        # The transcript moves along, into a folder that is named after the worktree.
        folder = os.path.basename(os.path.dirname(text(situation.call.payload, "transcript_path")))
        name = "".join(each if each.isascii() and each.isalnum() else "-" for each in project.root)
        if folder[:200] == name[:200]:
            return project.root
    return project.first_chain[0]


def _root_of_start(situation: Situation, project: Project) -> str:
    """After EnterWorktree, the host keeps the files that it has, for subagents too, until a compaction."""
    root, call = _root(situation, project), situation.call
    if call is None or root == project.first_chain[0]:
        return root
    start = call.event(Start)
    if start and start.cause == "compacted" and not situation.is_subagent:
        return root
    compacted_in = instructions_record.folder_of_last_compaction(text(call.payload, "transcript_path"))
    return root if compacted_in and is_inside(compacted_in, root) else project.first_chain[0]


def _is_noticed(touch: Touch, situation: Situation, project: Project) -> bool:
    if touch.tool in ("read", "edit", "create", "mention"):
        return True
    call = situation.call
    if call is None:
        return touch.tool == "cat"
    script = text(mapping(call.payload, "tool_input"), "command")
    return text(call.payload, "tool_name") == "Bash" and touch.path in shell_reads.files_read(
        script, call.cwd, project
    )


# Files


def _down_to(root: str) -> dict[str, tuple[str, ...]]:
    """Each folder with the sources that count in it. Around a worktree, the main checkout's are left out."""
    checkout = folders.project_chain(root)[-1]
    main = settings.main_checkout(checkout)
    found: dict[str, tuple[str, ...]] = {}
    for folder in loading.folders_between(os.path.splitdrive(root)[0] + os.sep, root):
        is_around = is_inside(folder, main) and not is_inside(folder, checkout)
        found[folder] = ("local",) if is_around else settings.SOURCES
    return found


def _of_folder(
    folder: str, sources: tuple[str, ...], reach: str, touched: str, setup: _Setup
) -> list[LoadedFile]:
    sources = tuple(source for source in sources if source in setup.sources)
    names = [name for name, source in _CLAUDE_FILES.items() if source in sources and not touched]
    found = _loaded([folders.expand(name, folder) for name in names], reach, setup)
    if "project" in sources:
        found += _due_rules(os.path.join(folder, ".claude", "rules"), reach, touched, setup)
    return found


def _agents_files(folder: str, sources: tuple[str, ...], reach: str, setup: _Setup) -> list[LoadedFile]:
    names = _AGENTS_FILES if "project" in sources and "project" in setup.sources else ()
    return _loaded([folders.expand(name, folder) for name in names], reach, setup)


def _reads_agents_md(root: str, setup: _Setup) -> bool:
    if setup.mode != _MODES["agents-fallback"]:
        return setup.mode == _MODES["both"]
    return not any(_has_claude_file(folder, setup) for folder in _down_to(root))


def _has_claude_file(folder: str, setup: _Setup) -> bool:
    """One that says something, whichever sources are on. The user's own hides no AGENTS.md."""
    paths = [folders.expand(name, folder) for name in _CLAUDE_FILES]
    users = folders.expand("{claude}/CLAUDE.md", folder)
    for file in loading.of_files([path for path in paths if path != users], setup.project):
        says_something = file.is_refused or essence.of(file.text) or imports.named_in(file.text, "claude")
        if says_something and not _is_excluded(file.path, setup.excludes):
            return True
    return False


def _loaded(paths: list[str], reach: str, setup: _Setup) -> list[LoadedFile]:
    """With their imports, which must lie in `reach` if that is given."""

    def may_load(path: str) -> bool:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
            return False
        return is_inside(path, settings.MANAGED_FOLDER) or not _is_excluded(path, setup.excludes)

    def may_import(path: str) -> bool:
        return may_load(path) and (not reach or is_inside(os.path.realpath(path), reach))

    found = loading.of_files(filter(may_load, paths), setup.project)
    return loading.with_imports(found, "claude", may_import, setup.project)


def _due_rules(folder: str, reach: str, touched: str, setup: _Setup) -> list[LoadedFile]:
    """Those whose `paths` match `touched` or, without that, those that have none.

    Each file in a rule's chain of imports is judged by its own.
    """

    def is_due(patterns: list[str]) -> bool:
        return _matches(patterns, touched) if touched else set(patterns) <= {"**", ""}

    paths = loading.files_below(folder, ".md", setup.project)
    known = guarded.parsed(f"Claude Code's rules {folder}", paths, _scope, setup.project)
    worth_reading = []
    for path, (patterns, has_imports) in known.items():
        if has_imports or is_due(patterns):
            real = os.path.realpath(path)
            worth_reading += [path] if not reach or real == path or is_inside(real, reach) else []
    found = _loaded(worth_reading, reach, setup)
    # An import seldom has `paths`, so a refused one is taken to have none.
    known |= {file.path: ([], False) for file in found if file.is_refused}
    imported = [file.path for file in found if file.path not in known]
    known |= guarded.parsed(f"Claude Code's imports {folder}", imported, _scope, setup.project)
    return [file for file in found if is_due(known[file.path][0])]


def _scope(content: str) -> tuple[list[str], bool]:
    """A file's `paths`, and whether it may import others."""
    head = frontmatter.parse(content)
    listed = head.fields.get("paths") if head.spellings.get("paths") == "paths" else None
    patterns = [each.removesuffix("/**") for each in frontmatter.strings(listed)]
    return patterns, bool(imports.named_in(content, "claude"))


def _matches(patterns: list[str], path: str) -> bool:
    """As in a .gitignore: the last pattern to match decides, and nothing undoes a match of a folder."""
    names = path.split(os.sep)
    for count in range(1, len(names) + 1):
        is_matched = False
        for pattern in patterns:
            glob = pattern.removeprefix("!")
            if globs.is_orthodox(glob, "ignore") and _covers(glob, "ignore", os.sep.join(names[:count])):
                is_matched = not pattern.startswith("!")
        if is_matched:
            return True
    return False
