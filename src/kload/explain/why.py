"""What a new context would be given, by the code that delivers, and why the rest would not be."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from kload import engine as pipeline
from kload import model
from kload.codemap.unit import Unit
from kload.declared import definitions
from kload.declared import source as declared
from kload.engine import sources
from kload.engine.context import ContextState
from kload.engine.deciding import Decision
from kload.engine.sources import Scene
from kload.explain import misses, units
from kload.explain.naming import Unknown, answers_to, unknown
from kload.hosts import touches
from kload.model import Document, Event
from kload.project import Project
from kload.rules import verdicts
from kload.rules.verdicts import Verdict
from kload.store.places import is_inside
from kload.store.text import near_match

ARRIVES = ("sent", "received", "already", "native")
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

    def about(self, name: str, project: Project) -> Answer:
        documents = [d for d in self.documents if answers_to(name, d.want.name, d.path, project)]
        return Answer(
            documents, self.text, [m for m in self.misses if answers_to(name, m.name, m.path, project)]
        )

    def brings(self, name: str, project: Project) -> bool:
        arriving = {document.want.name for document in self.documents if document.status in ARRIVES}
        named = self.about(name, project)
        # A unit of the map that shares a rule's name must not vouch for that rule.
        others = [miss for miss in named.misses if miss.outcome != units.MAPPED]
        return any(document.status in ARRIVES for document in named.documents) or any(
            miss.outcome == verdicts.NATIVE or (miss.outcome in _CARRIED and miss.carrier in arriving)
            for miss in (others if others or named.documents else named.misses)
        )


def ask(question: Question, project: Project, names: tuple[str, ...] = ()) -> Answer:
    """`names` are those that the user asked about, which may be units of the map."""
    agent = question.agent
    _require("skill", question.skill, project)
    events = [Event("start", cause="new")]
    if question.prompt:
        events.append(Event("prompt", text=question.prompt))
    if question.skill:
        events.append(Event("skill", name=question.skill))
    if question.paths:
        touched = [touch for path in question.paths for touch in _touch(path, project.cwd)]
        events.append(Event("before tool", touches=tuple(touched)))
    if agent and len(events) == 1:
        decisions = [pipeline.forecast(project, "agent", agent)]
    elif question.skill and question == Question(skill=question.skill):
        decisions, events = [pipeline.forecast(project, "skill", question.skill)], events[1:]
    else:
        decisions = _in_turn(events, agent, project)
    documents: dict[str, Document] = {}
    for document in (document for decision in decisions for document in decision.documents):
        if document.want.key not in documents or document.status == "sent":
            documents[document.want.key] = document
    warnings = _require("agent", agent, project, given_something=bool(documents) or len(events) > 1)
    missed = misses.beside(tuple(events), [*documents.values()], Scene(project, agent, bool(agent)))
    missed += unit_verdicts(question, names, project)
    for path in question.paths:
        if not is_inside(os.path.realpath(touches.absolute(path, project.cwd)), project.root):
            warnings.append(f"{path} is outside the project, so no glob can match it")
    text = "\n".join(decision.text for decision in decisions if decision.text)
    return Answer([*documents.values()], text, missed, warnings)


def _in_turn(events: list[Event], agent: str, project: Project) -> list[Decision]:
    """One after another, as in a session, where what comes first spends the budget first."""
    state = ContextState()
    with_start = 2 if agent and events[1].kind == "prompt" else 1  # a subagent starts with its task
    decisions = []
    for moment in (events[:with_start], *([event] for event in events[with_start:])):
        decisions.append(pipeline.simulate(project, tuple(moment), agent, bool(agent), state))
        state.outbox = []
    return decisions


def _touch(path: str, cwd: str) -> tuple[model.Touch, ...]:
    """As an agent would first meet the path: by searching a folder, reading a file or creating a new one."""
    if os.path.isdir(path):
        return touches.of_search(path, "", cwd)
    return touches.of_file(path, "read" if os.path.exists(path) else "create", cwd)


def _require(kind: str, name: str, project: Project, *, given_something: bool = False) -> list[str]:
    """An agent with no definition may be one of the host's own, which rules apply to all the same."""
    if name and not declared.resolve(kind, name, project)[0]:
        match = near_match(name, (definition.name for definition in definitions.every(kind, project)))
        if match or not given_something:
            hint = f"; did you mean {match}?" if match else f" is defined under .claude/{kind}s"
            raise Unknown(f"no {kind} named {name}{hint}")
        return [f"no {kind} named {name} is defined here, so this takes it for one of the host's own"]
    return []


def unit_verdicts(question: Question, names: tuple[str, ...], project: Project) -> list[Verdict]:
    paths = {project.shown(touches.absolute(path, project.cwd)) for path in question.paths}

    def is_asked(unit: Unit) -> bool:
        return unit.path in paths or any(answers_to(name, unit.id, unit.path, project) for name in names)

    return [] if "map" in project.muted else units.verdicts(is_asked, question.prompt, project)


def if_unknown(name: str, answer: Answer, project: Project) -> Unknown | None:
    """For a name that the answer has no word of. It may be a file that another agent or skill declares."""
    wants = sources.survey(project.unmuted())
    if any(answers_to(name, want.name, want.path, project) for want in wants):
        return None
    return unknown(name, [want.name for want in wants] + [miss.name for miss in answer.misses], project)
