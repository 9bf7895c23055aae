"""The arguments that the host was run with, which no payload or variable tells."""

from __future__ import annotations

import os
import sys

from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MOST_ANCESTORS = 6  # a shell or two, and a launcher, lie between a hook and its host


def of_claude() -> list[str]:
    """Claude Code tells its hooks which process it is."""
    process = os.environ.get("CLAUDE_PID", "")
    if not process.isdigit():
        return []
    try:
        if sys.platform == "darwin":
            import subprocess

            listing = subprocess.run(["/bin/ps", "-ww", "-o", "args=", "-p", process], capture_output=True)
            return os.fsdecode(listing.stdout).split()[1:]
        return _words_of(process)[1:]
    except OSError:
        return []


def of_ancestor(program: str) -> list[str]:
    """Of the nearest process above this one that runs `program`. None without Linux's /proc."""
    process = str(os.getppid())
    for _ in range(_MOST_ANCESTORS):
        try:
            words, status = _words_of(process), files.read_bytes(f"/proc/{process}/stat")
        except OSError:
            break
        # A script's name follows its interpreter's, and that one's options.
        for position, word in enumerate(words[: 4 if words and "node" in words[0] else 1]):
            if os.path.basename(word).partition(".")[0] == program:
                return words[position + 1 :]
        process = status.rpartition(b")")[2].split()[1].decode()
    return []


def _words_of(process: str) -> list[str]:
    return os.fsdecode(files.read_bytes(f"/proc/{process}/cmdline")).split("\0")[:-1]


def values_of(arguments: Sequence[str], *flags: str, takes_several: bool = False) -> list[str]:
    """Each value of an option, given as `--flag VALUE` or `--flag=VALUE`."""
    found, is_value = [], False
    for word in arguments:
        if word == "--":
            break
        if word.startswith("-"):
            name, equals_sign, value = word.partition("=")
            is_value = word in flags
            if equals_sign and name in flags:
                found.append(value)
        elif is_value:
            found.append(word)
            is_value = takes_several
    return found
