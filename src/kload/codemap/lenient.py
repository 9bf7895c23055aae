"""Units for the map. All that a unit needs is a path inside its manifest's folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from kload.codemap import dates
from kload.codemap.compose import Entry, named
from kload.codemap.reading import Reader, escapes, items, joined, mapping, text
from kload.codemap.unit import CRITICAL, DEPRECATED, EAGER, ORDINARY, REFERENCE, Unit
from kload.formats.frontmatter import strings
from kload.project.keys import switch
from kload.project.trust import never_sent
from kload.store.text import one_line

MAX_TRIGGERS = 20
MAX_TRIGGER_LENGTH = 60
_MAX_INTENT = 500
_JOINER = re.compile(r"(?<=[^\x00-\x7f\u200c\u200d])([\u200c\u200d])")
_READABLE_KINDS = ("", "knowledge", "schema", "policy", "skill", "playbook")


def units(entries: dict[str, Entry], reader: Reader) -> list[Unit]:
    found: dict[str, Unit] = {}
    for name, entry in entries.items():
        path = text(entry.fields.get("path"))
        if path and not escapes(path):
            found[name] = _unit(name, entry, reader)
        else:
            fault = "has a path that leaves the manifest's folder" if path else "has no path"
            reader.problems.append(
                entry.sheet.problem(("units", entry.position, "path"), f"unit {name} {fault}")
            )
    for kind, first, second in _relations(entries):
        if first in found and second in found and first != second:
            if kind == "supersedes":
                found[second].successor, found[second].rank = found[first].id, DEPRECATED
            elif first not in found[second].after:
                found[second].after.append(first)
    _break_cycles(found)
    for unit in found.values():
        unit.after = [found[name].id for name in unit.after]
    return list(found.values())


def _unit(name: str, entry: Entry, reader: Reader) -> Unit:
    field, root = entry.fields.get, entry.sheet.loose
    path = joined(entry.sheet.folder, text(field("path")))
    temporal = mapping(root.get("temporal")) | mapping(field("temporal"))
    policy = mapping(field("freshnesspolicy") or root.get("freshnesspolicy"))
    for key, spelling in (("validfrom", "valid_from"), ("validuntil", "valid_until")):
        if temporal.get(key) and dates.moment(temporal[key]) is None:
            message = f"unit {name}: write {spelling} as YYYY-MM-DD; {text(temporal[key])} is ignored"
            reader.problems.append(
                entry.sheet.problem(("units", entry.position, "temporal", spelling), message)
            )
    return Unit(
        id=one_line(name, 100),
        path=one_line(os.path.relpath(path, reader.project.root).replace(os.sep, "/"), 1000),
        intent=_printable(text(field("intent"))[:_MAX_INTENT]),
        keywords=_phrases(field("triggers")),
        aliases=_phrases(field("aliases")),
        after=[],
        rank=_rank(name, entry, path),
        successor="",
        on_request=_hint(entry, "loadstrategy") == "never",
        valid=(dates.moment(temporal.get("validfrom")), dates.moment(temporal.get("validuntil"))),
        fresh_until=dates.last_fresh_day(field("validated"), policy.get("maxagedays")) if policy else None,
        on_stale=text(policy.get("onstale")).lower(),
        not_for=_phrases(field("notfor") or root.get("notfor")),
        not_for_strict=bool(switch(field("notforstrict"))),
    )


def _printable(words: str) -> str:
    """Emoji and several scripts need their joiners."""
    pieces = _JOINER.split(words)
    pieces[::2] = [one_line(piece, _MAX_INTENT) for piece in pieces[::2]]
    return "".join(pieces)


def _hint(entry: Entry, key: str) -> str:
    return text(mapping(entry.fields.get("hints")).get(key)).lower()


def _phrases(value: Any) -> list[str]:
    return [_printable(text(phrase)[:MAX_TRIGGER_LENGTH]) for phrase in strings(value)[:MAX_TRIGGERS]]


def _rank(name: str, entry: Entry, path: str) -> int:
    if switch(entry.fields.get("deprecated")):
        return DEPRECATED
    if entry.mirrored:
        return REFERENCE
    # A star tells the model to open the file unasked: never a program, a service or a secret.
    safe = text(entry.fields.get("kind")).lower() in _READABLE_KINDS and not never_sent(path)
    if safe and _hint(entry, "loadstrategy") in ("always", "eager"):
        return EAGER
    if name in named(entry, mapping(entry.sheet.loose.get("hints")).get("recommendedentrypoint")):
        return CRITICAL
    return {"critical": CRITICAL, "reference": REFERENCE}.get(_hint(entry, "priority"), ORDINARY)


def _relations(entries: dict[str, Entry]) -> Iterator[tuple[str, str, str]]:
    """("precedes" or "supersedes", id, id), from the units and from each file's `relationships`."""
    for name, entry in entries.items():
        field = entry.fields.get
        yield from (("precedes", other, name) for other in named(entry, field("dependson")))
        yield from (("supersedes", name, other) for other in named(entry, field("supersedes")))
        successors = named(entry, mapping(field("temporal")).get("supersededby"))
        yield from (("supersedes", other, name) for other in successors)
    for entry in {(entry.sheet.path, entry.prefix): entry for entry in entries.values()}.values():
        for relationship in map(mapping, items(entry.sheet.loose.get("relationships"))):
            start, end = (entry.prefix + text(relationship.get(key)) for key in ("from", "to"))
            kind = text(relationship.get("type")).lower()
            if kind == "depends_on":
                yield "precedes", end, start
            elif kind in ("enables", "supersedes"):
                yield "precedes" if kind == "enables" else kind, start, end


def _break_cycles(found: dict[str, Unit]) -> None:
    """Drop each dependency that closes a ring."""
    done: set[str] = set()
    for start in found:
        trail = {} if start in done else {start: iter(list(found[start].after))}
        while trail:
            name = next(reversed(trail))
            other = next(trail[name], None)
            if other is None:
                done.add(name)
                del trail[name]
            elif other in trail:
                found[name].after.remove(other)
            elif other not in done:
                trail[other] = iter(list(found[other].after))
