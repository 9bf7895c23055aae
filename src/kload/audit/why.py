"""What a new context would be given, by the code that delivers, and why the rest would not be."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from kload import model, pipeline, sources
from kload.audit import misses, units
from kload.audit.naming import Unknown, answers_to, unknown
from kload.delivery.context import ContextState
from kload.hosts import touches
from kload.library import definitions
from kload.library.manifest.unit import Unit
from kload.model import Document, Event
from kload.pipeline.deciding import Decision
from kload.settings import Settings
from kload.sources import Scene, declared
from kload.sources.rules import verdicts
from kload.sources.rules.verdicts import Verdict
from kload.store.places import is_inside
from kload.store.text import near_match

ARRIVES = (model.SENT, model.RECEIVED, model.ALREADY, model.NATIVE)
_CARRIED = (verdicts.INDEXED, units.MAPPED, misses.COPY)


@dataclass(frozen=True)
class Question:
    agent: str = ""
    skill: str = ""
    paths: tuple[str, ...] = ()
    prompt: str = ""


@dataclass
class Answer:
    documents: list[Document]
    text: str
    misses: list[Verdict]  # on all that is no document of its own
    warnings: list[str] = field(default_factory=list)

    def about(self, name: str, settings: Settings) -> Answer:
        documents = [d for d in self.documents if answers_to(name, d.want.name, d.path, settings)]
        return Answer(
            documents, self.text, [m for m in self.misses if answers_to(name, m.name, m.path, settings)]
        )

    def brings(self, name: str, settings: Settings) -> bool:
        arriving = {document.want.name for document in self.documents if document.status in ARRIVES}
        named = self.about(name, settings)
        # A unit of the map that shares a rule's name must not vouch for that rule.
        others = [miss for miss in named.misses if miss.outcome != units.MAPPED]
        return any(document.status in ARRIVES for document in named.documents) or any(
            miss.outcome == verdicts.NATIVE or (miss.outcome in _CARRIED and miss.carrier in arriving)
            for miss in (others if others or named.documents else named.misses)
        )


def ask(question: Question, settings: Settings, names: tuple[str, ...] = ()) -> Answer:
    """`names` are those that the user asked about, which may be units of the map."""
    agent = question.agent
    _require("skill", question.skill, settings)
    events = [Event(model.START, cause=model.NEW)]
    if question.prompt:
        events.append(Event(model.PROMPT, text=question.prompt))
    if question.skill:
        events.append(Event(model.SKILL, name=question.skill))
    if question.paths:
        touched = [touch for path in question.paths for touch in _touch(path, settings.cwd)]
        events.append(Event(model.BEFORE_TOOL, touches=tuple(touched)))
    if agent and len(events) == 1:
        decisions = [pipeline.forecast(settings, "agent", agent)]
    elif question.skill and question == Question(skill=question.skill):
        decisions, events = [pipeline.forecast(settings, "skill", question.skill)], events[1:]
    else:
        decisions = _in_turn(events, agent, settings)
    documents: dict[str, Document] = {}
    for document in (document for decision in decisions for document in decision.documents):
        if document.want.key not in documents or document.status == model.SENT:
            documents[document.want.key] = document
    warnings = _require("agent", agent, settings, given_something=bool(documents) or len(events) > 1)
    missed = misses.beside(tuple(events), [*documents.values()], Scene(settings, agent, bool(agent)))
    missed += unit_verdicts(question, names, settings)
    for path in question.paths:
        if not is_inside(os.path.realpath(touches.absolute(path, settings.cwd)), settings.root):
            warnings.append(f"{path} is outside the project, so no glob can match it")
    text = "\n".join(decision.text for decision in decisions if decision.text)
    return Answer([*documents.values()], text, missed, warnings)


def _in_turn(events: list[Event], agent: str, settings: Settings) -> list[Decision]:
    """One after another, as in a session, where what comes first spends the budget first."""
    state = ContextState()
    with_start = 2 if agent and events[1].kind == model.PROMPT else 1  # a subagent starts with its task
    decisions = []
    for moment in (events[:with_start], *([event] for event in events[with_start:])):
        decisions.append(pipeline.simulate(settings, tuple(moment), agent, bool(agent), state))
        state.outbox = []
    return decisions


def _touch(path: str, cwd: str) -> tuple[model.Touch, ...]:
    """As an agent would first meet the path: by searching a folder, reading a file or creating a new one."""
    if os.path.isdir(path):
        return touches.of_search(path, "", cwd)
    return touches.of_file(path, "read" if os.path.exists(path) else "create", cwd)


def _require(kind: str, name: str, settings: Settings, *, given_something: bool = False) -> list[str]:
    """An agent with no definition may be one of the host's own, which rules apply to all the same."""
    if name and not declared.resolve(kind, name, settings)[0]:
        match = near_match(name, (definition.name for definition in definitions.every(kind, settings)))
        if match or not given_something:
            hint = f"; did you mean {match}?" if match else f" is defined under .claude/{kind}s"
            raise Unknown(f"no {kind} named {name}{hint}")
        return [f"no {kind} named {name} is defined here, so this takes it for one of the host's own"]
    return []


def unit_verdicts(question: Question, names: tuple[str, ...], settings: Settings) -> list[Verdict]:
    paths = {settings.shown(touches.absolute(path, settings.cwd)) for path in question.paths}

    def is_asked(unit: Unit) -> bool:
        return unit.path in paths or any(answers_to(name, unit.id, unit.path, settings) for name in names)

    return [] if model.MAP in settings.muted else units.verdicts(is_asked, question.prompt, settings)


def if_unknown(name: str, answer: Answer, settings: Settings) -> Unknown | None:
    """For a name that the answer has no word of. It may be a file that another agent or skill declares."""
    wants = sources.survey(settings.unmuted())
    if any(answers_to(name, want.name, want.path, settings) for want in wants):
        return None
    return unknown(name, [want.name for want in wants] + [miss.name for miss in answer.misses], settings)
