"""The shell commands that Claude Code takes for a read of a file, so that it loads that file's rules."""

from __future__ import annotations

import os

from kload.formats import shellwords
from kload.hosts.touches import absolute
from kload.project import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project

_SEARCHES = ("grep", "egrep", "rg")
_SEARCH_FLAGS = "niwABC0123456789"
_HARMLESS = ("echo", "printf", "true")


def files_read(script: str, cwd: str, project: Project) -> list[str]:
    """Each command must show one file, or only print. Where it is unclear, there are none."""
    if any(sign in script.replace("&&", "") for sign in "|<>&$`"):
        return []
    commands = [command.words for command in shellwords.commands(script) if command.words]
    found = []
    for words in commands:
        while len(words) > 1 and "=" in words[0]:
            words = words[1:]
        program, options, path = words[0], words[1:-1], absolute(words[-1], cwd)
        if program in _HARMLESS:
            continue
        is_search = len(commands) == 1 and program in _SEARCHES
        if not (
            os.path.isfile(path)
            and (_finds(options, path, project) if is_search else _shows(program, options))
        ):
            return []
        found.append(path)
    return found


def _shows(program: str, options: list[str]) -> bool:
    if program in ("cat", "nl"):
        return not options or (program == "cat" and options == ["-n"])
    if program in ("head", "tail"):
        count = "".join(options).removeprefix("--lines=").removeprefix("-").removeprefix("n")
        return not options or (options[0].startswith("-") and count.isdigit())
    if program == "sed" and len(options) == 2 and options[0] == "-n" and options[1].endswith("p"):
        return all(number.isdigit() for number in options[1][:-1].split(",", 1))
    return False


def _finds(arguments: list[str], path: str, project: Project) -> bool:
    """A search counts only if it has a hit, which is known beforehand for a plain word."""
    if not arguments or arguments[-1].startswith("-"):
        return False
    *flags, word = arguments
    if not all(flag.isdigit() or (flag[:1] == "-" and not flag[1:].strip(_SEARCH_FLAGS)) for flag in flags):
        return False
    if not guarded.may_read(path, project):
        return True  # the host's record corrects this guess, but nothing takes back a text that was sent
    text = guarded.read_text(path, project)
    return word.lower() in text.lower() if "i" in "".join(flags) else word in text
