"""What a decision leaves for the rest of its session: tickets, calm markers and the problems already told."""

from __future__ import annotations

import os

from kload.engine import spares
from kload.store import files
from kload.store.digest import checksum
from kload.store.places import session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.deciding import Decision
    from kload.model import HookCall

_MOST_PROBLEMS = 200
_HEADING_ALLOWANCE = 1_000


def leave(decision: Decision, firing: HookCall) -> None:
    if decision.project.problems and firing.channels:
        _tell_problems(decision, firing)
    _keep_tickets(decision, firing)
    _set_calm(decision, firing)


def _tell_problems(decision: Decision, firing: HookCall) -> None:
    project = decision.project
    folder = session_path(project.profile.name, firing.session, "told")
    told = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    keyed = {checksum(f"{p.file}:{p.line}:{p.message}"): p for p in project.problems[:_MOST_PROBLEMS]}
    if news := {key: problem for key, problem in keyed.items() if key not in told}:
        from kload.engine.report import of_problems

        shown = [decision.reply.report, of_problems(list(news.values()), project)]
        decision.reply.report = "\n\n".join(filter(None, shown))
        for key in news:
            files.set_marker(os.path.join(folder, key), True)


def _keep_tickets(decision: Decision, firing: HookCall) -> None:
    host = decision.project.profile.name
    if decision.child:
        from kload.engine import tickets

        skill = firing.event("skill")
        by_turn = _is_main(firing) and not (skill and skill.cause == "prompt")
        tickets.leave(host, firing.family, decision.state.agent, decision.child, this_turn_only=by_turn)
    elif (
        firing.event("prompt")
        and _is_main(firing)
        and os.path.isdir(session_path(host, firing.family, "tickets"))
    ):
        from kload.engine import tickets

        tickets.end_turn(host, firing.family)


def _is_main(firing: HookCall) -> bool:
    """Where subagents have sessions of their own, a prompt may be a child's task."""
    return not firing.agent_id and firing.family == firing.session


def _set_calm(decision: Decision, firing: HookCall) -> None:
    profile, state = decision.project.profile, decision.state
    parted = next((channel for channel in profile.channels if channel.parts > 1), None)
    if parted and decision.child_parts is not None:
        spares.expect_spawn(profile.name, firing.session, decision.child_parts)
    elif parted and not firing.agent_id and (firing.event("start") or firing.event("prompt")):
        # An edit may bring any file that the context has with the next prompt.
        sizes = [last["bytes"] for last in state.settled.values() if last["status"] != "native"]
        likely = max([decision.scene.prompt_bytes, *sizes]) + _HEADING_ALLOWANCE
        spares.expect_prompt(
            profile.name, firing.session, calm=likely <= parted.capacity and len(state.outbox) < 2
        )
