"""What a spawn leaves for its child, whose id is not known yet and which no payload pairs with it."""

from __future__ import annotations

import os
import time

from kload.engine import context
from kload.store import files
from kload.store.places import safe_name, session_path

_VALID_SECONDS = 300  # a spawn that was denied leaves a ticket too
_THIS_TURN = "-turn"
_TAKEN = "-taken.json"


def _prefix(agent: str) -> str:
    return safe_name("".join(filter(str.isalnum, agent.lower())) or "agent") + "."


def leave(host: str, family: str, agent: str, state: context.ContextState, *, this_turn_only: bool) -> None:
    name = f"{_prefix(agent)}{time.time_ns()}-{os.getpid()}" + (_THIS_TURN if this_turn_only else "")
    context.write(session_path(host, family, "tickets", name), state)


def end_turn(host: str, family: str) -> None:
    """A launch by the main thread that has not happened by the next prompt never will."""
    folder = session_path(host, family, "tickets")
    for name in os.listdir(folder):
        if name.endswith(_THIS_TURN + ".json"):
            files.remove(os.path.join(folder, name))


def claim(host: str, family: str, agent: str) -> context.ContextState | None:
    """Take one ticket. Launches that overlapped may get each other's, so it gains what theirs wanted."""
    folder = session_path(host, family, "tickets")
    for path in _valid(folder, agent):
        taken = path.removesuffix(".json") + _TAKEN
        try:
            issued = os.path.getmtime(path)
            os.rename(path, taken)  # of two siblings, only one gets past this
        except OSError:
            continue
        state = context.read(taken.removesuffix(".json"))
        for other in _overlapping(folder, agent, issued):
            for want in context.read(other.removesuffix(".json")).wants():
                if want.moment != "start":
                    state.want(want)
        return state
    return None


def _listed(folder: str, agent: str) -> dict[str, os.stat_result]:
    found, prefix = {}, _prefix(agent)
    for name in sorted(os.listdir(folder) if os.path.isdir(folder) else (), reverse=True):
        path = os.path.join(folder, name)
        try:
            if name.startswith(prefix):
                info = os.stat(path)
                if time.time() - info.st_mtime < _VALID_SECONDS:
                    found[path] = info
                else:
                    os.unlink(path)
        except OSError:
            continue
    return found


def _valid(folder: str, agent: str) -> list[str]:
    return [path for path in _listed(folder, agent) if not path.endswith(_TAKEN)]


def _overlapping(folder: str, agent: str, issued: float) -> list[str]:
    """Those not yet taken when ours was issued; taking one sets its change time."""
    return [
        p for p, info in _listed(folder, agent).items() if not p.endswith(_TAKEN) or info.st_ctime > issued
    ]
