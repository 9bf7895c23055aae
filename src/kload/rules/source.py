"""Which rules an event fires."""

from __future__ import annotations

import os

from kload.model import Cause, Start, Touch
from kload.project import folders, once_per_project
from kload.rules import Hit, Rule, Subject, bridged_kinds, index, triggers
from kload.rules.triggers import Always, Keyword, PathGlob
from kload.store import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Event, RuleKind, Situation, Want
    from kload.project import Project
    from kload.rules import Trigger
    from kload.rules.index import RuleIndex

_KEYWORD_RULES_PER_PROMPT = 3
_HEADING_BYTES = 300


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    found = _wants_for(hits(event, situation, project), situation, project)
    if isinstance(event, Start) and event.cause == "compacted":
        return [want for want in found if want.lifetime == "restored" or want.native or want.withheld]
    return found


def survey(project: Project) -> list[Want]:
    from kload.rules import inventory

    return inventory.every_want(project)


def indexes(project: Project) -> list[RuleIndex]:
    return index.every(project, bridged_kinds(project.config.rule_sources))


def has_trigger(kind: type[Trigger], project: Project) -> bool:
    return any(kind.kind in each.filed for each in indexes(project))


def needs_work(project: Project) -> bool:
    """Whether any rule depends on what the session has written and run."""
    return any(has_trigger(kind, project) for kind in triggers.KINDS if kind.turns_back)


def hits(event: Event, situation: Situation, project: Project) -> list[Hit]:
    """Of the triggers that need no more than the event. `rules.requirements` has the others."""
    bridged = bridged_kinds(project.config.rule_sources)
    if isinstance(event, Start):
        _check_lists(project)
    found = []
    for kind in triggers.KINDS:
        # A package that the event touches may have path rules.
        if not kind.turns_back and (bridged or kind is PathGlob or has_trigger(kind, project)):
            found += hits_of_kind(kind, kind.subjects(event, situation, project), bridged, project)
    return found


def hits_of_kind(
    kind: type[Trigger], subjects: list[Subject], bridged: tuple[RuleKind, ...], project: Project
) -> list[Hit]:
    found: dict[tuple[object, ...], Hit] = {}
    for subject in subjects:
        touch = subject.touch
        for rule in _in_own_checkout(kind, subject, bridged, project):
            # One hit for each way of touching is enough.
            way = (rule.identity, touch.how, touch.tool) if touch else (rule.identity,)
            trigger = None if way in found else kind.fired(rule, subject)
            if trigger:
                found[way] = Hit(rule, trigger, touch, subject.is_pasted)
    return list(found.values())


def _in_own_checkout(
    kind: type[Trigger], subject: Subject, bridged: tuple[RuleKind, ...], project: Project
) -> list[Rule]:
    """A touched file counts from the worktree that it lies in."""
    checkout = project.checkout_of(subject.touch.path) if subject.touch else ""
    if checkout in ("", project.root):
        return _candidates(kind, subject, bridged, project)
    view = project.in_checkout(checkout)
    rules = _candidates(kind, subject, bridged_kinds(view.config.rule_sources), view)
    return [_named_apart(rule, view, project) for rule in rules]


def _named_apart(rule: Rule, view: Project, project: Project) -> Rule:
    is_worktrees_own = rule.kind != "listed" and project.checkout_of(rule.path) == view.root
    return rule.replace(name=project.shown(rule.path)) if is_worktrees_own else rule


def _candidates(
    kind: type[Trigger], subject: Subject, bridged: tuple[RuleKind, ...], project: Project
) -> list[Rule]:
    rules = []
    for position, each in enumerate(index.every(project, bridged)):
        for number in each.numbers_for(kind, subject, project):
            rules.append(_rule(project, bridged, position, number))
    rules = [rule for rule in rules if not index.is_replaced(rule, project)]
    if bridged and kind is Always:
        rules += index.in_session_folders(project, bridged)
    if subject.touch is None or kind is Always:
        return rules
    if kind is PathGlob and project.root != project.first_root:
        # No start tells of a move into a worktree, whose always-on rules may differ.
        always_on = _candidates(Always, Subject(), bridged, project)
        rules += [index.once_touched(rule) for rule in always_on if rule.by_project and rule.path]
    for folder in folders.packages_along(subject.touch.path, project.root):
        if folder not in project.chain:
            rules += index.in_package(project, folder, bridged)
    return rules


@once_per_project
def _rule(project: Project, bridged: tuple[RuleKind, ...], position: int, number: int) -> Rule:
    """A search may touch hundreds of paths that all lead to the same few rules."""
    return index.every(project, bridged)[position].rules([number])[0]


def _check_lists(project: Project) -> None:
    """Look every listed name up, so that a wrong one is reported before the day that its trigger fires."""
    for each in indexes(project):
        for rule in each.rules() if each.is_list else ():
            _usable(rule, project)


def _usable(rule: Rule, project: Project) -> Rule | None:
    """With its path. None for a listed rule whose condition fails or whose name means no file."""
    if rule.kind != "listed":
        return rule
    from kload.rules import listed_files

    if listed_files.unmet_condition(rule, project):
        return None
    rule = listed_files.with_path(rule, project)
    return rule if rule.path else None


def _wants_for(fired: list[Hit], situation: Situation, project: Project) -> list[Want]:
    usable = []
    for hit in fired:
        rule = _usable(hit.rule, project)
        if rule:
            usable.append(hit.replace(rule=rule))
    if not usable:
        return []
    from kload.rules import select

    return select.wants(usable, situation, project)


def as_of_today(want: Want, situation: Situation, project: Project) -> list[Want]:
    """All that the causes of an earlier want call for, by the rules as they are now."""
    if want.causes:
        situation = situation.replace(has=())
        at_start = _for_cause(project, Cause(Always.kind), situation)
        found = [each for each in at_start if each.key == want.key]  # it may have been made always-on
        for cause in want.causes:
            found += _for_cause(project, cause, situation)
        return found
    # A session that an earlier release began has no causes.
    if want.path and not os.path.lexists(want.path):
        return []
    rule = Rule("knowledge", want.name, want.path, want.origin, (), project.root)
    from kload.rules import select

    return [] if select.is_excluded(rule, project) else [want]


@once_per_project
def _for_cause(project: Project, cause: Cause, situation: Situation) -> list[Want]:
    if cause.trigger not in triggers.BY_NAME:
        return []
    subject = Subject(cause.text, is_pasted=cause.is_incidental)
    if cause.path:
        path = os.path.join(project.root, cause.path)
        subject = Subject(path, Touch(path, cause.how or "read", "shell"))
    bridged = bridged_kinds(project.config.rule_sources)
    fired = hits_of_kind(triggers.BY_NAME[cause.trigger], [subject], bridged, project)
    return _wants_for(fired, situation, project)


def likely_prompt_bytes(project: Project, *, at_start: bool) -> int:
    """The most that the next prompt is likely to draw."""
    sizes = []
    for each in indexes(project):
        sizes += each.largest_keyword_rules
        if each.is_list and Keyword.kind in each.filed:
            sizes += _listed_keyword_sizes(each, project, at_start=at_start)
    return sum(size + _HEADING_BYTES for size in sorted(sizes)[-_KEYWORD_RULES_PER_PROMPT:])


def _listed_keyword_sizes(lists: RuleIndex, project: Project, *, at_start: bool) -> list[int]:
    """As of the context's start, since looking the names up is too dear to do for each prompt."""
    name = f"keyword rule sizes {project.cwd}"
    known: list[int] = cache.load(name) or []
    if not at_start:
        return known
    paths = set()
    for listed in lists.rules():
        rule = _usable(listed, project) if listed.values(Keyword) else None
        if rule and os.path.isfile(rule.path):
            paths.add(rule.path)
    sizes = sorted(map(os.path.getsize, paths))[-_KEYWORD_RULES_PER_PROMPT:]
    if sizes != known:
        cache.save(name, sizes)
    return sizes
