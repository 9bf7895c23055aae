"""Why each rule does or does not fire, from the same matching as the hook's."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from kload.formats import essence
from kload.model import BeforeTool, Event, Situation, Stop
from kload.project import Project
from kload.rules import (
    Hit,
    Rule,
    Trigger,
    command_slips,
    inventory,
    listed_files,
    native,
    select,
    source,
    triggers,
)
from kload.rules.command_slips import Slip
from kload.rules.requirements import Due
from kload.rules.triggers import Always, Description, FinishOfTurn, PathGlob, ShellCommand

# "indexed" is a line of the index of rules; "copy" has the text of another; "mapped" is a unit of the map.
# "named" is in the line that a search brings; "met" is due, and silent since its requirements are met.
Outcome = Literal[
    "fires", "native", "indexed", "named", "met", "muted", "near miss", "excluded", "idle", "copy", "mapped"
]
_DUE = ("fires", "native", "copy", "indexed", "named", "met")
_MOST_TELLING_FIRST = (*_DUE, "muted", "near miss", "excluded", "idle")
NO_TRIGGER = "it has no globs, alwaysApply or description"
_DUE_AT_START = "it is due when a context starts"


@dataclass(frozen=True)
class Verdict:
    name: str
    path: str
    origin: str
    line: int
    outcome: Outcome
    why: str
    carrier: str = ""  # the name of the document that brings it, where that is not its own
    asker: str = ""  # as a rule's
    trigger: str = ""  # the kind that matched, here or at the start, whatever came of it


@dataclass
class Progress:
    """What the events came to, for the rules at a command or at the finish."""

    script: str = ""  # of the command among them
    due: list[Due] = field(default_factory=list)


def of_every_rule(
    events: tuple[Event, ...], situation: Situation, project: Project, progress: Progress | None = None
) -> list[Verdict]:
    """The most telling first. A file that is listed several times has the best of its verdicts."""
    progress = progress or Progress()
    hits = {due.hit.rule.identity: due.hit for due in progress.due}
    for event in reversed(events):
        for hit in source.hits(event, situation, project):
            if not hit.is_only_named or hit.rule.identity not in hits:
                hits[hit.rule.identity] = hit
    # Reading every tool's files finds faults in some that the hook does not read here, so a copy takes them.
    wider = project.afresh(mutes=bool(project.muted))
    verdicts = []
    for rule in inventory.every(wider, every_source=True):
        verdicts += _with_imports(rule, hits.get(rule.identity), events, situation, progress, wider)
    best: dict[str, Verdict] = {}
    for verdict in sorted(verdicts, key=lambda verdict: _MOST_TELLING_FIRST.index(verdict.outcome)):
        best.setdefault(verdict.path or verdict.name, verdict)
    return list(best.values())


def _with_imports(
    rule: Rule,
    hit: Hit | None,
    events: tuple[Event, ...],
    situation: Situation,
    progress: Progress,
    project: Project,
) -> list[Verdict]:
    """An imported file shares its importer's fate, unless the host loads it or a setting names it."""
    by_path = {rule.path: _judge(rule, hit, events, situation, progress, project)}
    imported = select.imports_of(rule, project)
    for each in imported:
        own = _judge(each, hit and hit.replace(rule=each), events, situation, progress, project)
        importer = by_path[each.origin]
        if own.outcome != "native" and importer.outcome not in _DUE:
            own = replace(
                own, outcome=importer.outcome, why=f"{importer.name} imports it, and {importer.why}"
            )
        by_path[each.path] = replace(own, line=1)
    # A file that only points to others is not sent, and they stand for it.
    for each in reversed((rule, *imported)):
        targets = [by_path[other.path] for other in imported if other.origin == each.path]
        if targets and not essence.of(native.text_of(each.path, project, each.asker)):
            why = f"it only imports {', '.join(target.name for target in targets)}"
            if all(target.outcome == "native" for target in targets):
                by_path[each.path] = replace(
                    by_path[each.path], outcome="native", why=f"{why}, which the host loads by itself"
                )
            elif by_path[each.path].outcome == "fires":
                carrier = targets[0].carrier or targets[0].name
                by_path[each.path] = replace(by_path[each.path], outcome="copy", why=why, carrier=carrier)
    return list(by_path.values())


def _judge(
    rule: Rule,
    hit: Hit | None,
    events: tuple[Event, ...],
    situation: Situation,
    progress: Progress,
    project: Project,
) -> Verdict:
    carrier = select.index_name(rule, project) if rule.values(Description) else ""

    def verdict(outcome: Outcome, why: str, line: int = rule.line) -> Verdict:
        matched = hit.trigger.kind if hit else ""
        return Verdict(rule.name, rule.path, rule.origin, line, outcome, why, carrier, rule.asker, matched)

    unmet = listed_files.unmet_condition(rule, project)
    if unmet:
        return verdict("near miss", f"its condition does not hold: {unmet}")
    if not rule.path:
        return verdict("near miss", "no skill or knowledge file has this name")
    tool = rule.format.source
    is_unbridged = tool and tool not in project.config.rule_sources
    if is_unbridged:
        hit = _would_fire(rule, events, situation, project)
    loading = native.loading(rule, hit.touch, situation, project) if hit and tool else None
    if hit and loading and not loading.lines:
        why = f"{select.reason(hit, project)}; {project.profile.title} loads this text by itself"
        return verdict("native", why + ", as is assumed from its settings", hit.trigger.line)
    partly = f"; {loading.detail(project.profile.title)}" if loading else ""
    if select.is_excluded(rule, project):
        return verdict("excluded", "it is listed in exclude" + partly)
    if native.left_out(rule, situation, project):
        return verdict("excluded", native.left_out(rule, situation, project))
    if is_unbridged:
        return verdict("near miss" if hit else "excluded", f'ruleSources does not list "{tool}"{partly}')
    mute = select.mute_on(rule, project)
    if mute:
        return verdict("muted", f"`kload on {mute}` undoes that")
    if hit and isinstance(hit.trigger, Description):
        return verdict("indexed", f"it has only a description, so it is a line of the {carrier}")
    if hit and hit.is_only_named:
        why = f"{select.reason(hit, project)}; its text comes when such a file is read or written"
        return replace(verdict("named", why, hit.trigger.line), carrier=select.POINTER_NAME)
    is_silent = not any(due.objects for due in progress.due if due.hit.rule.identity == rule.identity)
    if hit and hit.trigger.turns_back and is_silent:
        why = f"{select.reason(hit, project)}; its requirements are met, so it stays silent"
        return verdict("met", why, hit.trigger.line)
    if hit:
        return verdict("fires", select.reason(hit, project), hit.trigger.line)
    if needs_session_inside(rule, project):
        folder = project.shown(rule.base)
        return verdict("idle", f"it has no paths, so it counts only in a session that starts inside {folder}")
    missed_moment = _missed_moment(rule, events, progress)
    if missed_moment:
        return verdict("near miss", missed_moment.why, missed_moment.line)
    for trigger in rule.triggers:
        for event in sorted(events, key=lambda event: _is_other_access(rule, event)):
            slip = trigger.near_miss(rule, event, situation, project)
            if slip:
                return verdict("near miss", slip, trigger.line)
    idle = verdict("idle", _awaited(rule, project))
    return replace(idle, trigger=Always.kind) if idle.why == _DUE_AT_START else idle


def _is_other_access(rule: Rule, event: Event) -> bool:
    """Of a read and a write of one file, that which `touches` lets through has more to tell."""
    allowed = rule.options.touches
    return bool(allowed) and not any(touch.how in allowed for touch in event.touches)


def _missed_moment(rule: Rule, events: tuple[Event, ...], progress: Progress) -> Slip | None:
    """For a rule at a command or at the finish that is not due."""
    steps = [step for event in events if isinstance(event, BeforeTool) for step in event.steps]
    stops = any(isinstance(event, Stop) for event in events)
    wanted = f"that matches changed ({', '.join(rule.options.changed)})" if rule.options.changed else ""
    for trigger in rule.triggers:
        if isinstance(trigger, ShellCommand) and command_slips.is_run(trigger.value, steps):
            slip = f"`{trigger.value}` matches, but no file {wanted} was written before it"
        elif isinstance(trigger, FinishOfTurn) and stops and wanted:
            slip = f"no file {wanted} was written in this turn"
        elif isinstance(trigger, FinishOfTurn) and stops:
            slip = "no file of the project was written in this turn"
        else:
            continue
        return Slip(f"{slip}; name one with --path", trigger.line)
    named = [trigger for trigger in rule.triggers if isinstance(trigger, ShellCommand)]
    return command_slips.of_triggers(named, steps, progress.script)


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
        if kind.awaits and rule.values(kind) and (kind is PathGlob or rule.base in project.chain):
            waits.append(kind.awaits.format(", ".join(rule.values(kind))) + _narrowing(rule, kind))
    if waits:
        where = "" if rule.base == project.root else f", inside {folder}"
        return f"it waits for {' or '.join(waits)}{where}"
    if not rule.triggers:
        return NO_TRIGGER
    if rule.base in project.chain:
        return _DUE_AT_START
    return f"it waits for a path inside {folder}"


def needs_session_inside(rule: Rule, project: Project) -> bool:
    """A package's rules are looked at only for the files in it, which fire no other kind of trigger."""
    is_packages = rule.kind == "knowledge" and rule.base not in project.chain
    return is_packages and not rule.values(PathGlob)


def _narrowing(rule: Rule, kind: type[Trigger]) -> str:
    options, limits = rule.options, []
    if kind is PathGlob and options.touches:
        limits.append(f"on a {' or '.join(options.touches)}")
    if kind is PathGlob and options.contains:
        limits.append(f"if it contains {' or '.join(options.contains)}")
    if kind.turns_back and options.changed:
        limits.append(f"after a change to {', '.join(options.changed)}")
    return f" ({', '.join(limits)})" if limits else ""


def as_copy(verdict: Verdict, others: dict[str, str], project: Project) -> Verdict | None:
    """The verdict on a rule that has the text of one of `others`, the names of files that were read."""
    text = essence.of(native.text_of(verdict.path, project, verdict.asker)) if verdict.path else ""
    for path, name in others.items() if text else ():
        if text in essence.of(native.text_of(path, project, "")):
            return replace(verdict, outcome="copy", why=f"it has the same text as {name}", carrier=name)
    return None
