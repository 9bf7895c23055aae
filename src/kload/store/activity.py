"""Traces of the hook at work, for `kload doctor` and `kload why`: when it last fired, and its own errors."""

from __future__ import annotations

import os
import time

from kload.store import files, records
from kload.store.places import project_path, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_ERROR_LOG_BYTES = 256 * 1024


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


def error_log() -> str:
    """One line per error: the time, where it happened, and what."""
    return state_path("errors.log")


def note_error(where: str, error: BaseException) -> None:
    frames = []
    frame = error.__traceback__
    while frame:
        frames.append(f"{os.path.basename(frame.tb_frame.f_code.co_filename)}:{frame.tb_lineno}")
        frame = frame.tb_next
    what = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    try:
        if os.path.exists(error_log()) and os.path.getsize(error_log()) > _ERROR_LOG_BYTES:
            os.replace(error_log(), error_log() + ".old")
        files.append_line(error_log(), f"{timestamp()} {where}: {what} ({' > '.join(frames[-4:])})")
    except OSError:
        pass
