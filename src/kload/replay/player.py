"""One past session, decided call by call as the hook would, with its contexts and its work in memory."""

from __future__ import annotations

from collections.abc import Iterator

from kload.engine import Decision, subagents
from kload.engine.context import Context
from kload.engine.decide import decide
from kload.engine.multipart import Outbox
from kload.model import BatchEnd, HookCall, Profile, SkillLoad, Spawn, Start, Stop, Want
from kload.project import Project
from kload.rules import source
from kload.rules.work import Work

_MOST_TRIES = 3  # of one call


class ReplayedProject(Project):
    """Without the map and the vault, which have no bearing on a rule, and without the user's mutes."""

    def __init__(self, cwd: str, profile: Profile) -> None:
        super().__init__(cwd, profile, mutes=False)
        self.muted = ("map", "memory")

    def mute_on(self, want: Want) -> str:
        return ""  # a rule may have the name of a source


class Player:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._contexts: dict[str, Context] = {}  # by agent id
        self._handovers: dict[str, list[Context]] = {}  # by agent
        self._work = Work() if source.needs_work(project) else None

    def play(self, call: HookCall) -> Iterator[Decision]:
        """A call that would have been turned back did go ahead, so its retry is decided too."""
        if call.event(Spawn) or call.event(SkillLoad):
            launch = subagents.plan_launch(call, self._project)
            if launch:
                self._handovers.setdefault(launch.call.agent, []).append(launch.handover or Context())
                if launch.decision.reply.rewrite:  # otherwise the subagent's own start delivers
                    yield launch.decision
                return
        for _ in range(_MOST_TRIES):
            decision = self._decide(call)
            yield decision
            if not decision.reply.deny:
                break
            if call.event(Stop):
                call = call.replace(events=(Stop(continued=True),), channels=())
        if decision.context.guard:  # each call counts as a reply of its own
            self._decide(call.replace(events=(BatchEnd(),), channels=()))

    def _decide(self, call: HookCall) -> Decision:
        context = self._contexts.get(call.agent_id) or self._new_context(call)
        decision = decide(call, context, self._project, work=self._work)
        self._contexts[call.agent_id] = decision.context.with_outbox(Outbox())
        self._work = decision.work or self._work
        return decision

    def _new_context(self, call: HookCall) -> Context:
        waiting = self._handovers.get(call.agent) if call.agent_id else None
        context = waiting.pop() if waiting else Context()
        start = call.event(Start)
        if start and start.cause in ("cloned", "forked"):
            return context.cloned_from(self._contexts.get("", Context()))
        return context
