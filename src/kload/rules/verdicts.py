"""Why each rule does or does not fire, from the same matching as the hook's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from kload.model import Event, Situation
from kload.project import Project
from kload.rules import Hit, Rule, inventory, listed_files, native, select, source, triggers
from kload.rules.triggers import Always, Description, PathGlob

# "indexed" is a line of the index of rules; "copy" has the text of another; "mapped" is a unit of the map.
Outcome = Literal["fires", "native", "indexed", "muted", "near miss", "excluded", "idle", "copy", "mapped"]
_MOST_TELLING_FIRST = ("fires", "native", "indexed", "muted", "near miss", "excluded", "idle")


@dataclass(frozen=True)
class Verdict:
    name: str
    path: str
    origin: str
    line: int
    outcome: Outcome
    why: str
    carrier: str = ""  # the name of the document that brings it, where that is not its own


def of_every_rule(events: tuple[Event, ...], situation: Situation, project: Project) -> list[Verdict]:
    """The most telling first. A file that is listed several times has the best of its verdicts."""
    hits = {}
    for event in reversed(events):
        for hit in source.hits(event, situation, project):
            hits[hit.rule.identity] = hit
    # Reading every tool's files finds faults in some that the hook does not read here, so a copy takes them.
    wider = project.afresh(mutes=bool(project.muted))
    verdicts = []
    for rule in inventory.every(wider, every_source=True):
        verdicts.append(_judge(rule, hits.get(rule.identity), events, situation, wider))
    best: dict[str, Verdict] = {}
    for verdict in sorted(verdicts, key=lambda verdict: _MOST_TELLING_FIRST.index(verdict.outcome)):
        best.setdefault(verdict.path or verdict.name, verdict)
    return list(best.values())


def _judge(
    rule: Rule, hit: Hit | None, events: tuple[Event, ...], situation: Situation, project: Project
) -> Verdict:
    carrier = select.index_name(rule, project) if rule.values(Description) else ""

    def verdict(outcome: Outcome, why: str, line: int = rule.line) -> Verdict:
        return Verdict(rule.name, rule.path, rule.origin, line, outcome, why, carrier)

    unmet = listed_files.unmet_condition(rule, project)
    if unmet:
        return verdict("near miss", f"its condition does not hold: {unmet}")
    if not rule.path:
        return verdict("near miss", "no skill or knowledge file has this name")
    tool = rule.format.source
    is_unbridged = tool and tool not in project.config.rule_sources
    if is_unbridged:
        hit = _would_fire(rule, events, situation, project)
    if hit and tool and native.loading(rule, hit.touch, situation, project):
        why = f"{select.reason(hit, project)}; {project.profile.title} loads it by itself"
        return verdict("native", why, hit.trigger.line)
    if select.is_excluded(rule, project):
        return verdict("excluded", "it is listed in exclude")
    if is_unbridged:
        return verdict("near miss" if hit else "excluded", f'ruleSources does not list "{tool}"')
    mute = select.mute_on(rule, project)
    if mute:
        return verdict("muted", f"`kload on {mute}` undoes that")
    if hit and isinstance(hit.trigger, Description):
        return verdict("indexed", f"it has only a description, so it is a line of the {carrier}")
    if hit:
        return verdict("fires", select.reason(hit, project), hit.trigger.line)
    for trigger in rule.triggers:
        for event in events:
            slip = trigger.near_miss(rule, event, situation, project)
            if slip:
                return verdict("near miss", slip, trigger.line)
    return verdict("idle", _awaited(rule, project))


def _would_fire(rule: Rule, events: tuple[Event, ...], situation: Situation, project: Project) -> Hit | None:
    """For another tool's rule, which the hook does not look at until it is bridged."""
    for event in events:
        for subject in PathGlob.subjects(event, situation, project):
            trigger = PathGlob.fired(rule, subject)
            if trigger:
                return Hit(rule, trigger, subject.touch)
    for trigger in rule.triggers:
        if isinstance(trigger, Always):
            return Hit(rule, trigger)
    return None


def _awaited(rule: Rule, project: Project) -> str:
    folder = project.shown(rule.base)
    if rule.values(PathGlob) == ["**"] and rule.base != project.root:
        return f"it waits for a path inside {folder}"
    waits = []
    for kind in triggers.BY_RANK:
        if kind.awaits and rule.values(kind):
            waits.append(kind.awaits.format(", ".join(rule.values(kind))))
    if waits:
        where = "" if rule.base == project.root else f", inside {folder}"
        return f"it waits for {' or '.join(waits)}{where}"
    if not rule.triggers:
        return "it has no globs, alwaysApply or description"
    if rule.base in project.chain:
        return "it is due when a context starts"
    return f"it waits for a path inside {folder}"


def as_copy(verdict: Verdict, others: dict[str, str], project: Project) -> Verdict | None:
    """The verdict on a rule that has the text of one of `others`, which are names by their paths."""
    text = select.text_of(verdict.path, project) if verdict.path else ""
    for path, name in others.items() if text else ():
        if select.text_of(path, project) == text:
            return replace(verdict, outcome="copy", why=f"it has the same text as {name}", carrier=name)
    return None
