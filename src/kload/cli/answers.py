"""An answer of `kload why`, as lines for a terminal."""

import click

from kload import model
from kload.cli import output
from kload.engine.report import token_text
from kload.explain import why
from kload.model import Document
from kload.project import Project
from kload.rules import verdicts, wanting
from kload.rules.verdicts import Verdict
from kload.store.text import counted, one_line, tokens

_WORDS = {
    "sent": "would be sent",
    "already": "would be sent once",
    "native": "the host loads it",
    "ok": "display only",
}
_QUIET = (verdicts.MUTED, verdicts.EXCLUDED, verdicts.IDLE)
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
    if document.status in model.FAILURES:
        return f"{document.status}: {document.detail}"
    words = _WORDS[document.status]
    if document.status == "sent" and wanting.is_for_write(want):
        words += " before the write" if want.guards else " after the write"
    lines = counted(document.lines, "line")
    return f"{words} · " + ", ".join(
        filter(None, (document.shortened, lines, token_text(tokens(document.size))))
    )


def as_lines(answer: why.Answer, asked: list[Verdict], project: Project) -> list[str]:
    documents, (misses, left_out) = answer.documents, _abridged(answer.misses, asked)
    lines = [click.style(f"Under {project.profile.title}", bold=True), ""]
    width = max(
        (len(one_line(n, 60)) for n in [d.want.name for d in documents] + [m.name for m in misses]), default=0
    )
    for document in documents:
        want, failed = document.want, document.status in model.FAILURES
        mark = output.BAD if failed else output.NEUTRAL if document.status == "ok" else output.GOOD
        where = f" ({project.shown(want.origin)}:{want.line or 1})" if want.origin else ""
        lines.append(f"  {mark} {one_line(want.name, 60):{width}}  {one_line(_outcome(document))}")
        lines.append(f"    {'':{width}}  {click.style(one_line(want.reason + where), dim=True)}")
    if project.off:
        lines.append("  kload is off here; `kload on` undoes that, unless KLOAD_OFF is set.")
    elif not documents:
        lines.append("  Nothing would be sent.")
    lines += [""] if misses else []
    for miss in misses:
        lines.append(
            f"  {output.NEUTRAL} {one_line(miss.name, 60):{width}}  {miss.outcome}: {one_line(miss.why)}"
        )
    if left_out:
        lines.append(f"  … and {left_out:,} more. Add a NAME for one of them, or --json for all.")
    if any(document.status == "ok" for document in documents):
        lines += ["", 'Declared files are only displayed until "inject": true is set in .claude/kload.json.']
    for owner, definition in project.memo.get("definitions", {}).items():
        if definition.stale and project["warnStale"]:
            reasons = "; ".join(definition.stale)
            lines.append(f"{output.WARN} " + one_line(f"stale self-load block in {owner}: {reasons}"))
    return lines + output.problem_lines(project)
