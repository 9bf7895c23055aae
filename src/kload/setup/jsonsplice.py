"""Edits to a JSON text that keep every other byte. `remove` undoes `append` exactly."""

import json
import re
from typing import Any

from kload.setup.jsontree import Node, Tree


def newline(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def append(tree: Tree, container: Node, value: Any, key: str | None = None) -> str:
    text, last = tree.text, container.children[-1] if container.children else None
    label = "" if key is None else json.dumps(key) + ": "
    outer = _indent_at(text, container.start)
    on_own_line = not last or "\n" in text[last.gap : last.head] or container.tail in tree.line_comment_ends
    if on_own_line:
        indent = _indent_at(text, last.head) if last else outer + _unit(text)
        item = newline(text) + indent + label + _rendered(text, value, indent)
    else:
        item = " " + label + json.dumps(value)
    if container.end - container.start == 2:
        item += newline(text) + outer
    if last and last.comma is None:
        return text[: last.end] + "," + text[last.end : container.tail] + item + text[container.tail :]
    return text[: container.tail] + item + ("," if last else "") + text[container.tail :]


def replace(tree: Tree, node: Node, value: Any) -> str:
    text = tree.text
    return text[: node.start] + _rendered(text, value, _indent_at(text, node.head)) + text[node.end :]


def remove(tree: Tree, container: Node, child: Node) -> str:
    text, start = tree.text, child.gap
    rest = text[child.end :]
    if child.comma is not None:
        rest = text[child.end : child.comma] + text[child.comma + 1 :]
    if start in tree.line_comment_ends and not rest.startswith(("\r", "\n")):
        start = child.head  # the line break before it ends a comment, which would swallow what follows
    kept = text[:start]
    if child.comma is None and len(container.children) > 1:
        comma = container.children[-2].comma or 0
        kept = kept[:comma] + kept[comma + 1 :]
    return kept + rest


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _rendered(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_unit(text)).replace("\n", newline(text) + indent)
