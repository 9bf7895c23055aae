"""Setting keys of kload.json, and setting them back."""

from typing import Any

from kload.hosts.wiring import Scope
from kload.setup import edits, jsonedit
from kload.setup.draft import Draft
from kload.setup.jsontree import Tree
from kload.setup.receipts import Receipt
from kload.setup.textfile import editing

FILES = {"user": "{claude}/kload.json", "project": ".claude/kload.json"}


def set_option(draft: Draft, scope: Scope, key: str, value: Any) -> None:
    with editing(draft, FILES[scope]) as file:
        receipt = draft.receipts.files.get(file.path) or Receipt()
        before = edits.opened(file, receipt)
        spelling = _spelling(Tree(before), key)
        text = jsonedit.set_member(before, (spelling,), value, receipt.hollows)
        if text != before:
            node = Tree(before).find((spelling,))
            receipt.replaced[key] = (before[node.start : node.end] if node else "", value)
            file.text, draft.receipts.files[file.path] = text, receipt


def restore_option(draft: Draft, scope: Scope, key: str) -> None:
    """Only where we are known to have set it, and it still has our value."""
    with editing(draft, FILES[scope]) as file:
        receipt = draft.receipts.files.get(file.path)
        if not receipt or key not in receipt.replaced:
            return
        (earlier, value), tree = receipt.replaced.pop(key), Tree(file.text or "")
        keys = (_spelling(tree, key),)
        if (node := tree.find(keys)) and tree.data(node) == value:
            if earlier:
                text = tree.text[: node.start] + earlier + tree.text[node.end :]
            else:
                text = jsonedit.remove_member(tree.text, keys, receipt.hollows)
            edits.close(draft, file, text, {})


def keys_set(draft: Draft) -> set[str]:
    return {key for receipt in draft.receipts.files.values() for key in receipt.replaced}


def _spelling(tree: Tree, key: str) -> str:
    present = [child.key for child in tree.root.children if child.key] if tree.root else []
    return next((name for name in reversed(present) if name.strip().lower() == key.lower()), key)
