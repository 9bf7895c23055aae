"""For `kload why --command` and `--finish`: what is turned back, and which requirements are met."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from kload.engine import Decision, forecast
from kload.engine.context import Context
from kload.hosts import shell
from kload.model import BatchEnd, Event, HookCall, Stop
from kload.project import Project
from kload.rules import command_slips, requirements
from kload.rules.requirements import Due, Review
from kload.rules.verdicts import Progress
from kload.rules.work import Work

MomentKind = Literal["command", "finish"]


@dataclass(frozen=True)
class Demand:
    """A requirement that would come due."""

    rule: str
    path: str
    moment: MomentKind
    at: str
    requirement: str
    is_met: bool
    hint: str  # where the command nearly meets it


@dataclass
class Rehearsal:
    progress: Progress
    decisions: list[Decision] = field(default_factory=list)
    turned_back: dict[MomentKind, bool] = field(default_factory=dict)  # for each moment that was asked about
    demands: list[Demand] = field(default_factory=list)


def rehearse(
    events: tuple[Event, ...], earlier: tuple[Event, ...], script: str, context: Context, project: Project
) -> Rehearsal:
    """`events` are the command, the stop or both; `context` has seen the `earlier` ones.

    A command that is turned back is made again, and succeeds.
    """
    agent = context.agent

    def review(event: Event, work: Work) -> Review:
        call = HookCall((event,), "", project.cwd, agent_id=agent, channels=project.profile.channels)
        return requirements.review(call, work, context.situation(call), project)

    work = Work()
    for event in earlier:
        work = review(event, work).if_passed
    found = Rehearsal(Progress(script))
    for event in events:
        moment: MomentKind = "finish" if isinstance(event, Stop) else "command"
        # The model has read what came before.
        context = forecast.of_events((BatchEnd(),), project, agent, context).context
        reviewed = review(event, work)
        decision = forecast.of_events((event,), project, agent, context, work, may_deny=True)
        found.decisions.append(decision)
        found.turned_back[moment] = bool(decision.reply.deny)
        found.progress.due += reviewed.due
        for due in reviewed.due:
            found.demands += _demands(due, moment, script, project)
        context, work = decision.context, reviewed.if_passed
        if moment == "command":
            work = review(shell.after(script, "", project.cwd), work).if_passed
    return found


def _demands(due: Due, moment: MomentKind, script: str, project: Project) -> list[Demand]:
    rule, trigger = due.hit.rule, due.hit.trigger
    at = f"{trigger.kind} {trigger.shown(rule, project)}".rstrip()
    steps = shell.before(script, project.cwd).steps
    found = []
    for alternatives in rule.options.requires:
        requirement = requirements.label(alternatives)
        is_met = requirement not in due.missing
        hint = "" if is_met else command_slips.of_requirement(alternatives, steps, script)
        found.append(Demand(rule.name, rule.path, moment, at, requirement, is_met, hint))
    return found
