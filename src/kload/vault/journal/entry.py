"""One entry, its id and its file format."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kload.store import files, jsonc

FOLDER = "journal"
VERSION = 1
MAX_BYTES = 1024 * 1024
_CITATION = re.compile(r"\[(j:[^\[\]\n]{1,400})\]", re.IGNORECASE)
_ID = re.compile(r"[0-9a-z]{1,32}")


class Entry(NamedTuple):
    id: str
    timestamp: str
    category: str
    summary: str
    context: str
    source: str = ""
    tags: tuple[str, ...] = ()
    refs: tuple[str, ...] = ()

    @property
    def time(self) -> datetime:
        """In UTC; the start of 1970 where the timestamp is no date."""
        try:
            time = datetime.fromisoformat(self.timestamp)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return datetime.fromtimestamp(0, UTC)

    @property
    def content(self) -> tuple[str, str, str]:
        """What stays the same when an export gives the entry a number."""
        return self.timestamp, self.summary, self.context

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"tags": list(self.tags), "refs": list(self.refs)}


def plain_id(text: str) -> str:
    """The id in any spelling of it, such as `j:7` or `[J:7]`."""
    return text.strip().strip("[]#").lower().removeprefix("j:").strip()


def cited_in(text: str) -> list[str]:
    """The ids in a note's `[j:3]` and `[j:3, j:7]`."""
    named = (plain_id(word) for group in _CITATION.findall(text) for word in re.split(r"[,;\s]+", group))
    return list(dict.fromkeys(name for name in named if _ID.fullmatch(name)))


def from_fields(fields: dict[str, Any]) -> Entry:
    """Raises ValueError where an entry lacks what every entry has."""
    entry = Entry(
        plain_id(_text(fields.get("id"))),
        _text(fields.get("timestamp")),
        _text(fields.get("category")),
        _text(fields.get("summary")),
        _text(fields.get("context")),
        _text(fields.get("source")),
        _items(fields.get("tags")),
        _items(fields.get("refs")),
    )
    if not _ID.fullmatch(entry.id) or "summary" not in fields:
        raise ValueError("is no journal entry: it needs an id and a summary")
    return entry


def from_file(path: str) -> Entry:
    """Raises OSError or ValueError."""
    text = files.read_text(path, MAX_BYTES)
    try:
        data = jsonc.loads(text)
    except ValueError as error:
        raise ValueError("line {}: {}".format(*jsonc.describe(error))) from None
    fields = {key.strip().lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
    if _text(fields.get("version", VERSION)).removesuffix(".0") != str(VERSION):
        raise ValueError(f"has format version {fields['version']}; upgrade kload to read it")
    return from_fields(fields)


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
    # Git may have given a dump CRLF, which must not make its rows differ from the database's.
    return text.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\0", "")


def _items(value: object) -> tuple[str, ...]:
    parts = value if isinstance(value, list | tuple) else [value]
    items = (item.strip() for part in parts for item in _text(part).split(","))
    return tuple(dict.fromkeys(filter(None, items)))
