"""Wiring kload into hosts, taking it out, and saying what that leaves behind."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from kload import registry
from kload.hosts.wiring import Edit, Member, OwnFile, Scope, wiring_of
from kload.project import folders
from kload.setup import block, edits, launcher, presence, sync, vault_skills
from kload.setup.draft import Change, Draft, ReadOnly, is_writable
from kload.store import is_inside, tilde
from kload.vault.git import Git, GitFailed

_HOW_TO_UNWIRE = {
    "user": "your own hooks; `kload uninstall {host}` removes them",
    "project": "this project's hooks; `kload uninstall {host} --project` removes them",
    "plugin": "the plugin kload@kload; remove it with `{host} plugin`",
}
_USERS_FILES = {
    "{claude}/kload.json": "your settings",
    "{claude}/knowledge": "your knowledge",
    "{claude}/kload-debug.log": "the debug log",
    ".claude/kload.json": "the project's settings",
    ".claude/knowledge": "the project's knowledge",
    ".knowledge": "the vault",
    ".claude/skills/knowledge-boot": "with the vault's other knowledge-* skills",
    ".claude/commands/knowledge": "the skills' names /knowledge:NAME",
}


def install(
    draft: Draft,
    names: Sequence[str],
    scope: Scope,
    *,
    inject: bool = False,
    mcp: bool = False,
    spare_shared: bool = False,
) -> list[str]:
    """Gives the hosts that are wired once the draft is applied.

    With `spare_shared`, the user's own scope changes nothing that git sees in a wired project.
    """
    done = []
    for host in names:
        wiring = wiring_of(host)
        wanted = list(wiring.hooks(scope))
        if mcp:
            wanted += wiring.mcp(scope)
        with draft.all_or_nothing(f"Nothing was changed for {presence.title(host)}."):
            _make(draft, wanted, wiring.tolerates)
            done.append(host)
    if not done:
        return done
    if inject:
        with draft.all_or_nothing("Delivery was not turned on."):
            _turn_on_delivery(draft, scope)
    if scope == "project" and draft.root not in draft.undo_log.projects:
        draft.undo_log.projects.append(draft.root)
    with draft.all_or_nothing("Hosts will look for kload on PATH."):
        launcher.install(draft)
    if scope == "project":
        sync.sync(draft, done, sharing=done)
    else:
        sync.sync(draft, done, spare_shared=spare_shared)
    return done


def _make(draft: Draft, wanted: Sequence[Edit], tolerated: Collection[str]) -> None:
    """Goes on after a read-only file, so that the user learns at once what each of them needs."""
    refused = None
    for edit in wanted:
        try:
            with _writable(draft):
                edits.make(draft, edit, tolerated)
        except ReadOnly as refusal:
            refused = refused or refusal
            same_file = [each for each in wanted if each.path == edit.path]
            draft.by_hand[folders.expand(edit.path, draft.root)] = edits.as_text(same_file)
    if refused:
        raise refused


def _turn_on_delivery(draft: Draft, scope: Scope) -> None:
    try:
        with _writable(draft):
            edits.set_option(draft, scope, "inject", True)
    except ReadOnly:
        edit = Member(edits.OPTION_FILES[scope], ("inject",), True)
        draft.by_hand[folders.expand(edit.path, draft.root)] = edits.as_text([edit])
        raise


@contextmanager
def _writable(draft: Draft) -> Iterator[None]:
    """Refuses a new file in a read-only folder, which a draft would otherwise find only when applied."""
    earlier = draft.changes
    yield
    for change in draft.changes:
        if change not in earlier and not is_writable(change.path):
            raise ReadOnly(change.path)


def command_line(host: str, scope: Scope) -> str:
    if scope == "project":
        return f"kload install {host} --project"
    return f"kload install {host}"


def uninstall(
    draft: Draft, names: Sequence[str], scopes: Sequence[Scope], *, everything: bool = False
) -> None:
    for scope in scopes:
        if "claude" in names:
            vault_skills.take_rules_back(draft, scope)
        _unwire(draft, names, scope)
    sync.unsync(draft, names, scopes)
    draft.undo_log.projects = [root for root in draft.undo_log.projects if _has_project_hooks(draft, root)]
    in_use = draft.undo_log.projects or any(presence.scopes(draft, host) for host in registry.NAMES)
    if everything or not in_use:
        with draft.all_or_nothing("It was left alone."):
            launcher.remove(draft)
        with draft.all_or_nothing("The vault's skills were left."):
            vault_skills.remove_from_user(draft)


def _has_project_hooks(draft: Draft, root: str) -> bool:
    if not os.path.isdir(root):
        return False
    if root != draft.root:
        draft = Draft(root)
    return bool(presence.wired_hosts(draft, "project"))


def _unwire(draft: Draft, names: Sequence[str], scope: Scope) -> None:
    staying = [host for host in presence.wired_hosts(draft, scope) if host not in names]
    # Several hosts read one .mcp.json.
    shared: list[Edit] = []
    for host in staying:
        shared += wiring_of(host).mcp(scope)
    for host in names:
        wiring = wiring_of(host)
        for edit in (*wiring.mcp(scope), *wiring.hooks(scope)):
            if edit not in shared and not edits.leads_outside(draft, edit):
                with draft.all_or_nothing("It was left alone."):
                    edits.undo(draft, edit)
    needs_inject = any(registry.load(host).PROFILE.needs_inject for host in staying)
    for key in sorted(edits.options_we_set(draft)):
        if not staying or (key == "inject" and not needs_inject):
            with draft.all_or_nothing("It was left alone."):
                edits.restore_option(draft, scope, key)


def tracked_changes(draft: Draft) -> list[Change]:
    """Those to files that git tracks. Where git cannot tell, all in a repository are taken for such."""
    changes = [change for change in draft.changes if draft.in_project(change.path)]
    if not changes:
        return []
    try:
        tracked = set(Git(draft.root).names("ls-files"))
    except GitFailed:
        return changes if os.path.exists(os.path.join(draft.root, ".git")) else []
    return [change for change in changes if draft.shown(change.path) in tracked]


def wiring_left(draft: Draft, names: Sequence[str]) -> list[str]:
    """Where these hosts are still wired after an uninstall, each with the way to undo that."""
    left = []
    for host in names:
        for scope in presence.scopes(draft, host):
            left.append(f"{presence.title(host)}: {_how_to_unwire(draft, host, scope)}")
    return left


def _how_to_unwire(draft: Draft, host: str, scope: Scope) -> str:
    if scope != "plugin":
        for edit in wiring_of(host).hooks(scope):
            if isinstance(edit, OwnFile) and not edits.is_unedited(draft, edit):
                path = folders.expand(edit.path, draft.root)
                return f"{draft.shown(path)}, which is yours to delete"
    return _HOW_TO_UNWIRE[scope].format(host=host)


def files_left(draft: Draft) -> list[str]:
    """What even a complete uninstall leaves, and why."""
    removed = {change.path for change in draft.changes if change.after is None}
    # By path, since two templates may name one file.
    users_files = {folders.expand(template, draft.root): what for template, what in _USERS_FILES.items()}
    left = []
    for path, what in users_files.items():
        if os.path.exists(path) and os.path.realpath(path) not in removed:
            left.append(f"{draft.shown(path)}: {what}")
    for name in block.holders(draft):
        left.append(f"{name}: the managed block, which is yours to delete")
    for root in draft.undo_log.projects:
        if root != draft.root:
            left.append(f"{tilde(root)}: another project's hooks; run `kload uninstall --project` there")
    covered = (draft.root, *draft.undo_log.projects, *folders.user_folders().values())
    for path, before in draft.undo_log.files.items():
        stays = before.created and os.path.lexists(path) and path not in removed
        if stays and not any(is_inside(path, folder) for folder in covered):
            left.append(f"{tilde(path)}: written for another project")
    left.append("the kload program itself; `pipx uninstall kload` or `uv tool uninstall kload` removes it")
    return left
