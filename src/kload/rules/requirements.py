"""Rules that come at a command or at the finish: which are due, and whether their requirements are met."""

from __future__ import annotations

import os

from kload.formats import commands
from kload.model import AfterTool, BeforeTool, Check, Prompt, Stop, Want
from kload.project import folders
from kload.record import Record
from kload.rules import REMINDER_OF, Hit, Subject, source, triggers
from kload.rules.triggers import FinishOfTurn, PathGlob, ShellCommand
from kload.rules.work import BegunScript, Reminder, Work
from kload.store.text import checksum, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from kload.model import HookCall, Situation, Step
    from kload.project import Project
    from kload.rules import Rule
    from kload.rules.work import LatestWrite

_LONGEST_REPEAT = 2_000  # characters; a longer finish rule that the context has is only named


class Due(Record):
    """A rule whose moment has come."""

    hit: Hit
    missing: tuple[str, ...]  # of its requirements, each as `label` gives it
    last_write: int
    is_retry: bool  # it has turned this back already
    rests_on_script: bool = False  # an earlier step of the same call is one of its requirements

    @property
    def objects(self) -> bool:
        """A rule with requirements speaks only of those that are missing."""
        return not self.is_retry and bool(self.missing or not self.hit.rule.options.requires)


class Review(Record):
    """One call. Whether it is turned back is not known yet, so this has the work for either case."""

    if_passed: Work
    if_turned_back: Work
    due: tuple[Due, ...] = ()
    wants: tuple[Want, ...] = ()
    checks: tuple[Check, ...] = ()  # should it pass
    awaits_result: bool = False  # it runs a required command


def review(call: HookCall, work: Work, situation: Situation, project: Project) -> Review:
    context = f"{call.session}/{call.agent_id}"
    before, after, stop = call.event(BeforeTool), call.event(AfterTool), call.event(Stop)
    prompt = call.event(Prompt)
    if prompt and prompt.text:  # one without words is the host's own notice, in the middle of a turn
        work = work.between_turns(context)
    due: list[Due] = []
    checks: list[Check] = []
    passed = work
    if before:
        due = _due_at_command(before, work, context, situation, project)
        passed = _with_call(before, due, work, context, project)
    elif after:
        passed = _with_result(after, work, context, project)
        run = work.runs.get(_script_key(after.steps, context))
        checks += run.checks if run and not after.failed else ()
    elif stop and (call.channels or stop.continued or not call.agent_id):
        due = _due_at_finish(stop, work, context, situation, project)
        passed = work.between_turns(context)

    turned_back = work
    for each in due:
        rule, kind = each.hit.rule.identity, each.hit.trigger.kind
        if not each.rests_on_script:
            checks += _checks(each, work, context, project)
        passed = passed.having_settled(context, rule, kind)
        if each.objects and (each.missing or stop):
            reminder = Reminder(context, rule, kind, work.count, each.last_write, each.missing)
            turned_back = turned_back.having_reminded(reminder)
    for reminder in passed.reminders if stop else ():  # of a rule that has been deleted or muted since
        passed = passed.having_settled(context, reminder.rule, FinishOfTurn.kind)
    return Review(
        if_passed=passed,
        if_turned_back=turned_back,
        due=tuple(due),
        wants=tuple(_wants(due, situation, project)) if call.channels else (),
        checks=tuple(checks),
        awaits_result=before is not None and any(_required_in(step, project) for step in before.steps),
    )


def label(alternatives: Iterable[str]) -> str:
    """One requirement, as the ledger and the user know it."""
    return " or ".join(alternatives)


# What has been written and run


def _in_project(paths: Iterable[str], project: Project) -> list[str]:
    """A write in any worktree counts as one of the same file in the checkout that the session began in."""
    found = []
    for path in paths:
        real = project.in_own_checkout(triggers.by_real_root(path, project))
        names = triggers.names_from(project.root, real)
        if names and names[0] != ".git":
            found.append(folders.moved(real, project.root, project.first_root))
    return found


def _required_in(step: Step, project: Project) -> list[str]:
    """The required commands that this step runs to their end."""
    if step.in_background:
        return []
    programs = commands.lookup_keys(step.words)
    found = []
    for each in source.indexes(project):
        for program in programs:
            found += [
                named for named in each.required.get(program, ()) if commands.matches(named, step.words)
            ]
    return found


def _after_steps(steps: Sequence[Step], work: Work, context: str, project: Project) -> Work:
    """Should all of them succeed."""
    saves_output = False  # a required command's log does not put the other requirements out of date
    for step in steps:
        required = _required_in(step, project)
        saves_output = bool(required) or (saves_output and step.words[:1] == ("tee",))
        written = [] if saves_output else _in_project(step.written, project)
        work = work.having_written(written, context).having_passed(required)
    return work


def _script_key(steps: Sequence[Step], context: str) -> str:
    return checksum(repr([context, *(step.words for step in steps)]))


def _with_call(event: BeforeTool, due: list[Due], work: Work, context: str, project: Project) -> Work:
    """Writes count from now on. Required commands wait for their result."""
    if not event.steps:
        written = [touch.path for touch in event.touches if touch.how == "write"]
        return work.having_written(_in_project(written, project), context)
    hoped = _after_steps(event.steps, work, context, project)
    passes = {name: when for name, when in hoped.passes.items() if when > work.count}
    if not passes:
        return hoped
    checks = []
    for each in due:
        if each.rests_on_script:
            checks += _checks(each, work, context, project)
    run = BegunScript(passes, tuple(checks))
    return hoped.replace(passes=work.passes).having_begun(_script_key(event.steps, context), run)


def _with_result(result: AfterTool, work: Work, context: str, project: Project) -> Work:
    """A script has one exit status. If it failed, none of its steps counts, and the last is blamed."""
    required = [found for found in (_required_in(step, project) for step in result.steps) if found]
    if not required:
        return work
    script = _script_key(result.steps, context)
    if result.failed:
        return work.without_run(script).having_failed(required[-1])
    if script in work.runs:
        return work.without_run(script).with_passes_of(work.runs[script])
    return _after_steps(result.steps, work, context, project)


def last_write(rule: Rule, writes: Mapping[str, LatestWrite], project: Project) -> int:
    """The number of the latest write that `changed` covers, or 0."""
    covering = rule.replace(
        triggers=tuple(PathGlob(pattern, rule.line) for pattern in rule.options.changed),
        base=folders.moved(rule.base, project.root, project.first_root),
    )
    for path in reversed(list(writes)):
        if not covering.triggers or PathGlob.deciding(covering, path, rule.format.dialect):
            return writes[path].number
    return 0


def _missing(rule: Rule, work: Work, project: Project) -> tuple[str, ...]:
    since = last_write(rule, work.writes, project)
    missing = []
    for alternatives in rule.options.requires:
        if not any(work.passes.get(named, 0) > since for named in alternatives):
            missing.append(label(alternatives))
    return tuple(missing)


# Which rules are due


def _due_at_command(
    event: BeforeTool, work: Work, context: str, situation: Situation, project: Project
) -> list[Due]:
    """The earlier steps of the same script count as done, so `make lint && git commit` is in order."""
    found: dict[str, Due] = {}
    for number, step in enumerate(event.steps):
        hits = source.hits_of_kind(ShellCommand, [Subject(words=step.words)], (), project)
        new_rules = [hit for hit in _active(hits, project) if hit.rule.identity not in found]
        so_far = _after_steps(event.steps[:number], work, context, project) if new_rules else work
        for hit in new_rules:
            rule = hit.rule
            if rule.options.changed and not last_write(rule, so_far.writes, project):
                continue
            missing = _missing(rule, so_far, project)
            found[rule.identity] = Due(
                hit,
                missing,
                last_write(rule, work.writes, project),
                _is_retry(rule, work, context, situation, project),
                rests_on_script=missing != _missing(rule, so_far.replace(passes=work.passes), project),
            )
    return list(found.values())


def _is_retry(rule: Rule, work: Work, context: str, situation: Situation, project: Project) -> bool:
    """The model has read a reminder in this turn, and has written nothing since that the rule cares about."""
    reminder = work.reminder(context, rule.identity, ShellCommand.kind)
    if reminder is None or reminder.number < work.turns.get(context, 0):
        return False
    is_unread = f"rules:{_reminder_name(rule)}" in situation.unread
    return reminder.last_write == last_write(rule, work.writes, project) and not is_unread


def _reminder_name(rule: Rule) -> str:
    return REMINDER_OF + rule.name


def _due_at_finish(stop: Stop, work: Work, context: str, situation: Situation, project: Project) -> list[Due]:
    turn_began = work.turns.get(context, 0)
    reminders = [
        each for each in work.reminders if (each.context, each.trigger) == (context, FinishOfTurn.kind)
    ]
    # Whatever is written in the extra step, a turn gets only one.
    is_retry = stop.continued or any(each.number >= turn_began for each in reminders)
    answers_for_subagents = not (situation.is_subagent or project.profile.holds_subagent_stops)
    of_this_turn = {}
    for path, write in work.writes.items():
        is_ours = write.context == context or answers_for_subagents
        if is_ours and write.number > max(turn_began, work.turns.get(write.context, 0)):
            of_this_turn[path] = write
    if not (of_this_turn or reminders):
        return []
    found = []
    for hit in _active(source.hits_of_kind(FinishOfTurn, [Subject()], (), project), project):
        rule = hit.rule
        has_written = bool(last_write(rule, of_this_turn, project))
        if has_written or work.reminder(context, rule.identity, FinishOfTurn.kind):
            found.append(
                Due(
                    hit,
                    _missing(rule, work, project),
                    last_write(rule, work.writes, project),
                    is_retry or not has_written,
                )
            )
    return found


def _active(hits: list[Hit], project: Project) -> list[Hit]:
    if not hits:
        return []
    from kload.rules import select

    return [
        hit
        for hit in hits
        if not (select.is_excluded(hit.rule, project) or select.mute_on(hit.rule, project))
    ]


# What is said and recorded


def _checks(due: Due, work: Work, context: str, project: Project) -> list[Check]:
    rule, trigger = due.hit.rule, due.hit.trigger
    reminder = work.reminder(context, rule.identity, trigger.kind)
    checks = []
    for requirement in map(label, rule.options.requires):
        checks.append(
            Check(
                rule=rule.name,
                path=rule.path,
                at=f"{trigger.kind} {trigger.shown(rule, project)}".rstrip(),
                requirement=requirement,
                outcome="skipped" if requirement in due.missing else "followed",
                reminded=reminder is not None and requirement in reminder.missing,
            )
        )
    return checks


def _wants(due: list[Due], situation: Situation, project: Project) -> list[Want]:
    objecting = [each for each in due if each.objects]
    if not objecting:
        return []
    from kload.formats import frontmatter
    from kload.rules import native, select

    wants = select.wants([each.hit for each in objecting], situation, project)
    for each in objecting:
        rule = each.hit.rule
        real = os.path.realpath(rule.path)
        reminder = Want(
            "rules",
            _reminder_name(rule),
            select.reason(each.hit, project),
            origin=rule.origin,
            line=each.hit.trigger.line,
            lifetime="once",
            guards=True,
        )
        if each.missing:
            wants.append(reminder.replace(text=_naming_what_is_missing(each), priority=(-1,)))
        elif isinstance(each.hit.trigger, FinishOfTurn) and real in situation.has:
            text = native.text_of(rule.path, project, rule.asker)
            body = frontmatter.split(text)[1].replace("\r\n", "\n").strip()
            text = f"Apply the rule {one_line(rule.name)}, which you were given earlier"
            text += f":\n\n{body}\n\n" if 0 < len(body) <= _LONGEST_REPEAT else ".\n\n"
            # Last, and covering the file, so that it gives way to the rule itself if that has been edited.
            wants.append(reminder.replace(text=text, priority=(3,), covers=(f"rules:{real}",)))
    return wants


def _naming_what_is_missing(due: Due) -> str:
    rule = due.hit.rule
    since = "in this session"
    if due.last_write or rule.options.changed:
        since = f"since the last change to {', '.join(rule.options.changed) or 'the project'}"
    lines = [
        one_line(f"These commands, which the rule {rule.name} requires, have not passed {since}:", 1_000)
    ]
    for alternatives in rule.options.requires:
        if label(alternatives) in due.missing:
            lines.append("- " + label(f"`{one_line(named)}`" for named in alternatives))
    return "\n".join(lines) + "\n\n"
