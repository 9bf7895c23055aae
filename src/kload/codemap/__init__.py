"""`knowledge.yaml`, the manifest of the Knowledge Context Protocol.

The hook imports `unit`, `lookup` and `render`. The modules that read YAML run only when a file has changed.
"""

from __future__ import annotations

from kload.codemap.unit import Unit
from kload.model import Problem
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.codemap.lookup import Index
    from kload.codemap.unit import Clock
    from kload.project import Project

_MAX_PROBLEMS = 5  # `kload map check` lists them all


class Manifest:
    __slots__ = ("path", "units", "index")

    def __init__(self, path: str, units: list[Unit], index: Index) -> None:
        self.path = path  # empty where the project has none
        self.units = units
        self.index = index

    def visible_ids(self, clock: Clock) -> set[str]:
        return {unit.id for unit in self.units if not unit.hidden(clock)}


def load(project: Project) -> Manifest:
    """The nearest manifest with all that it includes. What could not be used goes to `project.problems`."""
    return project.once("manifest", lambda: _load(project))


def _load(project: Project) -> Manifest:
    name = f"manifest {project.root} {project.cwd}"
    saved = cache.load(name)
    if not saved or not all(_is_unchanged(project, *seen) for seen in saved[0]):
        saved = _compile(project)
        cache.save(name, saved)
    _, path, rows, index, faults = saved
    project.problems += [Problem(*fault) for fault in faults]
    return Manifest(path, [Unit(*row) for row in rows], index)


def _is_unchanged(project: Project, path: str, stamp: str, refusal: str, asker: str) -> bool:
    if not stamp or files.stamp(path) != stamp:
        return False
    return stamp == "absent" or project.refusal(path, asker=asker) == refusal


def _compile(project: Project) -> tuple[Any, ...]:
    from kload.codemap import compose, lenient, lookup, reading

    reader = reading.Reader(project)
    path = reader.locate()
    sheet = reader.sheet(path) if path else None
    units = lenient.units(compose.entries(sheet, reader), reader) if sheet and sheet.is_manifest else []
    faults = [(p.file, p.line, p.code, p.message) for p in reader.problems[:_MAX_PROBLEMS]]
    return reader.seen, path, [unit.fields() for unit in units], lookup.build(units), faults
