"""What became of one rule or file in the latest session."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from kload import model, registry
from kload.engine import due, making_good, sources, unfinished
from kload.engine.sources import Scene
from kload.explain import history, misses, why
from kload.explain.history import Arrival
from kload.explain.naming import answers_to, unknown
from kload.project import Project
from kload.rules import source as rules
from kload.rules import verdicts
from kload.store import activity

_Seen = list[tuple[Arrival, history.Context]]


@dataclass(frozen=True)
class Finding:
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


def last_session(name: str, host: str | None, project: Project) -> Finding:
    latest = activity.latest_host([host] if host else registry.NAMES, project.root)
    if not latest:
        return Finding(False, _unrecorded(name, [], project, "was never sent"))
    host, time, session = latest
    project = Project(project.cwd, registry.load(host).PROFILE)
    contexts = history.of_session(project.root, session, host)
    seen = [(arrival, context) for context in contexts for arrival in context.documents]
    own = [each for each in seen if answers_to(name, each[0].name, each[0].path, project)]
    summary = _outcome(own) if own else _unrecorded(name, seen, project, "was not called for in that session")
    summary += _gave_up(host, session)
    return Finding(True, summary, tuple(arrival for arrival, _ in own), host, session, time)


def _gave_up(host: str, session: str) -> str:
    moments = dict.fromkeys(map(making_good.moment, unfinished.of_context(host, session)))
    if not moments:
        return ""
    return f" Since then the hook gave up {' and '.join(moments)}; the session's next event makes that good."


def _outcome(seen: _Seen) -> str:
    last, context = max(seen, key=lambda each: (each[0].status != "already", each[0].time))
    where = f"in {context.title}" if context.agent_id else ""
    cause = ", ".join(filter(None, (last.reason, last.timing, where)))
    return f"{last.name} " + {
        "received": f"arrived, and the host's transcript has it whole ({cause}).",
        "sent": f"was sent ({cause}), but no transcript of the host's confirms it.",
        "already": f"was already in the context ({cause}).",
        "native": f"was left to the host, which loads it by itself ({cause}).",
        "ok": 'was read but not sent: set "inject": true in .claude/kload.json.',
        "cut": f"was sent but did not arrive whole: {last.detail}.",
    }.get(last.status, f"was not sent ({last.status}): {last.detail}.")


def _unrecorded(name: str, seen: _Seen, project: Project, absent: str) -> str:
    """For what the ledger has no word of. It may still have come inside another document, or by the host."""
    unmuted = project.unmuted()
    known = sources.survey(unmuted)
    wants = [want for want in known if answers_to(name, want.name, want.path, project)]
    every = rules.explain((model.Event("start", cause="new"),), Scene(project))
    named = [each for each in every if answers_to(name, each.name, each.path, project)]
    if not (wants or named or (named := why.unit_verdicts(why.Question(), (name,), unmuted))):
        raise unknown(name, [want.name for want in known] + [each.name for each in every], project)
    name = wants[0].name if wants else named[0].name
    if project.off:
        return f"{name} is muted; `kload on` undoes that."
    if wants and (mute := due.mute_on(wants[0], project)):
        return f"{name} is muted; `kload on {mute}` undoes that."
    if not named or any(want.owner for want in wants):
        need = "; ".join(dict.fromkeys(want.reason for want in wants if want.owner or not named))
        return f"{name} {absent}: {need}."
    return _of_verdict(named[0], seen, project, absent)


def _of_verdict(verdict: verdicts.Verdict, seen: _Seen, project: Project, absent: str) -> str:
    name = verdict.name
    if verdict.outcome == verdicts.NATIVE:
        return f"{name} is left to {project.profile.title}, which loads it by itself."
    if verdict.outcome == verdicts.MUTED:
        return f"{name} is muted; {verdict.why}."
    if verdict.outcome in (verdicts.EXCLUDED, verdicts.NEAR_MISS):
        return f"{name} is not sent: {verdict.why}."
    rule_files = {arrival.path: arrival.name for arrival, _ in seen if arrival.path}
    verdict = (not verdict.carrier and misses.as_copy(verdict, rule_files, project)) or verdict
    carrying = [each for each in seen if each[0].name == verdict.carrier]
    if carrying:
        return f"{name} is not sent by itself: {verdict.why}. {_outcome(carrying)}"
    if verdict.outcome == verdicts.FIRES:
        return f"{name} {absent}: it is due when a context starts, so the next session gets it."
    return f"{name} {absent}: {verdict.why}."
