"""Making a decision happen: state first, then the reply, then the ledger."""

from __future__ import annotations

import os

from kload import model, pipeline
from kload.delivery import context, ledger, outbox, spares
from kload.delivery.context import ContextState
from kload.model import Channel, Reply
from kload.store import activity, files
from kload.store.digest import checksum
from kload.store.lock import Lock
from kload.store.places import session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from kload.model import Firing
    from kload.pipeline.deciding import Decision
    from kload.settings import Settings

LOCK_WAIT_SECONDS = 5
_HEADING_ALLOWANCE = 1_000


class Command:
    """One hook process: which of its event's commands it is, and how it speaks."""

    __slots__ = ("slot", "payload", "speak", "restart_deadline", "spoke")

    def __init__(
        self, slot: str, payload: bytes, speak: Callable[[Reply], None], restart_deadline: Callable[[], None]
    ) -> None:
        self.slot = slot
        self.payload = checksum(payload)
        self.speak = speak
        self.restart_deadline = restart_deadline
        self.spoke = False


def run(firing: Firing, settings: Settings, command: Command) -> None:
    """Holds the context's lock until the process ends, which keeps its parts in order."""
    path = context.path_of(settings.profile.name, firing.session, firing.agent_id)
    if firing.session:
        try:
            Lock(path + ".lock", LOCK_WAIT_SECONDS).__enter__()
            command.restart_deadline()
            _with_state(path, firing, settings, command)
            return
        except OSError as error:
            activity.note_error("state", error)
    if not command.spoke:
        command.restart_deadline()
        _without_state(path, firing, settings, command)


def _with_state(path: str, firing: Firing, settings: Settings, command: Command) -> None:
    state = context.read(path)
    reply, records, planned = Reply(), [], None
    if outbox.joins_firing(state, command.payload, command.slot):
        context.write(path, state)
    else:
        before = state.dump()
        if not state.known and (firing.agent_id or firing.agent):
            from kload.pipeline import children

            state = children.inheritance(firing, settings)
        if state.unconfirmed:
            from kload.pipeline import children

            records += children.confirm_rewrite(state, firing, settings.profile.name)
        planned = _decide(state, firing, settings)
        reply, records = planned.reply, records + planned.records
        _store(planned, firing, settings)
        if reply.report or reply.rewrite or planned.child or state.dump() != before:
            outbox.open_firing(state, command.payload, command.slot)
            context.write(path, state)
    append = None if firing.event(model.SPAWN) else firing.channel(model.APPEND)
    files.set_marker(path + spares.DUE, bool(state.outbox or state.guard))
    # A denial in parts is this command's part.
    if reply.deny and any(channel.kind == model.DENY and channel.parts > 1 for channel in firing.channels):
        append = None
    if append and (len(state.outbox) == 1 or (state.outbox and not append.relayed)):
        outbox.await_turn(state)
        part = state.outbox.pop(0)
        reply.append, records = part["text"], records + part["records"]
    reply.standing = state.standing
    command.spoke = True
    command.speak(reply)
    if reply.append:
        context.write(path, state)
        files.set_marker(path + spares.DUE, bool(state.outbox or state.guard))
    ledger.append(settings.root, records)
    if any(r["event"] == ledger.ADOPTION or any(map(_needs_proof, r["documents"])) for r in records):
        files.set_marker(path + context.UNPROVEN, True)
    if planned:
        activity.note_firing(settings.root, settings.profile.name, firing.session)


def _needs_proof(entry: dict[str, Any]) -> bool:
    return bool(entry["parts"]) and not entry.get("fleeting")


def _decide(state: ContextState, firing: Firing, settings: Settings) -> Decision:
    host = settings.profile.name
    needs_main = firing.agent_id and (settings["trigger"] == "explicit" or firing.event(model.SPAWN))
    main = context.read(context.path_of(host, firing.session)) if needs_main else state
    if (
        state.known
        and firing.agent_id
        and [(e.kind, e.cause) for e in firing.events] == [(model.START, model.NEW)]
    ):
        firing.channels = ()  # a subagent that is continued starts again, but gets no new text that way
    decision = pipeline.decide(firing, state, main, settings)
    if settings.problems and firing.channels:
        _report_problems(decision, session_path(host, firing.session, "told"))
    return decision


def _report_problems(decision: Decision, told_folder: str) -> None:
    """Each once in a session."""
    told = set(os.listdir(told_folder)) if os.path.isdir(told_folder) else set()
    keyed = {checksum(f"{p.file}:{p.line}:{p.message}"): p for p in decision.settings.problems}
    if news := {key: problem for key, problem in keyed.items() if key not in told}:
        from kload.delivery.report import of_problems

        shown = [decision.reply.report, of_problems(list(news.values()), decision.settings)]
        decision.reply.report = "\n\n".join(filter(None, shown))
        for key in news:
            files.set_marker(os.path.join(told_folder, key), True)


def _store(decision: Decision, firing: Firing, settings: Settings) -> None:
    """What the decision leaves for other contexts and for the spare commands."""
    host = settings.profile.name
    if decision.child:
        from kload.delivery import tickets

        tickets.leave(host, firing.family, decision.state.agent, decision.child)
    parted = next((channel for channel in settings.profile.channels if channel.parts > 1), None)
    if parted and decision.calm is not None:
        spares.expect_spawn(host, firing.session, calm=decision.calm)
    elif parted and not firing.agent_id and (firing.event(model.START) or firing.event(model.PROMPT)):
        # An edit may bring any file that the context has with the next prompt.
        sizes = [last["bytes"] for last in decision.state.settled.values() if last["status"] != model.NATIVE]
        likely = max([decision.scene.prompt_bytes, *sizes]) + _HEADING_ALLOWANCE
        spares.expect_prompt(
            host, firing.session, calm=likely <= parted.capacity and len(decision.state.outbox) < 2
        )


def _without_state(path: str, firing: Firing, settings: Settings, command: Command) -> None:
    """Each command plans alone and prints the part of its own number. No write is turned back."""
    state = context.read(path)
    state.known, state.outbox = True, []
    state.agent = state.agent or firing.agent
    firing.channels = tuple(_alone(channel) for channel in firing.channels if channel.kind != model.DENY)
    decision = pipeline.decide(firing, state, state, settings)
    number = int(command.slot[len(command.slot.rstrip("0123456789")) :] or 0)
    reply = decision.reply if number == 0 else Reply()
    reply.append = state.outbox[number]["text"] if number < len(state.outbox) else ""
    reply.standing = state.standing
    command.speak(reply)


def _alone(channel: Channel) -> Channel:
    if not channel.relayed:
        return channel
    return Channel(channel.name, channel.kind, channel.capacity, channel.unit, escapes=channel.escapes)
