"""Frontmatter as people write it: strict YAML where it is that, and key by key where it is not."""

from __future__ import annotations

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
        self.fault: tuple[int, str] | None = None  # where and why a strict reader gives up
        self.body = body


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
    if first.strip() == "---" and skipped < MAX_CHARACTERS:
        end = len(first) + 1
        for index, line in enumerate(lines):
            end += len(line) + 1
            if line.rstrip() in ("---", "...") and end <= MAX_CHARACTERS:
                head = "\n" * skipped + "\n".join(each.rstrip("\r") for each in lines[:index])
                return head, opened[end:]
    return None, text


def parse(text: str) -> Frontmatter:
    head, body = split(text)
    result = Frontmatter(body)
    if head is None:
        if text.lstrip().startswith("---") and ":" in "".join(text.split(None, 2)[1:2]):
            within = f" within {MAX_CHARACTERS:,} characters" if len(text) >= MAX_CHARACTERS else ""
            result.fault = (1, f"the frontmatter has no closing --- line{within}, so it is not read")
    else:
        from kload.formats.yamldata import LimitError

        try:
            _take(result, head)
        except LimitError as error:
            result = Frontmatter(body)
            result.fault = (1, f"the frontmatter is not read: {error}")
    return result


def _take(result: Frontmatter, head: str) -> None:
    result.fault = _take_yaml(result, head, 1)
    for first_line, entry in _entries(head) if result.fault else ():
        if _take_yaml(result, entry, first_line - 1):
            _take_plainly(result, entry, first_line)


def _take_yaml(result: Frontmatter, text: str, offset: int) -> tuple[int, str] | None:
    from kload.formats import yamldata

    try:
        data, lines = yamldata.load(text + "\n")
    except yamldata.LimitError:
        raise
    except yamldata.YamlError as error:
        return error.line + offset, str(error)
    if not isinstance(data, dict):
        return None if data is None else (offset + 1, "not valid YAML: expected `key: value` lines")
    for key, value in data.items():
        result.fields[normal_key(key)] = value
        result.spellings[normal_key(key)] = key
        result.lines[(normal_key(key),)] = lines.get(("<<",), 1) + offset  # a merged key has no other
    for path, line in lines.items():
        if 0 < len(path) <= 2:
            result.lines[(normal_key(str(path[0])), *path[1:])] = line + offset
    return None


def _entries(head: str) -> list[tuple[int, str]]:
    """Each top-level key with the lines under it, and its line in the file."""
    entries: list[tuple[int, list[str]]] = []
    for number, line in enumerate(head.replace("\u00a0", " ").split("\n"), 2):
        key, colon, _ = line.partition(":")
        if colon and not line[0].isspace() and line[0] != "-" and normal_key(unquote(key)).isalnum():
            entries.append((number, [line]))
        elif entries:
            content = line.lstrip()
            entries[-1][1].append(line[: len(line) - len(content)].expandtabs(2) + content)
    return [(number, "\n".join(lines)) for number, lines in entries]


def _take_plainly(result: Frontmatter, entry: str, first_line: int) -> None:
    spelling, _, rest = entry.partition(":")
    key = normal_key(unquote(spelling))
    result.spellings[key] = unquote(spelling)
    result.lines[(key,)] = first_line
    rows = [(number, row.strip()) for number, row in enumerate(rest.split("\n"), first_line)]
    rows = [(number, row) for number, row in rows if row and not row.startswith("#")]
    joined = " ".join(row for _, row in rows)
    if rows and rows[0][0] > first_line and all(row[0] in "-*•–" for _, row in rows):
        result.fields[key] = [unquote(_uncommented(row[1:])) for _, row in rows]
        result.lines.update({(key, index): number for index, (number, _) in enumerate(rows)})
    elif (flow := " ".join(_uncommented(row) for _, row in rows)).startswith("[") and flow.endswith("]"):
        result.fields[key] = split_commas(flow[1:-1])
    else:
        result.fields[key] = unquote(joined)


def _uncommented(text: str) -> str:
    return text.partition(" #")[0].strip()


def unquote(text: str) -> str:
    text = text.strip()
    closer = _QUOTES.get(text[:1])
    return text[1:-1] if closer and len(text) > 1 and text.find(closer, 1) == len(text) - 1 else text


def split_commas(text: str) -> list[str]:
    """The items of a comma-separated list; a comma inside any kind of bracket separates nothing."""
    items, depth, start = [], 0, 0
    for index, character in enumerate(text):
        depth = max(0, depth + (character in "{[(") - (character in "}])"))
        if character == "," and not depth:
            items.append(text[start:index])
            start = index + 1
    return [item for item in map(unquote, [*items, text[start:]]) if item]


def strings(value: Any) -> list[str]:
    """A field that should be a list of strings, also when it was written as one comma-separated string."""
    if isinstance(value, list):
        return [text for v in value if isinstance(v, (str, int, float)) and (text := unquote(str(v)))]
    return split_commas(str(value)) if isinstance(value, (str, int, float)) else []
