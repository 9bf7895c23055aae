"""Names and messages as they may stand in a page that leaves this machine."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cache

from kload.store.places import home, tilde
from kload.store.text import one_line

Redact = Callable[[str], str]

_STARTS = r"(?:file://|(?<![\w.~/\\-]))"
_ENDS = r"(?![\w-]|\.\w)"
_ANY_HOME = r"(?:/home/|/Users/|[A-Za-z]:[/\\]Users[/\\])[^/\\\s]+"  # as a link of a teammate's may name
_MOST_CHARACTERS = 1_000


def for_project(root: str) -> Redact:
    """Paths come out relative to the project or to `~`, and all text printable."""
    roots = _any_of(root, tilde(root), os.path.realpath(root))
    below_root = re.compile(rf"{_STARTS}(?:{roots})[/\\]")
    at_root = re.compile(f"{_STARTS}(?:{roots}){_ENDS}")
    at_home = re.compile(f"{_STARTS}(?:{_any_of(home(), os.path.realpath(home()))}|{_ANY_HOME}){_ENDS}")

    # Hosts name a folder of their own after the project's path, and a link may climb to the top.
    disguises = (
        re.sub(r"[^A-Za-z0-9]", "-", folder) for folder in (root, home()) if folder.count(os.sep) > 1
    )
    dashed = re.compile(rf"(?<=[/\\])-?(?:{_any_of(*disguises)})(?![A-Za-z0-9])")
    climbing = re.compile(rf"(?:\.\./){{0,40}}\.\.(?={_any_of(root, home())}|{_ANY_HOME})")

    @cache
    def redact(text: str) -> str:
        text = climbing.sub("", dashed.sub("…", text))
        text = at_root.sub(".", below_root.sub("", text))
        return one_line(at_home.sub("~", text), _MOST_CHARACTERS)

    return redact


def _any_of(*folders: str) -> str:
    """Of the file system's root, or of a project that is the home folder, there is nothing to hide."""
    named = sorted({folder for folder in folders if len(folder) > 1}, key=len, reverse=True)
    return "|".join(map(re.escape, named)) or "(?!)"
