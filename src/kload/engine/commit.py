"""Making a response happen: the lock, the stored context, the printed part and the ledger.

Of an event's several commands only the first plans, so only that one reads the project and loads `respond`.
"""

from __future__ import annotations

import os

from kload import errorlog
from kload.engine import context as contexts
from kload.engine import ledger, multipart, unfinished
from kload.model import Reply, Start
from kload.store import files
from kload.store.files import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    from kload.engine.context import Context
    from kload.engine.ledger import Entry
    from kload.engine.multipart import Command
    from kload.engine.unfinished import InProgress
    from kload.model import HookCall
    from kload.project import Project

    class Process(Protocol):
        """The running hook command."""

        has_spoken: bool

        def project(self, call: HookCall) -> Project: ...

        def speak(self, call: HookCall, reply: Reply) -> None: ...

        def restart_deadline(self) -> None: ...

        def conclude(self, call: HookCall, context: Context) -> None: ...


LOCK_WAIT_SECONDS = 5


def run(host: str, call: HookCall, in_progress: InProgress, process: Process) -> None:
    """Holds the context's lock until the process ends, which keeps the parts of a reply in order."""
    path = contexts.path_of(host, call.session, call.agent_id)
    if call.session:
        try:
            Lock(path + ".lock", LOCK_WAIT_SECONDS).__enter__()
            process.restart_deadline()
            _with_state(host, path, call, in_progress.command, process)
            in_progress.finish()
            return
        except OSError as error:
            errorlog.note("state", error)
        except BaseException:
            multipart.Markers(host, call.session).wake_all(path)
            raise
    process.restart_deadline()
    if not process.has_spoken and not process.project(call).off:
        from kload.engine import respond

        slot = in_progress.command.slot
        process.speak(call, respond.without_state(call, contexts.read(path), process.project(call), slot))


def _with_state(host: str, path: str, call: HookCall, command: Command, process: Process) -> None:
    """The new context is written before the reply and takes effect after it.

    So nothing is said that cannot be remembered, and a crash repeats a part rather than loses it.
    """
    stored = contexts.read(path)
    entries: list[Entry] = []
    if stored.outbox.has_planned(command):
        context, reply = stored.with_outbox(stored.outbox.joined_by(command)), Reply()
    elif process.project(call).off:
        _note_loss(path, call, stored)
        process.conclude(call, contexts.Context())
        return
    else:
        stored = _made_good(path, call, stored, command, process.project(call))
        context, reply, entries = _planned(call, stored, command, process.project(call))
        project = process.project(call)
        ledger.note_call(project.first_root, host, call.session, project.root)
    if context.outbox.may_print(call, reply):
        part = context.outbox.parts[0]
        context = context.with_outbox(context.outbox.after_printing())
        reply = reply.replace(append=part.text)
        entries += part.entries
        if call.carrier:
            context = context.carried_by(call.carrier, part)

    has_changed = context != stored
    if has_changed:
        contexts.stage(path, context)
    process.speak(call, reply.replace(standing=context.standing))
    if has_changed:
        contexts.publish(path)
    files.set_marker(path + multipart.DUE, context.awaits_batch_end)
    if entries:
        _record(entries, path, process.project(call))
    process.conclude(call, context)


def _planned(
    call: HookCall, stored: Context, command: Command, project: Project
) -> tuple[Context, Reply, list[Entry]]:
    from kload.engine import respond

    response = respond.respond(call, stored, project)
    context, reply = response.context, response.reply
    # A sibling that found no record of this event would plan it again, and say these things twice.
    has_siblings = any(channel.parts > 1 and not channel.relayed for channel in call.channels)
    if (
        has_siblings
        or context != stored
        or context.outbox.parts
        or reply.report
        or reply.deny
        or response.launch
    ):
        context = context.with_outbox(context.outbox.planned_by(command))
    return context, reply, list(response.entries)


def _record(entries: Sequence[Entry], path: str, project: Project) -> None:
    ledger.append(project.first_root, entries)
    for entry in entries:
        lasting = [item for item in entry.documents if not item.fleeting]
        if entry.event == "adoption" or any(item.parts or item.status == "native" for item in lasting):
            files.set_marker(path + contexts.UNPROVEN, True)


def _made_good(path: str, call: HookCall, context: Context, command: Command, project: Project) -> Context:
    """With the events on which earlier commands gave up."""
    seen = [command]  # what a sibling of the running command left is about to be planned anyway
    for missed in unfinished.of_context(project.profile.name, call.session, call.agent_id):
        is_seen = any(missed.command.is_sibling_of(each) for each in seen)
        if not is_seen and not context.outbox.has_planned(missed.command):
            from kload.engine import respond

            response = respond.after_missed(missed, context, call, project)
            context = response.context
            contexts.write(path, context)
            _record(response.entries, path, project)
            seen.append(missed.command)
        files.remove(missed.path)
    return context


def _note_loss(path: str, call: HookCall, context: Context) -> None:
    """Record a compaction even while kload is off, so that `kload on` sends again what was lost."""
    start = call.event(Start)
    if start and os.path.exists(path + ".json"):
        contexts.write(path, context.after_start(start.cause, call.intact).awaiting_start())
