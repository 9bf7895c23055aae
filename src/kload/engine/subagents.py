"""A launch, decided for a subagent that does not exist yet, and what that subagent then starts with.

No payload pairs a launch with its subagent. So the launch leaves a *hand-over*, a prepared context filed
under the agent's name, and the subagent's first event takes one.
"""

from __future__ import annotations

import os
import time

from kload import registry
from kload.declared import source as declared
from kload.engine import Decision, evidence, ledger
from kload.engine import context as contexts
from kload.engine.context import Context
from kload.engine.decide import decide
from kload.engine.multipart import Part
from kload.model import HookCall, SkillLoad, Spawn, Start
from kload.record import Record
from kload.store import files, safe_name, session_path
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from kload.engine.context import Rewrite
    from kload.engine.ledger import Entry
    from kload.model import Channel, Event
    from kload.project import Project

_SEVERAL_PARTS = 2  # all that matters is that one command will not do
VALID_SECONDS = 300  # a launch that was denied leaves a hand-over too
_THIS_TURN = "-turn"
_TAKEN = "-taken"
_MOST_LOOKS = 3  # events without a transcript, after which we repeat rather than omit
_FLUSH_SECONDS = 2  # a host writes its transcript in the background, and a quick model can get ahead of it
_DISPLACED = "the host did not use the rewritten task; another hook may have replaced it"


# The launch


class PlannedLaunch(Record):
    call: HookCall  # as the subagent would see its own start
    decision: Decision
    parts: int  # that the subagent's own start will need
    handover: Context | None = None


def plan_launch(
    call: HookCall, project: Project, named: Collection[str] | None = None
) -> PlannedLaunch | None:
    """None where the call launches nothing. The task is rewritten only where a start will not do."""
    spawn = call.event(Spawn)
    later = call.later
    events: tuple[Event, ...]
    if spawn:
        events = (Start(), spawn)
    else:
        skill = call.event(SkillLoad)
        agent = _agent_that_runs(skill, project) if skill else ""
        if skill is None or not agent:
            return None
        spawn = Spawn(agent=agent)
        events, later = (Start(), skill, spawn), later or project.profile.subagent_start
    child = HookCall(
        events, call.session, call.cwd, agent_id="spawn-" + os.urandom(4).hex(), agent=spawn.agent
    )
    rewrite = call.channel("rewrite")
    if not spawn.agent and not rewrite:
        return PlannedLaunch(child, Decision(Context()), _SEVERAL_PARTS)

    def by(channel: Channel | None) -> Decision:
        return decide(child.replace(channels=(channel,) if channel else ()), Context(), project, named)

    if later:
        at_start, via = by(later), project.config.inject_via
        if not rewrite or via == "context" or (via is None and not at_start.overflowed):
            # A start with nothing to send still needs a command to record a failure, or to inherit a history.
            parts = len(at_start.context.outbox.parts) or int(bool(at_start.news) or spawn.may_clone)
            return PlannedLaunch(
                child, at_start.replace(entries=()), parts, _what_a_start_cannot_know(at_start)
            )
    in_task = by(rewrite)
    handover = in_task.context.awaiting_start() if in_task.news else None
    return PlannedLaunch(child, in_task, _SEVERAL_PARTS if in_task.overflowed else 1, handover)


def _agent_that_runs(skill: SkillLoad, project: Project) -> str:
    """For a skill with `context: fork`."""
    found = declared.resolve("skill", skill.name, project) if project.profile.forks_skills else None
    return found.definition.fork_agent if found else ""


def _what_a_start_cannot_know(forecast: Decision) -> Context:
    """What the task or a forked skill calls for, and where the declared files were found.

    A subagent in a worktree of its own cannot see a definition that is not committed.
    """
    from_task = [want for want in forecast.context.wanted.values() if want.moment in ("skill", "spawn")]
    found = []
    for document in forecast.documents:
        if document.want.owner and document.want.moment == "start" and document.text:
            found.append(document.want.replace(path=document.path, by_project=False, moment="spawn"))
    return Context(from_launch=tuple(found)).wanting(from_task)


# Hand-overs on disk


def leave_handover(host: str, family: str, agent: str, handover: Context, *, this_turn_only: bool) -> None:
    name = f"{_prefix(agent)}{time.time_ns()}-{os.getpid()}" + (_THIS_TURN if this_turn_only else "")
    contexts.write(session_path(host, family, contexts.HANDOVERS, name), handover)


def end_turn(host: str, family: str) -> None:
    """A launch by the main thread that has not happened by the next prompt never will."""
    folder = session_path(host, family, contexts.HANDOVERS)
    for name in os.listdir(folder):
        if name.endswith(_THIS_TURN + ".json"):
            files.remove(os.path.join(folder, name))


def _prefix(agent: str) -> str:
    return safe_name("".join(filter(str.isalnum, agent.lower())) or "agent") + "."


def _take_handover(host: str, family: str, agent: str) -> Context:
    """Launches that overlapped may take each other's, so each also gains what the others' tasks wanted."""
    folder = session_path(host, family, contexts.HANDOVERS)
    for path, info in _handovers(folder, agent).items():
        if path.endswith(_TAKEN):
            continue
        try:
            os.rename(path + ".json", path + _TAKEN + ".json")  # of two siblings, only one gets past this
        except OSError:
            continue
        context = contexts.read(path + _TAKEN)
        for other, others_info in _handovers(folder, agent).items():
            # Taking one sets its change time.
            if not other.endswith(_TAKEN) or others_info.st_ctime > info.st_mtime:
                wants = contexts.read(other).wanted.values()
                context = context.wanting([want for want in wants if want.moment != "start"])
        return context
    return Context()


def _handovers(folder: str, agent: str) -> dict[str, os.stat_result]:
    """The newest first, by their paths without an extension. Those that have lapsed are deleted."""
    found = {}
    names = os.listdir(folder) if os.path.isdir(folder) else []
    for name in sorted(names, reverse=True):
        if not name.startswith(_prefix(agent)):
            continue
        path = os.path.join(folder, name)
        try:
            info = os.stat(path)
        except OSError:
            continue
        if time.time() - info.st_mtime < VALID_SECONDS:
            found[path.removesuffix(".json")] = info
        else:
            files.remove(path)
    return found


# The subagent's first events


class Inheritance(Record):
    context: Context
    entries: tuple[Entry, ...] = ()  # for the ledger
    history: tuple[str, ...] = ()  # the texts that a forked subagent starts with


def inherit(call: HookCall, context: Context, project: Project) -> Inheritance:
    """For a subagent that is new, or whose rewritten task is not confirmed yet."""
    inheritance = Inheritance(context) if context.rewrite else _from_launch_and_parent(call, project)
    if not inheritance.context.rewrite:
        return inheritance
    confirmed = _confirmed(inheritance.context.rewrite, inheritance.context, call, project.profile.name)
    return confirmed.replace(history=inheritance.history)


def _from_launch_and_parent(call: HookCall, project: Project) -> Inheritance:
    host, start = project.profile.name, call.event(Start)
    context = _take_handover(host, call.family, call.agent)
    if not (start and start.cause in ("cloned", "forked") and call.agent_id):
        return Inheritance(context)
    parent = contexts.read(contexts.path_of(host, call.session))
    if start.cause == "cloned":
        return Inheritance(context.cloned_from(parent))
    history = tuple(registry.transcript_texts(host, call.transcript) or ())
    if not history:
        return Inheritance(context)
    from kload.engine import deliver, read

    parents = [read.document(want, project) for want in parent.wanted.values()]
    return Inheritance(context.holding(deliver.found_in(history, parents)), history=history)


def _confirmed(rewrite: Rewrite, context: Context, call: HookCall, host: str) -> Inheritance:
    """Our own record proves nothing, as another hook may displace a rewrite. Only the transcript does."""
    entries: tuple[Entry, ...] = ()
    if not context.known:
        entries += (ledger.entry(host, call, "adoption").replace(of=rewrite.entry),)
    reader = registry.transcripts(host) if call.transcript else None
    if reader is None:
        return Inheritance(context.with_rewrite(None), entries)
    rewrite = rewrite.replace(looks=rewrite.looks + 1)
    texts = reader.texts(call.transcript)
    if not texts and rewrite.looks < _MOST_LOOKS:
        if not context.known and call.channel("append"):
            context = context.queueing(_reminder(rewrite, context))
        return Inheritance(context.with_rewrite(rewrite), entries)
    give_up = time.monotonic() + _FLUSH_SECONDS
    while not texts and time.monotonic() < give_up:
        time.sleep(0.05)
        texts = reader.texts(call.transcript)
    context = context.with_rewrite(None)
    if any(each.is_whole for each in evidence.sightings(rewrite.proof, texts or [])):
        return Inheritance(context, entries)
    if texts:
        verdicts = [["cut", _DISPLACED]] * len(rewrite.identities)
        entries += (ledger.entry(host, call, "receipt").replace(of=rewrite.entry, verdicts=verdicts),)
    return Inheritance(context.losing(rewrite.identities), entries)


def _reminder(rewrite: Rewrite, context: Context) -> list[Part]:
    """For as long as nothing shows that the rewrite reached the subagent."""
    held = [context.held[identity] for identity in rewrite.identities if identity in context.held]
    names = [f"{one_line(each.name, 80)} ({one_line(each.path, 200)})" for each in held if each.path]
    if not names:
        return []
    more = f"; and {len(names) - 12} more" if len(names) > 12 else ""
    text = (
        f"kload put these at the top of your task: {'; '.join(names[:12])}{more}. If they are not there, "
        "another hook displaced them: read them before any work that depends on them."
    )
    return [Part(text)]
