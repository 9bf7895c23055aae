"""Why each rule does or does not fire, from the same matching as the hook's."""

from __future__ import annotations

from dataclasses import dataclass

from kload import rules
from kload.engine.sources import Scene
from kload.model import Event
from kload.project import Project
from kload.rules import (
    Rule,
    conditions,
    exclusion,
    firing,
    index,
    inventory,
    matching,
    native,
    near_misses,
    options,
    wanting,
)

FIRES = "fires"
NATIVE = "native"
NEAR_MISS = "near miss"
IDLE = "idle"
EXCLUDED = "excluded"
INDEXED = "indexed"
MUTED = "muted"
ORDER = (FIRES, NATIVE, INDEXED, MUTED, NEAR_MISS, EXCLUDED, IDLE)
_WAITS_FOR = {
    rules.PATH: "a path that matches",
    rules.EXTENSION: "a file that ends in",
    rules.KEYWORD: "a prompt with",
    rules.AGENT: "the agent",
}


@dataclass
class Verdict:
    name: str
    path: str
    origin: str
    line: int
    outcome: str
    why: str
    carrier: str = ""  # the name of the document that brings it, where that is not its own


def verdicts(events: tuple[Event, ...], scene: Scene) -> list[Verdict]:
    """The most telling first. A file that is listed several times has the best of its verdicts."""
    hits = {_identity(hit[0]): hit for event in reversed(events) for hit in firing.hits(event, scene)}
    found: dict[str, Verdict] = {}
    every = []
    reported = len(scene.project.problems)
    for rule in inventory.every(scene.project, every_source=True):
        outcome, why, line = _judge(rule, hits.get(_identity(rule)), events, scene)
        carrier = index.name_for(rule, scene.project) if rule.values(rules.DESCRIPTION) else ""
        every.append(Verdict(rule.name, rule.path, rule.origin, line, outcome, why, carrier))
    del scene.project.problems[reported:]  # the others are in files that the hook does not read here
    for verdict in sorted(every, key=lambda verdict: ORDER.index(verdict.outcome)):
        found.setdefault(verdict.path or verdict.name, verdict)
    return list(found.values())


def _identity(rule: Rule) -> tuple[str, str, int]:
    return rule.origin, rule.name, rule.order


def _judge(
    rule: Rule, hit: firing.Hit | None, events: tuple[Event, ...], scene: Scene
) -> tuple[str, str, int]:
    project = scene.project
    chosen = options.of(project)
    if unmet := conditions.unmet(rule, project):
        return NEAR_MISS, f"its condition does not hold: {unmet}", rule.line
    if not rule.path:
        return NEAR_MISS, "no skill or knowledge file has this name", rule.line
    source = rules.SOURCE_OF.get(rule.kind, "")
    unbridged = source and source not in chosen["ruleSources"]
    if unbridged:
        hit = _would_fire(rule, events, project)
    if hit:
        _, trigger, touch = hit
        why = wanting.reason(rule, trigger, touch, project)
        if source and native.loading(rule, touch, scene.agent, scene.is_subagent, project):
            return NATIVE, f"{why}; {project.profile.title} loads it by itself", trigger[2]
    if exclusion.is_excluded(rule, project):
        return EXCLUDED, "it is listed in exclude", rule.line
    if unbridged:
        return NEAR_MISS if hit else EXCLUDED, f'ruleSources does not list "{source}"', rule.line
    if mute := exclusion.mute_on(rule, project):
        return MUTED, f"`kload on {mute}` undoes that", rule.line
    if hit and trigger[0] == rules.DESCRIPTION:
        return (
            INDEXED,
            f"it has only a description, so it is a line of the {index.name_for(rule, project)}",
            rule.line,
        )
    if hit:
        return FIRES, why, trigger[2]
    for trigger in rule.triggers:
        if nearly := near_misses.of_trigger(rule, trigger, events, scene):
            return NEAR_MISS, nearly, trigger[2]
    return IDLE, _awaited(rule, project), rule.line


def _awaited(rule: Rule, project: Project) -> str:
    waits = [
        f"{what} {', '.join(rule.values(kind))}" for kind, what in _WAITS_FOR.items() if rule.values(kind)
    ]
    folder = project.shown(rule.base)
    if rule.values(rules.PATH) == ["**"] and rule.base != project.root:
        return f"it waits for a path inside {folder}"
    if waits:
        where = "" if rule.base == project.root else f", inside {folder}"
        return f"it waits for {' or '.join(waits)}{where}"
    if not rule.triggers:
        return "it has no globs, alwaysApply or description"
    if rule.base in project.chain:
        return "it is due when a context starts"
    return f"it waits for a path inside {folder}"


def _would_fire(rule: Rule, events: tuple[Event, ...], project: Project) -> firing.Hit | None:
    for touch in (firing.respelled(touch, project) for event in events for touch in event.touches):
        if trigger := matching.for_path(rule, touch.path):
            return rule, trigger, touch
    return next(((rule, trigger, None) for trigger in rule.triggers if trigger[0] == rules.ALWAYS), None)
