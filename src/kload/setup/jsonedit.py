"""Adding our entries to a JSON file that others write too, and taking them out again.

A formatted file stays formatted, for a line of `width` columns. Every other byte stays, and a removal undoes
an addition exactly, with what that noted in `before`. A text that cannot be parsed raises `jsonc.JsoncError`.
"""

import functools
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kload.formats import jsonlayout
from kload.hosts.commands import MENTION, is_ours
from kload.setup.draft import Refusal, newline
from kload.setup.undo import FileBefore
from kload.store.jsonc import Node, Tree

Keys = tuple[str, ...]


@functools.lru_cache(maxsize=4)
def parsed(text: str) -> Tree:
    """One edit looks at the same text many times, and nothing changes a tree."""
    return Tree(text)


@dataclass(frozen=True)
class OurItem:
    node: Node
    array: Node
    keys: Keys  # those of the array; none where it is the `hooks` of a group that others share


def our_items(tree: Tree, keys: Keys) -> Iterator[OurItem]:
    """Each item of ours below `keys`."""
    node = tree.find(keys)
    if node is None:
        return
    if node.kind == "object":
        for child in node.children:
            if child.key is not None and child.kind != "scalar":
                yield from our_items(tree, (*keys, child.key))
        return
    for child in node.children:
        shared = child.member("hooks")
        if _is_our_node(tree, child):
            yield OurItem(child, node, keys)
        elif shared:
            for hook in shared.children:
                if _is_our_node(tree, hook):
                    yield OurItem(hook, shared, ())


def _is_our_node(tree: Tree, node: Node) -> bool:
    return is_ours(tree.data(node)) and not has_comment(tree, node)


def has_comment(tree: Tree, node: Node) -> bool:
    """kload writes none, so someone has edited what holds one."""
    return "comments" in tree.extensions and "comments" in parsed(tree.source(node)).extensions


def foreign_mentions(tree: Tree, section: Keys) -> list[int]:
    """The lines of the entries that name our command, but are not ours."""
    node = tree.find(section)
    if not node:
        return []
    ours = [range(item.node.start, item.node.end) for item in our_items(tree, section)]
    lines = []
    for mention in MENTION.finditer(tree.text, node.start, node.end):
        if not any(mention.start() in span for span in ours):
            lines.append(tree.line(mention.start()))
    return list(dict.fromkeys(lines))


def sections(arrays: Mapping[Keys, object]) -> list[Keys]:
    """The top-level members that hold these arrays."""
    return list(dict.fromkeys(keys[:1] for keys in arrays))


def set_entries(
    text: str, arrays: Mapping[Keys, list[dict[str, Any]]], before: FileBefore, width: int
) -> str:
    """Ours keep their places and new ones go last, because a host may know a hook by its position."""
    wanted_counts = {keys: len(values) for keys, values in arrays.items()}
    for section in sections(arrays):
        text = remove_entries(text, section, before, keep=wanted_counts)
    for keys, values in arrays.items():
        tree = parsed(text)
        present = [item.node for item in our_items(tree, keys) if item.keys == keys]
        # From the last to the first, so that no replacement moves a node that is still to come.
        for node, value in reversed(list(zip(present, values, strict=False))):
            if tree.data(node) != value:
                text = _splice_over(text, node, value, width)
        for value in values[len(present) :]:
            text = _add(text, keys, value, before, width, to_array=True)
    return text


def remove_entries(text: str, section: Keys, before: FileBefore, keep: Mapping[Keys, int] = {}) -> str:
    """Take out our items, but for the first `keep[keys]` of each array."""
    while True:
        tree = parsed(text)
        item = _first_surplus_item(tree, section, keep)
        if item is None:
            return _refolded(text, before)
        text = _splice_out(tree, item.array, item.node)
        if item.keys:
            text = _drop_if_emptied(text, item.keys, before)


def _first_surplus_item(tree: Tree, section: Keys, keep: Mapping[Keys, int]) -> OurItem | None:
    seen: Counter[Keys] = Counter()
    for item in our_items(tree, section):
        seen[item.keys] += 1
        if seen[item.keys] > keep.get(item.keys, 0):
            return item
    return None


def get(text: str, keys: Keys) -> Any:
    tree = parsed(text)
    node = tree.find(keys)
    return tree.data(node) if node else None


def set_member(text: str, keys: Keys, value: Any, before: FileBefore, width: int) -> str:
    tree = parsed(text)
    node = tree.find(keys)
    if node is None:
        return _add(text, keys, value, before, width, to_array=False)
    if tree.data(node) == value:
        return text
    return _splice_over(text, node, value, width)


def remove_member(text: str, keys: Keys, before: FileBefore) -> str:
    tree = parsed(text)
    parent = tree.find(keys[:-1])
    node = tree.find(keys)
    if parent is None or node is None:
        return text
    return _refolded(_drop_if_emptied(_splice_out(tree, parent, node), keys[:-1], before), before)


def append_item(text: str, keys: Keys, value: str, before: FileBefore, width: int) -> str:
    return _add(text, keys, value, before, width, to_array=True)


def remove_item(text: str, keys: Keys, value: str, before: FileBefore) -> str:
    tree = parsed(text)
    array = tree.find(keys)
    if array is None or array.kind != "array":
        return text
    for child in reversed(array.children):
        if tree.data(child) == value:
            return _refolded(_drop_if_emptied(_splice_out(tree, array, child), keys, before), before)
    return text


def _add(text: str, keys: Keys, value: Any, before: FileBefore, width: int, *, to_array: bool) -> str:
    """Add `value` at `keys`, or to the array there, with the containers that are missing on the way."""
    tree = parsed(text)
    node = tree.root
    assert node is not None, "a text to add to holds a value"
    depth = 0
    for key in keys:
        child = node.member(key)
        if child is None:
            break
        node = child
        depth += 1
    present, missing = keys[:depth], keys[depth:]

    needed = "object" if missing else "array"
    if node.kind != needed:
        name = ".".join(present) or "the file"
        raise Refusal(f"{name} must be an {needed}", tree.line(node.start))
    if not node.children:
        before.empty_containers["/".join(present)] = text[node.closing_space : node.end - 1]
    tree = parsed(_make_room(text, present, value, before, width))
    container = tree.find(present)
    assert container is not None
    if not missing:
        return _splice_in(tree, container, value, width)
    if to_array:
        value = [value]
    for key in reversed(missing[1:]):
        value = {key: value}
    return _splice_in(tree, container, value, width, missing[0])


def _drop_if_emptied(text: str, keys: Keys, before: FileBefore) -> str:
    """Drop the container at `keys` if it is empty, unless it was there before us or holds a comment."""
    node = parsed(text).find(keys)
    if not node or text[node.start + 1 : node.end - 1].strip():
        return text
    name = "/".join(keys)
    if keys and name not in before.empty_containers:
        return remove_member(text, keys, before)
    return text[: node.start + 1] + before.empty_containers.get(name, "") + text[node.end - 1 :]


# Formatters keep a short object or array on one line, and give each entry its own once it outgrows that


def _make_room(text: str, keys: Keys, value: Any, before: FileBefore, width: int) -> str:
    """Unfold what cannot stay on one line once `value` is added to the container at `keys`."""
    tree = parsed(text)
    container = tree.find(keys)
    assert container is not None
    if container.kind == "array" and _fits_beside(tree, container, value, width):
        return text
    for depth in range(len(keys) + 1):
        text = _unfolded(text, keys[:depth], before)
    container = parsed(text).find(keys)
    last = container.children[-1] if container and container.children else None
    if last and last.key is not None and _line_width(text, last.start) == width:  # it gets a comma
        text = _unfolded(text, (*keys, last.key), before)
    return text


def _fits_beside(tree: Tree, array: Node, value: Any, width: int) -> bool:
    if jsonlayout.holds_object(value) or tree.source(array) != jsonlayout.one_line(tree.data(array)):
        return False
    added = (", " if array.children else "") + jsonlayout.one_line(value)
    return _line_width(tree.text, array.start) + jsonlayout.columns(added) <= width


def _joined(tree: Tree, node: Node) -> str:
    entries = ", ".join(tree.text[child.entry_start : child.end] for child in node.children)
    if node.kind == "array":
        return f"[{entries}]"
    return f"{{ {entries} }}" if entries else "{}"


def _spread(tree: Tree, node: Node) -> str:
    text = tree.text
    line_start = newline(text) + _indent_at(text, node.start)
    entries = [line_start + _indent_unit(text) + text[each.entry_start : each.end] for each in node.children]
    return text[node.start] + ",".join(entries) + line_start + text[node.end - 1]


def _unfolded(text: str, keys: Keys, before: FileBefore) -> str:
    tree = parsed(text)
    node = tree.find(keys)
    if not node or not node.children or not _has_its_own_formatted_line(tree, node):
        return text
    before.unfolded[keys] = _line_width(text, node.start)
    return text[: node.start] + _spread(tree, node) + text[node.end :]


def _has_its_own_formatted_line(tree: Tree, node: Node) -> bool:
    """A layout of the user's own making is left as it is."""
    label = "" if node.key is None else jsonlayout.one_line(node.key) + ": "
    entry = label + jsonlayout.one_line(tree.data(node))
    return _line_at(tree.text, node.start).lstrip(" \t").removesuffix(",") == entry


def _refolded(text: str, before: FileBefore) -> str:
    """Put back on one line, from the inside out, whatever we unfolded and is as short again as it was."""
    for keys in sorted(before.unfolded, key=len, reverse=True):
        tree = parsed(text)
        node = tree.find(keys)
        if node is None or node.kind == "scalar":
            del before.unfolded[keys]
            continue
        joined = _joined(tree, node)
        folded = text[: node.start] + joined + text[node.end :]
        is_short = "\n" not in joined and _line_width(folded, node.start) <= before.unfolded[keys]
        if is_short and not has_comment(tree, node):
            text = folded
            del before.unfolded[keys]
    return text


# Splicing one value into a text or out of it, in the text's own layout


def _splice_in(tree: Tree, container: Node, value: Any, width: int, key: str | None = None) -> str:
    text = tree.text
    end = container.closing_space
    label = "" if key is None else json.dumps(key) + ": "
    outer_indent = _indent_at(text, container.start)

    def on_own_line(indent: str) -> str:
        return newline(text) + indent + label + _rendered(text, value, indent, label, width)

    if not container.children:
        if key is None and _fits_beside(tree, container, value, width):
            return text[:end] + jsonlayout.one_line(value) + text[end:]
        entry = on_own_line(outer_indent + _indent_unit(text))
        if container.end - container.start == len("{}"):
            entry += newline(text) + outer_indent
        return text[:end] + entry + text[end:]

    last = container.children[-1]
    if "\n" in text[last.leading_space : last.entry_start] or end in tree.line_comment_ends:
        entry = on_own_line(_indent_at(text, last.entry_start))
    else:
        entry = " " + label + jsonlayout.one_line(value)
    if last.comma is None:
        return text[: last.end] + "," + text[last.end : end] + entry + text[end:]
    return text[:end] + entry + "," + text[end:]


def _splice_over(text: str, node: Node, value: Any, width: int) -> str:
    indent = _indent_at(text, node.entry_start)
    beside = text[node.entry_start : node.start] + ("" if node.comma is None else ",")
    return text[: node.start] + _rendered(text, value, indent, beside, width) + text[node.end :]


def _splice_out(tree: Tree, container: Node, child: Node) -> str:
    text = tree.text
    after = text[child.end :]
    if child.comma is not None:
        after = text[child.end : child.comma] + text[child.comma + 1 :]
    before = text[: child.leading_space]
    if child.leading_space in tree.line_comment_ends and not after.startswith(("\r", "\n")):
        # Keep the line break that ends the comment, which would otherwise swallow what follows.
        before = text[: child.entry_start]
    if child.comma is None and len(container.children) > 1:
        comma = container.children[-2].comma or 0
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0].strip("\ufeff\r")


def _line_width(text: str, position: int) -> int:
    return jsonlayout.columns(_line_at(text, position))


def _rendered(text: str, value: Any, indent: str, beside: str, width: int) -> str:
    """`beside` is what else stands on its line, after `indent`."""
    width -= jsonlayout.columns(indent)
    lines = jsonlayout.laid_out(value, _indent_unit(text), width, width - jsonlayout.columns(beside))
    return lines.replace("\n", newline(text) + indent)
