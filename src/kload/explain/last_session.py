"""What became of one rule or file in the latest session."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from kload import registry
from kload.engine import ledger, sources, unfinished
from kload.explain import history, why
from kload.explain.history import Arrival
from kload.model import Situation, Start
from kload.project import Project
from kload.rules import verdicts


@dataclass(frozen=True)
class Account:
    fired: bool
    summary: str
    arrivals: tuple[Arrival, ...] = ()
    host: str = ""
    session: str = ""
    time: float = 0

    @property
    def hook_line(self) -> str:
        if not self.fired:
            return "The hook has never fired in this project. Run `kload doctor` to see why."
        when = datetime.fromtimestamp(self.time).strftime("%Y-%m-%d %H:%M")
        return f"The hook last fired at {when}, under {self.host}, in session {self.session[:8]}."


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
    for context in history.of_session(project.root, session, host):
        seen += [_Seen(arrival, context) for arrival in context.documents]
    own = [each for each in seen if project.is_meant(name, each.arrival.name, each.arrival.path)]
    summary = _outcome(own) if own else _unrecorded(name, seen, project, "was not called for in that session")
    summary += _gave_up(host, session)
    return Account(True, summary, tuple(each.arrival for each in own), host, session, time)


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
    sentences = {
        "received": f"arrived, and the host's transcript has it whole ({cause}).",
        "sent": f"was sent ({cause}), but no transcript of the host's confirms it.",
        "already": f"was already in the context ({cause}).",
        "native": f"was left to the host, which loads it by itself ({cause}).",
        "ok": 'was read but not sent: set "inject": true in .claude/kload.json.',
        "cut": f"was sent but did not arrive whole: {last.detail}.",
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
        return f"{name} is left to {project.profile.title}, which loads it by itself."
    if verdict.outcome == "muted":
        return f"{name} is muted; {verdict.why}."
    if verdict.outcome in ("excluded", "near miss"):
        return f"{name} is not sent: {verdict.why}."
    if not verdict.carrier:
        sent_files = {each.arrival.path: each.arrival.name for each in seen if each.arrival.path}
        verdict = verdicts.as_copy(verdict, sent_files, project) or verdict
    carrying = [each for each in seen if each.arrival.name == verdict.carrier]
    if carrying:
        return f"{name} is not sent by itself: {verdict.why}. {_outcome(carrying)}"
    if verdict.outcome == "fires":
        return f"{name} {absent}: it is due when a context starts, so the next session gets it."
    return f"{name} {absent}: {verdict.why}."
