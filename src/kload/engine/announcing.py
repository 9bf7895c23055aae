"""When the user sees a report, and what a mention in a prompt does."""

from __future__ import annotations

import time

from kload import model
from kload.engine.context import ContextState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.engine.deciding import Decision
    from kload.model import Document, HookCall, Want
    from kload.project import Project

_MENTION_SECONDS = 600
_SAME_PROMPT_SECONDS = 3  # a typed skill comes as two events, in either order
_EVERYONE = "*"


def all_mentioned() -> ContextState:
    state = ContextState()
    state.mentions[_EVERYONE] = time.time()
    return state


def permitted(wants: list[Want], firing: HookCall, main: ContextState, project: Project) -> list[Want]:
    """Under `trigger: "explicit"`, declared knowledge goes only to what the user has just named."""
    if project["trigger"] != "explicit" or not project.profile.needs_inject:
        return wants
    named = {owner for owner, when in main.mentions.items() if time.time() - when < _MENTION_SECONDS}
    skill = firing.event("skill")
    chosen = {"skill"} if skill and skill.cause == "prompt" else set()
    if not firing.agent_id:
        chosen.add("start")
    return [w for w in wants if not w.owner or w.moment in chosen or named & {w.owner, _EVERYONE}]


def report(decision: Decision, main: ContextState) -> None:
    firing, state = decision.firing, decision.state
    shown = []
    prompt, skill = firing.event("prompt"), firing.event("skill")
    if prompt and not firing.agent_id:
        recent = time.time() - _SAME_PROMPT_SECONDS
        state.announced = {group: seen for group, seen in state.announced.items() if seen[0] > recent}
        if decision.project.profile.needs_inject and ("@" in prompt.text or "/" in prompt.text):
            shown = _announce(decision, prompt.text)
    if not all(document.want.fleeting for document in decision.news):
        from kload.engine.report import of_documents

        # An announcement stands in for the report of the launch that follows, if it proves right.
        if firing.event("spawn") or skill:
            announced = main.announced
        else:
            announced = state.announced if firing.event("start") else {}
        outcomes = _outcomes(decision.news)
        told = {group for group, seen in announced.items() if seen[1:] == outcomes.get(group, [])[1:]}
        shown.insert(0, of_documents([d for d in decision.news if _group(d) not in told], decision.project))
        if firing.event("spawn") or (skill and skill.cause == "prompt"):
            state.announced |= outcomes
    decision.reply.report = "\n\n".join(filter(None, shown))


def _group(document: Document) -> str:
    return document.want.owner or document.want.source


def _outcomes(documents: list[Document]) -> dict[str, list[Any]]:
    """For each report: the time, and the names of the files that failed."""
    outcomes: dict[str, list[Any]] = {_group(document): [time.time(), []] for document in documents}
    for document in documents:
        if document.status in model.FAILURES:
            outcomes[_group(document)][1].append(document.want.name)
    return outcomes


def _announce(decision: Decision, prompt: str) -> list[str]:
    """The reports of what the prompt names, so that they come before the launch."""
    from kload import engine as pipeline
    from kload.declared import source as declared
    from kload.engine import mentions

    state, project = decision.state, decision.project
    shown = []
    for name in mentions.names(prompt):
        as_skill = f"/{name}" in prompt or f"{name} (skill)" in prompt
        kinds = ("skill", "agent") if as_skill else ("agent", "skill")
        kind = next((kind for kind in kinds if declared.resolve(kind, name, project, invoked=False)[0]), "")
        owners = {want.owner: time.time() for want in declared.of_name(kind, name, project)} if kind else {}
        state.mentions |= owners
        if project["announceOnPrompt"] and owners.keys() - state.announced.keys():
            from kload.engine.report import of_documents

            news = [d for d in pipeline.forecast(project, kind, name, state).news if d.want.owner in owners]
            shown.append(of_documents(news, project))
            state.announced |= _outcomes(news)
    return shown
