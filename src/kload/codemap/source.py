"""Where in this codebase is what: the map at every start, and more as prompts and searches call for it."""

from __future__ import annotations

from kload.model import Want
from kload.store.text import first_few

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.codemap import Manifest
    from kload.engine.sources import Scene
    from kload.model import Event
    from kload.project import Project

NAME = "knowledge.yaml"
_LISTED = "map unit "  # keys in `Scene.has`
_ANNOTATED = "map hit "
_MAX_ANNOTATIONS = 20


def wants(event: Event, scene: Scene) -> list[Want]:
    if event.kind == "start":
        return survey(scene.project)
    if event.kind in ("prompt", "spawn") and event.text:
        return _for_prompt(event.text, scene)
    if event.kind == "after tool" and event.text:
        return _for_search(event, scene)
    return []


def survey(project: Project) -> list[Want]:
    from kload.codemap import render, unit

    manifest = _manifest(project)
    text, listed = render.compact(manifest, project, unit.Clock())
    if not text:
        return []
    covers = tuple(_LISTED + each.id for each in listed)
    return [
        Want("map", NAME, "the project has a map", text=text, origin=manifest.path, line=1, covers=covers)
    ]


def _manifest(project: Project) -> Manifest:
    from kload import codemap as manifest  # most events need none

    return manifest.load(project)


def _for_prompt(prompt: str, scene: Scene) -> list[Want]:
    from kload.codemap import lookup, render, unit

    manifest, clock = _manifest(scene.project), unit.Clock()
    matched = lookup.about(prompt, manifest.units, manifest.index)
    matched = [each for each in matched if _LISTED + each.id not in scene.has and not each.hidden(clock)]
    if matched and f"map:{NAME}" not in scene.has:  # the map itself is still on its way
        listed = render.compact(manifest, scene.project, clock)[1]
        matched = [each for each in matched if each not in listed]
    if not matched:
        return []
    known = manifest.visible_ids(clock)
    head = f"More of the map, for this request.{render.base_note(scene.project)}\n"
    text = head + "".join(render.line(each, clock, known) for each in matched)
    return [_addition(manifest, "units", [u.id for u in matched], _LISTED, "match the prompt", text)]


def _for_search(event: Event, scene: Scene) -> list[Want]:
    from kload.codemap import lookup, render, unit

    project = scene.project
    manifest, clock = _manifest(project), unit.Clock()
    found = lookup.found_by(event.text, event.cwd or project.cwd, manifest.units, project.root)
    found = [u for u in found if u.intent and _ANNOTATED + u.id not in scene.has and not u.hidden(clock)]
    if not (found := found[:_MAX_ANNOTATIONS]):
        return []
    known = manifest.visible_ids(clock)
    text = "".join(f"{u.path}  # KCP: {u.intent}{render.caveat(u, clock, known)}\n" for u in found)
    return [_addition(manifest, "search hits", [u.id for u in found], _ANNOTATED, "found by a search", text)]


def _addition(manifest: Manifest, kind: str, ids: list[str], mark: str, reason: str, text: str) -> Want:
    name = f"map {kind}: {first_few(ids, 1)}"
    covers = tuple(mark + each for each in ids)
    return Want(
        "map",
        name,
        reason,
        text=text,
        origin=manifest.path,
        line=1,
        priority=(1,),
        restore=False,
        covers=covers,
    )
