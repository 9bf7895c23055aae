"""Whose tool call this is. A subagent's payload looks like its parent's, but each keeps a record of its own,
in which a call is `scheduled` from before its first hook until after its last.
"""

from __future__ import annotations

import os

from kload.hosts.gemini import records
from kload.hosts.gemini.history import state_file
from kload.hosts.payload import mapping, text
from kload.store import records as state
from kload.store.digest import sha256
from kload.store.lock import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import Firing

SPAWN_TOOL = "invoke_agent"
_KEPT_CALLS = 100
_LOCK_SECONDS = 1.0


def identify(firing: Firing, tool: str, arguments: dict[str, Any], *, before: bool) -> None:
    """Makes the firing that of the subagent whose call it is, if any."""
    spawns = [mapping(call, "args") for call in _calls(firing.transcript, SPAWN_TOOL)]
    if not spawns:
        return
    folder = os.path.join(os.path.dirname(firing.transcript), firing.session)
    children = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    paths = [firing.transcript, *(os.path.join(folder, name) for name in children)]
    calls = [(call, path) for path in paths for call in _calls(path, tool)]
    # Another hook may have changed the arguments since they were recorded.
    alike = [(call, path) for call, path in calls if _same(mapping(call, "args"), arguments)] or calls
    alike.sort(key=lambda pair: text(pair[0], "timestamp"))
    waiting = {f"{path} {text(call, 'id')}": path for call, path in alike}
    try:
        path = _claim(firing.session, waiting, sha256(f"{tool} {sorted(arguments.items())}"), before)
    except OSError:
        path = next(iter(waiting.values()), "")
    if path and path != firing.transcript:
        firing.agent_id = os.path.basename(path).removesuffix(".jsonl")
        firing.agent = _agent(path, spawns)
        firing.transcript = path


def is_unrecorded(transcript: str, tool: str) -> bool:
    return bool(records.read(transcript, -1)) and not _calls(transcript, tool)


def _calls(path: str, tool: str) -> list[dict[str, Any]]:
    calls = records.objects(records.last_reply(path).get("toolCalls"))
    return [call for call in calls if call.get("name") == tool and call.get("status") == "scheduled"]


def _same(recorded: dict[str, Any], given: dict[str, Any]) -> bool:
    return all(given[key] == value for key, value in recorded.items() if key in given)


def _claim(session: str, waiting: dict[str, str], signature: str, before: bool) -> str:
    """Two subagents may make the same call at once, so each call answers for one firing of each hook.

    Where the first firing took its twin's place, the second takes the place that is left, even if the host
    has marked that call done by now.
    """
    path = state_file(session, "calls.seen")
    with Lock(f"{path}.lock", _LOCK_SECONDS):
        seen = state.read(path)
        for key, transcript in waiting.items():
            seen.setdefault(key, {"transcript": transcript, "signature": signature, "firings": 0})
        due = 0 if before else 1
        twins = [key for key in reversed(seen) if seen[key]["signature"] == signature]
        key = next((key for key in (*waiting, *twins) if seen[key]["firings"] == due), "")
        if key:
            seen[key]["firings"] += 1
        state.write(path, dict(list(seen.items())[-_KEPT_CALLS:]))
    return str(seen[key]["transcript"]) if key else next(iter(waiting.values()), "")


def _agent(transcript: str, spawns: list[dict[str, Any]]) -> str:
    """The spawn whose prompt the child was given; our own heading tells two with the same prompt apart."""
    lines = records.read(transcript).split(b"\n", 3)[:3]
    task = "".join(each for line in lines for each in records.texts(records.parse(line)))

    def likeness(spawn: dict[str, Any]) -> tuple[bool, bool, int]:
        prompt = text(spawn, "prompt")
        return prompt in task, f"# kload: agent {text(spawn, 'agent_name')}\n" in task, len(prompt)

    return text(max(spawns, key=likeness), "agent_name")
