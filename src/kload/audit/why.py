"""What a context would be given, by the code that delivers; and what became of a rule last session."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from datetime import datetime

from kload import hosts, model, pipeline, sources
from kload.audit import history
from kload.delivery import due
from kload.hosts import touches
from kload.library import definitions
from kload.model import Document, Event, Want
from kload.pipeline.deciding import Decision
from kload.settings import Settings, mutes
from kload.sources import Scene, declared, rules
from kload.store import activity
from kload.store.text import near_match

ARRIVES = (model.SENT, model.RECEIVED, model.ALREADY, model.NATIVE)


class Unknown(Exception):
    """A name that means nothing here; the message says what may have been meant."""


@dataclass(frozen=True)
class Question:
    agent: str = ""
    skill: str = ""
    paths: tuple[str, ...] = ()
    prompt: str = ""


@dataclass(frozen=True)
class Miss:
    name: str
    path: str
    outcome: str  # "near miss", "idle", "excluded" or "muted"
    reason: str


@dataclass
class Answer:
    decision: Decision
    misses: list[Miss] = field(default_factory=list)


def answers_to(name: str, *spellings: str) -> bool:
    """Whether a thing with these names and paths is what the user means by `name`."""
    return any(name.lower() in mutes.spellings(each) for each in spellings if each)


def is_named(document: Document, name: str, settings: Settings) -> bool:
    return answers_to(name, document.want.name, document.path and settings.shown(document.path))


def ask(question: Question, settings: Settings) -> Answer:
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
        decision = pipeline.forecast(settings, "agent", agent)
    else:
        decision = pipeline.simulate(settings, tuple(events), agent, subagent=bool(agent))
    _require("agent", agent, settings, given_something=bool(decision.documents) or len(events) > 1)
    return Answer(decision, _misses(tuple(events), decision, settings))


def _touch(path: str, cwd: str) -> tuple[model.Touch, ...]:
    """As an agent would first meet the path: by searching a folder, reading a file or creating a new one."""
    if os.path.isdir(path):
        return touches.of_search(path, "", cwd)
    return touches.of_file(path, "read" if os.path.exists(path) else "create", cwd)


def _require(kind: str, name: str, settings: Settings, *, given_something: bool = False) -> None:
    """An agent with no definition may be one of the host's own, which rules apply to all the same."""
    if name and not declared.resolve(kind, name, settings)[0]:
        match = near_match(name, (definition.name for definition in definitions.every(kind, settings)))
        if match or not given_something:
            hint = f"; did you mean {match}?" if match else f" is defined under .claude/{kind}s"
            raise Unknown(f"no {kind} named {name}{hint}")


def _misses(events: tuple[Event, ...], decision: Decision, settings: Settings) -> list[Miss]:
    scene = Scene(settings, decision.scene.agent, decision.scene.is_subagent)
    found = [
        Miss(want.name, want.path, "muted", f"you muted it; `kload on {want.name}` undoes that")
        for want in sources.wants(events, scene)
        if due.is_muted(want, settings)
    ]
    verdicts = rules.explain(events, scene) if model.RULES not in settings.muted else []
    missed = (v for v in verdicts if v.outcome in ("near miss", "idle", "excluded"))
    return found + [Miss(v.name, v.path, v.outcome, v.why) for v in missed]


@dataclass(frozen=True)
class Verdict:
    fired: bool
    summary: str
    arrivals: tuple[history.Arrival, ...] = ()
    host: str = ""
    session: str = ""
    time: float = 0

    @property
    def hook_line(self) -> str:
        if not self.fired:
            return "The hook has never fired in this project. Run `kload doctor` to see why."
        when = datetime.fromtimestamp(self.time).strftime("%Y-%m-%d %H:%M")
        return f"The hook last fired at {when}, under {self.host}, in session {self.session[:8]}."


def last_session(name: str, host: str | None, settings: Settings) -> Verdict:
    firings = [
        (seen, h)
        for h in ([host] if host else hosts.NAMES)
        if (seen := activity.last_firing(h, settings.root))
    ]
    if not firings:
        return Verdict(False, _never_asked(name, settings, fired=False))
    (time, session), host = max(firings)
    arrivals = tuple(
        arrival
        for context in history.contexts(settings.root, session=session)
        for arrival in context.documents
        if answers_to(name, arrival.name, arrival.path and settings.shown(arrival.path))
    )
    settings = Settings(settings.cwd, hosts.load(host).PROFILE)
    summary = _outcome(arrivals) if arrivals else _never_asked(name, settings, fired=True)
    return Verdict(True, summary, arrivals, host, session, time)


def _outcome(arrivals: tuple[history.Arrival, ...]) -> str:
    last = max(arrivals, key=lambda a: (a.status != model.ALREADY, a.time))
    why = ", ".join(filter(None, (last.reason, last.timing)))
    return f"{last.name} " + {
        model.RECEIVED: f"arrived, and the host's transcript has it whole ({why}).",
        model.SENT: f"was sent ({why}), but no transcript of the host's confirms it.",
        model.ALREADY: f"was already in the context ({why}).",
        model.NATIVE: f"was left to the host, which loads it by itself ({why}).",
        model.OK: 'was read but not sent: set "inject": true in .claude/kload.json.',
        model.CUT: f"was sent but did not arrive whole: {last.detail}.",
    }.get(last.status, f"was not sent ({last.status}): {last.detail}.")


def _never_asked(name: str, settings: Settings, *, fired: bool) -> str:
    every = Settings(settings.cwd, settings.profile)
    every.muted = []
    known = sources.survey(every)
    wants = [w for w in known if answers_to(name, w.name, w.path and settings.shown(w.path))]
    if not wants:
        match = near_match(name, (spelling for want in known for spelling in (want.name, _stem(want))))
        hint = f"; did you mean {match}?" if match else ": nothing declares it, and it has no trigger."
        raise Unknown(f"no rule or declared file is named {name}{hint}")
    want = wants[0]
    if settings.off or due.is_muted(want, settings):
        return f"{want.name} is muted; `kload on{'' if settings.off else ' ' + want.name}` undoes that."
    idle = (v.why for v in rules.explain((), Scene(every)) if answers_to(name, v.name))
    need = "; ".join(dict.fromkeys(w.reason for w in wants if w.owner)) or next(idle, want.reason)
    return f"{want.name} was {'not called for in that session' if fired else 'never sent'}: {need}."


def _stem(want: Want) -> str:
    return os.path.splitext(os.path.basename(want.name))[0]
