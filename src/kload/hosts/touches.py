"""From a tool's arguments or output to the paths that it touches, in the same way for every host."""

from __future__ import annotations

import os

from kload.formats import is_skill_file
from kload.model import Event, Touch

MAX_TOUCHES = 200  # of one search or shell command
_MAX_RESULT_LINES = 2_000
_MAX_PATH = 1_000
_PATCH_HEADS = ("Add File", "Update File", "Delete File", "Move to")


def absolute(path: str, cwd: str) -> str:
    if path.startswith(("~/", "~" + os.sep)):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(cwd, path))


def of_file(path: str, tool: str, cwd: str) -> tuple[Touch, ...]:
    """`tool` is a kind of `Touch.tool`."""
    if not path or "\0" in path or len(path) > _MAX_PATH:
        return ()
    how = "write" if tool in ("edit", "create", "patch") else "search" if tool == "search" else "read"
    return (Touch(absolute(path, cwd), how, tool),)


def of_patch(text: str, cwd: str) -> tuple[Touch, ...]:
    """The files of a `*** Begin Patch` envelope, or of a unified diff."""
    paths = []
    previous = ""
    is_envelope = "*** Begin Patch" in text
    for line in text.split("\n"):
        if line.startswith("*** "):
            head, _, path = line[4:].partition(": ")
            if head in _PATCH_HEADS:
                paths.append(path.strip())
        elif not is_envelope and line.startswith("+++ ") and previous.startswith("--- "):
            for side, prefix in ((previous, "a/"), (line, "b/")):
                paths.append(side[4:].partition("\t")[0].strip().removeprefix(prefix))
        previous = line
    named = [path for path in dict.fromkeys(paths) if path != "/dev/null"]
    return tuple(touch for path in named for touch in of_file(path, "patch", cwd))


def of_search(path: str, pattern: str, cwd: str) -> tuple[Touch, ...]:
    """Where a search looks. `pattern` is its glob for file names, not the text that it looks for.

    Wildcards stay in the path as if they were a file's name: `**/*.sql` in `db` is `db/*.sql`.
    """
    base = absolute(path, cwd)
    if "\0" in base or os.path.isfile(base):
        return of_file(base, "search", cwd)
    if not pattern or pattern.startswith("!") or len(pattern) > _MAX_PATH:
        return of_file(os.path.join(base, "*"), "search", cwd) if base != absolute("", cwd) else ()
    from kload.formats.globs import alternatives

    names = (each.replace("**/", "") for each in alternatives(pattern, MAX_TOUCHES) or [])
    return tuple(touch for name in names for touch in of_file(name, "search", base))


def of_shell(command: str, cwd: str) -> tuple[Touch, ...]:
    from kload.hosts.shell import touched

    return touched(command, cwd)


def after_shell(command: str, output: str, cwd: str) -> Event:
    """The end of a shell command, which has the output only where the command was a search."""
    from kload.hosts.shell import search_folder

    folder = search_folder(command, cwd) if output else None
    return after_search(output, folder) if folder is not None else Event("after tool")


def after_search(output: str, cwd: str) -> Event:
    """The end of a search, touching the existing files that lead the lines of its output."""
    lines = output.split("\n", _MAX_RESULT_LINES)[:_MAX_RESULT_LINES]
    found: list[Touch] = []
    for name in dict.fromkeys(map(_leading_path, lines)):
        found += [touch for touch in of_file(name, "search", cwd) if os.path.isfile(touch.path)]
        if len(found) >= MAX_TOUCHES:
            break
    return Event("after tool", text=output, touches=tuple(found), cwd=cwd)


def _leading_path(line: str) -> str:
    line = line[:_MAX_PATH].strip().removeprefix("File: ").removeprefix("- ")
    after_drive = 2 if line[1:3] in (":\\", ":/") else 0
    colon = line.find(":", after_drive)
    return line if colon < 0 else line[:colon]


def skill_events(touches: tuple[Touch, ...]) -> tuple[Event, ...]:
    """Some hosts load a skill by having the model read its file."""
    read = (t.path for t in touches if t.how == "read" and is_skill_file(t.path))
    return tuple(Event("skill", name=path) for path in dict.fromkeys(read) if os.path.isfile(path))
