"""What a decision leaves for the rest of its session: tickets, calm markers and the problems already told."""

from __future__ import annotations

import os

from kload import model
from kload.delivery import spares
from kload.store import files
from kload.store.digest import checksum
from kload.store.places import session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing
    from kload.pipeline.deciding import Decision

_MOST_PROBLEMS = 200
_HEADING_ALLOWANCE = 1_000


def leave(decision: Decision, firing: Firing) -> None:
    if decision.settings.problems and firing.channels:
        _tell_problems(decision, firing)
    _keep_tickets(decision, firing)
    _set_calm(decision, firing)


def _tell_problems(decision: Decision, firing: Firing) -> None:
    settings = decision.settings
    folder = session_path(settings.profile.name, firing.session, "told")
    told = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    keyed = {checksum(f"{p.file}:{p.line}:{p.message}"): p for p in settings.problems[:_MOST_PROBLEMS]}
    if news := {key: problem for key, problem in keyed.items() if key not in told}:
        from kload.delivery.report import of_problems

        shown = [decision.reply.report, of_problems(list(news.values()), settings)]
        decision.reply.report = "\n\n".join(filter(None, shown))
        for key in news:
            files.set_marker(os.path.join(folder, key), True)


def _keep_tickets(decision: Decision, firing: Firing) -> None:
    host = decision.settings.profile.name
    if decision.child:
        from kload.delivery import tickets

        skill = firing.event(model.SKILL)
        by_turn = _is_main(firing) and not (skill and skill.cause == model.PROMPT)
        tickets.leave(host, firing.family, decision.state.agent, decision.child, this_turn_only=by_turn)
    elif (
        firing.event(model.PROMPT)
        and _is_main(firing)
        and os.path.isdir(session_path(host, firing.family, "tickets"))
    ):
        from kload.delivery import tickets

        tickets.end_turn(host, firing.family)


def _is_main(firing: Firing) -> bool:
    """Where subagents have sessions of their own, a prompt may be a child's task."""
    return not firing.agent_id and firing.family == firing.session


def _set_calm(decision: Decision, firing: Firing) -> None:
    profile, state = decision.settings.profile, decision.state
    parted = next((channel for channel in profile.channels if channel.parts > 1), None)
    if parted and decision.child_parts is not None:
        spares.expect_spawn(profile.name, firing.session, decision.child_parts)
    elif parted and not firing.agent_id and (firing.event(model.START) or firing.event(model.PROMPT)):
        # An edit may bring any file that the context has with the next prompt.
        sizes = [last["bytes"] for last in state.settled.values() if last["status"] != model.NATIVE]
        likely = max([decision.scene.prompt_bytes, *sizes]) + _HEADING_ALLOWANCE
        spares.expect_prompt(
            profile.name, firing.session, calm=likely <= parted.capacity and len(state.outbox) < 2
        )
