"""The instruction files that OpenCode loads by itself, and what the plugin has seen of them.

The plugin's `instructions` has the host's merged setting (`listed`), the entries of the latest system prompt
(`system`) with its time (`at`), the files attached to reads (`loaded`), and the number of reads under way
(`reading`). An older plugin sends none of it.
"""

from __future__ import annotations

import os

from kload.formats import globs
from kload.hosts import loading, mapping, texts, touches
from kload.hosts.opencode import host_settings
from kload.project import folders, once_per_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts import Payload
    from kload.model import Situation, Touch
    from kload.project import Project
    from kload.rules.native import LoadedFile

_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")  # whose read has no text to add to
_MOST_FOLDERS = 5_000  # under one `**`


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    found = []
    for path, asker in _system_paths(project, situation).items():
        found += loading.of_files([path], project, asker)
    return found


def at_touch(touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
    if touch.tool not in ("read", "mention") or touch.path.lower().endswith(_MEDIA):
        return []
    if os.path.isdir(touch.path):
        return []
    start, folder = project.first_chain[0], os.path.dirname(touch.path)
    paths = []
    # The host compares the two as strings, so `app2` lies within `app`.
    while folder.startswith(start) and folder != start:
        paths += _existing([os.path.join(folder, name) for name in _names()])[:1]
        folder = os.path.dirname(folder)
    return loading.of_files([path for path in paths if path != touch.path], project)


def evidence(touched: str, situation: Situation, project: Project) -> list[str] | None:
    seen = _seen(situation)
    time = seen.get("at")
    if not isinstance(time, (int, float)) or (touched and seen.get("reading")):
        return None
    # The host reads its files again for every request, so the next one will have what was written since.
    if any(_changed_after(time / 1_000, path) for path in _system_paths(project, situation)):
        return None
    return texts(seen, "system") + [file.text for file in loading.of_files(texts(seen, "loaded"), project)]


def _seen(situation: Situation) -> Payload:
    return mapping(situation.call.payload, "instructions") if situation.call else {}


def _changed_after(time: float, path: str) -> bool:
    try:
        return os.stat(path).st_ctime > time
    except OSError:
        return False


def _names() -> tuple[str, ...]:
    for variable in ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        if os.environ.get(variable, "").lower() in ("1", "true", "yes", "on"):
            return "AGENTS.md", "CONTEXT.md"
    return "AGENTS.md", "CLAUDE.md", "CONTEXT.md"


def _existing(paths: list[str]) -> list[str]:
    return [path for path in paths if os.path.exists(path)]


@once_per_project
def _system_paths(project: Project, situation: Situation) -> dict[str, str]:
    """Each with its `asker`."""
    start, seen = project.first_chain[0], _seen(situation)
    own = [os.path.join(host_settings.user_folder(), "AGENTS.md")]
    if "CLAUDE.md" in _names():
        own.append(folders.expand("~/.claude/CLAUDE.md", "/"))
    paths = _existing(own)[:1]
    chain = host_settings.project_folders(start)
    for name in _names():
        found = _existing([os.path.join(folder, name) for folder in chain])
        paths += found
        if found:
            break
    askers = dict.fromkeys(paths, "")
    for entry, asker in _entries(seen, project).items():
        paths = []
        if entry.startswith("~/") or os.path.isabs(entry):
            folder, name = os.path.split(touches.absolute(entry, start))
            matched = _matching(name, folder)
            paths += [path for path in matched if name[:1] == "." or os.path.basename(path)[0] != "."]
        elif not entry.startswith(("http://", "https://")):
            for folder in chain or [host_settings.user_folder()]:
                paths += _matching(entry, folder)
        for path in paths:
            if askers.get(path) != "":
                askers[path] = asker
    return askers


def _entries(seen: Payload, project: Project) -> dict[str, str]:
    """The host's merged list does not say whose an entry is, so an unknown one counts as the project's."""
    if "listed" not in seen:
        return host_settings.instructions(project)
    listed = texts(seen, "listed")
    known = host_settings.instructions(project) if listed else {}
    return {entry: known.get(entry, os.path.join(project.root, "opencode.json")) for entry in listed}


def _matching(pattern: str, folder: str) -> list[str]:
    found = []
    for spelling in globs.alternatives(pattern[: globs.MAX_CHARACTERS], globs.MAX_ALTERNATIVES) or []:
        paths = [folder]
        for name in (f"{spelling}/*" if spelling.endswith("**") else spelling).split("/"):
            paths = list(dict.fromkeys(each for path in paths for each in _children(path, name)))
        found += [os.path.normpath(path) for path in paths if os.path.isfile(path)]
    return found


def _children(folder: str, pattern: str) -> list[str]:
    if set(pattern).isdisjoint("*?["):
        return [os.path.join(folder, pattern)]
    found: list[str] = []
    try:
        if pattern != "**":
            names = [
                name for name in os.listdir(folder) if globs.covers_as_spelled(pattern, "rooted", [name])
            ]
            return [os.path.join(folder, name) for name in names]
        # The host searches dependencies too, but they are large and hold no rule of the project's.
        for parent, below, _ in os.walk(folder):
            below[:] = [name for name in below if name not in folders.DEPENDENCY_FOLDERS]
            found.append(parent)
            if len(found) >= _MOST_FOLDERS:
                break
    except (OSError, ValueError):
        pass
    return found
