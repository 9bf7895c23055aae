"""The text that the model gets."""

from __future__ import annotations

from kload import model
from kload.store.digest import sha256
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Document
    from kload.project import Project

    Block = tuple[str, Document | None]

TASK_SEPARATOR = "\n\n---\n\n"
GUARD_PREFACE = (
    "kload turned this call back, and nothing was changed. Rules that you have not read yet apply to what it "
    "writes: {names}. Read them, then make the call again, corrected if they require it.\n\n"
)
SKILL_PREFACE = (
    "kload turned this call back once, as the only way to hand you the skill's files whole. "
    "Read them, then make the same call again.\n\n"
)
_DETAILED_FAILURES = 25


def blocks(sent: list[Document], others: list[Document], project: Project, list_room: int) -> list[Block]:
    """The message in pieces, each with the document that it carries. `others` are not sent, but named."""
    pieces: list[Block] = []
    groups: dict[str, list[Document]] = {}
    for document in sent:
        groups.setdefault(document.want.owner or document.want.source, []).append(document)
    for group, documents in groups.items():
        if documents[0].want.owner:
            present = [d for d in others if d.want.owner == group and d.status in ("already", "native")]
            pieces.append((_preamble(group, documents, present, project), None))
        elif any(document.path for document in documents):
            pieces.append((_RULES_PREAMBLE if group == "rules" else "# Loaded by kload\n\n", None))
        pieces += [
            (_section(d, before, project), d)
            for before, d in zip([None, *documents], documents, strict=False)
        ]
    failed = [d for d in others if d.status in model.FAILURES and not d.want.fleeting]
    if failed:
        pieces.append((_not_delivered(failed, list_room), None))
    return pieces


_RULES_PREAMBLE = (
    "# Rules loaded by kload\n\nThese apply to your current work. Follow them; there is no need to open "
    "their files.\n\n"
)


def _preamble(owner: str, sent: list[Document], present: list[Document], project: Project) -> str:
    kind, _, name = one_line(owner).partition(" ")
    receipt = " · ".join(one_line(d.want.name) for d in sent + present)
    lines = [f"# Knowledge loaded for `{name}`"]
    if project.profile.framed:
        lines = [f"# kload: {kind} {name}", "", *_source_lines(sent[0].want.origin)]
    lines += [
        "",
        f"This {kind} declares the files below, and kload has put each one here in full.",
        "",
        "- Work from this text. Opening the files again would only repeat it.",
        "- Where it disagrees with your memory, or with an older instruction to load it yourself, it wins.",
        f"- Begin your reply with this receipt: `KNOWLEDGE: {receipt}`",
        "",
        "Attached: " + " · ".join(f"{one_line(d.want.name)} ({d.lines} lines)" for d in sent),
    ]
    if present:
        lines.append("Already in your context: " + " · ".join(one_line(d.want.name) for d in present))
    return "\n".join(lines) + "\n\n"


def _source_lines(definition: str) -> list[str]:
    from kload.store import files

    try:
        digest = [f"Source SHA-256: {sha256(files.read_stamped(definition)[0])}"]
    except OSError:
        digest = []
    return [f"Shared source: {one_line(definition)}", *digest]


def _section(document: Document, before: Document | None, project: Project) -> str:
    text = document.text if document.text.endswith("\n") else document.text + "\n"
    if not document.path:
        if document.want.note and not (before and before.want.note == document.want.note):
            text = f"{one_line(document.want.note, 1000)}\n{text}"  # neighbours share one heading
        return text if document.want.fleeting else text + "\n"
    name = one_line(document.want.name)
    notes = [document.want.note, document.detail]
    if document.shortened:
        notes.append(f"Shortened ({document.shortened}); the full text is in {project.shown(document.path)}.")
    heading = "\n".join([f"## Knowledge: {name}", *(one_line(note, 1000) for note in notes if note)])
    if project.profile.framed:
        mark = f"{name} sha256={document.sha256}"
        text = f"<!-- KLOAD BEGIN {mark} bytes={document.size} -->\n{text}<!-- KLOAD END {mark} -->\n"
    return f"{heading}\n\n{text}\n"


def _not_delivered(failed: list[Document], room: int) -> str:
    lines = ["## kload: NOT delivered", ""]
    for index, document in enumerate(failed):
        detail = document.detail if index < _DETAILED_FAILURES else document.status
        where = f" ({document.path})" if document.path and document.status != "refused" else ""
        line = f"- {one_line(document.want.name, 200)} — {one_line(detail + where, 600)}"
        room -= len(line.encode("utf-8", "replace"))
        if room < 0 < index:
            lines.append(f"- and {len(failed) - index} more, which `kload log` lists")
            break
        lines.append(line)
    refused = any(document.status == "refused" for document in failed)
    lines += [
        "",
        ("Leave a refused file alone. Try to read the others" if refused else "Try to read these")
        + " yourself. If you cannot get one, stop the work that depends on it, and say which file you lack "
        "and what you could not determine without it.",
    ]
    return "\n".join(lines) + "\n"


def rewrite_notice(held: list[tuple[str, str]]) -> str:
    """For a child whose task was rewritten, while nothing shows yet that the rewrite reached it."""
    listed = "; ".join(f"{one_line(name, 80)} ({one_line(path, 200)})" for name, path in held[:12])
    more = f"; and {len(held) - 12} more" if len(held) > 12 else ""
    return (
        f"kload put these at the top of your task: {listed}{more}. If they are not there, another hook "
        "displaced them: read them before any work that depends on them."
    )
