"""JSON as people save it: with comments, trailing commas, or a word processor's quotes."""

from __future__ import annotations

from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'


def loads(text: str) -> Any:
    """Raises ValueError; `describe` turns that into a line and a cause."""
    try:
        return fastjson.loads(text)
    except ValueError:
        cleaned = _cleaned(text)
    return fastjson.loads(cleaned) if cleaned.strip() else {}


def _cleaned(text: str) -> str:
    """The same lines, with all that strict JSON forbids taken out."""
    import re

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0][0] == '"' else "\n" * match[0].count("\n")

    def straighten(match: re.Match[str]) -> str:
        return match[0] if match[1] is None else f'"{match[1]}"'

    text = re.sub(_STRING + r'|[“”]([^“”"\n]*+)[“”"]', straighten, text)
    text = re.sub(_STRING + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|\u00a0", blank, text)
    return re.sub(_STRING + r"|,(?=\s*+[}\]])", blank, text)


def describe(error: ValueError) -> tuple[int, str]:
    return getattr(error, "lineno", 1), f"not valid JSON: {getattr(error, 'msg', error)}"


def line_of(text: str, *keys: str) -> int:
    """The line of a nested key or value, found by its quoted spelling after that of its parents."""
    position = 0
    for key in keys:
        position = max(text.find(f'"{key}"', position), position)
    return text.count("\n", 0, position) + 1
