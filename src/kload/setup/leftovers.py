"""What an uninstall leaves behind, and why."""

import os
from collections.abc import Sequence

from kload.hosts import wirings
from kload.hosts.wiring import OwnFile, Scope
from kload.project import folders
from kload.setup import block, edits, presence
from kload.setup.draft import Draft
from kload.store.places import is_inside, tilde

_CURES = {
    "user": "your own hooks; `kload uninstall {host}` removes them",
    "project": "this project's hooks; `kload uninstall {host} --project` removes them",
    "plugin": "the plugin kload@kload; remove it with `{host} plugin`",
}
_THEIRS = {
    "{claude}/kload.json": "your settings",
    "{claude}/knowledge": "your knowledge",
    "{claude}/kload-debug.log": "the debug log",
    ".claude/kload.json": "the project's settings",
    ".claude/knowledge": "the project's knowledge",
    ".knowledge": "the vault",
    ".claude/skills/knowledge-boot": "with the vault's other knowledge-* skills",
}


def wiring(draft: Draft, names: Sequence[str]) -> list[str]:
    return [
        f"{presence.title(host)}: {_cure(draft, host, scope)}"
        for host in names
        for scope in presence.scopes(draft, host)
    ]


def _cure(draft: Draft, host: str, scope: Scope) -> str:
    for edit in () if scope == "plugin" else wirings.load(host).hooks(scope):
        if isinstance(edit, OwnFile) and not edits.is_unedited(draft, edit):
            return f"{draft.shown(folders.expand(edit.path, draft.root))}, which is yours to delete"
    return _CURES[scope].format(host=host)


def belongings(draft: Draft) -> list[str]:
    removed = {change.path for change in draft.changes if change.after is None}
    paths = {folders.expand(template, draft.root): what for template, what in _THEIRS.items()}
    left = [
        f"{draft.shown(path)}: {what}"
        for path, what in paths.items()
        if os.path.exists(path) and os.path.realpath(path) not in removed
    ]
    left += [f"{name}: the managed block, which is yours to delete" for name in block.holders(draft)]
    left += [
        f"{tilde(root)}: another project's hooks; run `kload uninstall --project` there"
        for root in draft.receipts.projects
        if root != draft.root
    ]
    left += [
        f"{tilde(path)}: written for another project"
        for path, receipt in draft.receipts.files.items()
        if receipt.created and os.path.lexists(path) and _elsewhere(draft, path, removed)
    ]
    return [*left, "the kload program itself; `pipx uninstall kload` removes it"]


def _elsewhere(draft: Draft, path: str, removed: set[str]) -> bool:
    listed = (draft.root, *draft.receipts.projects, *folders.user_folders().values())
    return path not in removed and not any(is_inside(path, folder) for folder in listed)
