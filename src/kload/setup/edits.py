"""Making, undoing and recognising each kind of edit that a host's wiring describes."""

import json
import os
from collections.abc import Collection
from typing import Any

from kload.hosts.wiring import Edit, JsonEntries, Member, OwnFile
from kload.settings import folders
from kload.setup import jsonedit, jsontree, tomledit
from kload.setup.draft import Draft, Link
from kload.setup.errors import Refusal
from kload.setup.jsonsplice import newline
from kload.setup.jsontree import Tree
from kload.setup.receipts import Receipt
from kload.setup.textfile import TextFile, editing

_UNREAD = {
    jsontree.BOM: "it starts with a byte order mark, which the host cannot read; save it as plain UTF-8",
    jsontree.COMMENTS: "it has a comment, which the host cannot read; remove it",
    jsontree.TRAILING_COMMAS: "it has a trailing comma, which the host cannot read; remove it",
    "UTF-16": "it is UTF-16, which the host cannot read; save it as UTF-8",
}


def make(draft: Draft, edit: Edit, tolerated: Collection[str]) -> None:
    if isinstance(edit, OwnFile):
        path = draft.locate(edit.path, follow=False)
        if draft.read(path) is not None and not is_present(draft, edit):
            raise Refusal("a file that kload did not write is in the way; move it", path=path)
        if _own_text(draft, edit) != edit.text:
            draft.write(path, edit.text.encode())
        return
    with editing(draft, edit.path) as file:
        _check_readable(file, tolerated, toml=_is_toml(edit))
        if isinstance(edit, Member) and (value := _value(file.text or "", edit)) is not None:
            if value != edit.value:
                draft.notes.append(
                    f"{draft.shown(file.path)} has its own {'.'.join(edit.keys)}, which is kept."
                )
        elif isinstance(edit, Member) and _is_toml(edit):
            file.text = tomledit.add(file.text or "", edit.keys, edit.value)
            draft.receipts.files.setdefault(file.path, Receipt())
        else:
            receipt = draft.receipts.files.get(file.path) or Receipt()
            if isinstance(edit, Member):
                text = jsonedit.set_member(opened(file, receipt), edit.keys, edit.value, receipt.hollows)
            else:
                text = jsonedit.set_entries(opened(file, receipt, edit.base), edit.arrays, receipt.hollows)
            if text != file.text:
                file.text, draft.receipts.files[file.path] = text, receipt


def undo(draft: Draft, edit: Edit) -> None:
    if isinstance(edit, OwnFile):
        if is_present(draft, edit):
            draft.write(draft.locate(edit.path, follow=False), None)
        return
    with editing(draft, edit.path) as file:
        if not file.text or "kload" not in file.text:
            return
        text, receipt = file.text, draft.receipts.files.get(file.path)
        hollows = receipt.hollows if receipt else {}
        if isinstance(edit, JsonEntries):
            for section in _sections(edit):
                text = jsonedit.remove_entries(text, section, hollows)
        elif (value := _value(text, edit)) == edit.value:
            toml = _is_toml(edit)
            text = (
                tomledit.remove(text, edit.keys) if toml else jsonedit.remove_member(text, edit.keys, hollows)
            )
        elif value is not None:
            draft.notes.append(
                f"Left {'.'.join(edit.keys)} in {draft.shown(file.path)}: it is not as kload wrote it."
            )
        if text != file.text:
            linked = os.path.islink(folders.expand(edit.path, draft.root))
            close(draft, file, text, edit.base if isinstance(edit, JsonEntries) else {}, linked=linked)


def is_present(draft: Draft, edit: Edit) -> bool:
    """Whether some version of it is there. A file that cannot be parsed counts if it names our command."""
    try:
        if isinstance(edit, OwnFile):
            return bool(jsonedit.OUR_COMMAND.search(_own_text(draft, edit)))
        with editing(draft, edit.path) as file:
            text = file.text or ""
    except Refusal:
        return False
    try:
        if isinstance(edit, Member):
            return bool(_value(text, edit) == edit.value)
        return "kload-hook" in text and any(any(jsonedit.our_items(Tree(text), s)) for s in _sections(edit))
    except Refusal:
        return bool(jsonedit.OUR_COMMAND.search(text))


def leads_outside(draft: Draft, edit: Edit) -> bool:
    try:
        draft.locate(edit.path)
    except Refusal:
        return True
    return False


def opened(file: TextFile, receipt: Receipt, base: dict[str, Any] | None = None) -> str:
    """The file's text, with an object in it to add to."""
    text = file.text or ""
    if Tree(text).root:
        return text
    receipt.blank = file.text
    separator = newline(text) if text.strip("\ufeff") and not text.endswith("\n") else ""
    return text + separator + (json.dumps(base or {}, indent=2) + "\n").replace("\n", newline(text))


def close(draft: Draft, file: TextFile, text: str, base: dict[str, Any], *, linked: bool = False) -> None:
    """Give the file `text`; but if that is only what `opened` supplied, what it was before."""
    receipt = draft.receipts.files.get(file.path)
    was = receipt.blank if receipt else None
    file.text = text
    if was is not None and text == opened(TextFile(file.path, was, file.codec), Receipt(), base):
        file.text = was
    elif text in ("", json.dumps(base, indent=2) + "\n") and (receipt.created if receipt else not linked):
        file.text = None
    if file.text is not None and "kload" not in file.text and not (receipt and receipt.replaced):
        draft.finished.add(file.path)


def _check_readable(file: TextFile, tolerated: Collection[str], *, toml: bool) -> None:
    extras = {} if file.codec == "utf-8" else {"UTF-16": 1}
    for extra, line in (extras if toml else extras | Tree(file.text or "").extras).items():
        if extra not in tolerated:
            raise Refusal(_UNREAD[extra], line)


def _own_text(draft: Draft, edit: OwnFile) -> str:
    content = draft.read(draft.locate(edit.path, follow=False))
    if isinstance(content, Link):
        content = draft.read(draft.locate(edit.path))
    # Git may have checked it out with other line ends.
    return content.decode("utf-8", "replace").replace("\r\n", "\n") if isinstance(content, bytes) else ""


def _is_toml(edit: Edit) -> bool:
    return edit.path.endswith(".toml")


def _sections(edit: JsonEntries) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(keys[:1] for keys in edit.arrays))


def _value(text: str, edit: Member) -> Any:
    if _is_toml(edit):
        return tomledit.get(text, edit.keys)
    tree = Tree(text)
    return tree.data(node) if (node := tree.find(edit.keys)) else None
