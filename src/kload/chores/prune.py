"""Deleting state that has outlived its use. Trust and mutes are the user's decisions, and stay."""

from __future__ import annotations

import os
import time

from kload.store import files
from kload.store.places import state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing
    from kload.settings import Settings

_DAY = 24 * 3600
_KEPT_DAYS = {
    "sessions/*/*": 30,
    "cache/*": 30,
    "projects/*/recovery/*": 30,
    "projects/*/ledger/*": 90,
    "projects/*/search-*": 90,
}


def run(firing: Firing, settings: Settings) -> str:
    marker = state_path("pruned")
    if os.path.exists(marker) and time.time() - os.path.getmtime(marker) < _DAY:
        return ""
    import glob
    import shutil

    files.write_atomic(marker, b"")
    for pattern, days in _KEPT_DAYS.items():
        for name in glob.glob(pattern, root_dir=state_path(), include_hidden=True):
            path = state_path(name)
            if time.time() - os.lstat(path).st_mtime > days * _DAY:
                shutil.rmtree(path, ignore_errors=True)
                files.remove(path)
    return ""
