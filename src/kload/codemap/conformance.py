"""The protocol's verdict on one manifest: errors make it invalid, warnings do not."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kload.codemap import compose, unitrules
from kload.codemap.reading import ERROR, WARNING, Reader, Sheet, items, mapping, text
from kload.codemap.unitrules import ID, Where, choice
from kload.model import Problem
from kload.store import files

_VERSIONS = {f"0.{minor}" for minor in range(1, 33) if minor != 15}
_RELATIONSHIPS = ("enables", "context", "supersedes", "contradicts", "depends_on", "governs")
_LINKS = ("child", "foundation", "governs", "peer", "archive")


def problems(path: str, reader: Reader) -> list[Problem]:
    """All that is wrong in this manifest and in those that it includes, by file and line."""
    found: list[Problem] = []
    if sheet := reader.sheet(path):
        compose.entries(sheet, reader)
        for each in filter(None, list(reader.sheets.values())):
            found += _judge(each, reader)
    # Both readers notice some faults; where they do, the strict one's words are kept.
    judged = {(problem.file, problem.line) for problem in found if problem.code == ERROR}
    found += [p for p in reader.problems if (p.file, p.line) not in judged or "YAML" in p.message]
    unique = {(p.file, p.line, p.message): p for p in found}
    return sorted(unique.values(), key=lambda p: (p.file != path, p.file, p.line))


def _judge(sheet: Sheet, reader: Reader) -> Iterator[Problem]:
    units = items(sheet.data.get("units"))
    included = set(compose.included(sheet, reader))
    ids = included | {text(mapping(unit).get("id")) for unit in units}
    yield from _encoding(sheet)
    yield from _root(sheet)
    yield from _links(sheet)
    yield from _references(sheet, ids, included)
    yield from unitrules.shared_blocks(sheet, (), sheet.data)
    yield from unitrules.every_unit(sheet, units, ids)
    yield from _succession(sheet, units)


def _encoding(sheet: Sheet) -> Iterator[Problem]:
    data = files.read_stamped(sheet.path)[0]
    if b"\0" in data or data.decode("utf-8", "ignore").encode() != data:
        yield sheet.problem((), "is not UTF-8, so only kload reads it; save it as UTF-8")
    elif data.startswith(b"\xef\xbb\xbf"):
        yield sheet.problem((), "starts with a byte order mark; save it as plain UTF-8", WARNING)


def _root(sheet: Sheet) -> Iterator[Problem]:
    data = sheet.data
    if not text(data.get("project")):
        yield sheet.problem(("project",), "needs a `project` name")
    if not isinstance(data.get("units") or [], list) or not (data.get("units") or data.get("composition")):
        yield sheet.problem(("units",), "needs a list of `units`")
    if "kcp_version" in data and text(data["kcp_version"]) not in _VERSIONS:
        yield sheet.problem(("kcp_version",), f"unknown kcp_version {text(data['kcp_version'])}", WARNING)
    yield from unitrules.date(sheet, ("updated",), data.get("updated"))


def _links(sheet: Sheet) -> Iterator[Problem]:
    seen = set()
    for position, link in enumerate(map(mapping, items(sheet.data.get("manifests")))):
        where, name = ("manifests", position), text(link.get("id"))
        if not ID.fullmatch(name):
            yield sheet.problem((*where, "id"), "a manifest's id takes only a-z, 0-9, dots and hyphens")
        elif name in seen:
            yield sheet.problem((*where, "id"), f"the manifest id {name} is used twice")
        seen.add(name)
        if not (url := text(link.get("url"))).startswith("https://"):
            code = WARNING if url.startswith("/") else ERROR  # the protocol's own samples have such paths
            yield sheet.problem(
                (*where, "url"), f"manifest {name} needs a url that starts with https://", code
            )
        yield from choice(sheet, (*where, "relationship"), link.get("relationship"), _LINKS, WARNING)


def _references(sheet: Sheet, ids: set[str], included: set[str]) -> Iterator[Problem]:
    for position, relationship in enumerate(map(mapping, items(sheet.data.get("relationships")))):
        where: Where = ("relationships", position)
        for end in ("from", "to"):
            yield from unitrules.reference(sheet, (*where, end), relationship.get(end), ids)
        yield from choice(sheet, (*where, "type"), relationship.get("type"), _RELATIONSHIPS, WARNING)
    composition = mapping(sheet.data.get("composition"))
    if not unitrules.has_remote_includes(sheet):
        for key in ("overrides", "excludes"):
            for position, change in enumerate(map(mapping, items(composition.get(key)))):
                where = ("composition", key, position, "id")
                yield from unitrules.reference(sheet, where, change.get("id"), included)


def _succession(sheet: Sheet, units: list[Any]) -> Iterator[Problem]:
    places = {text(mapping(unit).get("id")): position for position, unit in enumerate(units)}
    successors = {
        name: text(mapping(mapping(units[position]).get("temporal")).get("superseded_by"))
        for name, position in places.items()
    }
    for start in places:
        trail: set[str] = set()
        name = start
        while successor := successors.pop(name, ""):
            trail.add(name)
            if successor in trail:
                where = ("units", places[name], "temporal", "superseded_by")
                yield sheet.problem(where, f"superseded_by leads from {successor} back to itself")
            name = successor
