"""When the user sees a report, and what a mention in a prompt does."""

from __future__ import annotations

import time

from kload import model
from kload.delivery.context import ContextState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing, Want
    from kload.pipeline.deciding import Decision
    from kload.settings import Settings

_MENTION_SECONDS = 600
_SAME_PROMPT_SECONDS = 3  # a typed skill comes as two events, in either order
_EVERYONE = "*"


def all_mentioned() -> ContextState:
    state = ContextState()
    state.mentions[_EVERYONE] = time.time()
    return state


def permitted(wants: list[Want], firing: Firing, main: ContextState, settings: Settings) -> list[Want]:
    """Under `trigger: "explicit"`, declared knowledge goes only to what the user has just named."""
    if settings["trigger"] != "explicit" or not settings.profile.opt_in:
        return wants
    named = {owner for owner, when in main.mentions.items() if time.time() - when < _MENTION_SECONDS}
    skill = firing.event(model.SKILL)
    chosen = {model.SKILL} if skill and skill.cause == model.PROMPT else set()
    chosen |= set() if firing.agent_id else {model.START}
    return [w for w in wants if not w.owner or w.moment in chosen or named & {w.owner, _EVERYONE}]


def report(decision: Decision, main: ContextState) -> None:
    firing, state = decision.firing, decision.state
    shown = []
    prompt = firing.event(model.PROMPT)
    if prompt and not firing.agent_id:
        now = time.time()
        state.announced = {
            o: when for o, when in state.announced.items() if now - when < _SAME_PROMPT_SECONDS
        }
        if decision.settings.profile.opt_in and ("@" in prompt.text or "/" in prompt.text):
            shown = _announce(decision, prompt.text)
    if decision.news:
        from kload.delivery.report import of_documents

        # An announcement stands in for the report of the launch that follows it.
        launch = firing.event(model.SPAWN) or firing.event(model.SKILL)
        announced = main.announced if launch else state.announced if firing.event(model.START) else {}
        news = [d for d in decision.news if (d.want.owner or d.want.source) not in announced]
        shown.insert(0, of_documents(news, decision.settings))
        skill = firing.event(model.SKILL)
        if firing.event(model.SPAWN) or (skill and skill.cause == model.PROMPT):
            state.announced |= {d.want.owner or d.want.source: time.time() for d in decision.news}
    decision.reply.report = "\n\n".join(filter(None, shown))


def _announce(decision: Decision, prompt: str) -> list[str]:
    """The reports of what the prompt names, so that they come before the launch."""
    from kload import pipeline
    from kload.delivery import mentions
    from kload.sources import declared

    state, settings = decision.state, decision.settings
    shown = []
    for name in mentions.names(prompt):
        kinds = (
            ("skill", "agent") if f"/{name}" in prompt or f"{name} (skill)" in prompt else ("agent", "skill")
        )
        kind = next((kind for kind in kinds if declared.resolve(kind, name, settings)[0]), "")
        owners = {want.owner: time.time() for want in declared.of_name(kind, name, settings)} if kind else {}
        state.mentions |= owners
        if settings["announceOnPrompt"] and owners.keys() - state.announced.keys():
            from kload.delivery.report import of_documents

            forecast = pipeline.forecast(settings, kind, name)
            shown.append(of_documents([d for d in forecast.news if d.want.owner in owners], settings))
            state.announced |= owners
    return shown
