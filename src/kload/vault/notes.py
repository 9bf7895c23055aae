"""One note as search sees it: a title, a line that describes it, and passages of about 100 words."""

from __future__ import annotations

import os

from kload.formats import frontmatter
from kload.project.trust import holds_private_key
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kload.vault.location import Vault

MAX_BYTES = 4 * 1024 * 1024
PASSAGE_CHARACTERS = 600
_HEAD_KEYS = ("title", "name", "description", "summary", "tags", "keywords", "aliases")


class Note:
    """`topics` is what the note says that it is about: its title, tags and frontmatter."""

    __slots__ = ("title", "summary", "topics", "body")

    def __init__(self, text: str) -> None:
        head, body = frontmatter.split(text.replace("\r\n", "\n").replace("\r", "\n"))
        fields = _fields(head) if head else {}
        self.body = body.strip()
        opening = [line.strip() for line in self.body[:1000].split("\n", 5)[:5] if line.strip()] or [""]
        heading = opening[0].strip("# \t") if opening[0].lstrip("#")[:1] in (" ", "\t") else ""
        tags = [line for line in opening[:2] if all(w[0] == "#" and w.strip("#") for w in line.split())]
        self.title = heading or fields.get("title") or fields.get("name", "")
        self.summary = fields.get("description") or fields.get("summary") or self.title or opening[0]
        self.topics = " ".join([heading, *tags, *(fields.get(key, "") for key in _HEAD_KEYS)])[:1000]
        self.body = self.body or " ".join(fields.values())


def _fields(head: str) -> dict[str, str]:
    """Top-level values as flat text. Search only needs their words, so no YAML parser is loaded."""
    fields: dict[str, str] = {}
    key = ""
    for line in head.split("\n"):
        if line[:1].isalpha() and ":" in line:
            key, _, line = line.partition(":")
            key = frontmatter.normal_key(key)
        if key and line.strip(" \t>|+-"):
            fields[key] = f"{fields.get(key, '')} {line.strip()}"
    return {key: frontmatter.unquote(value) for key, value in fields.items()}


def passages(body: str) -> list[str]:
    """Cut at a heading, a line or a space where there is one."""
    found, start = [], 0
    while len(body) - start > PASSAGE_CHARACTERS * 4 // 3:
        earliest, latest = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS * 7 // 6
        cuts = (body.rfind(mark, earliest, latest) for mark in ("\n#", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), latest)
        found.append(body[start:end].strip())
        start = end
    return [*found, body[start:].strip()]


def read(path: str) -> tuple[str, str]:
    """The text and its stamp. Raises OSError."""
    data, stamp = files.read_stamped(path, MAX_BYTES)
    text = files.decode(data)
    if holds_private_key(text):
        raise files.Unreadable("holds a private key")
    return text, stamp


def texts(vault: Vault) -> Iterator[tuple[str, str]]:
    """Each note that can be read, with its text. The others are reported."""
    for path in paths(vault):
        try:
            yield path, read(path)[0]
        except OSError as error:
            vault.report(path, "unreadable", f"is not searched: {files.cause(error)}")


def paths(vault: Vault) -> list[str]:
    """Every note, by folder and name."""
    from kload.vault import listing

    found = listing.folders(vault, {})
    return [os.path.join(folder.path, os.fsdecode(name)) for folder in found for name in folder.notes]
