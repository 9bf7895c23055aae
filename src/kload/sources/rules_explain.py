"""Why each rule does or does not fire, from the same matching as the hook's."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kload.library import globs, rules
from kload.library.rules import Rule, conditions, exclusion, inventory, matching, native, options
from kload.model import PROMPT, SPAWN, Event
from kload.settings import Settings
from kload.sources import Scene, rules_firing, rules_wants
from kload.store.text import near_match

if TYPE_CHECKING:
    from kload.library.rules import Trigger

FIRES = "fires"
NATIVE = "native"
NEAR_MISS = "near miss"
IDLE = "idle"
EXCLUDED = "excluded"
_ORDER = (FIRES, NATIVE, NEAR_MISS, EXCLUDED, IDLE)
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


def verdicts(events: tuple[Event, ...], scene: Scene) -> list[Verdict]:
    """The most telling first. A file that is listed several times has the best of its verdicts."""
    hits = {_identity(hit[0]): hit for event in reversed(events) for hit in rules_firing.hits(event, scene)}
    found: dict[str, Verdict] = {}
    every = []
    reported = len(scene.settings.problems)
    for rule in inventory.every(scene.settings, every_source=True):
        outcome, why, line = _judge(rule, hits.get(_identity(rule)), events, scene)
        every.append(Verdict(rule.name, rule.path, rule.origin, line, outcome, why))
    del scene.settings.problems[reported:]  # the others are in files that the hook does not read here
    for verdict in sorted(every, key=lambda verdict: _ORDER.index(verdict.outcome)):
        found.setdefault(verdict.path or verdict.name, verdict)
    return list(found.values())


def _identity(rule: Rule) -> tuple[str, str, int]:
    return rule.origin, rule.name, rule.order


def _judge(
    rule: Rule, hit: rules_firing.Hit | None, events: tuple[Event, ...], scene: Scene
) -> tuple[str, str, int]:
    settings = scene.settings
    chosen = options.of(settings)
    if unmet := conditions.unmet(rule, settings):
        return NEAR_MISS, f"its condition does not hold: {unmet}", rule.line
    if not rule.path:
        return NEAR_MISS, "no skill or knowledge file has this name", rule.line
    source = next((source for source, kinds in rules.BRIDGED.items() if rule.kind in kinds), "")
    unbridged = source and source not in chosen["ruleSources"]
    if unbridged:
        hit = _would_fire(rule, events, settings)
    if hit:
        _, trigger, touch = hit
        why = rules_wants.reason(rule, trigger, touch, settings)
        if source and native.loading(rule, touch, scene.agent, scene.is_subagent, settings):
            return NATIVE, f"{why}; {settings.profile.title} loads it by itself", trigger[2]
    if exclusion.is_excluded(rule, settings):
        return EXCLUDED, "it is listed in exclude", rule.line
    if unbridged:
        return NEAR_MISS if hit else EXCLUDED, f'ruleSources does not list "{source}"', rule.line
    if hit:
        return FIRES, "one line of the index of rules" if trigger[0] == rules.DESCRIPTION else why, trigger[2]
    for trigger in rule.triggers:
        if nearly := _near_miss(rule, trigger, events, scene):
            return NEAR_MISS, nearly, trigger[2]
    waits = [
        f"{what} {', '.join(rule.values(kind))}" for kind, what in _WAITS_FOR.items() if rule.values(kind)
    ]
    if not waits:
        return IDLE, "it is due when a context starts" if rule.triggers else "it has no trigger", rule.line
    inside = "" if rule.base == settings.root else f", inside {settings.shown(rule.base)}"
    return IDLE, "it waits for " + " or ".join(waits) + inside, rule.line


def _would_fire(rule: Rule, events: tuple[Event, ...], settings: Settings) -> rules_firing.Hit | None:
    for touch in (rules_firing.in_project(touch, settings) for event in events for touch in event.touches):
        if trigger := matching.for_path(rule, touch.path):
            return rule, trigger, touch
    return next(((rule, trigger, None) for trigger in rule.triggers if trigger[0] == rules.ALWAYS), None)


def _near_miss(rule: Rule, trigger: Trigger, events: tuple[Event, ...], scene: Scene) -> str:
    kind, value, _ = trigger
    if kind == rules.AGENT and scene.agent and near_match(scene.agent, [value]):
        return f"it is for the agent {value}, and this is {scene.agent}"
    for event in events:
        if kind == rules.KEYWORD and event.kind in (PROMPT, SPAWN):
            keyword = matching.searchable(value, [])
            if keyword in matching.searchable(event.text, options.of(scene.settings)["triggerIgnoreTags"]):
                return f'"{value}" occurs only inside a longer word'
            if keyword in matching.searchable(event.text, []):
                return f'"{value}" occurs only inside an element of triggerIgnoreTags'
        for touch in event.touches if kind == rules.PATH else ():
            path = rules_firing.in_project(touch, scene.settings).path
            if nearly := _near_path(rule, value, matching.names_from(rule.base, path)):
                return nearly
    return ""


def _near_path(rule: Rule, written: str, names: list[str]) -> str:
    """Tries the usual slips in a glob, one at a time."""
    dialect = globs.DIALECTS[rule.kind]
    pattern, path = globs.unsigned(written, dialect, rule.base), "/".join(names)

    def fits(changed: str, changed_path: str = path, read_as: str = dialect) -> bool:
        try:
            return bool(names) and globs.covers(changed, read_as, changed_path.split("/"))
        except ValueError:
            return False

    if globs.is_negative(written, dialect):
        return f"{written} rules {path} out" if fits(pattern) else ""
    if fits(pattern):
        return ""  # so a later `!` glob decided, and will say so
    folder, _, last = pattern.rpartition("/")
    if fits(pattern.lower(), path.lower()):
        return f"{written} differs from {path} in letter case"
    if dialect == globs.PRELOAD and fits(pattern, read_as=globs.ROOTED):
        return f"pathPatterns takes the braces and brackets of {written} literally"
    for wider in (f"{folder}/**/{last}".lstrip("/"), f"**/{pattern}", f"{pattern}/**"):
        if fits(wider):
            return f"{written} does not match {path}; {wider} would"
    if any(character.isalnum() for character in folder) and fits(f"{folder}/*"):
        return f"{path} is in the right folder, but {os.path.basename(path)} does not match {last}"
    return ""
