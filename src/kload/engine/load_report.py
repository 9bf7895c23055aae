"""What only the user sees: the line for rules that were sent, the load report, and warnings."""

from __future__ import annotations

import os
import time

from kload.engine.context import Announcement
from kload.model import SkillLoad, Spawn, Start
from kload.rules import REMINDER_OF
from kload.store import tilde
from kload.store.text import counted, first_few, one_line, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from kload.engine import Decision
    from kload.engine.context import Context
    from kload.model import DefinitionKind, Document, HookCall, Mention, Owner, Problem
    from kload.project import Project

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"
_MOST_ROWS = 60
_MOST_PROBLEMS = 10
_MOST_NAMED = 3
_LONGEST_NAME = 60
_PRESENT = {"already": " · already in context", "native": " · loaded by the host"}
_HINT = 'To deliver them, set "inject": true in .claude/kload.json, or run `kload init`.'


def of_sent_rules(decision: Decision, call: HookCall, before: Context, project: Project) -> str:
    """One line for the event, such as `kload: migrations.md (db/001.sql)`."""
    config = project.config
    is_wanted = config.show_toasts if config.layer_of("showToasts") else project.profile.has_quiet_line
    # A subagent's first rules are named at its launch, since hosts keep its own events off the screen.
    is_told = call.agent_id and call.event(Start) and "rules" in decision.context.announced
    if is_told or not is_wanted:
        return ""
    sent = [each for each in decision.news if each.status == "sent" and _is_rule(each)]
    # What this event fired goes first; then the always-on rules, and last the index of described ones.
    sent.sort(key=lambda each: (each.want.reason == "description", _is_always_on(each)))
    occasions: dict[str, str] = {}
    for document in sent:
        name = document.want.name.removeprefix(REMINDER_OF)
        occasions[name] = _occasion(document, call, before, project)
    if not occasions:
        return ""
    named: dict[str, list[str]] = {}
    for name, occasion in list(occasions.items())[:_MOST_NAMED]:
        named.setdefault(occasion, []).append(_end_of(name))
    line = ", ".join(f"{', '.join(names)} ({occasion})" for occasion, names in named.items())
    if len(occasions) > _MOST_NAMED:
        line += f" and {len(occasions) - _MOST_NAMED} more"
    if call.agent_id:
        line += ", for the subagent"
    return f"kload: {line}"


def _is_rule(document: Document) -> bool:
    """A search only names rules, and a listed one is announced in a form of its own."""
    want = document.want
    if want.source != "rules" or want.is_listed:
        return False
    return want.lifetime != "once" or want.name.startswith(REMINDER_OF)


def _is_always_on(document: Document) -> bool:
    return any(cause.trigger == "always" for cause in document.want.causes)


def _occasion(document: Document, call: HookCall, before: Context, project: Project) -> str:
    """A path, or else the rule's own words: never those of a prompt or a command."""
    want, start = document.want, call.event(Start)
    if start and start.cause == "compacted":
        return "after compaction"
    earlier = before.held.get(document.identity)
    if earlier and earlier.sha256 != document.sha256:
        return "edited"
    if want.causes and want.causes[0].path:
        return _end_of(project.shown(os.path.join(project.root, want.causes[0].path)))
    return one_line(want.reason, _LONGEST_NAME)


def _end_of(path: str) -> str:
    """Of a long path, the end says most."""
    return one_line(path if len(path) <= _LONGEST_NAME else "…" + path[1 - _LONGEST_NAME :])


def add_news(
    decision: Decision, call: HookCall, by_main: Mapping[str, Announcement], project: Project
) -> Decision:
    """An earlier announcement stands in for the report of the launch that follows, if it proves right."""
    skill, spawn = call.event(SkillLoad), call.event(Spawn)
    announced: Mapping[str, Announcement] = {}
    if spawn or skill:
        announced = by_main
    elif call.event(Start):
        announced = decision.context.announced
    outcomes = _announcements(decision.news)
    untold = []
    for document in decision.news:
        group = document.want.group
        if group not in announced or announced[group].failed != outcomes[group].failed:
            untold.append(document)
    context = decision.context
    if spawn or (skill and skill.typed):
        context = context.having_announced(outcomes)
    return decision.replace(context=context, reply=decision.reply.with_report(of_documents(untold, project)))


def add_mentions(decision: Decision, mentions: Sequence[Mention], project: Project) -> Decision:
    """The reports of the agents and skills that a prompt names, so that they come before the launch."""
    from kload.declared import source as declared
    from kload.engine import forecast

    context, reply = decision.context, decision.reply
    for mention in mentions:
        other_kind: DefinitionKind = "agent" if mention.likely_kind == "skill" else "skill"
        for kind in (mention.likely_kind, other_kind):
            if not declared.resolve(kind, mention.name, project, invoked=False):
                continue
            groups = {want.group for want in declared.of_name(kind, mention.name, project)}
            context = context.with_mentions(groups, time.time())
            if project.config.announce_on_prompt and groups - context.announced.keys():
                coming = forecast.of_name(kind, mention.name, project, context).news
                coming = tuple(document for document in coming if document.want.group in groups)
                reply = reply.with_report(of_documents(coming, project))
                context = context.having_announced(_announcements(coming))
            break
    return decision.replace(context=context, reply=reply)


def _announcements(documents: Sequence[Document]) -> dict[str, Announcement]:
    failed: dict[str, list[str]] = {document.want.group: [] for document in documents}
    for document in documents:
        if document.failed:
            failed[document.want.group].append(document.want.name)
    return {group: Announcement(time.time(), tuple(names)) for group, names in failed.items()}


class _Pen:
    def __init__(self, project: Project) -> None:
        terminal_allows = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        choice = project.config.color
        self.colours = project.profile.colour and (
            choice == "always" or (choice == "auto" and terminal_allows)
        )

    def __call__(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colours else text


def of_problems(problems: Sequence[Problem], project: Project) -> str:
    warning = _Pen(project)(_YELLOW, "⚠")
    rows = []
    for problem in problems[:_MOST_PROBLEMS]:
        place = f"{one_line(project.shown(problem.file))}:{problem.line}"
        rows.append(f"{warning} kload: {place}: {one_line(problem.message)}")
    if len(problems) > len(rows):
        rows.append(f"  and {len(problems) - len(rows)} more; run `kload check`")
    return "\n".join(rows)


def of_documents(documents: Sequence[Document], project: Project) -> str:
    groups: dict[str, tuple[Owner, list[Document]]] = {}
    toasts: dict[str, list[str]] = {}
    failures: dict[str, list[Document]] = {}
    for document in documents:
        want = document.want
        if want.is_listed and (document.is_skipped or document.status == "sent"):
            if want.announce:
                toasts.setdefault(_verb(document), []).append(one_line(want.name, 80))
        elif want.owner:
            _, members = groups.setdefault(want.group, (want.owner, []))
            members.append(document)
        elif document.failed and want.lifetime != "once":
            failures.setdefault(document.status, []).append(document)
    reports = [_of_owner(owner, members, project) for owner, members in groups.values()]
    if failures:
        reports.append("\n".join(_of_failures(alike, project) for alike in failures.values()))
    if toasts:
        reports.append("\n".join(_toast(verb, names) for verb, names in toasts.items()))
    return "\n\n".join(reports)


def _of_failures(alike: list[Document], project: Project) -> str:
    """One row for all that have the same status, with the cause of the first."""
    first = alike[0]
    outcome = "is cut short" if first.status == "cut" else "was not sent"
    row = f"{_end_of(first.want.name)} {outcome}: {one_line(first.detail)}"
    if len(alike) > 1:
        row += f" (and {len(alike) - 1} more, which `kload log` lists)"
    return f"{_Pen(project)(_YELLOW, '⚠')} kload: {row}"


def _verb(listed: Document) -> str:
    if listed.is_skipped:
        return "Skipped"
    return "Loaded" if _is_always_on(listed) else "Triggered"


def _toast(verb: str, names: list[str]) -> str:
    """In the form that the users of preload-skills.json know."""
    skills = "skill" if len(names) == 1 else f"{len(names)} skills"
    reason = " for maxTokens" if verb == "Skipped" else ""
    return f"{verb} {skills}{reason}: {first_few(names, _MOST_ROWS)}"


def _of_owner(owner: Owner, documents: list[Document], project: Project) -> str:
    pen, want = _Pen(project), documents[0].want
    good = [document for document in documents if not document.failed]
    linked_from = _linked_folder(good)
    display_only = not project.injects
    summary = [f"{len(good)}/{len(documents)} loaded"]
    if project.config.show_tokens:
        summary.append(token_text(sum(tokens(document.size) for document in good)))
    if linked_from:
        summary.append(f"from {one_line(tilde(linked_from))}")
    if display_only:
        summary.append("display only")
    subject = f"{pen(_CYAN, one_line(owner.name))} {owner.kind}"
    lines = [f"{pen(_BOLD, 'Loading knowledge files')} · {subject}", ""]
    lines += _rows(documents, pen, project, show_links=not linked_from)
    lines += ["", "   " + pen(_DIM, " · ".join(summary))]
    if display_only:
        lines.append("   " + pen(_DIM, _HINT))
    if owner.stale and project.config.warn_stale:
        signs, path = one_line("; ".join(owner.stale)), one_line(project.shown(want.origin))
        lines += [
            "",
            f"   {pen(_YELLOW, '⚠')}  stale self-load block in the {owner.kind} definition: {signs}.",
        ]
        lines.append(f"      With kload delivering, delete it from {path}.")
    return "\n".join(lines)


def _rows(documents: list[Document], pen: _Pen, project: Project, *, show_links: bool) -> list[str]:
    """Of a long list, only the failures."""
    shown = documents
    if len(documents) > _MOST_ROWS:
        shown = [document for document in documents if document.failed][:_MOST_ROWS]
    width = max(len(one_line(document.want.name, 80)) for document in documents)
    rows = []
    for document in shown:
        name = one_line(document.want.name, 80).ljust(width)
        if document.failed:
            label = f"{document.status}: " if document.status in ("held", "refused") else ""
            rows.append(f"   {pen(_RED, '✗')}  {name}  {label}{one_line(document.detail)}")
        else:
            rows.append(f"   {pen(_GREEN, '✓')}  {name}  {pen(_DIM, _detail(document, project, show_links))}")
    if len(shown) < len(documents):
        rows.append(f"   … and {len(documents) - len(shown)} more, which `kload log` lists")
    return rows


def _detail(document: Document, project: Project, show_link: bool) -> str:
    detail = counted(document.lines, "line")
    if project.config.show_tokens:
        detail += f"  {token_text(tokens(document.size))}"
    if document.shortened:
        detail += f" · {document.shortened}"
    if document.is_also_rule:
        detail += " · also a rule, by its keywords"
    detail += _PRESENT.get(document.status, "")
    if show_link and document.real != document.path:
        detail += f"  → {one_line(tilde(document.real))}"
    return detail


def _linked_folder(documents: list[Document]) -> str:
    """The one real folder behind the files' one root, if that is a link."""
    pairs = {(os.path.dirname(each.path), os.path.dirname(each.real)) for each in documents}
    if len(pairs) != 1 or any(
        os.path.basename(each.path) != os.path.basename(each.real) for each in documents
    ):
        return ""
    folder, real = pairs.pop()
    return "" if real == folder else real


def token_text(count: int) -> str:
    if count < 1000:
        return f"~{count} tok"
    thousands = f"{count / 1000:.1f}".removesuffix(".0") if count < 10_000 else round(count / 1000)
    return f"~{thousands}K tok"
