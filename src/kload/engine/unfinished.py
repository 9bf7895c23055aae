"""Events that a hook command began and did not finish, so that a later command can make them good.

A command writes its events down before any slow work, and deletes the file when it is done. It holds a lock
on the file meanwhile, so a file that nobody holds is one whose command gave up or was killed.
"""

from __future__ import annotations

import os
import time

from kload.model import Event, HookCall, Touch
from kload.store import fastjson, files
from kload.store.lock import Lock
from kload.store.places import safe_name, session_path

VERSION = 1
_MAX_BYTES = 1 << 26


class Unfinished:
    """The events of one command that never finished."""

    __slots__ = ("path", "time", "payload", "slot", "events", "agent", "intact", "tries")

    def __init__(self, path: str, content: bytes) -> None:
        """Raises ValueError, KeyError or TypeError where the file is damaged."""
        record = fastjson.loads(content.decode())
        if record["version"] != VERSION:
            raise ValueError("another version")
        self.path = path
        self.time = float(record["time"])
        self.payload = str(record["payload"])
        self.slot = str(record["slot"])
        self.agent = str(record["agent"])
        self.intact = list(record["intact"])
        self.tries = content.count(b"\n")
        events = []
        for fields in record["events"]:
            touches = tuple(Touch(**touch) for touch in fields.pop("touches"))
            events.append(Event(**fields, touches=touches))
        self.events = tuple(events)

    def count_try(self) -> None:
        with open(self.path, "ab") as file:
            file.write(b"\n")


class InProgress:
    """The file of the running command. Where none can be written, the command goes on without."""

    __slots__ = ("_lock",)

    def __init__(self, host: str, firing: HookCall, payload: str, slot: str) -> None:
        name = f"{_prefix(firing.agent_id)}{time.time_ns()}-{os.getpid()}"
        self._lock = Lock(session_path(host, firing.session, "unfinished", name), 1)
        if not firing.session:
            return
        record = {
            "version": VERSION,
            "time": time.time(),
            "payload": payload,
            "slot": slot,
            "agent": firing.agent,
            "intact": list(firing.intact),
            "events": [_fields(event) for event in firing.events],
        }
        try:
            self._lock.__enter__()
            files.write_all(self._lock.descriptor, fastjson.dumps(record).encode())
        except OSError:
            self.finish()

    def finish(self) -> None:
        if os.name == "nt":
            self._lock.__exit__()  # Windows deletes no open file
        files.remove(self._lock.path)


def _prefix(agent_id: str) -> str:
    return f"agent-{safe_name(agent_id)}." if agent_id else "main."


def _fields(event: Event) -> dict[str, object]:
    fields = {name: getattr(event, name) for name in Event.__slots__}
    fields["touches"] = [{"path": t.path, "how": t.how, "tool": t.tool} for t in event.touches]
    return fields


def of_context(host: str, session: str, agent_id: str = "") -> list[Unfinished]:
    """Oldest first. A damaged file is deleted."""
    folder = session_path(host, session, "unfinished")
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    found = []
    for name in names:
        if not name.startswith(_prefix(agent_id)):
            continue
        path = os.path.join(folder, name)
        try:
            with Lock(path, 0):
                pass
            found.append(Unfinished(path, files.read_stamped(path, _MAX_BYTES)[0]))
        except OSError:
            continue  # its command is still running
        except (ValueError, KeyError, TypeError, AttributeError):
            files.remove(path)
    return found
