"""Which hosts are here, and where kload is wired into them."""

import os
import re
import shutil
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
    return [
        host
        for host in registry.NAMES
        if used_by_project(draft, host) or on_machine(draft, host) or scopes(draft, host)
    ]


def on_machine(draft: Draft, host: str) -> bool:
    if program(host):
        return True
    sign = wiring_of(host).signs.user
    return bool(sign) and os.path.exists(folders.expand(sign, draft.root))


def used_by_project(draft: Draft, host: str) -> bool:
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
    paths = [path for path, sign in product(paths, signs) if is_inside(path, sign) and path != our_options]
    return any(not personal.is_personal(draft, path) for path in paths)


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
