"""OpenCode: what the plugin in assets/opencode reports, as events, and our replies for it to apply.

A payload has `protocol`, `event`, `cwd` and, but for `config`, `session`, `child` and `agent`. Projects
commit the plugin, so an older copy may call a newer kload: fields are only ever added.
"""

from __future__ import annotations

import os

from kload import hosts
from kload.hosts import Moment, folder, frames, mapping, text, texts
from kload.hosts.opencode.profile import (
    DENIAL,
    KNOWN,
    MCP_RESULT_BYTES,
    MCP_RESULT_LINES,
    MESSAGE,
    PROFILE,
    RESULT,
    SEARCHERS,
    STOP,
    SYSTEM,
    WRITERS,
)
from kload.model import (
    AfterTool,
    BatchEnd,
    BeforeCompaction,
    BeforeTool,
    End,
    Event,
    HookCall,
    HostsCopy,
    Prompt,
    Reply,
    SkillLoad,
    Spawn,
    Start,
    Stop,
    Touch,
)
from kload.project import folders
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts import Payload
    from kload.model import Channel, StartCause, Tool


__all__ = ["PROFILE", "answer", "decode", "encode"]

_STARTS: dict[str, StartCause] = {
    "new": "new",
    "resumed": "resumed",
    "compacted": "compacted",
    "pruned": "pruned",
}


def answer(payload: Payload) -> str:
    if text(payload, "event") not in ("plugin", "config", "loaded_skills"):
        return ""

    from kload.hosts.opencode import questions

    return jsontext.dumps(questions.answer(payload))


def decode(payload: Payload, event: str) -> HookCall | None:
    name, cwd = text(payload, "event"), folder(payload, "cwd")
    moment = _moment(name, payload, cwd)
    events = moment.events
    cause = _STARTS.get(text(payload, "start"))
    if cause:
        events = (Start(cause=cause), *events)
    if not events:
        return None
    return HookCall(
        events,
        session=text(payload, "session"),
        cwd=cwd,
        agent_id=text(payload, "child"),
        agent=text(payload, "agent"),
        channels=moment.channels,
        later=moment.later,
        transcript=_transcript(text(payload, "child", "session")),
        arguments=payload.get("args"),
        intact=frames.intact(texts(payload, "kept")),
        payload=payload,
        hosts_copy=_hosts_copy(payload),
    )


def _hosts_copy(payload: Payload) -> HostsCopy | None:
    """The host reads skills once, at start-up, which is also when the plugin registers our agents."""
    milliseconds = payload.get("started")
    if not isinstance(milliseconds, (int, float)):
        return None
    time = milliseconds / 1_000
    return HostsCopy(agent_read_at=time if payload.get("registered") is True else 0, skills_read_at=time)


def _moment(name: str, payload: Payload, cwd: str) -> Moment:
    if name == "prompt":
        return Moment(_prompt(payload, cwd), (SYSTEM, MESSAGE))
    if name == "request":
        return Moment((BatchEnd(),), (SYSTEM,))
    if name in ("before", "after"):
        return _before_tool(payload, cwd) if name == "before" else _after_tool(payload, cwd)
    if name == "stop":  # unlike "idle", which is for chores, it never follows an error or an interruption
        continued = payload.get("continued") is True
        return Moment((Stop(continued=continued),), () if continued else (STOP,))
    endings = {"compacting": BeforeCompaction(), "idle": Stop(), "end": End()}
    return Moment((endings[name],) if name in endings else ())


def _prompt(payload: Payload, cwd: str) -> tuple[Event, ...]:
    attached: tuple[Touch, ...] = ()
    for path in texts(payload, "files"):
        attached += hosts.touches.of_file(path, "mention", cwd)
    prompt = Prompt(text=text(payload, "text"), touches=attached)
    command = text(payload, "command")
    return (SkillLoad(name=command, typed=True), prompt) if command else (prompt,)


def _transcript(session: str) -> str:
    """Sessions are rows of one database, so this names a session as if the database were a folder."""
    return folders.expand(f"{{opencode-data}}/opencode.db/{session}", "/") if session.isidentifier() else ""


def encode(call: HookCall, reply: Reply) -> str:
    output = {
        "append": reply.append,
        "deny": reply.deny,
        "standing": reply.standing,
        "report": reply.report,
        "mark": f" · kload {reply.loaded}/{reply.total}" if reply.total else "",
    }
    said = {key: value for key, value in output.items() if value}
    return jsontext.dumps(said) if said else ""


# Tool calls


_FILE_TOOLS: dict[str, Tool] = {"read": "read", "write": "create", "edit": "edit", "multiedit": "edit"}
_CUT_MARGIN = 10
_SHORT_LINE_BYTES = 8


def _before_tool(payload: Payload, cwd: str) -> Moment:
    tool, arguments = text(payload, "tool"), mapping(payload, "args")
    if tool == "bash":
        shell = hosts.shell.before(text(arguments, "command"), _shell_folder(arguments, cwd))
        return Moment((shell,), (DENIAL,), later=RESULT)
    if tool != "task":
        return Moment((BeforeTool(touches=_touched(tool, arguments, cwd)),), (DENIAL,), later=RESULT)
    if text(arguments, "task_id"):
        return Moment(())  # a child that carries on has its knowledge
    spawn = Spawn(agent=text(arguments, "subagent_type"), text=text(arguments, "prompt"))
    return Moment((spawn,), later=SYSTEM)


def _after_tool(payload: Payload, cwd: str) -> Moment:
    tool, arguments, output = text(payload, "tool"), mapping(payload, "args"), text(payload, "output")
    events: list[Event] = [AfterTool()]
    if tool == "skill":
        # The host's own choice of folder settles which of two skills with one name is meant.
        file = os.path.join(text(payload, "dir"), "SKILL.md")
        named = file if os.path.isabs(file) and os.path.isfile(file) else text(arguments, "name")
        events.insert(0, SkillLoad(name=named))
    elif tool == "bash":
        failed = payload.get("exit", 0) != 0  # null after a timeout; an older plugin does not tell
        script = text(arguments, "command")
        events = [hosts.shell.after(script, output, _shell_folder(arguments, cwd), failed=failed)]
    elif tool in WRITERS or tool not in KNOWN:
        # Again, for where no state can be kept between the two moments.
        events = [AfterTool(touches=_touched(tool, arguments, cwd))]
    else:
        done = hosts.touches.after_search(output, cwd) if tool in SEARCHERS else events[0]
        events = [BeforeTool(touches=_touched(tool, arguments, cwd)), done]
    if payload.get("uncut") is True:
        return Moment(tuple(events), (_before_cut(output), SYSTEM), later=SYSTEM)
    return Moment(tuple(events), (RESULT, SYSTEM))


def _before_cut(output: str) -> Channel:
    """With the room that is left beside this output, for a text whose lines are not unusually short."""
    lines_left = MCP_RESULT_LINES - output.count("\n") - _CUT_MARGIN
    bytes_left = MCP_RESULT_BYTES - RESULT.measure(output) - _CUT_MARGIN
    return RESULT.replace(capacity=max(0, min(bytes_left, lines_left * _SHORT_LINE_BYTES)))


def _touched(tool: str, arguments: Payload, cwd: str) -> tuple[Touch, ...]:
    if tool in _FILE_TOOLS:
        return hosts.touches.of_file(
            text(arguments, "filePath"), _FILE_TOOLS[tool], cwd, _new_text(arguments)
        )
    if tool == "apply_patch":
        return hosts.touches.of_patch(text(arguments, "patchText"), cwd)
    if tool in SEARCHERS:
        pattern = text(arguments, "pattern" if tool == "glob" else "include")
        return hosts.touches.of_search(text(arguments, "path"), pattern, cwd)
    return () if tool in KNOWN else hosts.other_tools.touched(tool, arguments, cwd)


def _new_text(arguments: Payload) -> str:
    edits = arguments.get("edits")
    if isinstance(edits, list):
        return "\n".join(text(edit, "newString") for edit in edits if isinstance(edit, dict))
    return text(arguments, "content", "newString")


def _shell_folder(arguments: Payload, cwd: str) -> str:
    return hosts.touches.absolute(text(arguments, "workdir"), cwd)
