"""A result as callers see it: a note or a journal entry, with what may be stale about it."""

from __future__ import annotations

import os

from kload.store import files
from kload.store.text import first_few, one_line
from kload.vault import citations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from kload.vault.location import Vault
    from kload.vault.ranking import Match

NOTE = "note"
JOURNAL = "journal"
_SUMMARY_CHARACTERS = 140


class Hit:
    """`path` is as people read it, or `journal:ID`; `file` is a note's absolute path."""

    __slots__ = ("kind", "path", "file", "real", "score", "summary", "passage", "snippet", "gone")

    def __init__(
        self, vault: Vault, file: str, entry_id: str, score: float, summary: str, passage: int
    ) -> None:
        self.kind = NOTE if file else JOURNAL
        self.path = vault.project.shown(file) if file else f"journal:{entry_id}"
        self.file = file
        self.real = file and os.path.realpath(file)
        self.score = score
        self.summary = " ".join(summary.split())
        self.passage = passage
        self.snippet = ""
        self.gone: tuple[str, ...] = ()

    def check(self, vault: Vault) -> str:
        """Look for cited paths that are gone. Returns the note's text."""
        try:
            text = files.read_text(self.file) if self.file else ""
        except OSError:
            return ""
        self.gone = tuple(citation.text for citation in citations.gone(vault, self.file, text))
        return text

    @property
    def warning(self) -> str:
        if not self.gone:
            return ""
        verb = "is" if len(self.gone) == 1 else "are"
        return one_line(f"may be stale: cites {first_few(self.gone, 2)}, which {verb} gone", 240)

    @property
    def line(self) -> str:
        line = f"{one_line(self.path)}: {one_line(self.summary, _SUMMARY_CHARACTERS)}"
        return f"{line} ({self.warning})" if self.gone else line

    def as_json(self) -> dict[str, Any]:
        fields = {
            "path": self.path,
            "score": round(self.score, 3),
            "kind": self.kind,
            "summary": self.summary,
        }
        return fields | {"snippet": self.snippet, "gone": list(self.gone)}


def of_matches(db: Connection, vault: Vault, matches: list[Match]) -> list[Hit]:
    """A file that links make reachable twice is given once."""
    hits: dict[str, Hit] = {}
    for match in matches:
        row = db.execute("SELECT folder, name, summary FROM notes WHERE id = ?", (match.note,)).fetchone()
        folder, name = os.fsdecode(row[0]), os.fsdecode(row[1])
        file = os.path.join(folder, name) if folder else ""  # a journal entry has no folder
        hit = Hit(vault, file, name, match.score, row[2], match.passage)
        hits.setdefault(os.path.realpath(file) if file else hit.path, hit)
    return list(hits.values())
