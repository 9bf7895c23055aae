"""The vault at a glance: each note's opening, its editorial entry, and what may be stale in it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kload.vault import citations, drift, editorial, notes

if TYPE_CHECKING:
    from kload.vault.location import Vault

_OPENING_LINES = 3


def scan(vault: Vault, term: str = "") -> list[dict[str, Any]]:
    """Every note, or those whose path or text holds `term` in any letter case."""
    rows, cited = {}, {}
    for path, text in notes.texts(vault):
        shown = vault.project.shown(path)
        if term.casefold() not in f"{shown}\n{text}".casefold():
            continue
        note = notes.Note(text)
        cited[path] = citations.of(vault, path, text)
        opening = [line.strip()[:200] for line in note.body[:2000].splitlines() if line.strip()]
        rows[path] = {
            "path": shown,
            "summary": note.summary[:200],
            "opening": opening[:_OPENING_LINES],
            "gone": [citation.text for citation in cited[path] if citation.is_gone],
        }
    changed = drift.changed_since(vault, cited)
    return [row | {"changed": changed.get(path, [])} for path, row in rows.items()]


def coverage(vault: Vault) -> dict[str, list[str]]:
    """Notes by the state of their editorial entry; `orphaned` has the entries whose note is gone."""
    entries = editorial.by_note(vault)
    found: dict[str, list[str]] = {"current": [], "outdated": [], "new": []}
    for path, text in notes.texts(vault):
        entry = editorial.merged(entries.pop(path, []), text)
        state = "new" if entry is None else "current" if entry["current"] else "outdated"
        found[state].append(vault.project.shown(path))
    return found | {"orphaned": [vault.project.shown(path) for path in entries]}
