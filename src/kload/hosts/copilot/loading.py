"""The instruction files that Copilot CLI loads by itself: at a context's start, and when a file is viewed."""

from __future__ import annotations

import os

from kload.formats import essence, frontmatter, globs
from kload.hosts import loading
from kload.hosts.copilot.instruction_record import InstructionRecord
from kload.model import BeforeTool, Prompt, Start
from kload.project import folders, once_per_project
from kload.store import has_dot_git, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Situation, Touch
    from kload.project import Project
    from kload.rules.native import LoadedFile

    ScopedFile = tuple[str, list[str]]  # a rule's path and its globs, of which an always-on one has none

_OFF = "--no-custom-instructions"
# In lower case, as Copilot takes a file's name in any.
_OF_ROOT_AND_CWD = (".github/copilot-instructions.md", "agents.md", "claude.md", "gemini.md")
_OF_OTHER_FOLDERS = (*_OF_ROOT_AND_CWD, ".claude/claude.md")
_RULE_ENDING = ".instructions.md"
_NAMES_OF_THIS_AGENT = ("coding-agent", "cloud-agent")
_MOST_IMPORTS = 64  # of one file, with those of its imports
_MOST_IMPORTED_BYTES = 512 << 10


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    if not _gets_start_files(situation, project):
        return []
    chain, user = _chain(project), folders.expand_own("{copilot}", project.root)
    found = _with_imports(_named(user, ("copilot-instructions.md",), project), user, project)
    for folder in chain:
        names = _OF_ROOT_AND_CWD if folder in (chain[0], chain[-1]) else _OF_OTHER_FOLDERS
        found += _with_imports(_named(folder, names, project), chain[0], project)
    always_on = [path for path, patterns in _rules_of_session(project) if not patterns]
    return found + loading.of_files(always_on, project)


def at_touch(touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
    chain = _chain(project)
    root = chain[0]
    if touch.tool != "read" or not is_inside(touch.path, root) or switched_off(situation, project):
        return []
    record = _record(project, situation)
    # What one context's view has discovered is offered to all of them.
    discovered = set()
    for path in (touch.path, *filter(os.path.isfile, record.viewed(chain[-1]))):
        discovered.update(loading.folders_between(root, os.path.dirname(path)))
    whole, rules = [], []
    for folder in sorted(discovered.difference(chain)):
        named = _named(folder, _OF_OTHER_FOLDERS, project)
        whole += [file for file in named if loading.stays_in(file.path, root)]
        rules += [rule for rule in _rules_of(folder, project) if loading.stays_in(rule[0], root)]
    rules += [rule for rule in _rules_of_session(project) if rule[1]]
    names = os.path.relpath(touch.path, root).split(os.sep)
    matching = loading.of_files([path for path, patterns in rules if _applies(patterns, names)], project)
    lost = record.compacted_away() if situation.epoch else []
    found = _with_imports(_not_among(lost, whole), root, project) + _not_among(lost, matching)
    return [file.replace(comes_back=False) for file in found]


def evidence(touched: str, situation: Situation, project: Project) -> list[str] | None:
    call = situation.call
    start = call.event(Start) if call else None
    # The system prompt is noted after these, so one that is there may be an earlier run's.
    if call is None or call.event(Prompt) or (start and start.cause != "compacted"):
        return None
    before = call.event(BeforeTool)
    if touched and before and any(each.path == touched and each.tool == "read" for each in before.touches):
        return None
    record = _record(project, situation)
    return record.held() if not touched or record.has_finished_view(touched, _chain(project)[-1]) else None


def switched_off(situation: Situation, project: Project) -> str:
    return _OFF if _OFF in loading.arguments_of("copilot", situation) else ""


@once_per_project
def _record(project: Project, situation: Situation) -> InstructionRecord:
    return InstructionRecord(situation.call.transcript if situation.call else "", situation.epoch)


def _not_among(lost: list[tuple[str, str]], files: list[LoadedFile]) -> list[LoadedFile]:
    """A context is given a file only once. Copilot's name for it is some end of its path."""
    kept = []
    for file in files:
        texts = [text for name, text in lost if file.path.endswith(os.path.normpath(name))]
        if essence.of(file.text) not in map(essence.of, texts):
            kept.append(file)
    return kept


def _gets_start_files(situation: Situation, project: Project) -> bool:
    if situation.is_subagent and situation.agent == "general-purpose":
        return True  # whatever the flag says
    if (
        situation.is_subagent
        and _agent(situation.agent, project).get("include-custom-instructions") is not True
    ):
        return False
    return not switched_off(situation, project)


def _agent(name: str, project: Project) -> dict[str, Any]:
    """The frontmatter of the agent that goes by this name."""
    places = [folders.expand_own("{copilot}/agents", project.root)]
    for folder in reversed(_chain(project)):
        places += [os.path.join(folder, ".github", "agents"), os.path.join(folder, ".claude", "agents")]
    for place in places:
        paths = [os.path.join(place, each) for each in loading.names_in(place) if each.endswith(".md")]
        for path, header in loading.headers_of(paths, place, project).items():
            if name in (
                header.get("name"),
                os.path.basename(path).removesuffix(".md").removesuffix(".agent"),
            ):
                return header
    return {}


def _chain(project: Project) -> list[str]:
    """From git's root down to the folder of launch. Outside git, that folder is the root."""
    has_git = has_dot_git(project.first_root)
    return list(project.first_chain[::-1] if has_git else project.first_chain[:1])


# Files that hold for a whole folder


def _named(folder: str, names: tuple[str, ...], project: Project) -> list[LoadedFile]:
    paths = []
    for name in names:
        place, wanted = os.path.split(os.path.normpath(os.path.join(folder, name)))
        paths += [os.path.join(place, each) for each in loading.names_in(place) if each.lower() == wanted]
    return loading.of_files(paths, project)


def _with_imports(files: list[LoadedFile], limit: str, project: Project) -> list[LoadedFile]:
    found = list(files)
    for file in files:
        if os.path.basename(file.path).lower() == "gemini.md":
            continue
        imported = loading.with_imports(
            [file], "copilot", lambda path: loading.stays_in(path, limit), project
        )[1:]
        room = _MOST_IMPORTED_BYTES
        for each in imported[:_MOST_IMPORTS]:
            size = len(each.text.encode(errors="replace"))
            if size <= room:
                found.append(each)
                room -= size
    return found


# Rules, in Copilot's folder or Claude Code's


@once_per_project
def _rules_of_session(project: Project) -> list[ScopedFile]:
    chain = _chain(project)
    found = _rules_in(folders.expand_own("{copilot}/instructions", project.root), _RULE_ENDING, project)
    for folder in dict.fromkeys((chain[0], chain[-1])):
        found += _rules_of(folder, project)
    for named in os.environ.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(","):
        if named.strip():
            folder = os.path.normpath(os.path.join(chain[-1], named.strip()))
            found += _rules_in(folder, _RULE_ENDING, project) + _rules_of(folder, project)
    return found


def _rules_of(folder: str, project: Project) -> list[ScopedFile]:
    own = _rules_in(os.path.join(folder, ".github", "instructions"), _RULE_ENDING, project)
    return own + _rules_in(os.path.join(folder, ".claude", "rules"), ".md", project)


def _rules_in(folder: str, ending: str, project: Project) -> list[ScopedFile]:
    paths = []
    for path in loading.files_below(folder, "", project):
        is_hidden = os.sep + "." in path.removeprefix(folder)
        if path.lower().endswith(ending) and not is_hidden:
            paths.append(path)
    headers = loading.headers_of(paths, folder, project)
    return [(path, _patterns(header)) for path, header in headers.items() if not _is_excluded(header)]


def _is_excluded(header: dict[str, Any]) -> bool:
    """Only by the exact spelling, and only in valid YAML."""
    value = None if "" in header else header.get("excludeAgent")
    return any(each in _NAMES_OF_THIS_AGENT for each in (value if isinstance(value, list) else [value]))


def _patterns(header: dict[str, Any]) -> list[str]:
    value = header.get("applyTo") or header.get("paths")
    patterns = frontmatter.split_commas(value) if isinstance(value, str) else value
    return patterns if isinstance(patterns, list) and patterns not in (["**"], ["**/*"], ["*"]) else []


def _applies(patterns: list[str], names: list[str]) -> bool:
    """Any one pattern is enough, so `!x` adds all but x."""
    for pattern in patterns:
        glob = pattern.removeprefix("!")
        try:
            is_covered = globs.is_orthodox(glob, "floating") and globs.covers_as_spelled(
                glob, "floating", names
            )
        except ValueError:
            continue
        if is_covered != pattern.startswith("!"):
            return True
    return not patterns
