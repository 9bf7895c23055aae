"""Turning a manifest into the map's units. All that a unit needs is a path inside its manifest's folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from kload.codemap import reading
from kload.codemap.reading import Reader, WrittenUnit, WrittenUnits, mapping, mappings, moment, text
from kload.codemap.units import Manifest, Unit, build_index
from kload.formats.frontmatter import strings
from kload.project import Project, never_sent
from kload.project.config import switch
from kload.store.text import clipped, one_line

if TYPE_CHECKING:
    from kload.codemap.units import OnStale, Rank

MAX_TRIGGERS = 20
MAX_TRIGGER_LENGTH = 60
_MAX_INTENT_LENGTH = 2_000
_MAX_PROBLEMS = 5  # `kload map check` lists them all
_JOINER = re.compile(r"(?<=[^\x00-\x7f\u200c\u200d])([\u200c\u200d])")
_READABLE_KINDS = ("", "knowledge", "schema", "policy", "skill", "playbook")


def read_manifest(project: Project) -> Manifest:
    reader = Reader(project)
    path = reader.locate()
    file = reader.read(path) if path else None
    units: tuple[Unit, ...] = ()
    if file and file.is_manifest:
        units = _units(reading.all_units(file, reader), reader)
    return Manifest(
        path=path,
        units=units,
        index=build_index(units),
        problems=tuple(reader.problems[:_MAX_PROBLEMS]),
        inputs=tuple(reader.inputs),
    )


def _units(written_units: WrittenUnits, reader: Reader) -> tuple[Unit, ...]:
    units: dict[str, Unit] = {}
    for name, written in written_units.items():
        path = text(written.fields.get("path"))
        if not path:
            _note(reader, written, f"unit {name} has no path", "path")
        elif reading.escapes(path):
            _note(reader, written, f"unit {name} has a path that leaves the manifest's folder", "path")
        else:
            units[name] = _unit(name, written, reader)

    dependencies: dict[str, list[str]] = {name: [] for name in units}
    for relation in _relations(written_units):
        first, second = relation.first, relation.second
        if first == second or first not in units or second not in units:
            continue
        if relation.verb == "supersedes":
            units[second] = units[second].replace(successor=units[first].id, rank="deprecated")
        elif first not in dependencies[second]:
            dependencies[second].append(first)
    _break_cycles(dependencies)
    for name, others in dependencies.items():
        if others:
            units[name] = units[name].replace(after=tuple(units[other].id for other in others))
    return tuple(units.values())


def _note(reader: Reader, written: WrittenUnit, message: str, *keys: str) -> None:
    reader.problems.append(written.file.problem(("units", written.position, *keys), message))


def _unit(name: str, written: WrittenUnit, reader: Reader) -> Unit:
    fields = written.fields
    defaults = written.file.loose
    path = reading.joined(written.file.folder, text(fields.get("path")))
    policy = mapping(fields.get("freshnesspolicy") or defaults.get("freshnesspolicy"))
    temporal = mapping(defaults.get("temporal")) | mapping(fields.get("temporal"))
    for key, spelling in (("validfrom", "valid_from"), ("validuntil", "valid_until")):
        if temporal.get(key) and moment(temporal[key]) is None:
            message = f"unit {name}: write {spelling} as YYYY-MM-DD; {text(temporal[key])} is ignored"
            _note(reader, written, message, "temporal", spelling)
    return Unit(
        id=one_line(name, 100),
        path=one_line(os.path.relpath(path, reader.project.root).replace(os.sep, "/"), 1000),
        intent=_printable(clipped(text(fields.get("intent")), _MAX_INTENT_LENGTH)),
        keywords=_phrases(fields.get("triggers")),
        aliases=_phrases(fields.get("aliases")),
        rank=_rank(name, written, path),
        never_load=_hint(written, "loadstrategy") == "never",
        valid_from=moment(temporal.get("validfrom")),
        valid_until=moment(temporal.get("validuntil")),
        fresh_until=_last_fresh_day(fields.get("validated"), policy.get("maxagedays")),
        on_stale=_on_stale(policy.get("onstale")),
        not_for=_phrases(fields.get("notfor") or defaults.get("notfor")),
        not_for_strict=bool(switch(fields.get("notforstrict"))),
    )


def _printable(words: str) -> str:
    """As `one_line`, but emoji and several scripts keep their zero-width joiners."""
    pieces = _JOINER.split(words)  # text and joiners, in turn
    for index in range(0, len(pieces), 2):
        pieces[index] = one_line(pieces[index], _MAX_INTENT_LENGTH)
    return "".join(pieces)


def _phrases(value: Any) -> tuple[str, ...]:
    phrases = strings(value)[:MAX_TRIGGERS]
    return tuple(_printable(text(phrase)[:MAX_TRIGGER_LENGTH]) for phrase in phrases)


def _hint(written: WrittenUnit, key: str) -> str:
    return text(mapping(written.fields.get("hints")).get(key)).lower()


def _last_fresh_day(validated: Any, max_age_days: Any) -> str | None:
    if max_age_days is None:
        return None
    try:
        day = date.fromisoformat(str(moment(text(validated)[:10])))
        return (day + timedelta(days=int(text(max_age_days)))).isoformat()
    except (ValueError, OverflowError):
        return None


def _on_stale(value: Any) -> OnStale:
    action = text(value).lower()
    if action == "block":
        return "block"
    if action == "degrade":
        return "degrade"
    return "warn"


def _rank(name: str, written: WrittenUnit, path: str) -> Rank:
    if switch(written.fields.get("deprecated")):
        return "deprecated"
    if written.mirrored:
        return "reference"
    # The model is told to open an eager unit at once, so it must not be a program, a service or a secret.
    safe = text(written.fields.get("kind")).lower() in _READABLE_KINDS and not never_sent(path)
    if safe and _hint(written, "loadstrategy") in ("always", "eager"):
        return "eager"
    entry_points = written.full_ids(mapping(written.file.loose.get("hints")).get("recommendedentrypoint"))
    priority = _hint(written, "priority")
    if name in entry_points or priority == "critical":
        return "critical"
    if priority == "reference":
        return "reference"
    return "ordinary"


@dataclass(frozen=True)
class _Relation:
    first: str
    verb: Literal["precedes", "supersedes"]
    second: str


def _relations(written_units: WrittenUnits) -> Iterator[_Relation]:
    """From the units' own fields, then from each file's `relationships`."""
    one_per_include = {}  # a file can be included several times, under different aliases
    for name, written in written_units.items():
        one_per_include[written.file.path, written.prefix] = written
        for other in written.full_ids(written.fields.get("dependson")):
            yield _Relation(other, "precedes", name)
        for other in written.full_ids(written.fields.get("supersedes")):
            yield _Relation(name, "supersedes", other)
        for other in written.full_ids(mapping(written.fields.get("temporal")).get("supersededby")):
            yield _Relation(other, "supersedes", name)

    for written in one_per_include.values():
        for relationship in mappings(written.file.loose.get("relationships")):
            start = written.prefix + text(relationship.get("from"))
            end = written.prefix + text(relationship.get("to"))
            kind = text(relationship.get("type")).lower()
            if kind == "depends_on":
                yield _Relation(end, "precedes", start)
            elif kind == "enables":
                yield _Relation(start, "precedes", end)
            elif kind == "supersedes":
                yield _Relation(start, "supersedes", end)


def _break_cycles(dependencies: dict[str, list[str]]) -> None:
    """Drop each dependency that closes a ring. Depth first, and not recursive, since a chain can be long."""
    done: set[str] = set()
    for start in dependencies:
        if start in done:
            continue
        # The units on the current path, each with the dependencies that are still to be visited.
        path = {start: iter(list(dependencies[start]))}
        while path:
            name = next(reversed(path))
            other = next(path[name], None)
            if other is None:
                done.add(name)
                del path[name]
            elif other in path:
                dependencies[name].remove(other)
            elif other not in done:
                path[other] = iter(list(dependencies[other]))
