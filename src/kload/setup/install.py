"""Wiring kload into hosts, and taking it out."""

import os
from collections.abc import Sequence

from kload import registry
from kload.hosts import wirings
from kload.hosts.wiring import Scope
from kload.setup import edits, launcher, options, presence, sync
from kload.setup.draft import Draft


def install(
    draft: Draft, names: Sequence[str], scope: Scope, *, inject: bool = False, mcp: bool = False
) -> list[str]:
    """Gives the hosts that are wired once the draft is applied."""
    done = []
    for host in names:
        wiring = wirings.load(host)
        with draft.all_or_nothing(f"Nothing was changed for {presence.title(host)}."):
            for edit in (*wiring.hooks(scope), *(wiring.mcp(scope) if mcp else ())):
                edits.make(draft, edit, wiring.tolerates)
            done.append(host)
    if not done:
        return done
    if inject:
        with draft.all_or_nothing("Delivery was not turned on."):
            options.set_option(draft, scope, "inject", True)
    if scope == "project" and draft.root not in draft.receipts.projects:
        draft.receipts.projects.append(draft.root)
    with draft.all_or_nothing("Hosts will look for kload on PATH."):
        launcher.install(draft)
    sync.sync(draft, done)
    return done


def uninstall(
    draft: Draft, names: Sequence[str], scopes: Sequence[Scope], *, everything: bool = False
) -> None:
    for scope in scopes:
        _unwire(draft, names, scope)
    sync.unsync(draft, names, scopes)
    draft.receipts.projects = [
        root
        for root in draft.receipts.projects
        if os.path.isdir(root)
        and presence.wired_hosts(draft if root == draft.root else Draft(root), "project")
    ]
    in_use = draft.receipts.projects or any(presence.scopes(draft, host) for host in registry.NAMES)
    if everything or not in_use:
        with draft.all_or_nothing("It was left alone."):
            launcher.remove(draft)


def _unwire(draft: Draft, names: Sequence[str], scope: Scope) -> None:
    staying = [host for host in presence.wired_hosts(draft, scope) if host not in names]
    # Several hosts read one .mcp.json.
    shared = [edit for host in staying for edit in wirings.load(host).mcp(scope)]
    for host in names:
        wiring = wirings.load(host)
        for edit in (*wiring.mcp(scope), *wiring.hooks(scope)):
            if edit not in shared and not edits.leads_outside(draft, edit):
                with draft.all_or_nothing("It was left alone."):
                    edits.undo(draft, edit)
    needs_inject = any(registry.load(host).PROFILE.needs_inject for host in staying)
    for key in sorted(options.keys_set(draft)):
        if not staying or (key == "inject" and not needs_inject):
            with draft.all_or_nothing("It was left alone."):
                options.restore_option(draft, scope, key)
