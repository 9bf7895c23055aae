"""OpenCode: what the plugin in assets/opencode reports, as events, and our replies for it to apply.

A payload has `protocol`, `event`, `cwd` and, but for `config`, `session`, `child` and `agent`. Projects
commit the plugin, so an older copy may call a newer kload: fields are only ever added.
"""

from __future__ import annotations

from kload import model
from kload.hosts import frames
from kload.hosts.opencode.profile import MESSAGE, PROFILE, SYSTEM
from kload.hosts.payload import folder, text, texts
from kload.model import Event, HookCall, Reply
from kload.profile import Channel
from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "answer", "decode", "encode"]

_STARTS = {"new": "new", "resumed": "resumed", "compacted": "compacted", "pruned": "pruned"}
_ENDINGS = {"compacting": "before compaction", "idle": "stop", "end": "end"}


def answer(payload: dict[str, Any]) -> str:
    if text(payload, "event") not in ("config", "loaded_skills"):
        return ""
    from kload.hosts.opencode import questions

    return fastjson.dumps(questions.answer(payload))


def decode(payload: dict[str, Any], event: str) -> HookCall | None:
    name, cwd = text(payload, "event"), folder(payload, "cwd")
    events, channels, later = _moment(name, payload, cwd)
    if cause := _STARTS.get(text(payload, "start")):
        events = (Event("start", cause=cause), *events)
    if not events:
        return None
    return HookCall(
        events,
        session=text(payload, "session"),
        cwd=cwd,
        agent_id=text(payload, "child"),
        agent=text(payload, "agent"),
        channels=channels,
        later=later,
        transcript=_transcript(text(payload, "child", "session")),
        call=payload.get("args"),
        intact=frames.intact(texts(payload, "kept")),
        payload=payload,
    )


def _moment(
    name: str, payload: dict[str, Any], cwd: str
) -> tuple[tuple[Event, ...], tuple[Channel, ...], Channel | None]:
    if name == "prompt":
        return _prompt(payload, cwd), (SYSTEM, MESSAGE), None
    if name == "request":
        return (Event("batch end"),), (SYSTEM,), None
    if name in ("before", "after"):
        from kload.hosts.opencode import tools

        return (tools.before if name == "before" else tools.after)(payload, cwd)
    return ((Event(_ENDINGS[name]),) if name in _ENDINGS else ()), (), None


def _prompt(payload: dict[str, Any], cwd: str) -> tuple[Event, ...]:
    attached: tuple[model.Touch, ...] = ()
    if paths := texts(payload, "files"):
        from kload.hosts.touches import of_file

        attached = tuple(touch for path in paths for touch in of_file(path, "mention", cwd))
    prompt = Event("prompt", text=text(payload, "text"), touches=attached)
    command = text(payload, "command")
    return (Event("skill", name=command, cause="prompt"), prompt) if command else (prompt,)


def _transcript(session: str) -> str:
    """Sessions are rows of one database, so this names a session as if the database were a folder."""
    from kload.project import folders

    return folders.expand(f"{{opencode-data}}/opencode.db/{session}", "/") if session.isidentifier() else ""


def encode(firing: HookCall, reply: Reply) -> str:
    output = {
        "append": reply.append,
        "deny": reply.deny,
        "standing": reply.standing,
        "report": reply.report,
        "mark": f" · kload {reply.loaded}/{reply.total}" if reply.total else "",
    }
    said = {key: value for key, value in output.items() if value}
    return fastjson.dumps(said) if said else ""
