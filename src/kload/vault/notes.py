"""One note as search sees it: a title, a line that describes it, and passages of about 100 words."""

from __future__ import annotations

from kload.formats import frontmatter
from kload.record import Record
from kload.store import files
from kload.store.text import holds_private_key
from kload.vault import note_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kload.vault import Vault

MAX_BYTES = 4 * 1024 * 1024
_PASSAGE_CHARACTERS = 600
_TOPIC_KEYS = ("title", "name", "description", "summary", "tags", "keywords", "aliases")


class NoteFile(Record):
    path: str
    text: str
    stamp: str


class Note(Record):
    title: str
    summary: str
    topics: str  # what the note says that it is about: its title, tags and frontmatter
    body: str


def read(path: str) -> NoteFile:
    """Raises OSError."""
    data, stamp = files.read_stamped(path, MAX_BYTES)
    text = files.decode(data)
    if holds_private_key(text):
        raise files.Unreadable("holds a private key")
    return NoteFile(path, text, stamp)


def read_all(vault: Vault) -> Iterator[NoteFile]:
    """Each note that can be read. The others are reported."""
    for path in note_paths(vault):
        try:
            yield read(path)
        except OSError as error:
            vault.report(path, "unreadable", f"is not searched: {files.cause(error)}")


def parse(text: str) -> Note:
    head, body = frontmatter.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    fields = _fields(head or "")
    body = body.strip()
    first_lines = body[:1000].split("\n", 5)[:5]
    opening = [line.strip() for line in first_lines if line.strip()] or [""]

    heading = ""
    if opening[0].lstrip("#").startswith((" ", "\t")):
        heading = opening[0].strip("# \t")
    title = heading or fields.get("title") or fields.get("name", "")

    topics = [heading]
    topics += filter(_is_line_of_tags, opening[:2])
    for key in _TOPIC_KEYS:
        topics.append(fields.get(key, ""))
    return Note(
        title=title,
        summary=fields.get("description") or fields.get("summary") or title or opening[0],
        topics=" ".join(topics)[:1000],
        body=body or " ".join(fields.values()),
    )


def _is_line_of_tags(line: str) -> bool:
    return all(word.startswith("#") and word.strip("#") for word in line.split())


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
    found = []
    start = 0
    while len(body) - start > _PASSAGE_CHARACTERS * 4 // 3:
        end = _passage_end(body, start)
        found.append(body[start:end].strip())
        start = end
    found.append(body[start:].strip())
    return found


def _passage_end(body: str, start: int) -> int:
    """At a heading, a line or a space where there is one."""
    earliest = start + _PASSAGE_CHARACTERS // 2
    latest = start + _PASSAGE_CHARACTERS * 7 // 6
    for boundary in ("\n#", "\n", " "):
        end = body.rfind(boundary, earliest, latest)
        if end > 0:
            return end
    return latest
