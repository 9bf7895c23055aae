"""JSON laid out as Prettier and oxfmt leave it, so that a file of ours passes a repository's format check.

Both keep an object on several lines if it is written so, and put an array on one line whenever it fits.
"""

from __future__ import annotations

import json
import os
import unicodedata

from kload.store import jsontext

DEFAULT_WIDTH = 80
# The two differ in their default width, so no layout of an array between those widths suits both.
_WIDTHS = {".oxfmtrc.json": 100, ".oxfmtrc.jsonc": 100, ".prettierrc": 80, ".prettierrc.json": 80}


def width_in(root: str) -> int:
    """The line width of the formatter that a project has set up."""
    for name, default in _WIDTHS.items():
        path = os.path.join(root, name)
        if not os.path.islink(path) and os.path.isfile(path):  # a link could lead anywhere
            width = jsontext.read_object(path).get("printWidth")
            return width if isinstance(width, int) else default
    return DEFAULT_WIDTH


def document(value: object, width: int = DEFAULT_WIDTH) -> str:
    return laid_out(value, "  ", width, width) + "\n"


def laid_out(value: object, unit: str, width: int, room: int) -> str:
    """`room` is what the value's own line has left for it, and `width` the same for its closing bracket."""
    if isinstance(value, dict):
        entries = [(f"{one_line(key)}: ", item) for key, item in value.items()]
    elif isinstance(value, (list, tuple)):
        entries = [("", item) for item in value]
    else:
        entries = []
    if not entries or (not holds_object(value) and columns(one_line(value)) <= room):
        return one_line(value)
    inner = width - columns(unit)
    lines = []
    for number, (label, item) in enumerate(entries, 1):
        comma = "," if number < len(entries) else ""
        lines.append(label + laid_out(item, unit, inner, inner - columns(label + comma)) + comma)
    opener, closer = "{}" if isinstance(value, dict) else "[]"
    body = ("\n" + "\n".join(lines)).replace("\n", "\n" + unit)
    return f"{opener}{body}\n{closer}"


def one_line(value: object) -> str:
    if isinstance(value, dict) and value:
        return "{ " + ", ".join(f"{one_line(key)}: {one_line(item)}" for key, item in value.items()) + " }"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(one_line, value)) + "]"
    # A file name that is not UTF-8 holds lone surrogates, which only an escape can carry.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()


def holds_object(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return any(map(holds_object, value))
    return isinstance(value, dict) and bool(value)


def columns(text: str) -> int:
    """As the formatters count them."""
    count = 0
    for character in text:
        if character == "\t" or unicodedata.east_asian_width(character) in "WF":
            count += 2
        elif not unicodedata.combining(character):
            count += 1
    return count
