"""Markers by which a hook command decides, in the shell, whether to start Python at all.

A command cannot wait for the sibling that plans, so it goes by what an earlier event found. With no marker it
runs. Should a marker prove wrong, what is due goes with the context's next event.
"""

from __future__ import annotations

import os
import time

from kload.store import files
from kload.store.places import session_path

DUE = ".due"  # beside a context's state: it has parts queued, or waits for the end of a batch
PROMPT_CALM = "prompt.calm"  # one command will do for the next prompt
SPAWN_CALM = "spawn.calm"  # and for the subagents now starting
SPAWN_SILENT = "spawn.silent"  # one of which needs none
RESULT_SILENT = "result.silent"  # none of the running tool calls is a search
_VETO = ".veto"
_VETO_SECONDS = 600  # a subagent in the background may still be searching, or about to start


def is_set(host: str, session: str, marker: str) -> bool:
    return os.path.exists(session_path(host, session, marker))


def expect_prompt(host: str, session: str, *, calm: bool) -> None:
    """Also withdraws the other markers, so that a launch which nothing announces finds all commands awake."""
    folder = session_path(host, session)
    files.set_marker(os.path.join(folder, PROMPT_CALM), calm)
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        if name in (SPAWN_CALM, SPAWN_SILENT, RESULT_SILENT) or (_VETO in name and _has_lapsed(path)):
            files.remove(path)


def wake_all(host: str, session: str, context_path: str) -> None:
    """After an event that gave up, the next one may need every command."""
    files.remove(session_path(host, session, PROMPT_CALM))
    files.set_marker(context_path + DUE, True)


def _has_lapsed(veto: str) -> bool:
    try:
        return time.time() - os.path.getmtime(veto) > _VETO_SECONDS
    except OSError:
        return False


def expect_spawn(host: str, session: str, parts: int) -> None:
    _vote(session_path(host, session, SPAWN_CALM), parts <= 1)
    _vote(session_path(host, session, SPAWN_SILENT), parts == 0)


def expect_result(host: str, session: str, call: str, *, matters: bool) -> None:
    _vote(session_path(host, session, RESULT_SILENT), not matters, call)


def got_result(host: str, session: str, call: str) -> None:
    files.remove(session_path(host, session, RESULT_SILENT + _VETO + call))


def _vote(marker: str, in_favour: bool, voter: str = "") -> None:
    """In this order, no parallel vote in favour can undo a veto."""
    if in_favour:
        files.set_marker(marker, True)
    else:
        files.write_atomic(marker + _VETO + voter, b"")
    folder, name = os.path.split(marker)
    if any(each.startswith(name + _VETO) for each in os.listdir(folder)):
        files.remove(marker)
