"""JSON with comments, parsed to the positions of its parts so that it can be edited in place."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NoReturn

from kload.setup.errors import Refusal

BOM, COMMENTS, TRAILING_COMMAS = "BOM", "comments", "trailing commas"

_SPACE = re.compile(r"[ \t\r\n]*+")
_COMMENT = re.compile(r"//[^\r\n]*+|/\*.*?\*/", re.DOTALL)
_STRING = re.compile(r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"')
_SCALAR = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?")
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100


@dataclass(slots=True)
class Node:
    kind: str  # "{", "[", '"', or empty for any other scalar
    start: int
    end: int = 0
    key: str | None = None
    head: int = 0  # where its key starts, or the value itself in an array
    gap: int = 0  # where the white space before `head` starts
    comma: int | None = None  # the one that follows it
    tail: int = 0  # where the white space before a container's closing bracket starts
    children: list["Node"] = field(default_factory=list)

    def member(self, key: str) -> "Node | None":
        """Of several with one key the last, as hosts read it."""
        return next((child for child in reversed(self.children) if child.key == key), None)


class Tree:
    """`root` is None for a text of nothing but white space and comments."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.extras: dict[str, int] = {}  # what strict JSON forbids, and the line of its first use
        self.line_comment_ends: set[int] = set()
        self._at = 0
        if text.startswith("\ufeff"):
            self._at, self.extras[BOM] = 1, 1
        self._skip()
        self.root = self._value(0) if self._at < len(text) else None
        self._skip()
        if self._at < len(text):
            self._fail("the end of the file")

    def find(self, keys: tuple[str, ...]) -> Node | None:
        node = self.root
        for key in keys:
            node = node and node.member(key)
        return node

    def data(self, node: Node) -> Any:
        if node.kind == "{":
            return {child.key: self.data(child) for child in node.children}
        if node.kind == "[":
            return [self.data(child) for child in node.children]
        try:
            return json.loads(self.text[node.start : node.end])
        except ValueError:
            raise Refusal("a number is too long", self.line(node.start)) from None

    def line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def _fail(self, expected: str) -> NoReturn:
        found = repr(self.text[self._at]) if self._at < len(self.text) else "the end of the file"
        raise Refusal(f"not valid JSON: expected {expected}, found {found}", self.line(self._at))

    def _note(self, extra: str, position: int) -> None:
        if extra not in self.extras:
            self.extras[extra] = self.line(position)

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self._at)
        if not found:
            return ""
        self._at = found.end()
        return found[0]

    def _take_mark(self, mark: str) -> bool:
        found = self.text.startswith(mark, self._at)
        self._at += found
        return found

    def _skip(self) -> int:
        """Pass white space and comments; gives the start of the white space after the last comment."""
        while True:
            gap = self._at
            self._take(_SPACE)
            if not (comment := self._take(_COMMENT)):
                return gap
            self._note(COMMENTS, self._at - len(comment))
            if comment.startswith("//"):
                self.line_comment_ends.add(self._at)

    def _value(self, depth: int) -> Node:
        start = self._at
        if (opener := self.text[start : start + 1]) in _CLOSERS:
            return self._container(opener, depth)
        if self._take(_STRING):
            return Node('"', start, self._at)
        if not self._take(_SCALAR):
            self._fail("a string that closes on its line, with valid escapes" if opener == '"' else "a value")
        return Node("", start, self._at)

    def _container(self, opener: str, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            raise Refusal("nested too deeply", self.line(self._at))
        node = Node(opener, self._at)
        self._at += 1
        gap = self._skip()
        while not self._take_mark(_CLOSERS[opener]):
            if node.children and node.children[-1].comma is None:
                self._fail(f"',' or '{_CLOSERS[opener]}'")
            head, key = self._at, self._key() if opener == "{" else None
            child = self._value(depth + 1)
            child.key, child.head, child.gap = key, head, gap
            node.children.append(child)
            gap = self._skip()
            if self._take_mark(","):
                child.comma = self._at - 1
                gap = self._skip()
        if node.children and (comma := node.children[-1].comma) is not None:
            self._note(TRAILING_COMMAS, comma)
        node.tail, node.end = gap, self._at
        return node

    def _key(self) -> str:
        quoted = self._take(_STRING) or self._fail("a key in straight double quotes")
        self._skip()
        if not self._take_mark(":"):
            self._fail("':'")
        self._skip()
        return str(json.loads(quoted))
