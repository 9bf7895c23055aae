"""Whose hook call this is. A subagent's payload looks like its parent's, but each keeps a record of its own,
in which a call is `scheduled` from before its first hook until after its last.
"""

from __future__ import annotations

import os

from kload.hosts import mapping, text
from kload.hosts.gemini import transcript as records
from kload.store import jsontext, session_path
from kload.store.files import Lock
from kload.store.text import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.model import HookCall

SPAWN_TOOL = "invoke_agent"
_KEPT_CALLS = 100
_LOCK_SECONDS = 1.0


def of_tool_call(hook: HookCall, tool: str, arguments: dict[str, Any], *, before: bool) -> HookCall:
    """As the call of the subagent whose tool call it is, if any."""
    children = _children(hook)
    if not children:
        return hook
    calls = []
    for path in (hook.transcript, *children):
        calls += [(call, path) for call in _calls(path, tool)]
    # Another hook may have changed the arguments since they were recorded.
    alike = [(call, path) for call, path in calls if _same(mapping(call, "args"), arguments)] or calls
    alike.sort(key=lambda pair: text(pair[0], "timestamp"))
    waiting = {f"{path} {text(call, 'id')}": path for call, path in alike}
    return _assign(hook, waiting, f"{tool} {sorted(arguments.items())}", first=before)


def of_request(hook: HookCall, task: str) -> HookCall:
    """The same for a request to the model, which opens with the subagent's task."""
    latest = {path: records.last_message(path) for path in _children(hook)}
    asking = [path for path, message in latest.items() if message.get("type") == "user"]
    waiting = {f"{path} {text(latest[path], 'id')}": path for path in asking if _task(path) == task}
    return _assign(hook, waiting, task, first=True)


def has_subagents(hook: HookCall) -> bool:
    """Running, or about to: the model's last reply launches one."""
    return bool(_calls(hook.transcript, SPAWN_TOOL))


def _children(hook: HookCall) -> list[str]:
    folder = os.path.join(os.path.dirname(hook.transcript), hook.session)
    if not (os.path.isdir(folder) and has_subagents(hook)):
        return []
    return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]


def _assign(hook: HookCall, waiting: dict[str, str], signature: str, *, first: bool) -> HookCall:
    try:
        path = _claim(hook.session, waiting, sha256(signature), 0 if first else 1)
    except OSError:
        path = next(iter(waiting.values()), "")
    if not path or path == hook.transcript:
        return hook
    agent = _agent(_task(path), _calls(hook.transcript, SPAWN_TOOL))
    return hook.replace(agent_id=os.path.basename(path).removesuffix(".jsonl"), agent=agent, transcript=path)


def is_unrecorded(transcript: str, tool: str) -> bool:
    return bool(records.read(transcript, -1)) and not _calls(transcript, tool)


def _calls(path: str, tool: str) -> list[dict[str, Any]]:
    calls = records.objects(records.last_reply(path).get("toolCalls"))
    return [call for call in calls if call.get("name") == tool and call.get("status") == "scheduled"]


def _same(recorded: dict[str, Any], given: dict[str, Any]) -> bool:
    return all(given[key] == value for key, value in recorded.items() if key in given)


def _claim(session: str, waiting: dict[str, str], signature: str, due: int) -> str:
    """Two subagents may make the same call at once, so each call answers for one run of each hook.

    Where the first run took its twin's place, the second takes the place that is left, even if the host
    has marked that call done by now.
    """
    path = session_path("gemini", session, "calls.seen")
    with Lock(f"{path}.lock", _LOCK_SECONDS):
        seen = jsontext.read_record(path)
        for key, transcript in waiting.items():
            seen.setdefault(key, {"transcript": transcript, "signature": signature, "firings": 0})
        twins = [key for key in reversed(seen) if seen[key]["signature"] == signature]
        key = next((key for key in (*waiting, *twins) if seen[key]["firings"] == due), "")
        if key:
            seen[key]["firings"] += 1
        jsontext.write_record(path, dict(list(seen.items())[-_KEPT_CALLS:]))
    return str(seen[key]["transcript"]) if key else next(iter(waiting.values()), "")


def _task(transcript: str) -> str:
    lines = records.read(transcript).split(b"\n", 2)[:2]
    return "".join(each for line in lines for each in records.texts_of(records.parse(line)))


def _agent(task: str, spawns: list[dict[str, Any]]) -> str:
    """The spawn whose prompt the child was given; our own heading tells two with the same prompt apart."""

    def likeness(spawn: dict[str, Any]) -> tuple[bool, bool, int]:
        prompt = text(spawn, "prompt")
        return prompt in task, f"# kload: agent {text(spawn, 'agent_name')}\n" in task, len(prompt)

    return text(max((mapping(call, "args") for call in spawns), key=likeness, default={}), "agent_name")
