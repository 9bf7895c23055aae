"""What the command that plans an event makes of it: a launch or a delivery, and what the user is shown."""

from __future__ import annotations

import os
import time

from kload import errorlog
from kload.engine import context as contexts
from kload.engine import sources
from kload.engine.decide import decide
from kload.engine.multipart import WORK, Markers
from kload.model import AfterTool, BeforeTool, Prompt, Reply, SkillLoad, Spawn, Start, Stop
from kload.record import Record
from kload.store import files, session_path
from kload.store.text import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from kload.engine import Decision
    from kload.engine.context import Announcement, Context
    from kload.engine.ledger import Entry
    from kload.engine.subagents import PlannedLaunch
    from kload.engine.unfinished import Unfinished
    from kload.model import HookCall
    from kload.project import Project
    from kload.rules.work import Work


_MOST_TRIES = 3  # an event that is slow by its nature must not cost the session all of its later events
_MOST_PROBLEMS = 200
_WORK_LOCK_SECONDS = 2
_HEADING_BYTES = 1_000


class Response(Record):
    context: Context  # the caller's, as it will be
    reply: Reply
    entries: tuple[Entry, ...]
    launch: PlannedLaunch | None = None
    work: Work | None = None
    awaits_result: bool = False


def respond(call: HookCall, context: Context, project: Project) -> Response:
    response = _with_notices(_in_session(call, context, project), call, project)
    _leave_for_later_calls(response, call, project)
    return response


def _in_session(call: HookCall, context: Context, project: Project) -> Response:
    """With what the session's other contexts have stored."""
    entries: tuple[Entry, ...] = ()
    history: tuple[str, ...] = ()
    is_new_agent = (call.agent_id or call.agent) and not context.known and not context.wanted
    if is_new_agent or context.rewrite:
        from kload.engine import subagents

        inheritance = subagents.inherit(call, context, project)
        context, entries, history = inheritance.context, inheritance.entries, inheritance.history
    if context.carried:
        from kload.engine import carriers

        context, receipts = carriers.checked(call, context, project.profile.name)
        entries += receipts
    main = context
    if call.agent_id and (project.config.trigger == "explicit" or call.event(Spawn)):
        main = contexts.read(contexts.path_of(project.profile.name, call.session))
    if context.known and call.agent_id and call.events == (Start(),):
        # A subagent that is continued starts again, but gets no text that way.
        call = call.replace(channels=())
    if not sources.needs_work(call, project):
        response = _answer(call, context, main, project, history)
        return response.replace(entries=entries + response.entries)

    from kload.rules import work

    path = session_path(project.profile.name, call.main_session or call.session, WORK)
    with files.Lock(path + ".lock", _WORK_LOCK_SECONDS):
        stored = work.read(path)
        response = _answer(call, context, main, project, history, stored)
        if response.work and response.work != stored:
            work.write(path, response.work)
    return response.replace(entries=entries + response.entries)


def _answer(
    call: HookCall,
    context: Context,
    main: Context,
    project: Project,
    history: Sequence[str] = (),
    work: Work | None = None,
) -> Response:
    """Writes nothing. `main` is the session's main thread, where the user's prompts arrive."""
    named = None
    if project.config.trigger == "explicit" and project.profile.reads_mentions:
        named = main.recently_named(time.time())
    if call.event(Spawn) or call.event(SkillLoad):
        from kload.engine import subagents

        launch = subagents.plan_launch(call, project, named)
        if launch:
            decision = _with_sent_rules(launch.decision, launch.call, contexts.Context(), project)
            decision = _with_load_report(decision, launch.call, main.announced, project)
            if launch.handover:
                launch = launch.replace(handover=launch.handover.having_announced(decision.context.announced))
            return Response(context, decision.reply, decision.entries, launch)

    decision = decide(call, context, project, named, history, work)
    decision = _with_sent_rules(decision, call, context, project)
    announced = decision.context.announced if main is context else main.announced
    decision = _with_load_report(decision, call, announced, project)
    return Response(
        decision.context,
        decision.reply,
        decision.entries,
        work=decision.work,
        awaits_result=decision.awaits_result,
    )


def _with_sent_rules(decision: Decision, call: HookCall, before: Context, project: Project) -> Decision:
    if not any(each.status == "sent" and each.want.source == "rules" for each in decision.news):
        return decision
    from kload.engine import load_report

    line = load_report.of_sent_rules(decision, call, before, project)
    return decision.replace(reply=decision.reply.with_report(line))


def _with_load_report(
    decision: Decision, call: HookCall, announced: Mapping[str, Announcement], project: Project
) -> Decision:
    prompt = call.event(Prompt)
    mentions = prompt.mentions if prompt and not call.agent_id else ()
    has_news = any(document.want.lifetime != "once" for document in decision.news)
    if not (has_news or mentions):
        return decision
    from kload.engine import load_report

    if has_news:
        decision = load_report.add_news(decision, call, announced, project)
    return load_report.add_mentions(decision, mentions, project) if mentions else decision


def _with_notices(response: Response, call: HookCall, project: Project) -> Response:
    """Events that were made good, and each fault in the user's files, once in a session."""
    if not call.channels or call.event(Stop):
        return response
    context, reply = response.context, response.reply
    if context.notices:
        reply = reply.replace(report="\n".join(filter(None, (*context.notices, reply.report))))
        context = context.without_notices()
    folder = session_path(project.profile.name, call.session, "told")
    untold = []
    for problem in project.problems[:_MOST_PROBLEMS]:
        marker = os.path.join(folder, checksum(f"{problem.file}:{problem.line}:{problem.message}"))
        if not os.path.exists(marker):
            files.set_marker(marker, True)
            untold.append(problem)
    if untold:
        from kload.engine import load_report

        reply = reply.with_report(load_report.of_problems(untold, project))
    return response.replace(context=context, reply=reply)


def _leave_for_later_calls(response: Response, call: HookCall, project: Project) -> None:
    """A subagent's hand-over, and the markers that tell the next event's commands whether to start."""
    host, launch = project.profile.name, response.launch
    # Where subagents have sessions of their own, a prompt may be a subagent's task.
    is_main = not call.agent_id and call.family == call.session
    if launch and launch.handover:
        from kload.engine import subagents

        skill = call.event(SkillLoad)
        this_turn_only = is_main and not (skill and skill.typed)
        subagents.leave_handover(
            host, call.family, launch.call.agent, launch.handover, this_turn_only=this_turn_only
        )
    elif (
        is_main and call.event(Prompt) and os.path.isdir(session_path(host, call.family, contexts.HANDOVERS))
    ):
        from kload.engine import subagents

        subagents.end_turn(host, call.family)

    in_parts = [channel for channel in project.profile.channels if channel.parts > 1]
    markers, tool = Markers(host, call.session), call.events[0]
    if isinstance(tool, BeforeTool) and tool.searches is not None:
        markers.expect_result(checksum(repr(call.arguments)), matters=tool.searches or response.awaits_result)
    elif isinstance(tool, AfterTool) and tool.awaited:
        markers.got_result(checksum(repr(call.arguments)))
    elif in_parts and launch:
        markers.expect_spawn(launch.parts)
    elif in_parts and not call.agent_id and (call.event(Start) or call.event(Prompt)):
        likely = _likely_prompt_bytes(response.context, project, at_start=bool(call.event(Start)))
        markers.expect_prompt(
            one_will_do=likely <= in_parts[0].capacity and len(response.context.outbox.parts) < 2
        )


def _likely_prompt_bytes(context: Context, project: Project, *, at_start: bool) -> int:
    """The next prompt may bring any file that the context has, after an edit, and any text that waits."""
    sizes = [last.bytes for last in context.attempts.values() if last.path and last.status != "native"]
    for key, want in context.wanted.items():
        if key not in context.attempts or context.attempts[key].status == "held":
            sizes.append(len(want.text))
    return max([sources.likely_prompt_bytes(project, at_start=at_start), *sizes]) + _HEADING_BYTES


# When an earlier command gave up, or no state can be kept


def after_missed(missed: Unfinished, context: Context, call: HookCall, project: Project) -> Response:
    """Decided with no channel, so what it calls for waits in the context for the current event."""
    entries: tuple[Entry, ...] = ()
    late = call.replace(
        events=missed.events, agent=missed.agent, intact=missed.intact, channels=(), later=None
    )
    is_made_good = missed.tries < _MOST_TRIES
    # A subagent whose launch was missed works out what it needs at its own first event.
    if is_made_good and not late.event(Spawn):
        missed.count_try()
        try:
            response = _in_session(late, context, project)
            context, entries = response.context, response.entries
        except Exception as error:
            errorlog.note("hook making good", error)
            is_made_good = False
    start = late.event(Start)
    if start and not is_made_good:
        context = context.after_start(start.cause, late.intact).awaiting_start()
    outcome = "comes late" if is_made_good or start else "is not known"
    context = context.with_notice(
        f"kload: the hook gave up {missed.moment}; what was due then {outcome}. `kload doctor` has the cause."
    )
    return Response(context, Reply(), entries)


def without_state(call: HookCall, context: Context, project: Project, slot: str) -> Reply:
    """Each command plans alone, and prints the part of its own number.

    No call is turned back, as nothing would remember to let its retry through.
    """
    channels = []
    for channel in call.channels:
        if channel.kind != "deny":
            channels.append(channel.replace(parts=1, relayed=False) if channel.relayed else channel)
    context = context.resumed_as(call.agent)
    response = _answer(call.replace(channels=tuple(channels)), context, context, project)
    number = int(slot[len(slot.rstrip("0123456789")) :] or 0)
    parts = response.context.outbox.parts
    reply = response.reply if number == 0 else Reply()
    return reply.replace(
        append=parts[number].text if number < len(parts) else "", standing=response.context.standing
    )
