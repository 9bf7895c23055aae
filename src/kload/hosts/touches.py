"""From a tool's arguments or output to the paths that it touches, in the same way for every host."""

from __future__ import annotations

import os

from kload import formats
from kload.model import AfterTool, SkillLoad, Touch
from kload.store import usual_spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Access, Tool


MAX_TOUCHES = 200  # of one tool call
MAX_RESULT_LINES = 2_000
MAX_PATH = 1_000
_ACCESS: dict[Tool, Access] = {"edit": "write", "create": "write", "patch": "write", "search": "search"}
_PATCH_HEADS = ("Add File", "Update File", "Delete File", "Move to")


def absolute(path: str, cwd: str) -> str:
    if path.startswith(("~/", "~" + os.sep)):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(usual_spelling(cwd), usual_spelling(path)))


def of_file(path: str, tool: Tool, cwd: str, text: str = "") -> tuple[Touch, ...]:
    """`text` is what a write puts into the file."""
    if not path or "\0" in path or len(path) > MAX_PATH:
        return ()
    return (Touch(absolute(path, cwd), _ACCESS.get(tool, "read"), tool, text),)


def of_patch(text: str, cwd: str) -> tuple[Touch, ...]:
    """The files of a `*** Begin Patch` envelope or of a unified diff, each with the lines added to it."""
    added: dict[str, list[str]] = {}
    lines: list[str] = []  # of the file that the patch has reached
    previous = ""
    is_envelope = "*** Begin Patch" in text
    for line in text.split("\n"):
        if line.startswith("*** "):
            head, _, path = line[4:].partition(": ")
            if head in _PATCH_HEADS:
                lines = added.setdefault(path.strip(), [])
        elif not is_envelope and line.startswith("+++ ") and previous.startswith("--- "):
            for side, prefix in ((previous, "a/"), (line, "b/")):
                lines = added.setdefault(side[4:].partition("\t")[0].strip().removeprefix(prefix), [])
        elif line.startswith("+"):
            lines.append(line[1:])
        previous = line
    added.pop("/dev/null", None)
    found: list[Touch] = []
    for path, lines in added.items():
        found += of_file(path, "patch", cwd, "\n".join(lines))
    return tuple(found)


def of_search(path: str, pattern: str, cwd: str) -> tuple[Touch, ...]:
    """Where a search looks. `pattern` is its glob for file names, not the text that it looks for.

    Wildcards stay in the path as if they were a file's name: `**/*.sql` in `db` is `db/*.sql`.
    """
    base = absolute(path, cwd)
    if "\0" in base or os.path.isfile(base):
        return of_file(base, "search", cwd)
    if not pattern or pattern.startswith("!") or len(pattern) > MAX_PATH:
        return of_file(os.path.join(base, "*"), "search", cwd) if base != absolute("", cwd) else ()
    names = (each.replace("**/", "") for each in formats.globs.alternatives(pattern, MAX_TOUCHES) or [])
    return tuple(touch for name in names for touch in of_file(name, "search", base))


def after_search(output: str, cwd: str) -> AfterTool:
    """The end of a search, touching the existing files that lead the lines of its output."""
    lines = output.split("\n", MAX_RESULT_LINES)[:MAX_RESULT_LINES]
    found: list[Touch] = []
    for name in dict.fromkeys(map(_leading_path, lines)):
        found += [touch for touch in of_file(name, "search", cwd) if os.path.isfile(touch.path)]
        if len(found) >= MAX_TOUCHES:
            break
    return AfterTool(text=output, touches=tuple(found), cwd=cwd)


def _leading_path(line: str) -> str:
    line = line[:MAX_PATH].strip().removeprefix("File: ").removeprefix("- ")
    after_drive = 2 if line[1:3] in (":\\", ":/") else 0
    colon = line.find(":", after_drive)
    return line if colon < 0 else line[:colon]


def skill_events(touches: tuple[Touch, ...]) -> list[SkillLoad]:
    """Some hosts load a skill by having the model read its file."""
    read = dict.fromkeys(touch.path for touch in touches if touch.how == "read")
    return [SkillLoad(name=path) for path in read if formats.is_skill_file(path) and os.path.isfile(path)]
