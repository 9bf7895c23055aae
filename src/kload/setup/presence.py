"""Which hosts are here, and where kload is wired into them."""

import os
import re
import shutil

from kload import registry
from kload.hosts import wirings
from kload.hosts.wiring import Scope
from kload.project import folders
from kload.setup import edits, options
from kload.setup.draft import Draft
from kload.setup.errors import Refusal
from kload.store import files
from kload.store.places import is_inside

# In a JSON map of enabled plugins, or as a TOML table that does not switch it off.
_PLUGIN = re.compile(r'"kload@kload"(?:\s*:\s*true|\](?!\s*enabled\s*=\s*false))')


def title(host: str) -> str:
    return registry.load(host).PROFILE.title


def program(host: str) -> str | None:
    return shutil.which(wirings.load(host).program)


def on_machine(draft: Draft, host: str) -> bool:
    return bool(program(host)) or _exists(draft, wirings.load(host).signs.user)


def used_by_project(draft: Draft, host: str) -> bool:
    """Whether the project has files of this host, or will once the draft is applied."""
    wiring = wirings.load(host)
    signs = [folders.expand(sign, draft.root) for sign in (wiring.signs.project, *wiring.more_signs)]
    found = [change.path for change in draft.changes if change.after is not None]
    for sign in filter(os.path.exists, signs):
        found += [os.path.join(sign, name) for name in _names(sign)] or [sign]
    of_no_host = folders.expand(options.FILES["project"], draft.root)
    return draft.has_project and any(is_inside(p, sign) for p in found if p != of_no_host for sign in signs)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_wired(draft: Draft, host: str, scope: Scope) -> bool:
    if scope == "plugin":
        return bool(_PLUGIN.search(text_of(draft, wirings.load(host).plugin_list)))
    if scope == "project" and not draft.has_project:
        return False
    return any(edits.is_present(draft, edit) for edit in wirings.load(host).hooks(scope))


def scopes(draft: Draft, host: str) -> list[Scope]:
    every: tuple[Scope, ...] = ("user", "project", "plugin")
    return [scope for scope in every if is_wired(draft, host, scope)]


def wired_hosts(draft: Draft, scope: Scope) -> list[str]:
    return [host for host in registry.NAMES if is_wired(draft, host, scope)]


def text_of(draft: Draft, template: str) -> str:
    """A file's text; empty where it is absent or may not be read."""
    try:
        return files.read_text(draft.locate(template)) if template else ""
    except (OSError, Refusal):
        return ""


def _exists(draft: Draft, template: str) -> bool:
    return bool(template) and os.path.exists(folders.expand(template, draft.root))
