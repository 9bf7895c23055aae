"""The want for one rule that fired: its reason, its rank under the budget, and the shape of its text."""

from __future__ import annotations

import os

from kload import rules
from kload.engine import shaping
from kload.formats import is_skill_file
from kload.model import Want
from kload.project.keys import switch
from kload.rules import ALWAYS, DESCRIPTION, LISTED, PATH, options
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.model import Touch
    from kload.project import Project
    from kload.rules import Rule, Trigger

_RANKS = {PATH: 0, rules.EXTENSION: 0, rules.KEYWORD: 1, rules.AGENT: 2, ALWAYS: 3, DESCRIPTION: 4}


def of_rule(
    rule: Rule, path: str, trigger: Trigger, touch: Touch | None, skill: Definition | None, project: Project
) -> Want:
    chosen = options.of(project)
    standing = chosen["injectionMethod"] == options.SYSTEM_PROMPT
    literal = sum(character.isalnum() for character in _from_root(trigger[1], rule, project))
    rank = _RANKS[ALWAYS if trigger[0] == PATH and not literal else trigger[0]]
    return Want(
        "rules",
        rule.name,
        reason(rule, trigger, touch, project),
        path=path,
        origin=rule.origin,
        line=trigger[2],
        by_project=rule.by_project,
        priority=(0, rule.order) if rule.kind == LISTED else (1, rank, 0 if rank else -literal),
        shape=_shape(rule, path, skill, project),
        note=_note(rule, path, trigger, project),
        guards=bool(chosen["guardWrites"] and touch and touch.how == "write"),
        standing=standing,
        restore=standing or chosen["persistAfterCompaction"],
        announce=chosen["showToasts"],
        moment="prompt" if chosen["injectionMethod"] == options.CHAT_MESSAGE and not touch else "",
        cause=(PATH, touch.path) if touch else trigger[:2],
    )


def reason(rule: Rule, trigger: Trigger, touch: Touch | None, project: Project) -> str:
    """It starts with the kind of trigger, which analytics reads back from the ledger."""
    kind, value, _ = trigger
    if rule.conditions:
        return "condition " + " and ".join(f"{test} {subject}" for test, subject in rule.conditions)
    if kind == PATH:
        value = _from_root(value, rule, project)
    said = f"{kind} {value}" if value else kind
    return one_line(f"{said}: {touch.how} of {project.shown(touch.path)}" if touch else said)


def is_for_write(want: Want) -> bool:
    return ": write of " in want.reason


def _from_root(pattern: str, rule: Rule, project: Project) -> str:
    return pattern if rule.base == project.root else f"{project.shown(rule.base)}/{pattern}"


def _note(rule: Rule, path: str, trigger: Trigger, project: Project) -> str:
    sentences = []
    if trigger[0] in (PATH, rules.EXTENSION):
        patterns = [_from_root(pattern, rule, project) for pattern in rule.values(trigger[0])]
        sentences.append(one_line(f"Applies to: {', '.join(patterns)}"))
    if is_skill_file(path):
        sentences.append(one_line(f"Paths in this skill start from {os.path.dirname(path)}", 4_096))
    return "; ".join(sentences)


def _shape(rule: Rule, path: str, skill: Definition | None, project: Project) -> tuple[str, ...]:
    chosen = options.of(project)
    summarise = chosen["useSummaries"]
    for name in (rule.name, rule.name.removesuffix(".md"), skill.name if skill else rule.name):
        own = chosen["skillSettings"].get(name)
        if isinstance(own, dict) and switch(own.get("useSummary")) is not None:
            summarise = switch(own["useSummary"])
    steps = (
        "" if rule.kind == LISTED and is_skill_file(path) else shaping.BODY,
        shaping.MDC_LINKS if path.lower().endswith(".mdc") else "",
        shaping.SUMMARY if summarise else "",
        chosen["useMinification"],
    )
    return tuple(step for step in steps if step)
