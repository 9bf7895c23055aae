"""Which of the rules that fired are wanted: each text once, and none that the host loads by itself."""

from __future__ import annotations

import os

from kload.formats import is_skill_file
from kload.rules import DESCRIPTION, KNOWLEDGE, LISTED, options, wanting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.engine.sources import Scene
    from kload.model import Touch, Want
    from kload.project import Project
    from kload.rules import Rule
    from kload.rules.firing import Hit


class _Candidate:
    __slots__ = ("rule", "want", "skill", "real", "read_fails")

    def __init__(self, hit: Hit, path: str, scene: Scene) -> None:
        self.rule, trigger, touch = hit
        self.skill = _skill(self.rule, path, scene.project)
        self.want = wanting.of_rule(self.rule, path, trigger, touch, self.skill, scene.project)
        self.real = os.path.realpath(path)
        self.read_fails = bool(touch and touch.how == "read" and not os.path.exists(touch.path))
        if self.rule.kind not in (KNOWLEDGE, LISTED):
            _leave_to_host(self.want, self.rule, touch, scene)

    def precedence(self) -> tuple[object, ...]:
        want = self.want
        return not want.guards, not want.native, want.priority, not wanting.is_for_write(want)


def of_hits(hits: list[Hit], scene: Scene, *, with_copies: bool = False) -> list[Want]:
    project = scene.project
    candidates = [
        _Candidate(hit, path, scene)
        for hit in hits
        if (path := _path_of(hit[0], project)) and not is_excluded(hit[0], project)
    ]
    described = [
        (each.rule, each.want)
        for each in candidates
        if each.rule.values(DESCRIPTION) and not each.want.native
    ]
    whole = [each for each in candidates if not each.rule.values(DESCRIPTION)]
    repeats = set() if with_copies else _repeats(whole, scene)
    chosen: dict[str, _Candidate] = {}
    for each in whole:
        # A host loads nothing for a read that fails. And where the context has our own copy, a native want
        # would take the place of the one that brings it back after compaction.
        if each.want.native and (each.read_fails or each.real in scene.has):
            continue
        is_best = each.real not in chosen or each.precedence() < chosen[each.real].precedence()
        if is_best and each.want.path not in repeats:
            chosen[each.real] = each
    found = [each.want for each in chosen.values()]
    if described:
        from kload.rules import index

        found += index.wants(described, project)
    for real, skill in {each.real: each.skill for each in whole if each.skill}.items():
        if skill.declared and real in chosen:
            from kload.rules import preloaded

            found += preloaded.declared_by(skill, chosen[real].want, project)
    return found


def of_every_rule(project: Project) -> list[Want]:
    from kload.engine.sources import Scene
    from kload.rules import conditions, inventory

    every = inventory.every(project)
    for rule in every:
        conditions.unmet(rule, project)  # which may ask for trust
    hits: list[Hit] = [(rule, rule.triggers[0], None) for rule in every if rule.triggers]
    return of_hits(hits, Scene(project), with_copies=True)


def _path_of(rule: Rule, project: Project) -> str:
    if rule.path:
        return rule.path
    from kload.rules import names

    return names.path(rule, project)


def is_excluded(rule: Rule, project: Project) -> bool:
    if not options.of(project)["exclude"]:
        return False
    from kload.rules import exclusion

    return exclusion.is_excluded(rule, project)


def _skill(rule: Rule, path: str, project: Project) -> Definition | None:
    if rule.kind != LISTED or not is_skill_file(path):
        return None
    from kload.rules import preloaded

    return preloaded.definition(path, project)


def _leave_to_host(want: Want, rule: Rule, touch: Touch | None, scene: Scene) -> None:
    from kload.rules import native

    load = native.loading(rule, touch, scene.agent, scene.is_subagent, scene.project)
    # What the host attaches to a write comes after it, which is too late for a guard.
    if load and not (want.guards and load.tools):
        want.native, want.guards = True, False
        want.restore = want.restore and load.once


def _repeats(candidates: list[_Candidate], scene: Scene) -> set[str]:
    """The paths of those that are another tool's copy of a rule that the context has, or is about to get."""
    files = [each for each in candidates if each.rule.kind != LISTED]
    if len({each.rule.kind for each in files}) < 2:
        return set()
    from kload.rules import copies
    from kload.rules.exclusion import mute_on

    present = {each.real: each.want.path for each in files if each.want.native or each.real in scene.has}
    due = {
        each.real: each.want.path
        for each in sorted(files, key=_Candidate.precedence)
        if each.real not in present and not mute_on(each.rule, scene.project)
    }
    return copies.needless([*present.values()], [*due.values()], scene.project) if due else set()
