"""Adding our entries to a JSON file that others write too, and taking them out again."""

from collections.abc import Iterator, Mapping
from typing import Any

from kload.hosts.recognition import MENTION, is_ours
from kload.setup import jsonsplice
from kload.setup.errors import Refusal
from kload.setup.jsontree import COMMENTS, Node, Tree

Keys = tuple[str, ...]
Hollows = dict[str, str]
"""The containers that were empty before we filled them, by `label`, with the white space that they held."""


def label(keys: Keys) -> str:
    return "/".join(keys)


def has_comment(tree: Tree, node: Node) -> bool:
    """kload writes none, so someone has edited what holds one."""
    return COMMENTS in tree.extras and COMMENTS in Tree(tree.text[node.start : node.end]).extras


def _is_our_node(tree: Tree, node: Node) -> bool:
    return is_ours(tree.data(node)) and not has_comment(tree, node)


def foreign_mentions(tree: Tree, section: Keys) -> list[int]:
    """The lines of the entries that name our command, but are not ours."""
    node = tree.find(section)
    if not node:
        return []
    ours = [range(item.start, item.end) for _, _, item in our_items(tree, section)]
    places = (found.start() for found in MENTION.finditer(tree.text, node.start, node.end))
    return [tree.line(place) for place in places if not any(place in span for span in ours)]


def our_items(tree: Tree, keys: Keys) -> Iterator[tuple[Keys, Node, Node]]:
    """Each item of ours below `keys`: the keys of its array, the array and the item."""
    node = tree.find(keys)
    for child in node.children if node else ():
        if node and node.kind == "[":
            if _is_our_node(tree, child):
                yield keys, node, child
            elif shared := child.member("hooks"):
                yield from (((), shared, hook) for hook in shared.children if _is_our_node(tree, hook))
        elif child.key is not None and child.kind in ("{", "["):
            yield from our_items(tree, (*keys, child.key))


def set_entries(text: str, arrays: Mapping[Keys, list[dict[str, Any]]], hollows: Hollows) -> str:
    """Ours keep their places and new ones go last, because a host may know a hook by its position."""
    for section in dict.fromkeys(keys[:1] for keys in arrays):
        text = remove_entries(text, section, hollows, keep={k: len(items) for k, items in arrays.items()})
    for keys, items in arrays.items():
        tree = Tree(text)
        present = [item for where, _, item in our_items(tree, keys) if where == keys]
        for node, item in reversed(list(zip(present, items, strict=False))):
            if tree.data(node) != item:
                text = jsonsplice.replace(Tree(text), node, item)
        for item in items[len(present) :]:
            text = _add(text, keys, item, hollows, to_array=True)
    return text


def remove_entries(text: str, section: Keys, hollows: Hollows, keep: Mapping[Keys, int] = {}) -> str:
    """Take out our items, but for the first `keep[keys]` of each array."""
    while True:
        tree, seen = Tree(text), dict[Keys, int]()
        for keys, array, item in our_items(tree, section):
            seen[keys] = seen.get(keys, 0) + 1
            if seen[keys] > keep.get(keys, 0):
                text = jsonsplice.remove(tree, array, item)
                text = _tidy(text, keys, hollows) if keys else text
                break
        else:
            return text


def set_member(text: str, keys: Keys, value: Any, hollows: Hollows) -> str:
    tree = Tree(text)
    if node := tree.find(keys):
        return text if tree.data(node) == value else jsonsplice.replace(tree, node, value)
    return _add(text, keys, value, hollows, to_array=False)


def remove_member(text: str, keys: Keys, hollows: Hollows) -> str:
    tree = Tree(text)
    parent, node = tree.find(keys[:-1]), tree.find(keys)
    return _tidy(jsonsplice.remove(tree, parent, node), keys[:-1], hollows) if parent and node else text


def _add(text: str, keys: Keys, value: Any, hollows: Hollows, *, to_array: bool) -> str:
    tree = Tree(text)
    depth, node = next((n, found) for n in range(len(keys), -1, -1) if (found := tree.find(keys[:n])))
    missing = keys[depth:]
    if node.kind != ("{" if missing else "["):
        name, kind = ".".join(keys[:depth]) or "the file", "an object" if missing else "an array"
        raise Refusal(f"{name} must be {kind}", tree.line(node.start))
    if not node.children:
        hollows[label(keys[:depth])] = text[node.tail : node.end - 1]
    if not missing:
        return jsonsplice.append(tree, node, value)
    value = [value] if to_array else value
    for key in reversed(missing[1:]):
        value = {key: value}
    return jsonsplice.append(tree, node, value, missing[0])


def _tidy(text: str, keys: Keys, hollows: Hollows) -> str:
    """Drop the container at `keys` if we emptied it, unless it was there before us or holds a comment."""
    node = Tree(text).find(keys)
    if not node or text[node.start + 1 : node.end - 1].strip():
        return text
    if keys and label(keys) not in hollows:
        return remove_member(text, keys, hollows)
    return text[: node.start + 1] + hollows.get(label(keys), "") + text[node.end - 1 :]
