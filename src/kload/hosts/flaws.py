"""Finding the ways of writing or saving an agent or skill for which some host skips it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from kload.formats import frontmatter
from kload.formats.frontmatter import Frontmatter
from kload.hosts.lint import MAX_DESCRIPTION, Flaw
from kload.store.files import ParseFault

_KEY = re.compile(r"^([\w-]+)[ \t]*:", re.MULTILINE)


@dataclass(frozen=True)
class FlawFound:
    flaw: Flaw
    line: int
    words: str


def of_yaml(text: str, fault: ParseFault) -> FlawFound:
    """Why a strict parser gives up on the frontmatter."""
    key, _, value = "".join(text.split("\n")[fault.line - 1 : fault.line]).partition(":")
    first = value.lstrip()[:1]
    if first in ("*", "@", "`") or (first == "[" and "] " in value):
        words = f"the value of {key.strip()} starts with {first}, and needs quotes"
        return FlawFound("not-yaml", fault.line, words)
    if "mapping values" in fault.message and ": " in value + " ":
        words = f"the value of {key.strip()} holds a colon, and needs quotes"
        return FlawFound("bare-colon", fault.line, words)
    return FlawFound("not-yaml", fault.line, fault.message)


def of_file(path: str, data: bytes, text: str) -> Iterator[FlawFound]:
    name = os.path.basename(path)
    if name != "SKILL.md" and name.lower() == "skill.md":
        yield FlawFound("file-case", 1, "its name is not SKILL.md")
    if b"\0" in data:
        yield FlawFound("utf-16", 1, "it is saved as UTF-16, not UTF-8")
    elif data.startswith(b"\xef\xbb\xbf"):
        yield FlawFound("bom", 1, "it starts with a byte order mark")
    elif not data.isascii() and text.encode() != data:
        yield FlawFound("cp1252", 1, "it is saved as cp1252, not UTF-8")


def of_frontmatter(text: str, head: Frontmatter) -> Iterator[FlawFound]:
    as_written = frontmatter.split(text)[0]
    if as_written is None:
        if not head.fault:
            yield FlawFound("no-frontmatter", 1, "it has no frontmatter with `name` and `description`")
        return
    if text[0].isspace():
        yield FlawFound("blank-start", 1, "there is blank space before its first ---")
    if head.fields:
        yield from _of_key(head, "name", missing="no-name")
        yield from _of_key(head, "description", missing="no-description")
    length = len(_field(head, "description"))
    if length > MAX_DESCRIPTION:
        words = f"its description has {length:,} characters, over {MAX_DESCRIPTION:,}"
        yield FlawFound("long-description", _line_of(head, "description"), words)
    if not head.fault:
        keys = _KEY.findall(as_written)
        for key in sorted(set(head.spellings.values())):
            if keys.count(key) > 1:
                yield FlawFound("repeated-key", _line_of(head, key), f"it has `{key}` twice")


def _of_key(head: Frontmatter, key: str, missing: Flaw) -> Iterator[FlawFound]:
    if not _field(head, key):
        yield FlawFound(missing, 1, f"it has no `{key}`")
    elif head.spellings[key] != key:
        yield FlawFound("key-case", _line_of(head, key), f"`{head.spellings[key]}` is not in lower case")


def _field(head: Frontmatter, key: str) -> str:
    return str(head.fields.get(key) or "").strip()


def _line_of(head: Frontmatter, key: str) -> int:
    return head.lines.get((frontmatter.normal_key(key),), 1)
