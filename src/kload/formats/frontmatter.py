"""Frontmatter as people write it: strict YAML where it is that, and key by key where it is not."""

from __future__ import annotations

from kload.store.files import ParseFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_CHARACTERS = 128 * 1024
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "„": "“", "”": "”"}


class Frontmatter:
    """`fields` has the top-level keys as `normal_key` spells them, and `spellings` as the file does."""

    __slots__ = ("fields", "spellings", "lines", "fault", "body")

    def __init__(self, body: str) -> None:
        self.fields: dict[str, Any] = {}
        self.spellings: dict[str, str] = {}
        self.lines: dict[tuple[str | int, ...], int] = {}  # in the file, by (key,) or (key, index)
        self.fault: ParseFault | None = None  # where and why a strict reader gives up
        self.body = body


class _OverLimit(Exception):
    """The YAML is more than we read, so none of it is taken."""


def normal_key(key: str) -> str:
    """`knowledge_files`, `knowledgeFiles` and `Knowledge-Files` are all `knowledgefiles`."""
    return key.strip().lower().replace("_", "").replace("-", "")


def split(text: str) -> tuple[str | None, str]:
    """The frontmatter, if any, and the body. Blank lines above it are kept, so that lines count alike."""
    opened = text.lstrip()
    if not opened.startswith("---"):
        return None, text
    skipped = text[: len(text) - len(opened)].count("\n")
    newline = "\n" if "\n" in opened else "\r"
    first, *lines = opened[:MAX_CHARACTERS].split(newline)
    if first.strip() != "---" or skipped >= MAX_CHARACTERS:
        return None, text
    head: list[str] = []
    end = len(first) + 1
    for line in lines:
        end += len(line) + 1
        if line.rstrip() in ("---", "...") and end <= MAX_CHARACTERS:
            return "\n" * skipped + "\n".join(head), opened[end:]
        head.append(line.rstrip("\r"))
    return None, text


def parse(text: str) -> Frontmatter:
    head, body = split(text)
    result = Frontmatter(body)
    if head is None:
        result.fault = _unclosed(text)
        return result
    try:
        result.fault = _take_yaml(result, head, 1)
        if result.fault:
            _take_key_by_key(result, head)
    except _OverLimit as error:
        result = Frontmatter(body)
        result.fault = ParseFault(1, f"the frontmatter is not read: {error}")
    return result


def _unclosed(text: str) -> ParseFault | None:
    """For a text without frontmatter: the fault, if it opens with dashes and then a key."""
    words = text.split(None, 2)
    if len(words) < 2 or not words[0].startswith("---") or ":" not in words[1]:
        return None
    within = ""
    if len(text) >= MAX_CHARACTERS:
        within = f" within {MAX_CHARACTERS:,} characters"
    return ParseFault(1, f"the frontmatter has no closing --- line{within}, so it is not read")


def _take_yaml(result: Frontmatter, text: str, lines_above: int) -> ParseFault | None:
    """Add the keys of `text` to `result`, or say why it is not strict YAML."""
    from kload.formats import yamldata  # the hook needs it only on a cache miss

    try:
        data, lines = yamldata.load(text + "\n")
    except yamldata.LimitError as error:
        raise _OverLimit(error) from None
    except yamldata.YamlError as error:
        return ParseFault(lines_above + error.line, str(error))
    if data is None:
        return None
    if not isinstance(data, dict):
        return ParseFault(lines_above + 1, "not valid YAML: expected `key: value` lines")
    merge_line = lines.get(("<<",), 1)  # for the keys that `<<` brings in, which have no line of their own
    for spelling, value in data.items():
        key = normal_key(spelling)
        result.fields[key] = value
        result.spellings[key] = spelling
        result.lines[(key,)] = lines_above + merge_line
    for path, line in lines.items():
        if len(path) in (1, 2):
            key = normal_key(str(path[0]))
            result.lines[(key, *path[1:])] = lines_above + line
    return None


def _take_key_by_key(result: Frontmatter, head: str) -> None:
    for first_line, rows in _entries(head).items():
        entry = "\n".join(rows)
        fault = _take_yaml(result, entry, first_line - 1)
        if fault:
            _take_plain_text(result, entry, first_line)


def _entries(head: str) -> dict[int, list[str]]:
    """Each top-level key's line and the lines under it, by its line number in the file."""
    entries: dict[int, list[str]] = {}
    current: list[str] = []
    for number, line in enumerate(head.replace("\u00a0", " ").split("\n"), 2):
        if _starts_entry(line):
            current = [line]
            entries[number] = current
        else:
            content = line.lstrip()
            indent = line[: len(line) - len(content)]
            current.append(indent.expandtabs(2) + content)
    return entries


def _starts_entry(line: str) -> bool:
    key, colon, _ = line.partition(":")
    if not colon or line[0].isspace() or line[0] == "-":
        return False
    return normal_key(unquote(key)).isalnum()


def _take_plain_text(result: Frontmatter, entry: str, first_line: int) -> None:
    """Read an entry that is not YAML as a list of bullets, a list in brackets, or else one string."""
    spelling, _, rest = entry.partition(":")
    key = normal_key(unquote(spelling))
    result.spellings[key] = unquote(spelling)
    result.lines[(key,)] = first_line
    rows = {}
    for number, line in enumerate(rest.split("\n"), first_line):
        row = line.strip()
        if row and not row.startswith("#"):
            rows[number] = row

    if rows and first_line not in rows and all(row[0] in "-*•–" for row in rows.values()):
        result.fields[key] = []
        for index, (number, row) in enumerate(rows.items()):
            result.fields[key].append(unquote(_uncommented(row[1:])))
            result.lines[key, index] = number
        return
    uncommented = " ".join(_uncommented(row) for row in rows.values())
    if uncommented.startswith("[") and uncommented.endswith("]"):
        result.fields[key] = split_commas(uncommented[1:-1])
    else:
        result.fields[key] = unquote(" ".join(rows.values()))


def _uncommented(text: str) -> str:
    return text.partition(" #")[0].strip()


def unquote(text: str) -> str:
    text = text.strip()
    closer = _QUOTES.get(text[:1])
    if closer and text.find(closer, 1) == len(text) - 1:
        return text[1:-1]
    return text


def split_commas(text: str) -> list[str]:
    """The items of a comma-separated list; a comma inside any kind of bracket separates nothing."""
    items = []
    depth = start = 0
    for index, character in enumerate(text):
        if character in "{[(":
            depth += 1
        elif character in "}])" and depth:
            depth -= 1
        elif character == "," and not depth:
            items.append(unquote(text[start:index]))
            start = index + 1
    items.append(unquote(text[start:]))
    return [item for item in items if item]


def strings(value: Any) -> list[str]:
    """A field that should be a list of strings, also when it was written as one comma-separated string."""
    if isinstance(value, (str, int, float)):
        return split_commas(str(value))
    if not isinstance(value, list):
        return []
    items = [unquote(str(item)) for item in value if isinstance(item, (str, int, float))]
    return [item for item in items if item]
