"""Where in this codebase is what: the map at every start, and more as prompts and searches call for it."""

from __future__ import annotations

from kload import codemap
from kload.codemap import units
from kload.model import AfterTool, Prompt, Spawn, Start, Want
from kload.store.text import first_few

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.codemap.units import Manifest, Unit
    from kload.model import Event, Situation
    from kload.project import Project

NAME = "knowledge.yaml"
_LISTED = "map unit "  # keys in `Situation.has`
_ANNOTATED = "map hit "
_MAX_ANNOTATIONS = 20


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    if isinstance(event, Start):
        return survey(project)
    if isinstance(event, (Prompt, Spawn)) and event.text:
        return _for_prompt(event.text, situation, project)
    if isinstance(event, AfterTool) and event.text:
        return _for_search(event, situation, project)
    return []


def survey(project: Project) -> list[Want]:
    manifest = codemap.load(project)
    rendered = units.compact(manifest, project, units.Clock())
    if not rendered.text:
        return []
    covers = tuple(_LISTED + unit.id for unit in rendered.listed)
    return [
        Want(
            "map",
            NAME,
            "the project has a map",
            text=rendered.text,
            origin=manifest.path,
            line=1,
            covers=covers,
        )
    ]


def _for_prompt(prompt: str, situation: Situation, project: Project) -> list[Want]:
    manifest, clock = codemap.load(project), units.Clock()
    matched = _new_among(units.about(prompt, manifest), _LISTED, situation, clock)
    if matched and f"map:{NAME}" not in situation.has:  # the map itself is still on its way
        listed = units.compact(manifest, project, clock).listed
        matched = [unit for unit in matched if unit not in listed]
    if not matched:
        return []
    known = manifest.visible_ids(clock)
    text = f"More of the map, for this request.{units.base_note(project)}\n"
    for unit in matched:
        text += units.line(unit, clock, known)
    return [_addition(manifest, "units", matched, _LISTED, "match the prompt", text)]


def _for_search(event: AfterTool, situation: Situation, project: Project) -> list[Want]:
    manifest, clock = codemap.load(project), units.Clock()
    found = units.found_by(event.text, event.cwd or project.cwd, manifest, project.root)
    found = _new_among([unit for unit in found if unit.intent], _ANNOTATED, situation, clock)[
        :_MAX_ANNOTATIONS
    ]
    if not found:
        return []
    known = manifest.visible_ids(clock)
    text = ""
    for unit in found:
        text += f"{unit.path}  # KCP: {unit.intent}{units.caveat(unit, clock, known)}\n"
    return [_addition(manifest, "search hits", found, _ANNOTATED, "found by a search", text)]


def _new_among(found: list[Unit], prefix: str, situation: Situation, clock: units.Clock) -> list[Unit]:
    return [unit for unit in found if prefix + unit.id not in situation.has and not unit.hidden(clock)]


def _addition(manifest: Manifest, kind: str, added: list[Unit], prefix: str, reason: str, text: str) -> Want:
    ids = [unit.id for unit in added]
    return Want(
        "map",
        f"map {kind}: {first_few(ids, 1)}",
        reason,
        text=text,
        origin=manifest.path,
        line=1,
        priority=(1,),
        lifetime="until compaction",
        covers=tuple(prefix + each for each in ids),
    )
