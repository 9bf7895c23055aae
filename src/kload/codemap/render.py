"""The map's text: one line a unit, as detailed as the budget allows."""

from __future__ import annotations

from kload.codemap.unit import DEPRECATED, EAGER, Clock
from kload.store.text import clipped, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.codemap import Manifest
    from kload.codemap.unit import Unit
    from kload.project import Project

MAX_BYTES = 8_000  # one part of the smallest channel, with room to spare
_MIN_BYTES = 2_900  # with kload's own heading, 800 tokens
_BYTES_PER_UNIT = 170
_SHORTEST_LINE = 10
# Characters of the intent, keywords and dependencies that a line may have, from the fullest to the leanest.
_DETAILS = (
    (400, 6, 4),
    (160, 6, 4),
    (130, 4, 2),
    (110, 3, 2),
    (110, 2, 1),
    (90, 2, 1),
    (70, 2, 1),
    (50, 1, 1),
)
_CROWDED = (110, 3, 2)


def compact(manifest: Manifest, project: Project, clock: Clock) -> tuple[str, list[Unit]]:
    """The map, and the units that it lists."""
    active = [unit for unit in manifest.units if not unit.hidden(clock)]
    if not active:
        return "", []
    known = {unit.id for unit in active}
    budget = min(
        max(_MIN_BYTES, _BYTES_PER_UNIT * len(active)), MAX_BYTES, project.limit("maxContextBytes") // 2
    )
    head = (
        "## Codebase Knowledge Map\n"
        f"Look here before you search. ★ = read now; the rest when needed.{base_note(project)}\n"
    )
    for detail in _DETAILS if len(active) * _SHORTEST_LINE < budget else ():
        text = head + "".join(line(unit, clock, known, detail) for unit in active)
        if len(text.encode()) <= budget:
            return text, active
    tail = f" more units are in {one_line(project.shown(manifest.path))}; a prompt about one brings it up.\n"
    room = budget - len(f"{head}{len(active):,}{tail}".encode())
    lines: dict[Unit, str] = {}
    for unit in sorted(active, key=lambda unit: unit.rank_at(clock)):
        text = line(unit, clock, known, _CROWDED)
        room -= len(text.encode())
        if room < 0:
            break
        lines[unit] = text
    listed = [unit for unit in active if unit in lines]
    return f"{head}{''.join(lines[unit] for unit in listed)}{len(active) - len(listed):,}{tail}", listed


def base_note(project: Project) -> str:
    return "" if project.cwd == project.root else f" Paths start at {one_line(project.root)}."


def line(unit: Unit, clock: Clock, known: set[str], detail: tuple[int, int, int] = _DETAILS[0]) -> str:
    length, keywords, dependencies = detail
    intent = clipped(unit.intent, length)
    after = [name for name in unit.after if name in known][:dependencies]
    return (
        f"{'★' if unit.rank_at(clock) == EAGER else '-'} [{unit.id}] {unit.path}"
        + (f" (after: {', '.join(after)})" if after else "")
        + caveat(unit, clock, known)
        + (f": {intent}" if unit.intent else "")
        + (f" | keywords: {', '.join(unit.keywords[:keywords])}" if unit.keywords else "")
        + "\n"
    )


def caveat(unit: Unit, clock: Clock, known: set[str]) -> str:
    if unit.rank == DEPRECATED:
        return f" (deprecated; use {unit.successor})" if unit.successor in known else " (deprecated)"
    return " (may be out of date)" if unit.is_stale(clock) else ""
