"""YAML to plain data, by YAML 1.2's rules, within limits, and with the line of every value.

Importing this costs more than the rest of the hook, so do it only on a cache miss.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import yaml

MAX_DEPTH = 50
MAX_VALUES = 500_000  # counted with every alias expanded

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{t}" for t in ("str", "int", "float", "bool", "null", "seq", "map")}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_FLOAT = re.compile(r"-?[0-9]+\.[0-9]+")

Lines = dict[tuple[str | int, ...], int]


class YamlError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class LimitError(YamlError):
    """It may be valid, but is more than we read."""


def load(text: str) -> tuple[Any, Lines]:
    """The first document, and each value's line by its path of keys and indexes, such as `("units", 0)`.

    Dates, `no`, and numbers that would lose their spelling (`0.10`) stay strings. The last of two equal keys
    wins. Raises YamlError.
    """
    builder = _Builder(yaml.parse(text, Loader=_LOADER))
    try:
        first = next((event for event in builder.events if isinstance(event, yaml.NodeEvent)), None)
        data = builder.value(first, ()) if first else None
        next(builder.events, None)  # text left over after the value is an error too
        next(builder.events, None)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        tabbed = mark and text[mark.index : mark.index + 1] == "\t"
        cause = "indent with spaces, not tabs" if tabbed else error.problem
        raise YamlError(mark.line + 1 if mark else 1, f"not valid YAML: {cause}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise YamlError(1, f"not valid YAML: {str(error).splitlines()[0]}") from None
    return data, builder.lines


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.lines: Lines = {}
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # each value, with its count and its height
        self.count = 0
        self.deepest = 0  # below the value being built, with every alias expanded

    def value(self, event: Any, path: tuple[str | int, ...]) -> Any:
        line = event.start_mark.line + 1
        self.lines.setdefault(path, line)
        before, deepest_before = self.count, self.deepest
        self.count += 1
        self._reach(len(path), line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(line, "not valid YAML: a value that starts with * needs quotes")
            data, size, height = self.anchors[event.anchor]
            self.count += size
            self._reach(len(path) + height, line)
        else:
            if event.tag and event.tag != "!" and event.tag not in _PLAIN_TAGS:
                raise YamlError(line, f"the YAML tag {event.tag} is not allowed")
            data = self._node(event, path)
            if event.anchor:
                self.anchors[event.anchor] = (data, self.count - before, self.deepest - len(path))
        if self.count > MAX_VALUES:
            raise LimitError(line, f"holds more than {MAX_VALUES:,} values, with its aliases expanded")
        self.deepest = max(self.deepest, deepest_before)
        return data

    def _reach(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(line, f"nested more than {MAX_DEPTH} levels deep")
        self.deepest = depth

    def _node(self, event: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self.count += len(event.value) // 100  # so that aliases cannot multiply one long string
            return event.value if event.style or (event.tag or "").endswith("str") else _scalar(event.value)
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[Any] = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                items.append(self.value(item, (*path, len(items))))
            return items
        mapping: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise YamlError(key.start_mark.line + 1, "not valid YAML: a key must be plain text")
            self.lines[(*path, key.value)] = key.start_mark.line + 1 if key.start_mark else 1
            item = self.value(next(self.events), (*path, key.value))
            if key.value == "<<" and isinstance(item, dict):
                mapping = item | mapping
            else:
                mapping[key.value] = item
        return mapping


def _scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) and repr(float(text)) == text else text
