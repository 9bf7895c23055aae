"""Markers by which an event's spare commands decide, in the shell, whether to start Python.

A spare cannot wait for the command that plans, so it goes by what an earlier event found. Without a marker it
runs. Should a calm marker prove wrong, what does not fit one part is named and goes with the next event.
"""

from __future__ import annotations

import os

from kload.store import files
from kload.store.places import session_path

DUE = ".due"  # beside a context's state: it has parts queued, or waits for the end of a batch
PROMPT_CALM = "prompt.calm"
SPAWN_CALM = "spawn.calm"
_CROWDED = "spawn.crowded"


def is_set(host: str, session: str, marker: str) -> bool:
    return os.path.exists(session_path(host, session, marker))


def expect_prompt(host: str, session: str, *, calm: bool) -> None:
    """Also ends the calm for spawns, so that a launch which nothing announces finds the spares awake."""
    files.set_marker(session_path(host, session, PROMPT_CALM), calm)
    files.set_marker(session_path(host, session, SPAWN_CALM), False)


def expect_spawn(host: str, session: str, *, calm: bool) -> None:
    """One large spawn ends the calm for the session. In this order, parallel spawns cannot undo that."""
    files.set_marker(session_path(host, session, SPAWN_CALM if calm else _CROWDED), True)
    if is_set(host, session, _CROWDED):
        files.set_marker(session_path(host, session, SPAWN_CALM), False)
