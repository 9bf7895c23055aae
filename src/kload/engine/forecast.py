"""What a context would be given, by the code that delivers, for `why`, `check`, the report and mentions."""

from __future__ import annotations

from kload.engine import subagents
from kload.engine.context import Context
from kload.engine.decide import decide
from kload.model import HookCall, SkillLoad, Spawn, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine import Decision
    from kload.model import DefinitionKind, Event
    from kload.project import Project
    from kload.rules.work import Work


def of_events(
    events: tuple[Event, ...],
    project: Project,
    subagent: str = "",
    context: Context | None = None,
    work: Work | None = None,
    *,
    may_deny: bool = False,
) -> Decision:
    """In a context, by default a new one, whose every event offers the host's roomiest channel."""
    channels = project.profile.channels
    appending = [channel for channel in channels if channel.kind == "append"]
    roomiest = max(appending or channels, key=lambda channel: channel.capacity * channel.parts)
    call = HookCall(events, "", project.cwd, agent_id=subagent, agent=subagent, channels=(roomiest,))
    denials = {channel.name: channel for channel in channels if channel.kind == "deny"}
    if subagent and not project.profile.reaches_subagents:
        call = call.replace(channels=())
    elif may_deny and denials:
        at_stop = denials.get("stop", denials["denial"])
        call = call.replace(channels=(at_stop,) if call.event(Stop) else (roomiest, denials["denial"]))
    context = context.resumed_as(subagent) if context else Context()
    return _decision(call, context, project) if work is None else decide(call, context, project, work=work)


def of_name(kind: DefinitionKind, name: str, project: Project, caller: Context | None = None) -> Decision:
    """Of launching this agent, or of loading this skill into the caller's context."""
    if kind == "skill":
        return of_events((SkillLoad(name=name),), project, context=caller or Context())
    rewrites = [channel for channel in project.profile.channels if channel.kind == "rewrite"]
    if not rewrites:
        return of_events((Start(),), project, name)
    call = HookCall(
        (Spawn(agent=name),), "", project.cwd, channels=(rewrites[0],), later=project.profile.subagent_start
    )
    return _decision(call, Context(), project)


def _decision(call: HookCall, context: Context, project: Project) -> Decision:
    launch = subagents.plan_launch(call, project)
    return launch.decision if launch else decide(call, context, project)
