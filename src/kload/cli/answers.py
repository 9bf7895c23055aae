"""An answer of `kload why`, as lines for a terminal."""

from collections import Counter
from dataclasses import dataclass, field

import click

from kload.cli import layout, output
from kload.codemap import source as map_source
from kload.engine.load_report import token_text
from kload.explain import why
from kload.model import Document, Want
from kload.project import Project
from kload.rules.triggers import Always, Description
from kload.rules.verdicts import NO_TRIGGER, Verdict
from kload.store.text import counted, first_few, one_line, tokens

_WORDS = {
    "sent": "would be sent",
    "already": "would be sent once",
    "native": "the host loads this text (assumed from its settings)",
    "ok": "display only",
}
_MOMENTS = {
    ("command", True): "The command would be turned back once; a retry passes.",
    ("command", False): "The command would go through.",
    ("finish", True): "The agent would be given one more step before its turn ends.",
    ("finish", False): "The turn would end.",
}
_MOST_LISTED = 10  # of the rules with one outcome
_MOST_NAMED = 3  # in a line that stands for several
_MOST_NAMED_UNASKED = 20  # there, where the question is only what this project has


@dataclass
class _Sorted:
    """What answers the question, and the names of what would be so whatever was asked."""

    documents: list[Document] = field(default_factory=list)
    misses: list[Verdict] = field(default_factory=list)
    unlisted: int = 0  # further misses that answer it
    always_on: list[str] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)
    kept_out: list[str] = field(default_factory=list)
    without_trigger: list[str] = field(default_factory=list)


def _sort(answer: why.Answer, asked: why.Answer, *, is_about_start: bool) -> _Sorted:
    found = _Sorted()
    for document in answer.documents:
        is_usual = document in answer.usual and document.status in why.ARRIVES
        if is_usual and not is_about_start and document not in asked.documents:
            found.always_on.append(document.want.name)
        else:
            found.documents.append(document)
    counts = Counter(miss.outcome for miss in answer.misses)
    listed: Counter[str] = Counter()
    for miss in answer.misses:
        is_usual = miss.trigger in (Always.kind, Description.kind) and not is_about_start
        is_unrelated = miss.outcome in ("idle", "excluded") and not miss.trigger
        is_few = is_about_start and counts[miss.outcome] <= _MOST_NAMED
        if miss in asked.misses or miss.carrier == map_source.NAME or is_few:
            found.misses.append(miss)
        elif is_usual and miss.outcome in ("native", "copy", "indexed", "idle"):
            found.always_on.append(miss.name)
        elif miss.why == NO_TRIGGER:
            found.without_trigger.append(miss.name)
        elif miss.outcome == "idle":
            found.idle.append(miss.name)
        elif is_unrelated or (is_usual and miss.outcome in ("excluded", "near miss")):
            found.kept_out.append(miss.name)
        elif listed[miss.outcome] < _MOST_LISTED:
            listed[miss.outcome] += 1
            found.misses.append(miss)
        else:
            found.unlisted += 1
    return found


def _outcome(document: Document) -> str:
    want = document.want
    if document.failed or want.withheld:
        return f"{document.status}: {document.detail}"
    words = _WORDS[document.status]
    if document.status == "sent" and want.is_for_write:
        words += " before the write" if want.guards else " after the write"
    if document.status == "sent" and want.covers and want.source == "rules":
        words += f", and only names {counted(len(want.covers), 'rule')}"
    if want.hosts_lines:
        words += f" in part, as {want.detail}"
    lines = counted(document.lines, "line")
    return f"{words} · " + ", ".join(
        filter(None, (document.shortened, lines, token_text(tokens(document.size))))
    )


def as_lines(answer: why.Answer, asked: why.Answer, project: Project, *, is_about_start: bool) -> list[str]:
    """`asked` is the part of the answer that the user named, which is never folded."""
    found = _sort(answer, asked, is_about_start=is_about_start)
    rows = [_document_row(document, project) for document in found.documents]
    for miss in found.misses:
        name = f"  {output.NEUTRAL} {one_line(miss.name, 60)}"
        rows.append((name, [f"{miss.outcome}: {one_line(miss.why)}"]))
    table = ["\n".join(lines) for lines in layout.table(rows, indent=6)]
    documents, misses = table[: len(found.documents)], table[len(found.documents) :]
    if found.unlisted:
        misses.append(f"  … and {found.unlisted:,} more. Add a NAME for one of them, or --json for all.")
    if project.off:
        documents = ["  kload is off here; `kload on` undoes that, unless KLOAD_OFF is set."]
    elif not documents and not answer.turned_back:
        documents = ["  Nothing would be sent." if is_about_start else "  kload would add nothing for this."]
    paragraphs = [[click.style(f"Under {project.profile.title}", bold=True)], *_moments(answer)]
    paragraphs += [documents, misses, _folded_lines(found, is_about_start=is_about_start)]
    paragraphs.append(_warnings(answer.documents, project))
    lines: list[str] = []
    for paragraph in filter(None, paragraphs):
        lines += ["", *paragraph] if lines else paragraph
    return lines


def _folded_lines(found: _Sorted, *, is_about_start: bool) -> list[str]:
    lines = []
    for title, names in (
        ("In every session", found.always_on),
        ("Waiting for a trigger" if is_about_start else "Waiting for something else", found.idle),
        ("Kept out by a setting", found.kept_out),
        ("Never sent, for want of a trigger", found.without_trigger),
    ):
        shown = [one_line(name, 60) for name in names]
        if shown and is_about_start:
            lines.append(f"{title}: {first_few(shown, _MOST_NAMED_UNASKED)}")
        elif shown:
            lines.append(layout.few_that_fit(f"  {title}: ", shown, _MOST_NAMED).lstrip())
    if lines:
        lines.append("Add a rule's NAME to ask about it alone; --json lists all.")
    return ["  " + click.style(line, dim=True) for line in lines]


def _warnings(documents: list[Document], project: Project) -> list[str]:
    lines = []
    if any(document.status == "ok" for document in documents):
        lines.append('Declared files are only displayed until "inject": true is set in .claude/kload.json.')
    for owner in dict.fromkeys(document.want.owner for document in documents):
        if owner and owner.stale and project.config.warn_stale:
            warning = f"stale self-load block in {owner.label}: {'; '.join(owner.stale)}"
            lines.append(f"{output.WARN} {one_line(warning)}")
    return lines + output.problem_lines(project)


def _moments(answer: why.Answer) -> list[list[str]]:
    paragraphs = []
    for moment, is_turned_back in answer.turned_back.items():
        lines = [f"  {_MOMENTS[moment, is_turned_back]}"]
        for demand in answer.demands:
            if demand.moment != moment:
                continue
            mark = f"{output.GOOD} met    " if demand.is_met else f"{output.BAD} missing"
            origin = click.style(one_line(f" · {demand.rule}, at {demand.at}"), dim=True)
            lines.append(layout.wrapped(f"    {mark}  {one_line(demand.requirement)}{origin}", 15))
            if demand.hint:
                lines.append(layout.wrapped(f"{'':15}{one_line(demand.hint)}", 15))
        paragraphs.append(lines)
    return paragraphs


def _document_row(document: Document, project: Project) -> tuple[str, list[str]]:
    want, mark = document.want, output.GOOD
    if document.failed:
        mark = output.BAD
    elif document.status in ("ok", "excluded"):
        mark = output.NEUTRAL
    reason = click.style(one_line(want.reason + _place(want, project)), dim=True)
    return f"  {mark} {one_line(want.name, 60)}", [one_line(_outcome(document)), reason]


def _place(want: Want, project: Project) -> str:
    """Where it is asked for. An import, or a file such as AGENTS.md, has no line that says so."""
    if not want.origin or (want.source == "rules" and want.line <= 1 and not want.is_listed):
        return ""
    if project.shown(want.origin) == want.name:
        return f" (line {want.line or 1})"
    return f" ({project.shown(want.origin)}:{want.line or 1})"
