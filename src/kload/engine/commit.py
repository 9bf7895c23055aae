"""Making a decision happen: the reply, the state and the ledger."""

from __future__ import annotations

import os
import time

from kload import engine as pipeline
from kload import errorlog
from kload.engine import context, ledger, outbox, spares, unfinished
from kload.model import Reply
from kload.store import activity, files
from kload.store.digest import checksum
from kload.store.lock import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from kload.engine.context import ContextState
    from kload.engine.deciding import Decision
    from kload.model import HookCall
    from kload.project import Project

LOCK_WAIT_SECONDS = 5


class Command:
    """One hook process: which of its event's commands it is, and how it speaks."""

    __slots__ = ("slot", "payload", "speak", "restart_deadline", "in_progress", "spoke")

    def __init__(
        self,
        slot: str,
        payload: str,
        speak: Callable[[Reply], None],
        restart_deadline: Callable[[], None],
        in_progress: unfinished.InProgress,
    ) -> None:
        self.slot = slot
        self.payload = payload  # its checksum
        self.in_progress = in_progress
        self.speak = speak
        self.restart_deadline = restart_deadline
        self.spoke = False


def run(firing: HookCall, project: Project, command: Command) -> None:
    """Holds the context's lock until the process ends, which keeps its parts in order."""
    path = context.path_of(project.profile.name, firing.session, firing.agent_id)
    if firing.session:
        try:
            Lock(path + ".lock", LOCK_WAIT_SECONDS).__enter__()
            command.restart_deadline()
            _with_state(path, firing, project, command)
            return
        except OSError as error:
            errorlog.note("state", error)
    if not command.spoke:
        from kload.engine import stateless

        command.restart_deadline()
        command.speak(stateless.reply(context.read(path), firing, project, command.slot))


def while_off(firing: HookCall, project: Project) -> None:
    """A loss must not pass unseen, or `kload on` would find a context that seems to have it all."""
    start = firing.event("start")
    path = context.path_of(project.profile.name, firing.session, firing.agent_id)
    if start and os.path.exists(path + ".json"):
        with Lock(path + ".lock", LOCK_WAIT_SECONDS):
            state = context.read(path)
            state.start(start.cause, firing.intact)
            state.known = False
            context.write(path, state)


def _with_state(path: str, firing: HookCall, project: Project, command: Command) -> None:
    """The new state is written before the reply and takes effect after it.

    So nothing is said that cannot be remembered, and a crash repeats a part rather than loses it.
    """
    if missed := unfinished.of_context(project.profile.name, firing.session, firing.agent_id):
        from kload.engine import making_good

        making_good.catch_up(missed, path, firing, project, _decide)
    state = context.read(path)
    reply, changed = Reply(), True
    records: list[dict[str, Any]] = []
    if not outbox.joins_firing(state, command.payload, command.slot, time.time()):
        before = state.stored
        state, decision = _decide(state, firing, project)
        reply, records = decision.reply, decision.records
        if state.notices and firing.channels:
            reply.report = "\n".join(filter(None, (*state.notices, reply.report)))
            state.notices = []
        # A sibling that found no record of this firing would plan it again.
        changed = bool(state.outbox or reply.report or reply.deny or decision.child) or state.dump() != before
        if changed:
            outbox.open_firing(state, command.payload, command.slot, time.time())
    if outbox.may_print(state, firing, reply):
        outbox.await_turn(state)
        part = state.outbox.pop(0)
        reply.append, records = part["text"], records + part["records"]
    reply.standing = state.standing
    if changed:
        context.stage(path, state)
    command.spoke = True
    command.speak(reply)
    if changed:
        context.publish(path)
    command.in_progress.finish()
    files.set_marker(path + spares.DUE, bool(state.outbox or state.guard or state.unconfirmed))
    ledger.append(project.root, records)
    if any(r["event"] == ledger.ADOPTION or any(map(_needs_proof, r["documents"])) for r in records):
        files.set_marker(path + context.UNPROVEN, True)
    activity.note_firing(project.root, project.profile.name, firing.session)


def _decide(state: ContextState, firing: HookCall, project: Project) -> tuple[ContextState, Decision]:
    host = project.profile.name
    records: list[dict[str, Any]] = []
    if state.unconfirmed or (not state.known and not state.wanted and (firing.agent_id or firing.agent)):
        from kload.engine import children

        state, records = children.catch_up(state, firing, project)
    only_starts = [(event.kind, event.cause) for event in firing.events] == [("start", "new")]
    if state.known and firing.agent_id and only_starts:
        firing.channels = ()  # a subagent that is continued starts again, but gets no new text that way
    needs_main = firing.agent_id and (project["trigger"] == "explicit" or firing.event("spawn"))
    main = context.read(context.path_of(host, firing.session)) if needs_main else state
    decision = pipeline.decide(firing, state, main, project)
    decision.records[:0] = records
    if (tool := firing.events[0]).cause in ("search", "no search"):
        call = checksum(repr(firing.call))
        if tool.kind == "before tool":
            spares.expect_result(host, firing.session, call, matters=tool.cause == "search")
        else:
            spares.got_result(host, firing.session, call)
    if project.problems or not all(e.kind in ("before tool", "after tool") for e in firing.events):
        from kload.engine import sharing

        sharing.leave(decision, firing)
    return state, decision


def _needs_proof(entry: dict[str, Any]) -> bool:
    return bool(entry["parts"]) and not entry.get("fleeting")
