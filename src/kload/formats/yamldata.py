"""YAML to plain data, by YAML 1.2's rules, within limits, and with the line of every value.

Importing this costs more than the rest of the hook, so do it only on a cache miss.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import yaml

from kload.record import Record

MAX_DEPTH = 50
MAX_VALUES = 500_000  # counted with every alias expanded

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{t}" for t in ("str", "int", "float", "bool", "null", "seq", "map")}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_FLOAT = re.compile(r"-?[0-9]+\.[0-9]+")

LinesByPath = dict[tuple[str | int, ...], int]


class YamlError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class LimitError(YamlError):
    """It may be valid, but is more than we read."""


def load(text: str) -> tuple[Any, LinesByPath]:
    """The first document, and each value's line by its path of keys and indexes, such as `("units", 0)`.

    Dates, `no`, and numbers that would lose their spelling (`0.10`) stay strings. The last of two equal keys
    wins. Raises YamlError.
    """
    builder = _Builder(yaml.parse(text, Loader=_LOADER))
    try:
        data = builder.document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        cause = error.problem
        if mark and text.startswith("\t", mark.index):
            cause = "indent with spaces, not tabs"
        raise YamlError(line, f"not valid YAML: {cause}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise YamlError(1, f"not valid YAML: {str(error).splitlines()[0]}") from None
    return data, builder.lines


class _Anchor(Record):
    data: Any
    count: int  # of the values in it
    height: int  # how many levels deep it is


class _Builder:
    """Builds values from the parser's events, and counts them as if every alias were expanded."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.lines: LinesByPath = {}
        self.anchors: dict[str, _Anchor] = {}
        self.count = 0
        self.deepest = 0  # the depth reached within the value that is being built

    def document(self) -> Any:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                data = self._value(event, ())
                # Read past the document's end, since text left over after the value is an error too.
                next(self.events, None)
                next(self.events, None)
                return data
        return None

    def _value(self, event: Any, path: tuple[str | int, ...]) -> Any:
        line = event.start_mark.line + 1
        self.lines.setdefault(path, line)
        count_before = self.count
        deepest_before = self.deepest
        self.count += 1
        self._reach(len(path), line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(line, "not valid YAML: a value that starts with * needs quotes")
            anchor = self.anchors[event.anchor]
            data = anchor.data
            self.count += anchor.count
            self._reach(len(path) + anchor.height, line)
        else:
            if event.tag and event.tag != "!" and event.tag not in _PLAIN_TAGS:
                raise YamlError(line, f"the YAML tag {event.tag} is not allowed")
            data = self._node(event, path)
            if event.anchor:
                height = self.deepest - len(path)
                self.anchors[event.anchor] = _Anchor(data, self.count - count_before, height)
        if self.count > MAX_VALUES:
            raise LimitError(line, f"holds more than {MAX_VALUES:,} values, with its aliases expanded")
        self.deepest = max(self.deepest, deepest_before)
        return data

    def _reach(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(line, f"nested more than {MAX_DEPTH} levels deep")
        self.deepest = depth

    def _node(self, event: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(event, yaml.SequenceStartEvent):
            return self._sequence(path)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(path)
        self.count += len(event.value) // 100  # so that aliases cannot multiply one long string
        is_string = event.style or (event.tag or "").endswith("str")
        return event.value if is_string else _scalar(event.value)

    def _sequence(self, path: tuple[str | int, ...]) -> list[Any]:
        items: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.SequenceEndEvent):
                break
            items.append(self._value(event, (*path, len(items))))
        return items

    def _mapping(self, path: tuple[str | int, ...]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self.events:
            if isinstance(key, yaml.MappingEndEvent):
                break
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise YamlError(line, "not valid YAML: a key must be plain text")
            self.lines[(*path, key.value)] = line
            item = self._value(next(self.events), (*path, key.value))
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
    if _FLOAT.fullmatch(text) and repr(float(text)) == text:
        return float(text)
    return text
