"""What a new context would be given, by the code that delivers, and why the rest would not be."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kload import codemap
from kload.codemap import source as map_source
from kload.codemap import units
from kload.declared import definitions
from kload.declared import source as declared
from kload.engine import Decision, forecast, sources
from kload.explain import moments
from kload.explain.moments import Demand, MomentKind
from kload.hosts import shell, touches
from kload.model import BeforeTool, Document, Event, Prompt, Situation, SkillLoad, Start, Stop, Touch
from kload.project import Project
from kload.project.names import spellings
from kload.rules import inventory, triggers, verdicts
from kload.rules.triggers import PathGlob
from kload.rules.verdicts import Outcome, Progress, Verdict
from kload.store.text import near_match

if TYPE_CHECKING:
    from kload.model import DefinitionKind

ARRIVES = ("sent", "received", "already", "native")


class Unknown(Exception):
    """A name that means nothing here; the message says what may have been meant."""


@dataclass(frozen=True)
class Question:
    agent: str = ""
    skill: str = ""
    paths: tuple[str, ...] = ()
    prompt: str = ""
    command: str = ""
    finish: bool = False


@dataclass(frozen=True)
class Answer:
    documents: list[Document]
    text: str
    misses: list[Verdict]  # on all that is no document of its own
    warnings: list[str] = field(default_factory=list)
    turned_back: dict[MomentKind, bool] = field(default_factory=dict)  # for each moment that was asked about
    demands: list[Demand] = field(default_factory=list)
    usual: list[Document] = field(default_factory=list)  # of `documents`: every session starts with these

    def about(self, name: str, project: Project) -> Answer:
        documents = [each for each in self.documents if project.is_meant(name, each.want.name, each.path)]
        rules = {each.want.origin for each in documents if each.want.source == "rules" and each.path}
        for each in self.documents:
            if is_reminder(each) and each.want.origin in rules and each not in documents:
                documents.append(each)
        demands = [each for each in self.demands if project.is_meant(name, each.rule, each.path)]
        misses = [each for each in self.misses if project.is_meant(name, each.name, each.path)]
        return Answer(documents, self.text, misses, [], self.turned_back, demands)

    def brings(self, name: str, project: Project) -> bool:
        """Whether it arrives whole, with all that it imports."""
        named = self.about(name, project)
        documents = [each for each in named.documents if not is_reminder(each)]
        # A unit of the map that shares a rule's name must not vouch for that rule.
        misses = [miss for miss in named.misses if miss.outcome != "mapped"]
        if not misses and not named.documents:
            misses = named.misses
        # Nor must a package's AGENTS.md vouch for the root's, which has no longer name.
        at_root = os.path.normpath(os.path.join(project.root, name))
        if at_root in [each.path for each in documents] + [miss.path for miss in misses]:
            documents = [each for each in documents if each.path == at_root]
            misses = [miss for miss in misses if miss.path == at_root]
        if any(each.status in ARRIVES and not self._lacks_an_import(each.path) for each in documents):
            return True
        arriving = {document.want.name for document in self.documents if document.status in ARRIVES}
        arriving |= {miss.name for miss in self.misses if miss.outcome == "native"}
        arriving |= {miss.name for miss in self.misses if miss.outcome == "copy" and miss.carrier in arriving}
        for miss in misses:
            is_carried = miss.outcome in ("indexed", "named", "mapped", "copy") and miss.carrier in arriving
            if (is_carried or miss.outcome == "native") and not self._lacks_an_import(miss.path):
                return True
        return False

    def _lacks_an_import(self, path: str) -> bool:
        importers = [path] if path else []
        for importer in importers:  # grows, as imports nest
            for each in self.documents:
                if (
                    each.want.source == "rules"
                    and each.want.origin == importer
                    and each.path not in importers
                ):
                    if each.failed:
                        return True
                    importers += [each.path] if each.path else []
        return False


def is_reminder(document: Document) -> bool:
    want = document.want
    return want.source == "rules" and want.lifetime == "once" and want.guards


def ask(question: Question, project: Project, names: tuple[str, ...] = ()) -> Answer:
    """`names` are those that the user asked about, which may be units of the map."""
    agent = question.agent
    _require("skill", question.skill, project)
    events = _events(question, project)
    last_events = _command_and_stop(question, project)
    if agent and len(events) == 1 and not last_events:
        decisions = [forecast.of_name("agent", agent, project)]
    elif question.skill and question == Question(skill=question.skill):
        decisions, events = [forecast.of_name("skill", question.skill, project)], events[1:]
    else:
        decisions = _in_turn(events, agent, project)
    rehearsal = moments.Rehearsal(Progress())
    if last_events:
        rehearsal = moments.rehearse(last_events, events, question.command, decisions[-1].context, project)
    decisions += rehearsal.decisions
    events += last_events
    by_key: dict[str, Document] = {}
    for decision in decisions:
        for document in decision.documents:
            if document.want.key not in by_key or document.status == "sent":
                by_key[document.want.key] = document
    documents = [document for document in by_key.values() if not document.original]
    warnings = _require("agent", agent, project, given_something=bool(documents) or len(events) > 1)
    checkouts = {path: _checkout_of(path, project) for path in question.paths}
    view = _view_of(set(checkouts.values()), project)
    misses = _misses(events, documents, Situation(agent, bool(agent)), rehearsal.progress, view)
    misses += unit_verdicts(question, names, project)
    for path, checkout in checkouts.items():
        if not checkout:
            warnings.append(f"{path} is outside the project, so no glob can match it")
    text = "\n".join(decision.text for decision in decisions if decision.text)
    start = forecast.of_events((Start(),), project) if agent else decisions[0]
    usual = _also_in(start, documents) if agent or isinstance(events[0], Start) else []
    return Answer(documents, text, misses, warnings, rehearsal.turned_back, rehearsal.demands, usual)


def _also_in(decision: Decision, documents: list[Document]) -> list[Document]:
    known = {(each.want.key, each.want.reason) for each in decision.documents}
    return [each for each in documents if (each.want.key, each.want.reason) in known]


def _checkout_of(path: str, project: Project) -> str:
    return project.checkout_of(os.path.realpath(touches.absolute(path, project.cwd)))


def _view_of(checkouts: set[str], project: Project) -> Project:
    """Paths that all lie in one other worktree are held against that worktree's rules."""
    if len(checkouts) == 1 and checkouts.isdisjoint(("", project.root)):
        return project.in_checkout(min(checkouts))
    return project


def _events(question: Question, project: Project) -> tuple[Event, ...]:
    events: list[Event] = [Start()]
    if question.prompt:
        events.append(Prompt(text=question.prompt))
    if question.skill:
        events.append(SkillLoad(name=question.skill))
    first: list[Touch] = []
    edits: list[Touch] = []
    for path in question.paths:
        if question.command or question.finish:
            edits += _write(path, project.cwd)
            continue
        first += _first_touch(path, project.cwd)
        if os.path.isfile(path) and _has_rule_for_writes_only(path, project):
            edits += _write(path, project.cwd)
    events += [BeforeTool(touches=tuple(touched)) for touched in (first, edits) if touched]
    return tuple(events)


def _command_and_stop(question: Question, project: Project) -> tuple[Event, ...]:
    events: list[Event] = []
    if question.command:
        events.append(shell.before(question.command, project.cwd))
    if question.finish:
        events.append(Stop())
    return tuple(events)


def _write(path: str, cwd: str) -> tuple[Touch, ...]:
    if os.path.isdir(path):
        path = os.path.join(path, "*")
    return touches.of_file(path, "edit" if os.path.exists(path) else "create", cwd)


def _has_rule_for_writes_only(path: str, project: Project) -> bool:
    real = triggers.by_real_root(touches.absolute(path, project.cwd), project)
    for rule in inventory.every(_view_of({_checkout_of(path, project)}, project)):
        is_for_writes = "write" in rule.options.touches and "read" not in rule.options.touches
        if is_for_writes and PathGlob.deciding(rule, real, rule.format.dialect):
            return True
    return False


def _first_touch(path: str, cwd: str) -> tuple[Touch, ...]:
    """As an agent would first meet the path: by searching a folder, reading a file or creating a new one."""
    if os.path.isdir(path):
        return touches.of_search(path, "", cwd)
    return touches.of_file(path, "read" if os.path.exists(path) else "create", cwd)


def _in_turn(events: tuple[Event, ...], agent: str, project: Project) -> list[Decision]:
    """One after another, as in a session, where what comes first spends the budget first."""
    has_prompt = any(isinstance(event, Prompt) for event in events)
    at_start = 2 if agent and has_prompt else 1  # a subagent starts with its task
    decisions = [forecast.of_events(events[:at_start], project, agent)]
    for event in events[at_start:]:
        decisions.append(forecast.of_events((event,), project, agent, decisions[-1].context))
    return decisions


def _require(
    kind: DefinitionKind, name: str, project: Project, *, given_something: bool = False
) -> list[str]:
    """An agent with no definition may be one of the host's own, which rules apply to all the same."""
    if not name or declared.resolve(kind, name, project):
        return []
    match = near_match(name, (definition.name for definition in definitions.every(kind, project)))
    if match:
        raise Unknown(f"no {kind} named {name}; did you mean {match}?")
    if not given_something:
        raise Unknown(f"no {kind} named {name} is defined under .claude/{kind}s")
    return [f"no {kind} named {name} is defined here, so this takes it for one of the host's own"]


def _misses(
    events: tuple[Event, ...],
    documents: list[Document],
    situation: Situation,
    progress: Progress,
    project: Project,
) -> list[Verdict]:
    """Why each muted want, and each rule, is no document of the answer."""
    found = {}
    for want in sources.wants(events, situation, project.afresh(mutes=False)) if project.muted else ():
        mute = project.mute_on(want)
        if mute:
            undo = f"`kload on {mute}` undoes that"
            found[want.path or want.name] = Verdict(
                want.name, want.path, want.origin, want.line, "muted", undo
            )
    shown = {project.in_own_checkout(document.real) for document in documents if document.path}
    arriving = {each.real: each.want.name for each in documents if each.path and each.sha256}
    for verdict in verdicts.of_every_rule(events, situation, project, progress):
        if verdict.path and project.in_own_checkout(os.path.realpath(verdict.path)) in shown:
            continue
        if verdict.outcome == "fires":
            verdict = verdicts.as_copy(verdict, arriving, project) or verdict
        found.setdefault(verdict.path or verdict.name, verdict)
    return list(found.values())


def unit_verdicts(question: Question, names: tuple[str, ...], project: Project) -> list[Verdict]:
    """On the units of the map that a path, the prompt or a name is about."""
    if "map" in project.muted:
        return []
    paths = {project.shown(touches.absolute(path, project.cwd)) for path in question.paths}
    manifest, clock = codemap.load(project), units.Clock()
    listed = set(units.compact(manifest, project, clock).listed)
    matched = units.about(question.prompt, manifest)
    found = []
    for unit in manifest.units:
        is_named = any(project.is_meant(name, unit.id, unit.path) for name in names)
        if not (unit in matched or unit.path in paths or is_named):
            continue
        outcome: Outcome = "mapped"
        if unit.hidden(clock):
            outcome, why = "excluded", f"the map leaves out {unit.path} ({unit.hidden(clock)})"
        elif unit in listed:
            why = f"the map lists {unit.path}, and a search that finds it is annotated"
        elif unit in matched:
            why = f"the map has no room for {unit.path}, but this prompt brings its line"
        else:
            outcome, why = (
                "idle",
                f"the map has no room for {unit.path}; it waits for a prompt about it, or a search",
            )
        found.append(Verdict(unit.id, unit.path, manifest.path, 1, outcome, why, carrier=map_source.NAME))
    return found


def if_unknown(name: str, answer: Answer, project: Project) -> Unknown | None:
    """For a name that the answer has no word of. It may be a file that another agent or skill declares."""
    wants = sources.survey(project.afresh(mutes=False))
    if any(project.is_meant(name, want.name, want.path) for want in wants):
        return None
    return unknown(name, [want.name for want in wants] + [miss.name for miss in answer.misses], project)


def unknown(name: str, known: list[str], project: Project) -> Unknown:
    """For a name that is no rule, declared file or unit of the map."""
    for kind in definitions.KINDS:
        if declared.resolve(kind, name, project):
            return Unknown(f"{name} is no rule; for what this {kind} gets, run `kload why --{kind} {name}`")
    for root in project.roots("knowledge"):
        if os.path.isfile(os.path.join(root, name)) or os.path.isfile(os.path.join(root, name + ".md")):
            return Unknown(f"nothing declares {name}, and it has no trigger, such as paths or commands")
    match = near_match(name, (spelling for each in known for spelling in sorted(spellings(each))))
    if match:
        hint = f"did you mean {match}?"
    elif "/" in name or os.path.exists(name):
        hint = f"for the rules of a path, run `kload why --path {name}`"
    else:
        hint = "`kload why` lists them"
    return Unknown(f"no rule or declared file is named {name}; {hint}")
