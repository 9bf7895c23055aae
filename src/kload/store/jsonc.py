"""The grammar of JSONC, which is JSON as people save it: with comments and trailing commas.

`TOKEN` says what each piece of a text is. `to_json` drops the pieces that JSON forbids, for reading, and
`Tree` keeps every position, for editing. Plain JSON is read without this module, which imports `re`.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_left

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, NoReturn

    Extension = Literal["BOM", "comments", "trailing commas"]
    NodeKind = Literal["object", "array", "scalar"]

_MAX_DEPTH = 100

_COMMENT = r"//[^\r\n]*+|/\*[\s\S]*?(?:\*/|\Z)"
# A string or comment that is never closed is a token too, so that no text is scanned twice.
TOKEN = re.compile(
    rf"""
      (?P<string>         "(?:[^"\\\n]|\\.)*+"? )
    | (?P<curly_string>   [“”][^“”"\n]*+[“”"] )
    | (?P<comment>        {_COMMENT} )
    | (?P<no_break_space> \u00a0 )
    | (?P<trailing_comma> ,(?=(?:\s|{_COMMENT})*+[}}\]]) )
    """,
    re.VERBOSE,
)
_SPACE = re.compile(r"[ \t\r\n]*+")
_NUMBER_OR_WORD = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?")


def to_json(text: str) -> str:
    """The same lines as plain JSON. A word processor's quotes and spaces are forgiven too."""
    return TOKEN.sub(_token_as_json, text)


def _token_as_json(token: re.Match[str]) -> str:
    if token.lastgroup == "string":
        return token[0]
    if token.lastgroup == "curly_string":
        return f'"{token[0][1:-1]}"'
    return "\n" * token[0].count("\n")


class LineIndex:
    """`jsontext.line_of` for a text that is asked thousands of times."""

    def __init__(self, text: str) -> None:
        self._line_breaks = [match.start() for match in re.finditer("\n", text)]
        self._positions: dict[str, list[int]] = {}
        for token in TOKEN.finditer(text):
            if token.lastgroup == "string":
                self._positions.setdefault(token[0][1:-1], []).append(token.start())

    def of(self, *keys: str) -> int:
        position = 0
        for key in keys:
            positions = self._positions.get(key, [])
            index = bisect_left(positions, position)
            if index < len(positions):
                position = positions[index]
        return bisect_left(self._line_breaks, position) + 1


class JsoncError(ValueError):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


class Node:
    """A value, which is `text[start:end]`, and the positions around it."""

    def __init__(self, kind: NodeKind, start: int, end: int = 0) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.children: list[Node] = []
        self.closing_space = 0  # where the white space before its closing bracket starts
        # As an entry of an object or array:
        self.key: str | None = None
        self.entry_start = 0  # where its key starts, or in an array the value itself
        self.leading_space = 0  # where the white space before that starts
        self.comma: int | None = None  # the one that follows it

    def member(self, key: str) -> Node | None:
        """Of several with one key the last, as hosts read it."""
        for child in reversed(self.children):
            if child.key == key:
                return child
        return None


class Tree:
    """A text that a host must be able to read, so it forgives no curly quote. Raises JsoncError.

    `root` is None for a text of nothing but white space and comments.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.root: Node | None = None
        self.extensions: dict[Extension, int] = {}  # what plain JSON forbids, with the line of its first use
        self.line_comment_ends: set[int] = set()
        self._at = 0
        if self._take("\ufeff"):
            self._note("BOM", 0)
        self._skip_space()
        if self._at < len(text):
            self.root = self._value(0)
        self._skip_space()
        if self._at < len(text):
            self._fail("the end of the file")

    def find(self, keys: tuple[str, ...]) -> Node | None:
        node = self.root
        for key in keys:
            if node is None:
                break
            node = node.member(key)
        return node

    def data(self, node: Node) -> Any:
        if node.kind == "object":
            return {child.key: self.data(child) for child in node.children}
        if node.kind == "array":
            return [self.data(child) for child in node.children]
        try:
            return json.loads(self.source(node))
        except ValueError:
            raise JsoncError("a number is too long", self.line(node.start)) from None

    def source(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def line(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def _value(self, depth: int) -> Node:
        start = self._at
        if self._take("{"):
            return self._container(Node("object", start), "}", depth)
        if self._take("["):
            return self._container(Node("array", start), "]", depth)
        if self.text.startswith('"', start):
            self._string("a string that closes on its line, with valid escapes")
        else:
            scalar = _NUMBER_OR_WORD.match(self.text, start)
            if scalar is None:
                self._fail("a value")
            self._at = scalar.end()
        return Node("scalar", start, self._at)

    def _container(self, node: Node, closer: str, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            raise JsoncError("nested too deeply", self.line(node.start))
        space = self._skip_space()
        while not self._take(closer):
            if node.children and node.children[-1].comma is None:
                self._fail(f"',' or '{closer}'")
            entry_start = self._at
            key = self._key() if node.kind == "object" else None
            child = self._value(depth + 1)
            child.key = key
            child.entry_start = entry_start
            child.leading_space = space
            node.children.append(child)
            space = self._skip_space()
            if self._take(","):
                child.comma = self._at - 1
                space = self._skip_space()
        last_comma = node.children[-1].comma if node.children else None
        if last_comma is not None:
            self._note("trailing commas", last_comma)
        node.closing_space = space
        node.end = self._at
        return node

    def _key(self) -> str:
        key = self._string("a key in straight double quotes")
        self._skip_space()
        if not self._take(":"):
            self._fail("':'")
        self._skip_space()
        return key

    def _string(self, expected: str) -> str:
        quoted = self._peek("string")
        try:
            value: str = json.loads(quoted)
        except ValueError:
            self._fail(expected)
        self._at += len(quoted)
        return value

    def _skip_space(self) -> int:
        """Pass white space and comments; gives the start of the white space after the last comment."""
        while True:
            start = self._at
            space = _SPACE.match(self.text, start)
            if space:
                self._at = space.end()
            comment = self._peek("comment")
            is_unclosed = comment.startswith("/*") and not comment[2:].endswith("*/")
            if not comment or is_unclosed:
                return start
            self._note("comments", self._at)
            self._at += len(comment)
            if comment.startswith("//"):
                self.line_comment_ends.add(self._at)

    def _peek(self, kind: Literal["string", "comment"]) -> str:
        """The next token if it is of this kind, or else nothing."""
        token = TOKEN.match(self.text, self._at)
        if token and token.lastgroup == kind:
            return token[0]
        return ""

    def _take(self, character: str) -> bool:
        if not self.text.startswith(character, self._at):
            return False
        self._at += 1
        return True

    def _note(self, extension: Extension, position: int) -> None:
        if extension not in self.extensions:
            self.extensions[extension] = self.line(position)

    def _fail(self, expected: str) -> NoReturn:
        found = "the end of the file"
        if self._at < len(self.text):
            found = repr(self.text[self._at])
        raise JsoncError(f"not valid JSON: expected {expected}, found {found}", self.line(self._at))
