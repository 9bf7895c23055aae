"""What becomes of the map's units that a path, a prompt or a name is about."""

from __future__ import annotations

from collections.abc import Callable

from kload import codemap as manifest
from kload.codemap import lookup, render
from kload.codemap import source as map_source
from kload.codemap.unit import Clock, Unit
from kload.project import Project
from kload.rules.verdicts import EXCLUDED, IDLE, Verdict

MAPPED = "mapped"


def verdicts(is_asked: Callable[[Unit], bool], prompt: str, project: Project) -> list[Verdict]:
    """On the units that are asked about, and those that the prompt matches."""
    loaded, clock = manifest.load(project), Clock()
    listed = set(render.compact(loaded, project, clock)[1])
    matched = lookup.about(prompt, loaded.units, loaded.index)

    def judge(unit: Unit) -> tuple[str, str]:
        if hidden := unit.hidden(clock):
            return EXCLUDED, f"the map leaves out {unit.path} ({hidden})"
        if unit in listed:
            return MAPPED, f"the map lists {unit.path}, and a search that finds it is annotated"
        if unit in matched:
            return MAPPED, f"the map has no room for {unit.path}, but this prompt brings its line"
        return IDLE, f"the map has no room for {unit.path}; it waits for a prompt about it, or a search"

    return [
        Verdict(unit.id, unit.path, loaded.path, 1, *judge(unit), carrier=map_source.NAME)
        for unit in loaded.units
        if unit in matched or is_asked(unit)
    ]
