"""The folder from which a session's project is found. The model's `cd` must not move it."""

from __future__ import annotations

import os

from kload.project.folders import project_chain
from kload.store import files, records
from kload.store.places import session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall

_LAUNCHES = ("new", "resumed", "forked")  # the user starts the host, in a folder of their choice


def of(firing: HookCall, host: str) -> str:
    """Where the session started or, while it works in another worktree, the same place in that one."""
    started_in = _started_in(firing, host)
    if started_in == firing.cwd:
        return started_in
    first_chain, root = project_chain(started_in), project_chain(firing.cwd)[-1]
    if root == first_chain[-1] or not _are_one_repository(root, first_chain[-1]):
        return started_in
    same_place = os.path.normpath(os.path.join(root, os.path.relpath(first_chain[0], first_chain[-1])))
    return same_place if os.path.isdir(same_place) else root


def _started_in(firing: HookCall, host: str) -> str:
    named = firing.started_in if os.path.isdir(firing.started_in) else firing.cwd
    if not firing.session:
        return named
    path = session_path(host, firing.session, "folder.json")
    stored = records.read(path).get("folder")
    start = firing.event("start")
    is_launch = start is not None and start.cause in _LAUNCHES and not firing.agent_id
    if isinstance(stored, str) and not is_launch and os.path.isdir(stored):
        return stored
    if stored != named:
        try:
            records.write(path, {"folder": named})
        except OSError:
            pass  # without state, the payload is all that there is to go by
    return named


def _are_one_repository(root: str, other: str) -> bool:
    return os.path.exists(os.path.join(root, ".git")) and _repository(root) == _repository(other)


def _repository(root: str) -> str:
    """The folder of git's that all worktrees share. A worktree's `.git` is a file that leads below it."""
    own = os.path.join(root, ".git")
    try:
        own = os.path.join(root, files.read_text(own, 4096).removeprefix("gitdir:").strip())
    except OSError:
        return os.path.realpath(own)
    parent = os.path.dirname(os.path.realpath(own))
    return os.path.dirname(parent) if os.path.basename(parent) == "worktrees" else os.path.realpath(own)
