"""What became of one rule or file in the latest session."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import datetime

from kload import registry
from kload.engine import ledger, sources, unfinished
from kload.explain import history, why
from kload.explain.compliance import Observation
from kload.explain.history import Arrival
from kload.model import Situation, Start
from kload.project import Project
from kload.rules import verdicts
from kload.store.text import counted


@dataclass(frozen=True)
class Account:
    fired: bool
    summary: str
    arrivals: tuple[Arrival, ...] = ()
    host: str = ""
    session: str = ""
    time: float = 0
    requirements: tuple[Observation, ...] = ()

    @property
    def hook_line(self) -> str:
        if not self.fired:
            return "The hook has never fired in this project. Run `kload doctor` to see why."
        when = datetime.fromtimestamp(self.time).strftime("%Y-%m-%d %H:%M")
        title = registry.load(self.host).PROFILE.title
        return f"The hook last fired at {when}, under {title}, in session {self.session[:8]}."


@dataclass(frozen=True)
class _Seen:
    arrival: Arrival
    context: history.ContextHistory


def account_of(name: str, host: str | None, project: Project) -> Account:
    latest = ledger.last_call([host] if host else registry.NAMES, project.root)
    if not latest:
        return Account(False, _unrecorded(name, [], project, "was never sent"))
    host, time, session = latest.host, latest.time, latest.session
    project = project.afresh(registry.load(host).PROFILE)
    seen = []
    observed: list[Observation] = []
    for context in history.of_session(latest.root, session, host):
        seen += [_Seen(arrival, context) for arrival in context.documents]
        observed += [each for each in context.requirements if project.is_meant(name, each.rule, each.path)]
    own = [each for each in seen if _is_about(name, each.arrival, project)]
    summary = _summary(name, own, observed, seen, project) + _gave_up(host, session)
    observed.sort(key=lambda each: each.time)
    return Account(True, summary, tuple(each.arrival for each in own), host, session, time, tuple(observed))


def _is_about(name: str, arrival: Arrival, project: Project) -> bool:
    if arrival.reminds_of and project.is_meant(name, arrival.subject, arrival.reminds_of):
        return True
    return project.is_meant(name, arrival.name, arrival.path)


def _summary(
    name: str, own: list[_Seen], observed: list[Observation], seen: list[_Seen], project: Project
) -> str:
    texts = [each for each in own if not each.arrival.reminds_of]
    reminders = len(own) - len(texts)
    if texts and reminders:
        return f"{_outcome(texts)} The agent got {counted(reminders, 'reminder')} of it."
    if own:
        return _outcome(own)
    if not observed:
        return _unrecorded(name, seen, project, "was not called for in the latest session")
    if all(each.outcome == "followed" for each in observed):
        return f"{observed[0].rule} came due and stayed silent, since its requirements were met."
    return f"{observed[0].rule} came due, but nothing could be turned back for it."


def _gave_up(host: str, session: str) -> str:
    moments = dict.fromkeys(missed.moment for missed in unfinished.of_context(host, session))
    if not moments:
        return ""
    return f" Since then the hook gave up {' and '.join(moments)}; the session's next event makes that good."


def _outcome(seen: list[_Seen]) -> str:
    latest = max(seen, key=lambda each: (each.arrival.status != "already", each.arrival.time))
    last, context = latest.arrival, latest.context
    where = f"in {context.title}" if context.agent_id else ""
    cause = ", ".join(filter(None, (last.reason, last.timing, where)))
    detail = f": {last.detail}" if last.detail else ""
    sentences = {
        "received": f"arrived, and the host's transcript has it whole ({cause}).",
        "sent": f"was sent ({cause}), but no transcript of the host's confirms it.",
        "already": f"was already in the context ({cause}){detail}.",
        "native": f"was left to the host, which loads it by itself ({cause}){detail}.",
        "ok": 'was read but not sent: set "inject": true in .claude/kload.json.',
        "excluded": f"was kept out by a setting: {last.detail}.",
        "cut": f"did not arrive whole: {last.detail}.",
    }
    return f"{last.name} " + sentences.get(last.status, f"was not sent ({last.status}): {last.detail}.")


def _unrecorded(name: str, seen: list[_Seen], project: Project, absent: str) -> str:
    """For what the ledger has no word of. It may still have come inside another document, or by the host."""
    unmuted = project.afresh(mutes=False)
    known = sources.survey(unmuted)
    wants = [want for want in known if project.is_meant(name, want.name, want.path)]
    every = verdicts.of_every_rule((Start(),), Situation(), project)
    named = [each for each in every if project.is_meant(name, each.name, each.path)]
    if not wants and not named:
        named = why.unit_verdicts(why.Question(), (name,), unmuted)
    if not wants and not named:
        raise why.unknown(name, [want.name for want in known] + [each.name for each in every], project)
    name = wants[0].name if wants else named[0].name
    if project.off:
        return f"{name} is muted; `kload on` undoes that."
    if wants and project.mute_on(wants[0]):
        return f"{name} is muted; `kload on {project.mute_on(wants[0])}` undoes that."
    if named:
        wants = [want for want in wants if want.owner]
    if wants:
        return f"{name} {absent}: {'; '.join(dict.fromkeys(want.reason for want in wants))}."
    return _of_verdict(named[0], seen, project, absent)


def _of_verdict(verdict: verdicts.Verdict, seen: list[_Seen], project: Project, absent: str) -> str:
    name = verdict.name
    if verdict.outcome == "native":
        return f"{name} is left to {project.profile.title}, which is assumed to load this text by itself."
    if verdict.outcome == "muted":
        return f"{name} is muted; {verdict.why}."
    if verdict.outcome in ("excluded", "near miss"):
        return f"{name} is not sent: {verdict.why}."
    real = os.path.realpath(verdict.path)
    if any(real in each.arrival.points_to for each in seen):
        return f"{name} was only named, after a search; its text comes when a file that it covers is used."
    if not verdict.carrier:
        tried = [each.arrival for each in seen if each.arrival.path and each.arrival.sha256]
        sent_files = {arrival.path: arrival.name for arrival in tried}
        verdict = verdicts.as_copy(verdict, sent_files, project) or verdict
    carrying = [each for each in seen if each.arrival.name == verdict.carrier]
    if carrying:
        return f"{name} is not sent by itself: {verdict.why}. {_outcome(carrying)}"
    if verdict.outcome == "fires":
        return f"{name} {absent}: it is due when a context starts, so the next session gets it."
    return f"{name} {absent}: {verdict.why}."
