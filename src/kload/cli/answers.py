"""An answer of `kload why`, as lines for a terminal."""

import click

from kload.cli import output
from kload.engine.load_report import token_text
from kload.explain import why
from kload.model import Document
from kload.project import Project
from kload.rules.verdicts import Verdict
from kload.store.text import counted, one_line, tokens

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
_QUIET = ("muted", "excluded", "idle")
_MOST_QUIET = 10  # of each


def _abridged(misses: list[Verdict], asked: list[Verdict]) -> tuple[list[Verdict], int]:
    """Those to list, and how many are left out. There may be hundreds that have nothing to do with it."""
    listed = [miss for miss in misses if miss.outcome not in _QUIET]
    for outcome in _QUIET:
        quiet = [miss for miss in misses if miss.outcome == outcome]
        listed += [miss for index, miss in enumerate(quiet) if index < _MOST_QUIET or miss in asked]
    return listed, len(misses) - len(listed)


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


def as_lines(answer: why.Answer, asked: list[Verdict], project: Project) -> list[str]:
    documents = answer.documents
    misses, left_out = _abridged(answer.misses, asked)
    names = [document.want.name for document in documents] + [miss.name for miss in misses]
    width = max((len(one_line(name, 60)) for name in names), default=0)
    lines = [click.style(f"Under {project.profile.title}", bold=True), ""]
    for document in documents:
        lines += _document_lines(document, width, project)
    if project.off:
        lines.append("  kload is off here; `kload on` undoes that, unless KLOAD_OFF is set.")
    elif not documents:
        lines.append("  Nothing would be sent.")
    lines += _moment_lines(answer)
    if misses:
        lines.append("")
    for miss in misses:
        name = one_line(miss.name, 60).ljust(width)
        lines.append(f"  {output.NEUTRAL} {name}  {miss.outcome}: {one_line(miss.why)}")
    if left_out:
        lines.append(f"  … and {left_out:,} more. Add a NAME for one of them, or --json for all.")
    if any(document.status == "ok" for document in documents):
        lines += ["", 'Declared files are only displayed until "inject": true is set in .claude/kload.json.']
    for owner in dict.fromkeys(document.want.owner for document in documents):
        if owner and owner.stale and project.config.warn_stale:
            warning = f"stale self-load block in {owner.label}: {'; '.join(owner.stale)}"
            lines.append(f"{output.WARN} {one_line(warning)}")
    return lines + output.problem_lines(project)


def _moment_lines(answer: why.Answer) -> list[str]:
    lines = []
    for moment, is_turned_back in answer.turned_back.items():
        lines += ["", f"  {_MOMENTS[moment, is_turned_back]}"]
        for demand in answer.demands:
            if demand.moment != moment:
                continue
            mark = f"{output.GOOD} met    " if demand.is_met else f"{output.BAD} missing"
            origin = click.style(one_line(f" · {demand.rule}, at {demand.at}"), dim=True)
            lines.append(f"    {mark}  {one_line(demand.requirement)}{origin}")
            if demand.hint:
                lines.append(f"{'':15}{one_line(demand.hint)}")
    return lines


def _document_lines(document: Document, width: int, project: Project) -> list[str]:
    want, mark = document.want, output.GOOD
    if document.failed:
        mark = output.BAD
    elif document.status in ("ok", "excluded"):
        mark = output.NEUTRAL
    where = f" ({project.shown(want.origin)}:{want.line or 1})" if want.origin else ""
    return [
        f"  {mark} {one_line(want.name, 60):{width}}  {one_line(_outcome(document))}",
        f"    {'':{width}}  {click.style(one_line(want.reason + where), dim=True)}",
    ]
