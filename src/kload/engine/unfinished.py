"""Events that a hook command began and did not finish, so that a later command can make them good.

A command writes its events down before any slow work, and deletes the file when it is done. It holds a lock
on the file meanwhile, so a file that nobody holds is one whose command gave up or was killed.
"""

from __future__ import annotations

import os
import time

from kload.engine.multipart import Command
from kload.model import Event, Start
from kload.record import Record
from kload.store import files, jsontext, safe_name, session_path
from kload.store.files import Lock
from kload.store.text import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import EventKind, HookCall

VERSION = 1
_FOLDER = "unfinished"
_MAX_BYTES = 1 << 26
_MOMENTS: dict[EventKind, str] = {
    "prompt": "at a prompt",
    "spawn": "at a subagent's launch",
    "skill": "when a skill was loaded",
    "before tool": "at a tool call",
    "after tool": "at a tool's result",
    "stop": "at the end of a turn",
}


class Unfinished(Record):
    path: str
    command: Command
    events: tuple[Event, ...]
    agent: str
    intact: tuple[str, ...]
    tries: int  # at making it good, each of which adds an empty line to the file

    def count_try(self) -> None:
        with open(self.path, "ab") as file:
            file.write(b"\n")

    @property
    def moment(self) -> str:
        """Such as "at a prompt"."""
        causes = [event.cause for event in self.events if isinstance(event, Start)]
        if causes:
            return "at the start after a compaction" if "compacted" in causes else "at a start"
        return _MOMENTS.get(self.events[0].kind, "between two requests")


class InProgress:
    """The file of the running command. Where none can be written, the command goes on without."""

    def __init__(self, host: str, call: HookCall, payload: bytearray, slot: str) -> None:
        # Stripped, since a command that has read its payload in the shell passes it on with a line break.
        self.command = Command(checksum(bytes(payload).strip()), slot, time.time())
        name = f"{_prefix(call.agent_id)}{time.time_ns()}-{os.getpid()}"
        self._lock = Lock(session_path(host, call.session, _FOLDER, name), 1)
        if not call.session:
            return
        fields = {
            "version": VERSION,
            "command": self.command.as_fields(),
            "events": [_stored(event) for event in call.events],
            "agent": call.agent,
            "intact": list(call.intact),
        }
        try:
            self._lock.__enter__()
            files.write_all(self._lock.descriptor, jsontext.dumps(fields).encode())
        except OSError:
            self.finish()

    def finish(self) -> None:
        if os.name == "nt":
            self._lock.__exit__()  # Windows deletes no open file
        files.remove(self._lock.path)


def _stored(event: Event) -> dict[str, object]:
    """Without the text of its writes: a later command finds that in the files themselves."""
    touches = tuple(touch.replace(text="") if touch.text else touch for touch in event.touches)
    return {"kind": event.kind, **event.replace(touches=touches).as_fields()}


def _prefix(agent_id: str) -> str:
    return f"agent-{safe_name(agent_id)}." if agent_id else "main."


def start_of_paths(host: str, session: str) -> str:
    """How the path of each of the main thread's files begins, for a test in the shell."""
    return session_path(host, session, _FOLDER, _prefix(""))


def of_context(host: str, session: str, agent_id: str = "") -> list[Unfinished]:
    """Oldest first."""
    return _with_prefix(host, session, _prefix(agent_id))


def discard_texts(host: str, session: str) -> None:
    """An ended session keeps no prompt or command on disk. A loss still counts, should it be resumed."""
    for each in _with_prefix(host, session, ""):
        if not all(isinstance(event, Start) for event in each.events):
            starts = [event for event in each.events if isinstance(event, Start)]
            fields = jsontext.loads(files.read_stamped(each.path, _MAX_BYTES)[0].decode())
            fields["events"] = [_stored(event) for event in starts]
            files.write_atomic(each.path, jsontext.dumps(fields).encode())
            if not starts:
                files.remove(each.path)


def _with_prefix(host: str, session: str, prefix: str) -> list[Unfinished]:
    """A damaged file is deleted."""
    folder = session_path(host, session, _FOLDER)
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    found = []
    for name in names:
        if not name.startswith(prefix):
            continue
        path = os.path.join(folder, name)
        try:
            with Lock(path, 0):
                pass
            found.append(_parsed(path, files.read_stamped(path, _MAX_BYTES)[0]))
        except OSError:
            continue  # its command is still running
        except (ValueError, KeyError, TypeError, AttributeError):
            files.remove(path)
    return found


def _parsed(path: str, content: bytes) -> Unfinished:
    fields = jsontext.loads(content.decode())
    if fields["version"] != VERSION or not fields["events"]:
        raise ValueError("not usable")
    kinds = {kind.kind: kind for kind in Event.__subclasses__()}
    return Unfinished(
        path,
        Command(**{name: fields["command"][name] for name in ("payload", "slot", "time")}),
        tuple(kinds[event["kind"]].from_fields(event) for event in fields["events"]),
        fields["agent"],
        tuple(fields["intact"]),
        tries=content.count(b"\n"),
    )
