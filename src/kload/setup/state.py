"""Deleting kload's state. `KLOAD_HOME` may name a folder that also holds the user's own files."""

import os
import re
import shutil
from pathlib import Path

from kload import hosts
from kload.store.places import state_path

_NAMES = {"cache", "errors.log", "evidence", "projects", "pruned", "sessions", "setup.json"}
_CHECKSUMMED = re.compile(r".*-[0-9a-f]{16}")


def is_deletable() -> bool:
    folder = Path(state_path())
    if not folder.is_dir() or not os.environ.get("KLOAD_HOME"):
        return folder.is_dir()
    return (
        all(path.name in _NAMES for path in folder.iterdir())
        and all(path.name in hosts.NAMES for path in folder.glob("sessions/*"))
        and all(
            _CHECKSUMMED.fullmatch(p.name) for name in ("projects", "cache") for p in folder.glob(f"{name}/*")
        )
    )


def delete() -> None:
    shutil.rmtree(state_path(), ignore_errors=True)
