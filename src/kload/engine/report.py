"""The load report, which only the user sees."""

from __future__ import annotations

import os

from kload import model
from kload.store.places import tilde
from kload.store.text import one_line, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Document, Problem
    from kload.project import Project

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"
_MOST_ROWS = 60
_MOST_PROBLEMS = 10
_PRESENT = {"already": " · already in context", "native": " · loaded by the host"}
_HINT = 'To deliver them, set "inject": true in .claude/kload.json, or run `kload init`.'


class _Pen:
    __slots__ = ("colour",)

    def __init__(self, project: Project) -> None:
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        choice = project["color"]
        self.colour = project.profile.colour and (choice == "always" or (choice == "auto" and wanted))

    def __call__(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour else text


def of_documents(documents: list[Document], project: Project) -> str:
    groups: dict[str, list[Document]] = {}
    for document in documents:
        want = document.want
        failed = document.status in model.FAILURES and not want.fleeting
        if want.owner or failed or (want.announce and document.status == "sent"):
            groups.setdefault(want.owner or want.source, []).append(document)
    return "\n\n".join(_group(group, members, project) for group, members in groups.items())


def of_problems(problems: list[Problem], project: Project) -> str:
    pen = _Pen(project)
    rows = [
        f"{pen(_YELLOW, '⚠')} kload: {one_line(project.shown(p.file))}:{p.line}: {one_line(p.message)}"
        for p in problems[:_MOST_PROBLEMS]
    ]
    if len(problems) > len(rows):
        rows.append(f"  and {len(problems) - len(rows)} more; run `kload check`")
    return "\n".join(rows)


def _group(group: str, documents: list[Document], project: Project) -> str:
    """`group` is an owner, such as "agent NAME", or else a source."""
    pen = _Pen(project)
    kind, _, name = one_line(group).partition(" ")
    subject = f"{pen(_CYAN, name)} {kind}" if name else pen(_CYAN, kind)
    good = [d for d in documents if d.status not in model.FAILURES]
    linked_from = _linked_folder(good)
    display_only = bool(name) and not project.injects
    summary = (
        f"{len(good)}/{len(documents)} loaded",
        token_text(sum(tokens(d.size) for d in good)) if project["showTokens"] else "",
        f"from {one_line(tilde(linked_from))}" if linked_from else "",
        "display only" if display_only else "",
    )
    lines = [f"{pen(_BOLD, 'Loading knowledge files')} · {subject}", ""]
    lines += _rows(documents, not linked_from, pen, project)
    lines += ["", "   " + pen(_DIM, " · ".join(filter(None, summary)))]
    if display_only:
        lines.append("   " + pen(_DIM, _HINT))
    definition = project.memo.get("definitions", {}).get(group)
    if definition and definition.stale and project["warnStale"]:
        reasons, path = one_line("; ".join(definition.stale)), one_line(project.shown(definition.path))
        lines += ["", f"   {pen(_YELLOW, '⚠')}  stale self-load block in the {kind} definition: {reasons}."]
        lines.append(f"      With kload delivering, delete it from {path}.")
    return "\n".join(lines)


def _rows(documents: list[Document], show_links: bool, pen: _Pen, project: Project) -> list[str]:
    """Of a long list, only the failures."""
    shown = documents
    if len(documents) > _MOST_ROWS:
        shown = [d for d in documents if d.status in model.FAILURES][:_MOST_ROWS]
    width = max(len(one_line(d.want.name, 80)) for d in documents)
    rows = [_row(document, width, show_links, pen, project) for document in shown]
    if len(shown) < len(documents):
        rows.append(f"   … and {len(documents) - len(shown)} more, which `kload log` lists")
    return rows


def _row(document: Document, width: int, show_link: bool, pen: _Pen, project: Project) -> str:
    name = one_line(document.want.name, 80).ljust(width)
    if document.status in model.FAILURES:
        label = f"{document.status}: " if document.status in ("held", "refused") else ""
        return f"   {pen(_RED, '✗')}  {name}  {label}{one_line(document.detail)}"
    detail = f"{document.lines} lines"
    if project["showTokens"]:
        detail += f"  {token_text(tokens(document.size))}"
    if document.shortened:
        detail += f" · {document.shortened}"
    detail += _PRESENT.get(document.status, "")
    if show_link and document.real != document.path:
        detail += f"  → {one_line(tilde(document.real))}"
    return f"   {pen(_GREEN, '✓')}  {name}  {pen(_DIM, detail)}"


def _linked_folder(documents: list[Document]) -> str:
    """The one real folder behind the files' one root, if that is a link."""
    pairs = {(os.path.dirname(d.path), os.path.dirname(d.real)) for d in documents}
    folder, real = pairs.pop() if len(pairs) == 1 else ("", "")
    same_names = all(os.path.basename(d.path) == os.path.basename(d.real) for d in documents)
    return real if real != folder and same_names else ""


def token_text(count: int) -> str:
    if count < 1000:
        return f"~{count} tok"
    thousands = f"{count / 1000:.1f}".removesuffix(".0") if count < 10_000 else round(count / 1000)
    return f"~{thousands}K tok"
