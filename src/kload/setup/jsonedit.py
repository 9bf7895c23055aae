"""Adding our entries to a JSON file that others write too, and taking them out again.

Every other byte stays, and a removal undoes an addition exactly. A text that cannot be parsed raises
`jsonc.JsoncError`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kload.hosts.commands import MENTION, is_ours
from kload.setup.draft import Refusal, newline
from kload.store.jsonc import Node, Tree

Keys = tuple[str, ...]
EmptyContainers = dict[str, str]  # as `undo.FileBefore.empty_containers`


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
    return "comments" in tree.extensions and "comments" in Tree(tree.source(node)).extensions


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


def set_entries(text: str, arrays: Mapping[Keys, list[dict[str, Any]]], empties: EmptyContainers) -> str:
    """Ours keep their places and new ones go last, because a host may know a hook by its position."""
    wanted_counts = {keys: len(values) for keys, values in arrays.items()}
    for section in sections(arrays):
        text = remove_entries(text, section, empties, keep=wanted_counts)
    for keys, values in arrays.items():
        tree = Tree(text)
        present = [item.node for item in our_items(tree, keys) if item.keys == keys]
        # From the last to the first, so that no replacement moves a node that is still to come.
        for node, value in reversed(list(zip(present, values, strict=False))):
            if tree.data(node) != value:
                text = _splice_over(text, node, value)
        for value in values[len(present) :]:
            text = _add(text, keys, value, empties, to_array=True)
    return text


def remove_entries(text: str, section: Keys, empties: EmptyContainers, keep: Mapping[Keys, int] = {}) -> str:
    """Take out our items, but for the first `keep[keys]` of each array."""
    while True:
        tree = Tree(text)
        item = _first_surplus_item(tree, section, keep)
        if item is None:
            return text
        text = _splice_out(tree, item.array, item.node)
        if item.keys:
            text = _drop_if_emptied(text, item.keys, empties)


def _first_surplus_item(tree: Tree, section: Keys, keep: Mapping[Keys, int]) -> OurItem | None:
    seen: Counter[Keys] = Counter()
    for item in our_items(tree, section):
        seen[item.keys] += 1
        if seen[item.keys] > keep.get(item.keys, 0):
            return item
    return None


def get(text: str, keys: Keys) -> Any:
    tree = Tree(text)
    node = tree.find(keys)
    return tree.data(node) if node else None


def set_member(text: str, keys: Keys, value: Any, empties: EmptyContainers) -> str:
    tree = Tree(text)
    node = tree.find(keys)
    if node is None:
        return _add(text, keys, value, empties, to_array=False)
    if tree.data(node) == value:
        return text
    return _splice_over(text, node, value)


def remove_member(text: str, keys: Keys, empties: EmptyContainers) -> str:
    tree = Tree(text)
    parent = tree.find(keys[:-1])
    node = tree.find(keys)
    if parent is None or node is None:
        return text
    return _drop_if_emptied(_splice_out(tree, parent, node), keys[:-1], empties)


def append_item(text: str, keys: Keys, value: str, empties: EmptyContainers) -> str:
    return _add(text, keys, value, empties, to_array=True)


def remove_item(text: str, keys: Keys, value: str, empties: EmptyContainers) -> str:
    tree = Tree(text)
    array = tree.find(keys)
    if array is None or array.kind != "array":
        return text
    for child in reversed(array.children):
        if tree.data(child) == value:
            return _drop_if_emptied(_splice_out(tree, array, child), keys, empties)
    return text


def _add(text: str, keys: Keys, value: Any, empties: EmptyContainers, *, to_array: bool) -> str:
    """Add `value` at `keys`, or to the array there, with the containers that are missing on the way."""
    tree = Tree(text)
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
        empties["/".join(present)] = text[node.closing_space : node.end - 1]
    if not missing:
        return _splice_in(tree, node, value)
    if to_array:
        value = [value]
    for key in reversed(missing[1:]):
        value = {key: value}
    return _splice_in(tree, node, value, missing[0])


def _drop_if_emptied(text: str, keys: Keys, empties: EmptyContainers) -> str:
    """Drop the container at `keys` if it is empty, unless it was there before us or holds a comment."""
    node = Tree(text).find(keys)
    if not node or text[node.start + 1 : node.end - 1].strip():
        return text
    name = "/".join(keys)
    if keys and name not in empties:
        return remove_member(text, keys, empties)
    return text[: node.start + 1] + empties.get(name, "") + text[node.end - 1 :]


# Splicing one value into a text or out of it, in the text's own layout


def _splice_in(tree: Tree, container: Node, value: Any, key: str | None = None) -> str:
    text = tree.text
    end = container.closing_space
    label = "" if key is None else json.dumps(key) + ": "
    outer_indent = _indent_at(text, container.start)

    def on_own_line(indent: str) -> str:
        return newline(text) + indent + label + _rendered(text, value, indent)

    if not container.children:
        entry = on_own_line(outer_indent + _indent_unit(text))
        if container.end - container.start == len("{}"):
            entry += newline(text) + outer_indent
        return text[:end] + entry + text[end:]

    last = container.children[-1]
    if "\n" in text[last.leading_space : last.entry_start] or end in tree.line_comment_ends:
        entry = on_own_line(_indent_at(text, last.entry_start))
    else:
        entry = " " + label + json.dumps(value)
    if last.comma is None:
        return text[: last.end] + "," + text[last.end : end] + entry + text[end:]
    return text[:end] + entry + "," + text[end:]


def _splice_over(text: str, node: Node, value: Any) -> str:
    indent = _indent_at(text, node.entry_start)
    return text[: node.start] + _rendered(text, value, indent) + text[node.end :]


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


def _rendered(text: str, value: Any, indent: str) -> str:
    return _laid_out(value, _indent_unit(text)).replace("\n", newline(text) + indent)


def _laid_out(value: Any, unit: str) -> str:
    """As `json.dumps` indents it, but with one line for each of our hooks."""
    if not value or not isinstance(value, (dict, list)):
        return json.dumps(value)
    if isinstance(value, list):
        members, brackets = [_laid_out(item, unit) for item in value], "[]"
    elif is_ours(value) and len(value.get("hooks", ())) <= 1:
        return json.dumps(value)
    else:
        members = [f"{json.dumps(key)}: {_laid_out(item, unit)}" for key, item in value.items()]
        brackets = "{}"
    body = ("\n" + ",\n".join(members)).replace("\n", "\n" + unit)
    return f"{brackets[0]}{body}\n{brackets[1]}"
