"""Traces of the hook at work, for `kload doctor` and `kload why`: when it last fired."""

from __future__ import annotations

import os
import time

from kload.store import records
from kload.store.places import project_path, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def note_firing(root: str, host: str, session: str) -> None:
    path = project_path(root, f"fired-{host}.json")
    record = {"root": root, "session": session}
    if records.read(path) == record:
        os.utime(path)
    else:
        records.write(path, record)


def last_firing(host: str, root: str | None = None) -> tuple[float, str] | None:
    """The time and session of the host's latest hook call in this project, or in any."""
    projects = state_path("projects")
    try:
        folders = [project_path(root)] if root else [os.path.join(projects, n) for n in os.listdir(projects)]
    except OSError:
        return None
    paths = (os.path.join(folder, f"fired-{host}.json") for folder in folders)
    seen = [(os.path.getmtime(p), str(r.get("session"))) for p in paths if (r := records.read(p))]
    return max(seen, default=None)


def latest_host(hosts: Iterable[str], root: str) -> tuple[str, float, str] | None:
    """Which of them called the hook last in this project, with the time and session."""
    firings = [(host, *firing) for host in hosts if (firing := last_firing(host, root))]
    return max(firings, key=lambda firing: firing[1], default=None)


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
