"""Which hosts are here, and where kload is wired into them."""

import os
import re
import shutil
from collections.abc import Sequence
from itertools import product

from kload import registry
from kload.hosts.wiring import Scope, wiring_of
from kload.project import folders
from kload.setup import edits, personal
from kload.setup.draft import Draft, Refusal
from kload.store import files, is_inside

# In a JSON map of enabled plugins, or as a TOML table that does not switch it off.
_PLUGIN = re.compile(r'"kload@kload"(?:\s*:\s*true|\](?!\s*enabled\s*=\s*false))')


def title(host: str) -> str:
    return registry.load(host).PROFILE.title


def program(host: str) -> str | None:
    return shutil.which(wiring_of(host).program)


def hosts_in_use(draft: Draft) -> list[str]:
    """The team's hosts and this user's. Text for people speaks of no others.

    The project has files of each, or this machine has it, or kload is wired into it.
    """
    # Knowledge lies in one host's folder. Where a team has chosen its hosts, it is no sign of that one.
    ignored = [os.path.join(draft.root, ".claude", "knowledge")] if wired_hosts(draft, "project") else []
    return [
        host
        for host in registry.NAMES
        if used_by_project(draft, host, ignored) or on_machine(draft, host) or scopes(draft, host)
    ]


def on_machine(draft: Draft, host: str) -> bool:
    if program(host):
        return True
    sign = wiring_of(host).signs.user
    if not sign:
        return False
    folder = folders.expand(sign, draft.root)
    return os.path.exists(folder) and not _is_only(folder, _others_hook_files(draft, host, "user"))


def has_only_our_files(draft: Draft, host: str) -> bool:
    """Whether all that this machine has of the host is what kload wrote, for a project that uses it."""
    sign = wiring_of(host).signs.user
    if program(host) or not sign:
        return False
    folder = os.path.realpath(folders.expand(sign, draft.root))
    ours = {path for path, before in draft.undo_log.files.items() if before.created}
    return folder in draft.undo_log.folders and _is_only(folder, ours)


def used_by_project(draft: Draft, host: str, ignored: Sequence[str] = ()) -> bool:
    """Whether the project has files of this host, or will once the draft is applied."""
    if not draft.has_project:
        return False
    wiring = wiring_of(host)
    signs = [folders.expand(sign, draft.root) for sign in (wiring.signs.project, *wiring.more_signs)]
    paths = [change.path for change in draft.changes if change.after is not None]
    for sign in signs:
        names = _names(sign)
        if names:
            paths += [os.path.join(sign, name) for name in names]
        elif os.path.exists(sign):
            paths.append(sign)
    # It lies in one host's folder, but serves them all.
    our_options = folders.expand(edits.OPTION_FILES["project"], draft.root)
    no_signs = {our_options, *ignored, *_others_hook_files(draft, host, "project")}
    paths = [path for path, sign in product(paths, signs) if is_inside(path, sign) and path not in no_signs]
    return any(not personal.is_personal(draft, path) for path in paths)


def _others_hook_files(draft: Draft, host: str, scope: Scope) -> set[str]:
    """One host's may lie in another's folder, as VS Code's do in Copilot CLI's."""
    paths: set[str] = set()
    for other in registry.NAMES:
        if other != host:
            paths.update(folders.expand(edit.path, draft.root) for edit in wiring_of(other).hooks(scope))
    return paths


def _is_only(path: str, known: set[str]) -> bool:
    """Whether it is one of these files, or a folder that holds some of them and nothing else."""
    if path in known:
        return True
    names = _names(path) if any(is_inside(each, path) for each in known) else []
    return bool(names) and all(_is_only(os.path.join(path, name), known) for name in names)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_wired(draft: Draft, host: str, scope: Scope) -> bool:
    if scope == "plugin":
        return bool(_PLUGIN.search(text_of(draft, wiring_of(host).plugin_list)))
    if scope == "project" and not draft.has_project:
        return False
    return any(edits.is_present(draft, edit) for edit in wiring_of(host).hooks(scope))


def scopes(draft: Draft, host: str) -> list[Scope]:
    every: tuple[Scope, ...] = ("user", "project", "plugin")
    return [scope for scope in every if is_wired(draft, host, scope)]


def wired_hosts(draft: Draft, scope: Scope) -> list[str]:
    return [host for host in registry.NAMES if is_wired(draft, host, scope)]


def text_of(draft: Draft, template: str) -> str:
    """A file's text; empty where it is absent or may not be read."""
    if not template:
        return ""
    try:
        return files.read_text(draft.locate(template))
    except (OSError, Refusal):
        return ""
