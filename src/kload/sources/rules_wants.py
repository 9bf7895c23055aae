"""From the rules that fired to wants: shaped, ordered, and left to the host where it loads them itself."""

from __future__ import annotations

import os

from kload.library import frontmatter, rules, shaping
from kload.library.rules import ALWAYS, DESCRIPTION, KNOWLEDGE, LISTED, PATH, options
from kload.model import PROMPT, READ, RULES, WRITE, Want
from kload.settings.keys import switch
from kload.store import files
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.library.definitions import Definition
    from kload.library.rules import Rule, Trigger
    from kload.model import Touch
    from kload.settings import Settings
    from kload.sources import Scene
    from kload.sources.rules_firing import Hit

INDEX = "index of rules"
_INDEX_HEAD = "Read each of these rules before you do what it describes:"
_RANKS = {PATH: 0, rules.EXTENSION: 0, rules.KEYWORD: 1, rules.AGENT: 2, ALWAYS: 3, DESCRIPTION: 4}


def of_hits(hits: list[Hit], scene: Scene) -> list[Want]:
    settings = scene.settings
    chosen: dict[str, Want] = {}
    skills: dict[str, Definition] = {}
    described: list[Rule] = []
    for rule, trigger, touch in hits:
        if not (path := path_of(rule, settings)) or _is_excluded(rule, settings):
            continue
        skill = _skill(path, settings) if rule.kind == LISTED else None
        want = _want(rule, path, trigger, touch, skill, settings)
        if rule.kind not in (KNOWLEDGE, LISTED):
            _leave_to_host(want, rule, touch, scene)
        if trigger[0] == DESCRIPTION:
            described += [] if want.native else [rule]
            continue
        real = os.path.realpath(path)
        if want.native and touch and touch.how == READ and not os.path.exists(touch.path):
            continue  # the read will fail, and the host then loads nothing
        if want.native and real in scene.has:
            continue  # it would take the place of the want that brings our own copy back after compaction
        if real not in chosen or _precedence(want) < _precedence(chosen[real]):
            chosen[real] = want
        if skill and skill.declared:
            skills[real] = skill
    return [*chosen.values(), *_index(described, settings), *_declared_by(skills, chosen, settings)]


def of_every_rule(settings: Settings) -> list[Want]:
    from kload.library.rules import conditions, inventory
    from kload.sources import Scene

    every = inventory.every(settings)
    for rule in every:
        conditions.unmet(rule, settings)  # which may ask for trust
    hits: list[Hit] = [(rule, rule.triggers[0], None) for rule in every if rule.triggers]
    return of_hits(hits, Scene(settings))


def path_of(rule: Rule, settings: Settings) -> str:
    if rule.path:
        return rule.path
    from kload.library.rules import names

    return names.path(rule, settings)


def _is_excluded(rule: Rule, settings: Settings) -> bool:
    if not options.of(settings)["exclude"]:
        return False
    from kload.library.rules.exclusion import is_excluded

    return is_excluded(rule, settings)


def reason(rule: Rule, trigger: Trigger, touch: Touch | None, settings: Settings) -> str:
    """It starts with the kind of trigger, which analytics reads back from the ledger."""
    kind, value, _ = trigger
    if rule.conditions:
        return "condition " + " and ".join(f"{test} {subject}" for test, subject in rule.conditions)
    if kind == PATH:
        value = _from_root(value, rule, settings)
    said = f"{kind} {value}" if value else kind
    return one_line(f"{said}: {touch.how} of {settings.shown(touch.path)}" if touch else said)


def _want(
    rule: Rule, path: str, trigger: Trigger, touch: Touch | None, skill: Definition | None, settings: Settings
) -> Want:
    chosen = options.of(settings)
    standing = chosen["injectionMethod"] == options.SYSTEM_PROMPT
    literal = sum(character.isalnum() for character in _from_root(trigger[1], rule, settings))
    rank = _RANKS[ALWAYS if trigger[0] == PATH and not literal else trigger[0]]
    return Want(
        RULES,
        rule.name,
        reason(rule, trigger, touch, settings),
        path=path,
        origin=rule.origin,
        line=trigger[2],
        by_project=rule.by_project,
        priority=(0, rule.order) if rule.kind == LISTED else (1, rank, 0 if rank else -literal),
        shape=_shape(rule, path, skill, settings),
        note=_note(rule, path, trigger, settings),
        guards=bool(chosen["guardWrites"] and touch and touch.how == WRITE),
        standing=standing,
        restore=standing or chosen["persistAfterCompaction"],
        announce=chosen["showToasts"],
        moment=PROMPT if chosen["injectionMethod"] == options.CHAT_MESSAGE and not touch else "",
    )


def _leave_to_host(want: Want, rule: Rule, touch: Touch | None, scene: Scene) -> None:
    from kload.library.rules import native

    load = native.loading(rule, touch, scene.agent, scene.is_subagent, scene.settings)
    # What the host attaches to a write comes after it, which is too late for a guard.
    if load and not (want.guards and load.tools):
        want.native, want.guards = True, False
        want.restore = want.restore and load.once


def _precedence(want: Want) -> tuple[object, ...]:
    return not want.guards, not want.native, want.priority, f": {WRITE} of " not in want.reason


def _from_root(pattern: str, rule: Rule, settings: Settings) -> str:
    return pattern if rule.base == settings.root else f"{settings.shown(rule.base)}/{pattern}"


def _note(rule: Rule, path: str, trigger: Trigger, settings: Settings) -> str:
    sentences = []
    if trigger[0] in (PATH, rules.EXTENSION):
        patterns = [_from_root(pattern, rule, settings) for pattern in rule.values(trigger[0])]
        sentences.append(one_line(f"Applies to: {', '.join(patterns)}"))
    if _is_skill(path):
        sentences.append(one_line(f"Paths in this skill start from {os.path.dirname(path)}", 4_096))
    return "; ".join(sentences)


def _shape(rule: Rule, path: str, skill: Definition | None, settings: Settings) -> tuple[str, ...]:
    chosen = options.of(settings)
    summarise = chosen["useSummaries"]
    for name in (rule.name, rule.name.removesuffix(".md"), skill.name if skill else rule.name):
        own = chosen["skillSettings"].get(name)
        if isinstance(own, dict) and switch(own.get("useSummary")) is not None:
            summarise = switch(own["useSummary"])
    steps = (
        "" if rule.kind == LISTED and _is_skill(path) else shaping.BODY,
        shaping.MDC_LINKS if path.lower().endswith(".mdc") else "",
        shaping.SUMMARY if summarise else "",
        chosen["useMinification"],
    )
    return tuple(step for step in steps if step)


def _is_skill(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md"


def _skill(path: str, settings: Settings) -> Definition | None:
    """Nothing where no part of it is needed, since the first parse of a skill doubles the hook's time."""
    if not _is_skill(path) or settings.refusal(path, by_project=False):
        return None
    try:
        head = frontmatter.split(files.read_text(path))[0] or ""
    except OSError:
        return None  # its delivery will say why
    if "knowledge" not in head.lower() and not options.of(settings)["skillSettings"]:
        return None
    from kload.library import definitions

    return definitions.at(definitions.SKILL, path)


def _declared_by(skills: dict[str, Definition], chosen: dict[str, Want], settings: Settings) -> list[Want]:
    if not skills:
        return []
    from kload.sources.declared import of_definition

    found = []
    for real, skill in skills.items():
        for want in of_definition(skill, settings, f"declared by preloaded skill {skill.name}"):
            want.restore, want.moment = chosen[real].restore, chosen[real].moment
            found.append(want)
    return found


def _index(described: list[Rule], settings: Settings) -> list[Want]:
    lines = [f"- {one_line(settings.shown(r.path))}: {r.values(DESCRIPTION)[0]}" for r in described]
    if not lines:
        return []
    text = "\n".join([_INDEX_HEAD, *lines]) + "\n"
    first = described[0]
    return [Want(RULES, INDEX, DESCRIPTION, text=text, origin=first.origin, line=first.line, priority=(2,))]
