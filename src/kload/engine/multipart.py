"""How the several commands of one event share one reply, where a host takes only so much from each.

Each command takes the context's lock. The first plans, and queues the parts in the outbox; each then prints
the next one. No command owns a part, so losing a command costs nothing while there is an extra one.

Most events need one command or none. So a command first tests a marker file in the shell, and starts no
Python if an earlier event has found that it is not needed. With no marker it runs. Should a marker prove
wrong, what is due goes with the context's next event.

Nothing announces a session's start or a typed skill. There the extra commands wait, in the shell, for the
first one's verdict on their own payload.
"""

from __future__ import annotations

import os
import sys
import time

from kload.engine.ledger import Entry
from kload.model import Spawn
from kload.record import Record
from kload.store import files, session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from kload.model import HookCall, Reply

SAME_EVENT_SECONDS = 30
COARSEST_CLOCK_SECONDS = 2  # of any disk; a marker that is compared with files is dated back by this
_REMEMBERED_EVENTS = 24
_ORDER_WAIT_SECONDS = 0.1

# Installed commands test these names, so they never change.
DUE = ".due"  # beside a context's state: it has parts queued, or waits for the end of a batch
PROMPT_NEEDS_ONE = "prompt.calm"  # one command will do for the next prompt
SPAWN_NEEDS_ONE = "spawn.calm"  # and for the subagents now starting
SPAWN_NEEDS_NONE = "spawn.silent"  # one of which needs none
RESULT_NEEDS_NONE = "result.silent"  # none of the running tool calls is a search or a required command
WORK = "work.json"  # what the session has written and run; without it, no rule waits for a stop
VERDICT = "verdict"  # "done" or "more", a space, the host's process id, a colon, and how the payload begins
NO_FILES = "no-files.sh"  # succeeds for as long as no tool call can have anything due: see `no_files.py`
HAS_FILES = "has-files"
STEP_NEEDS_NONE = "step.silent"  # unless empty: nothing is due up to and with the next request
_BLOCKED = ".veto"  # after a marker's name: while such a file exists, the marker may not be set
_BLOCK_SECONDS = 600  # a subagent in the background may still be searching, or about to start


class Part(Record, nested={"entries": Entry}):
    text: str
    entries: tuple[Entry, ...] = ()  # whoever prints a document's last part records it as sent


class Command(Record):
    """One hook process, among those of its event."""

    payload: str  # a checksum, which all of them share
    slot: str  # its own `--slot`
    time: float

    def is_sibling_of(self, other: Command) -> bool:
        return self.payload == other.payload and abs(self.time - other.time) <= SAME_EVENT_SECONDS


class PlannedEvent(Record):
    time: float
    slots: tuple[str, ...]  # of the commands that have run


class Outbox(Record, nested={"parts": Part, "planned": PlannedEvent}):
    parts: tuple[Part, ...] = ()
    planned: Mapping[str, PlannedEvent] = {}  # by payload
    printer: int = 0  # the process group that printed the last part, while more are to come

    def has_planned(self, command: Command) -> bool:
        """Whether a sibling has planned this event. Equal payloads do recur, but a slot runs once in each."""
        event = self.planned.get(command.payload)
        if event is None or command.slot in event.slots:
            return False
        return abs(command.time - event.time) <= SAME_EVENT_SECONDS

    def joined_by(self, command: Command) -> Outbox:
        event = self.planned[command.payload]
        joined = event.replace(slots=(*event.slots, command.slot))
        return self.replace(planned={**self.planned, command.payload: joined})

    def planned_by(self, command: Command) -> Outbox:
        others = [(payload, event) for payload, event in self.planned.items() if payload != command.payload]
        planned = dict(others[-_REMEMBERED_EVENTS:])
        planned[command.payload] = PlannedEvent(command.time, (command.slot,))
        return self.replace(planned=planned)

    def may_print(self, call: HookCall, reply: Reply) -> bool:
        append, deny = call.channel("append"), call.channel("deny")
        if not self.parts or append is None or call.event(Spawn):
            return False
        if append.measure(self.parts[0].text) > append.capacity:
            return False  # left by a command that was killed, at an event with more room
        if reply.deny and deny and deny.drops_appended:
            return False
        if reply.deny and deny and deny.parts > 1:
            return False  # the denial is this command's part
        # Printed here, a first part would lose its place among those that the batch's end prints.
        return len(self.parts) == 1 or not append.relayed

    def after_printing(self) -> Outbox:
        """Waits for the last printer to end first, since hosts join parts in the order that commands end."""
        printer = 0
        if sys.platform != "win32":
            _await_end_of(self.printer)
            printer = os.getpgrp() if len(self.parts) > 1 else 0
        return self.replace(parts=self.parts[1:], printer=printer)


if sys.platform != "win32":

    def _await_end_of(group: int) -> None:
        """The host starts each command's shell as the leader of a process group."""
        give_up = time.monotonic() + _ORDER_WAIT_SECONDS
        while group not in (0, os.getpgrp()) and time.monotonic() < give_up:
            try:
                os.kill(group, 0)
            except OSError:
                return
            time.sleep(0.001)


class Markers:
    """Those of one session."""

    def __init__(self, host: str, session: str) -> None:
        self._folder = session_path(host, session)

    def is_set(self, marker: str) -> bool:
        return os.path.exists(os.path.join(self._folder, marker))

    def expect_prompt(self, *, one_will_do: bool) -> None:
        """Also withdraws the others, so that a launch which nothing announces finds every command awake."""
        files.set_marker(os.path.join(self._folder, PROMPT_NEEDS_ONE), one_will_do)
        for name in os.listdir(self._folder):
            path = os.path.join(self._folder, name)
            is_marker = name in (SPAWN_NEEDS_ONE, SPAWN_NEEDS_NONE, RESULT_NEEDS_NONE)
            if is_marker or (_BLOCKED in name and _has_lapsed(path)):
                files.remove(path)

    def expect_spawn(self, parts: int) -> None:
        self._set_or_block(SPAWN_NEEDS_ONE, parts <= 1)
        self._set_or_block(SPAWN_NEEDS_NONE, parts == 0)

    def expect_result(self, call: str, *, matters: bool) -> None:
        self._set_or_block(RESULT_NEEDS_NONE, not matters, call)

    def got_result(self, call: str) -> None:
        files.remove(os.path.join(self._folder, RESULT_NEEDS_NONE + _BLOCKED + call))

    def give_verdict(self, subject: bytes, *, more: bool) -> None:
        verdict = b"more " if more else b"done "
        files.write_atomic(os.path.join(self._folder, VERDICT), verdict + subject + b"\n")

    def has_files(self) -> None:
        """For the rest of the session, no tool call is skipped for want of files."""
        files.set_marker(os.path.join(self._folder, HAS_FILES), True)
        files.remove(os.path.join(self._folder, NO_FILES))

    def wake_all(self, context_path: str) -> None:
        """After an event that gave up, the next one may need every command."""
        for marker in (PROMPT_NEEDS_ONE, NO_FILES, STEP_NEEDS_NONE):
            files.remove(os.path.join(self._folder, marker))
        files.set_marker(context_path + DUE, True)

    def _set_or_block(self, marker: str, is_safe: bool, blocker: str = "") -> None:
        """Setting comes before the search for blocks, so that a parallel call cannot undo a block."""
        path = os.path.join(self._folder, marker)
        if is_safe:
            files.set_marker(path, True)
        else:
            files.write_atomic(path + _BLOCKED + blocker, b"")
        if any(name.startswith(marker + _BLOCKED) for name in os.listdir(self._folder)):
            files.remove(path)


def quoted(text: str) -> str:
    """For a marker that is a script. `shlex` would load `re`."""
    return "'" + text.replace("'", "'\\''") + "'"


def _has_lapsed(block: str) -> bool:
    try:
        return time.time() - os.path.getmtime(block) > _BLOCK_SECONDS
    except OSError:
        return False
