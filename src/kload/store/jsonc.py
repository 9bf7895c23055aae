"""JSON as people save it: with comments, trailing commas, or a word processor's quotes."""

from __future__ import annotations

from kload.store import fastjson, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 100
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'


def loads(text: str) -> Any:
    """Raises ValueError; `describe` turns that into a line and a cause."""
    try:
        value = fastjson.loads(text)
    except ValueError:
        cleaned = _cleaned(text)
        value = fastjson.loads(cleaned) if cleaned.strip() else {}
    if text.count("[") + text.count("{") > MAX_DEPTH:
        _check_depth(value)
    return value


def read_object(path: str) -> dict[str, Any]:
    """For another program's file, whose faults are not ours to report: empty where it cannot be used."""
    try:
        data = loads(files.read_text(path))
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def _check_depth(value: Any) -> None:
    """The scanner takes depths at which a later `str` or `==` would run out of stack."""
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [item for items in inside for item in items if isinstance(item, (dict, list))]):
            return
    raise ValueError(f"nested more than {MAX_DEPTH} levels deep")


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


class Lines:
    """`line_of` for a text that is asked thousands of times."""

    __slots__ = ("_places", "_breaks")

    def __init__(self, text: str) -> None:
        import re

        self._breaks = [match.start() for match in re.finditer("\n", text)]
        self._places: dict[str, list[int]] = {}
        for match in re.finditer(_STRING, text):
            self._places.setdefault(match[0][1:-1], []).append(match.start())

    def of(self, *keys: str) -> int:
        from bisect import bisect_left

        position = 0
        for key in keys:
            places = self._places.get(key, [])
            index = bisect_left(places, position)
            position = places[index] if index < len(places) else position
        return bisect_left(self._breaks, position) + 1


def line_of(text: str, *keys: str) -> int:
    """The line of a nested key or value, found by its quoted spelling after that of its parents."""
    position = 0
    for key in keys:
        position = max(text.find(f'"{key}"', position), position)
    return text.count("\n", 0, position) + 1
