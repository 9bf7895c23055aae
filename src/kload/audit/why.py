"""What a new context would be given, by the code that delivers, and why the rest would not be."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace

from kload import model, pipeline, sources
from kload.audit import units
from kload.delivery import due
from kload.delivery.context import ContextState
from kload.hosts import touches
from kload.library import definitions
from kload.library.manifest.unit import Unit
from kload.model import Document, Event
from kload.pipeline.deciding import Decision
from kload.settings import Settings, mutes
from kload.sources import Scene, declared, rules
from kload.sources.rules import copies, verdicts
from kload.sources.rules.verdicts import Verdict
from kload.store.text import near_match

ARRIVES = (model.SENT, model.RECEIVED, model.ALREADY, model.NATIVE)
COPY = "copy"
_CARRIED = (verdicts.INDEXED, units.MAPPED, COPY)


class Unknown(Exception):
    """A name that means nothing here; the message says what may have been meant."""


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


def answers_to(asked: str, name: str, path: str, settings: Settings) -> bool:
    """Whether the thing with this name and path is what the user means."""
    spellings = mutes.spellings(name)
    if path:
        path = os.path.join(settings.root, path)
        spellings |= mutes.spellings(settings.shown(path)) - {"skill", "skill.md"}
    return asked.lower() in spellings or touches.absolute(asked, settings.cwd) == path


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
    misses = _misses(tuple(events), [*documents.values()], Scene(settings, agent, bool(agent)))
    misses += unit_verdicts(question, names, settings)
    text = "\n".join(decision.text for decision in decisions if decision.text)
    return Answer([*documents.values()], text, misses, warnings)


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


def _misses(events: tuple[Event, ...], documents: list[Document], scene: Scene) -> list[Verdict]:
    settings = scene.settings
    found = {
        want.path or want.name: Verdict(
            want.name,
            want.path,
            want.origin,
            want.line,
            verdicts.MUTED,
            f"`kload on {want.name}` undoes that",
        )
        for want in sources.wants(events, scene)
        if due.is_muted(want, settings)
    }
    shown = {document.real: document.want.name for document in documents if document.path}
    for verdict in rules.explain(events, scene) if model.RULES not in settings.muted else ():
        if verdict.outcome == verdicts.FIRES and os.path.realpath(verdict.path) not in shown:
            verdict = as_copy(verdict, shown, settings) or verdict
        if not verdict.path or os.path.realpath(verdict.path) not in shown:
            found.setdefault(verdict.path or verdict.name, verdict)
    return list(found.values())


def as_copy(verdict: Verdict, others: dict[str, str], settings: Settings) -> Verdict | None:
    """The verdict on a rule that has the text of one of `others`, which are names by their paths."""
    text = verdict.path and copies.text_of(verdict.path, settings)
    for path, name in others.items() if text else ():
        if copies.text_of(path, settings) == text:
            return replace(verdict, outcome=COPY, why=f"it has the same text as {name}", carrier=name)
    return None


def unit_verdicts(question: Question, names: tuple[str, ...], settings: Settings) -> list[Verdict]:
    paths = {settings.shown(touches.absolute(path, settings.cwd)) for path in question.paths}

    def is_asked(unit: Unit) -> bool:
        return unit.path in paths or any(answers_to(name, unit.id, unit.path, settings) for name in names)

    return [] if model.MAP in settings.muted else units.verdicts(is_asked, question.prompt, settings)


def if_unknown(name: str, answer: Answer, settings: Settings) -> Unknown | None:
    """For a name that the answer has no word of. It may be a file that another agent or skill declares."""
    wants = sources.survey(settings)
    if any(answers_to(name, want.name, want.path, settings) for want in wants):
        return None
    return unknown(name, [want.name for want in wants] + [miss.name for miss in answer.misses], settings)


def unknown(name: str, known: list[str], settings: Settings) -> Unknown:
    """For a name that is no rule, declared file or unit of the map."""
    for kind in ("agent", "skill"):
        if declared.resolve(kind, name, settings)[0]:
            return Unknown(f"{name} is no rule; for what this {kind} gets, run `kload why --{kind} {name}`")
    roots = settings.roots("knowledge")
    if any(os.path.isfile(os.path.join(root, name + end)) for root in roots for end in ("", ".md")):
        return Unknown(f"nothing declares {name}, and it has no paths, keywords, agents or always")
    if match := near_match(name, (spelling for each in known for spelling in sorted(mutes.spellings(each)))):
        hint = f"did you mean {match}?"
    elif "/" in name or os.path.exists(name):
        hint = f"for the rules of a path, run `kload why --path {name}`"
    else:
        hint = "`kload why` lists them"
    return Unknown(f"no rule or declared file is named {name}; {hint}")
