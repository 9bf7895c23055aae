"""What becomes of the map's units that a path, a prompt or a name is about."""

from __future__ import annotations

from collections.abc import Callable

from kload.library import manifest
from kload.library.manifest import lookup, render
from kload.library.manifest.unit import Clock, Unit
from kload.settings import Settings
from kload.sources import map as map_source
from kload.sources.rules.verdicts import EXCLUDED, IDLE, Verdict

MAPPED = "mapped"


def verdicts(is_asked: Callable[[Unit], bool], prompt: str, settings: Settings) -> list[Verdict]:
    """On the units that are asked about, and those that the prompt matches."""
    loaded, clock = manifest.load(settings), Clock()
    listed = set(render.compact(loaded, settings, clock)[1])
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
