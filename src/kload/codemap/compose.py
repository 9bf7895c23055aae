"""Putting a manifest together: includes, overrides, excludes, its own units, then local mirrors."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Any

from kload.codemap.reading import Reader, Sheet, is_remote, items, joined, mapping, text
from kload.formats.frontmatter import strings

MAX_DEPTH = 5
MAX_MANIFESTS = 50
MAX_UNITS = 10_000


@dataclass(frozen=True)
class Entry:
    """A unit as written, with loosely spelled keys."""

    fields: dict[str, Any]
    sheet: Sheet
    position: int
    prefix: str = ""  # what the ids that it names have gained on the way here
    mirrored: bool = False


def entries(sheet: Sheet, reader: Reader) -> dict[str, Entry]:
    """Every unit by its id, in order."""
    found = _Composer(reader).entries(sheet, ())
    if len(found) > MAX_UNITS:
        reader.problems.append(sheet.problem(("units",), f"only the first {MAX_UNITS:,} units are read"))
    return dict(list(found.items())[:MAX_UNITS])


def included(sheet: Sheet, reader: Reader) -> dict[str, Entry]:
    """What the includes bring, before overrides and excludes."""
    return _Composer(reader).included(sheet, (os.path.realpath(sheet.path),))


class _Composer:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.opened = 0
        self.mirrors: set[str] = set()

    def entries(self, sheet: Sheet, above: tuple[str, ...]) -> dict[str, Entry]:
        above += (os.path.realpath(sheet.path),)
        composition = mapping(sheet.loose.get("composition"))
        found = self.included(sheet, above)
        for override in map(mapping, items(composition.get("overrides"))):
            if entry := found.get(name := text(override.get("id"))):
                found[name] = replace(entry, fields=entry.fields | override)
        for exclude in items(composition.get("excludes")):
            found.pop(text(mapping(exclude).get("id") or exclude), None)
        own = self._own(sheet)
        found = own | {name: entry for name, entry in found.items() if name not in own}
        for name, entry in self._mirrored(sheet, above).items():
            found.setdefault(name, entry)
        return found

    def included(self, sheet: Sheet, above: tuple[str, ...]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for position, include in enumerate(items(mapping(sheet.loose.get("composition")).get("includes"))):
            source = text(mapping(include).get("source") or include)
            if is_remote(source):
                continue
            where, path = ("composition", "includes", position), joined(sheet.folder, source)
            if not source or not self.reader.exists(path):
                self._fault(sheet, where, f"the included manifest {source or '(no source)'} does not exist")
            elif os.path.realpath(path) in above:
                self._fault(sheet, where, f"including {source} makes a cycle")
            else:
                found |= self._below(sheet, where, path, text(mapping(include).get("as")), above)
        return found

    def _mirrored(self, sheet: Sheet, above: tuple[str, ...]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for position, link in enumerate(map(mapping, items(sheet.loose.get("manifests")))):
            mirror = text(link.get("localmirror"))
            path = joined(sheet.folder, mirror)
            if not mirror or link.get("relationship") == "archive" or not self.reader.exists(path):
                continue
            # Manifests may link to each other in a ring; each is read once.
            if (real := os.path.realpath(path)) not in above and real not in self.mirrors:
                self.mirrors.add(real)
                found |= self._below(sheet, ("manifests", position), path, text(link.get("id")), above)
        return {name: replace(entry, mirrored=True) for name, entry in found.items()}

    def _below(
        self, sheet: Sheet, where: tuple[str | int, ...], path: str, alias: str, above: tuple[str, ...]
    ) -> dict[str, Entry]:
        self.opened += 1
        if len(above) > MAX_DEPTH or self.opened > MAX_MANIFESTS:
            self._fault(sheet, where, f"at most {MAX_MANIFESTS} manifests are read, {MAX_DEPTH} levels deep")
            return {}
        child = self.reader.sheet(path)
        prefix = f"{alias}:" if alias else ""
        found = self.entries(child, above) if child else {}
        return {prefix + name: replace(entry, prefix=prefix + entry.prefix) for name, entry in found.items()}

    def _own(self, sheet: Sheet) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        units = items(sheet.loose.get("units"))
        if not units and "composition" not in sheet.loose:
            self._fault(sheet, ("units",), "has no units")
        for position, unit in enumerate(units):
            if name := text(mapping(unit).get("id")) or text(mapping(unit).get("path")):
                found.setdefault(name, Entry(unit, sheet, position))
            else:
                self._fault(sheet, ("units", position), "this unit has neither id nor path")
        return found

    def _fault(self, sheet: Sheet, where: tuple[str | int, ...], message: str) -> None:
        self.reader.problems.append(sheet.problem(where, message))


def named(entry: Entry, value: Any) -> list[str]:
    """The ids that one of the entry's fields names, as the composed manifest knows them."""
    return [entry.prefix + name for name in strings(value)]
