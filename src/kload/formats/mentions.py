"""`@PATH` in a prompt, for which a host attaches the file, whether or not it is trusted or already there."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_INERT_SIGN = "\N{FULLWIDTH COMMERCIAL AT}"
# As Grok reads one: the next word, even after blanks. Unlike it, `\s` takes U+001C to U+001F for blanks.
_MENTION = re.compile(r"(?<![A-Za-z0-9_])@[^\S\x1c-\x1f]*@?([\S\x1c-\x1f]{1,4096})")
_LINE_RANGE = re.compile(r":L?\d+-L?\d+$")


def disarmed(text: str, folders: Sequence[str]) -> str:
    """With another sign for each `@` that could name a file from one of the folders. The others stay."""
    at = text.rfind("@")  # from the end, since a change alters the words of the mentions before it
    while at >= 0:
        mention = _MENTION.match(text, at)
        if mention and _could_name_a_file(_LINE_RANGE.sub("", mention[1]), folders):
            text = text[:at] + _INERT_SIGN + text[at + 1 :]
        at = text.rfind("@", 0, at)
    return text


def _could_name_a_file(path: str, folders: Sequence[str]) -> bool:
    """A subagent may get a worktree of its own, from which `..` leads we cannot tell where."""
    leads_up = ".." in path.replace("\\", "/").split("/")
    return leads_up or any(os.path.isfile(os.path.join(folder, path)) for folder in folders)
