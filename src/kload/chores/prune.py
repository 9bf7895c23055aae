"""Deleting state that has outlived its use. Trust and mutes are the user's decisions, and stay."""

from __future__ import annotations

import os
import time

from kload import registry
from kload.engine import unfinished
from kload.model import End
from kload.store import files, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from kload.model import HookCall
    from kload.project import Project

_DAY = 24 * 3600
_SESSION_DAYS = 30
_CACHE_DAYS = 30
_PROJECT_DAYS = {"recovery": 30, "ledger": 90, "search-": 90}  # by how a path in a project's folder starts


def run(call: HookCall, project: Project) -> str:
    if call.event(End):
        unfinished.discard_texts(project.profile.name, call.session)
        return ""
    marker = state_path("pruned")
    if os.path.exists(marker) and time.time() - os.path.getmtime(marker) < _DAY:
        return ""
    from kload.store import ownership

    if ownership.may_replace_prune_marker():
        files.write_atomic(marker, b"")
    ownership.remove(path for path in ownership.cache_files() if _is_older(path, _CACHE_DAYS))
    for folder in ownership.session_folders(registry.NAMES):
        if _is_older(folder, _SESSION_DAYS):
            ownership.remove_from(folder, ownership.session_files(folder))
    for folder in ownership.project_folders():
        ownership.remove(path for path in ownership.project_files(folder) if _has_expired(path, folder))
    return ""


def _has_expired(path: Path, project: Path) -> bool:
    name = path.relative_to(project).as_posix()
    return any(name.startswith(start) and _is_older(path, days) for start, days in _PROJECT_DAYS.items())


def _is_older(path: Path, days: int) -> bool:
    try:
        return time.time() - path.lstat().st_mtime > days * _DAY
    except OSError:  # a session that started beside this one has pruned it
        return False
