"""One entry: its id, its file format, and its text for a terminal or a model."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from kload.record import Record
from kload.store import files, jsontext
from kload.store.text import one_line, printable

VERSION = 1
MAX_BYTES = 1024 * 1024
_CITATION = re.compile(r"\[(j:[^\[\]\n]{1,400})\]", re.IGNORECASE)
_ID = re.compile(r"[0-9a-z]{1,32}")


class JournalEntry(Record):
    id: str
    timestamp: str
    category: str
    summary: str
    context: str
    source: str = ""
    tags: tuple[str, ...] = ()
    refs: tuple[str, ...] = ()
    author: str = ""  # who wrote it down; `source` is who or what it came from

    @property
    def time(self) -> datetime:
        """In UTC; the start of 1970 where the timestamp is no date."""
        try:
            time = datetime.fromisoformat(self.timestamp)
            if time.tzinfo:
                return time.astimezone(UTC)
            return time.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return datetime.fromtimestamp(0, UTC)

    @property
    def content(self) -> tuple[str, str, str]:
        """What stays the same when an export gives the entry a number."""
        return self.timestamp, self.summary, self.context

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "timestamp": self.timestamp,
            "category": self.category,
            "summary": self.summary,
            "context": self.context,
            "source": self.source,
            "tags": list(self.tags),
            "refs": list(self.refs),
            "author": self.author,
        }

    def in_brief(self) -> str:
        return f"{self._heading():<38}  {one_line(self.summary, 160)}"

    def in_full(self) -> str:
        body = [self.summary, "", *self.context.expandtabs(4).splitlines(), ""]
        details = {
            "author": self.author,
            "source": self.source,
            "tags": ", ".join(self.tags),
            "refs": ", ".join(self.refs),
        }
        for name, value in details.items():
            if value:
                body.append(f"{name}: {value}")
        lines = [self._heading()]
        for line in body:
            lines.append(f"  {printable(line)}".rstrip())
        return "\n".join(lines).rstrip()

    def _heading(self) -> str:
        return f"j:{self.id:<8}  [{one_line(self.timestamp[:10])}]  {one_line(self.category, 40)}"


class JournalFile(Record, nested={"entries": JournalEntry}):
    """The entries that could be read from one file, and what was wrong with the rest."""

    entries: tuple[JournalEntry, ...] = ()
    faults: tuple[str, ...] = ()


def plain_id(text: str) -> str:
    """The id in any spelling of it, such as `j:7` or `[J:7]`."""
    return text.strip().strip("[]#").lower().removeprefix("j:").strip()


def cited_in(text: str) -> set[str]:
    """The ids in a note's `[j:3]` and `[j:3, j:7]`."""
    ids = set()
    for citation in _CITATION.findall(text):
        for word in re.split(r"[,;\s]+", citation):
            if _ID.fullmatch(plain_id(word)):
                ids.add(plain_id(word))
    return ids


def parse_entry(fields: Mapping[str, object]) -> JournalEntry:
    """From values of any type. Raises ValueError where an entry lacks what every entry has."""
    entry = JournalEntry(
        id=plain_id(_text(fields.get("id"))),
        timestamp=_text(fields.get("timestamp")),
        category=_text(fields.get("category")),
        summary=_text(fields.get("summary")),
        context=_text(fields.get("context")),
        source=_text(fields.get("source")),
        tags=_items(fields.get("tags")),
        refs=_items(fields.get("refs")),
        author=_text(fields.get("author")),
    )
    if not _ID.fullmatch(entry.id) or "summary" not in fields:
        raise ValueError("is no journal entry: it needs an id and a summary")
    return entry


def read_entry(path: str) -> JournalEntry:
    """Raises OSError or ValueError."""
    text = files.read_text(path, MAX_BYTES)
    try:
        data = jsontext.loads_jsonc(text)
    except ValueError as error:
        fault = jsontext.describe(error)
        raise ValueError(f"line {fault.line}: {fault.message}") from None
    fields = {}
    if isinstance(data, dict):
        fields = {key.strip().lower(): value for key, value in data.items()}
    if _text(fields.get("version", VERSION)).removesuffix(".0") != str(VERSION):
        raise ValueError(f"has format version {fields['version']}; upgrade kload to read it")
    return parse_entry(fields)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        value = value.decode("utf-8", "replace")
    text = str(value).encode("utf-8", "replace").decode()
    # Git may have given a dump CRLF, which must not make its rows differ from the database's.
    return text.replace("\r\n", "\n").replace("\0", "")


def _items(value: object) -> tuple[str, ...]:
    """Each item once, from a list, a comma-separated text or a list of those."""
    parts = value if isinstance(value, list | tuple) else [value]
    items = []
    for part in parts:
        for item in _text(part).split(","):
            if item.strip():
                items.append(item.strip())
    return tuple(dict.fromkeys(items))
