"""Finding and parsing manifest files, and putting one together with those that it includes."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, Literal

from kload.codemap.units import InputFile
from kload.formats import yamldata
from kload.formats.frontmatter import normal_key, strings, unquote
from kload.model import Problem
from kload.project import Project
from kload.store import files

NAME = "knowledge.yaml"
MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 5
MAX_MANIFESTS = 50
MAX_UNITS = 10_000

ProblemCode = Literal["manifest", "manifest-warning", "broken-path"]
Where = tuple[str | int, ...]
"""The keys and list positions that lead to a value, such as `("units", 2, "path")`."""
YamlMapping = dict[str, Any]

_UNQUOTED_INTENT_WITH_COLON = re.compile(
    r"""^([ -]*+intent: ++)(?=.*: )([^"'|>&#\r\n][^\r\n]*)""", re.MULTILINE
)
_LLMS_TXT_POINTER = re.compile(r"\s*>\s*knowledge\s*:\s*(\S.*)", re.IGNORECASE)


@dataclass(frozen=True)
class ManifestFile:
    """One parsed file."""

    path: str
    data: YamlMapping
    lines: yamldata.LinesByPath

    @cached_property
    def loose(self) -> YamlMapping:
        """The data with every key as `normal_key` spells it, so `depends_on` is `dependson`."""
        return mapping(_with_normal_keys(self.data))

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def is_manifest(self) -> bool:
        """Other tools keep files of this name too."""
        return any(key in self.loose for key in ("kcpversion", "project", "units", "composition"))

    def problem(self, where: Where, message: str, code: ProblemCode = "manifest") -> Problem:
        """At the line of that value or, if it is missing, of the nearest one that would hold it."""
        while where and where not in self.lines:
            where = where[:-1]
        return Problem(self.path, self.lines.get(where, 1), code, message)


class Reader:
    """Reads each file once, and notes the problems and every path that the result depends on."""

    def __init__(self, project: Project, *, named: str = "") -> None:
        self.project = project
        self.problems: list[Problem] = []
        self.inputs: list[InputFile] = []
        self.parsed: dict[str, ManifestFile | None] = {}
        self._named = named  # a file that the user gave on the command line, which needs no trust
        self._asker = named  # the file from which all others are reached

    def exists(self, path: str) -> bool:
        stamp = files.stamp(path)
        present = stamp != "absent"
        refusal = self._refusal(path) if present else ""
        self.inputs.append(InputFile(path, stamp, refusal, self._asker))
        return present

    def locate(self) -> str:
        """The manifest nearest to the session's folder; in one folder, the pointer in llms.txt wins."""
        for folder in self.project.chain:
            self._asker = os.path.join(folder, "llms.txt")
            target = self._follow_pointer(self._asker)
            if target:
                return target
            path = os.path.join(folder, NAME)
            if self.exists(path) or os.path.islink(path):
                return path
        return ""

    def read(self, path: str) -> ManifestFile | None:
        if path not in self.parsed:
            self.parsed[path] = self._parse(path)
        return self.parsed[path]

    def _refusal(self, path: str) -> str:
        if path == self._named:
            return ""
        return self.project.refusal(path, asker=self._asker)

    def _follow_pointer(self, llms_txt: str) -> str:
        """The file that a `> knowledge: PATH` line names before the first section, or nothing."""
        try:
            if not self.exists(llms_txt) or self._refusal(llms_txt):
                return ""
            content = files.read_text(llms_txt)
        except OSError:
            return ""
        for number, line in enumerate(content.splitlines(), 1):
            if line.startswith("##"):
                break
            match = _LLMS_TXT_POINTER.match(line)
            if not match:
                continue
            target = match[1].strip(" \t`\"'“”‘’<>")
            if is_remote(target):
                continue
            base = self.project.root if target.startswith("/") else os.path.dirname(llms_txt)
            path = joined(base, target.lstrip("/"))
            if self.exists(path):
                return path
            message = f"points to {target}, which does not exist"
            self.problems.append(Problem(llms_txt, number, "manifest", message))
        return ""

    def _parse(self, path: str) -> ManifestFile | None:
        refusal = self._refusal(path)
        if refusal:
            self.problems.append(Problem(path, 1, "refused", refusal))
            return None
        try:
            source = files.read_text(path, MAX_BYTES)
            data, lines = yamldata.load(source)
        except OSError as error:
            self._note_unusable(path, 1, files.cause(error))
            return None
        except yamldata.YamlError as error:
            return self._parse_mended(path, source, error)
        if data is not None and not isinstance(data, dict):
            self._note_unusable(path, 1, "must hold `project:` and `units:` at its top level")
            return None
        return ManifestFile(path, data or {}, lines)

    def _parse_mended(self, path: str, source: str, error: yamldata.YamlError) -> ManifestFile | None:
        with suppress(yamldata.YamlError):
            data, lines = yamldata.load(_mended(source))
            if isinstance(data, dict):
                self.problems.append(
                    Problem(path, error.line, "manifest", f"{error}; only kload can read it")
                )
                return ManifestFile(path, data, lines)
        self._note_unusable(path, error.line, str(error))
        return None

    def _note_unusable(self, path: str, line: int, cause: str) -> None:
        self.problems.append(Problem(path, line, "manifest", f"{cause}; its units are left out of the map"))


def _mended(source: str) -> str:
    """The same lines without the usual slips: tabs, no-break spaces, a code fence, a colon in an intent."""
    source = source.replace("\u00a0", " ")
    source = re.sub(r"(?m)^```.*", "", source)
    source = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(2), source)
    return _UNQUOTED_INTENT_WITH_COLON.sub(_with_quoted_value, source)


def _with_quoted_value(match: re.Match[str]) -> str:
    key, value = match.groups()
    escaped = value.replace("'", "''")
    return f"{key}'{escaped}'"


def _with_normal_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {normal_key(key): _with_normal_keys(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_normal_keys(item) for item in value]
    return value


# Putting a manifest together: includes, overrides, excludes, its own units, then local mirrors


@dataclass(frozen=True)
class WrittenUnit:
    """A unit as its file has it, with any overrides."""

    fields: YamlMapping  # keys are spelt as in `ManifestFile.loose`
    file: ManifestFile
    position: int
    prefix: str = ""  # the aliases of the includes that led here, such as "shared:"
    mirrored: bool = False

    def full_ids(self, value: Any) -> list[str]:
        """The ids that one of its fields names, as the composed manifest knows them."""
        return [self.prefix + name for name in strings(value)]


WrittenUnits = dict[str, WrittenUnit]
"""By id, in order."""


def all_units(file: ManifestFile, reader: Reader) -> WrittenUnits:
    units = _Composer(reader).compose(file, ())
    if len(units) <= MAX_UNITS:
        return units
    reader.problems.append(file.problem(("units",), f"only the first {MAX_UNITS:,} units are read"))
    return dict(list(units.items())[:MAX_UNITS])


def included_units(file: ManifestFile, reader: Reader) -> WrittenUnits:
    """What the includes bring, before overrides and excludes."""
    return _Composer(reader).included(file, (os.path.realpath(file.path),))


class _Composer:
    """In each method, `ancestors` has the real paths of the manifests that led to this one."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._opened = 0
        self._mirrors_read: set[str] = set()

    def compose(self, file: ManifestFile, ancestors: tuple[str, ...]) -> WrittenUnits:
        ancestors += (os.path.realpath(file.path),)
        composition = mapping(file.loose.get("composition"))
        included = self.included(file, ancestors)
        for override in mappings(composition.get("overrides")):
            name = text(override.get("id"))
            if name in included:
                included[name] = replace(included[name], fields=included[name].fields | override)
        for exclude in items(composition.get("excludes")):
            included.pop(text(mapping(exclude).get("id") or exclude), None)

        units = self._own(file)
        for name, unit in included.items():
            units.setdefault(name, unit)
        for name, unit in self._mirrored(file, ancestors).items():
            units.setdefault(name, replace(unit, mirrored=True))
        return units

    def included(self, file: ManifestFile, ancestors: tuple[str, ...]) -> WrittenUnits:
        units: WrittenUnits = {}
        includes = items(mapping(file.loose.get("composition")).get("includes"))
        for position, include in enumerate(includes):
            source = text(mapping(include).get("source") or include)
            if is_remote(source):
                continue
            where = ("composition", "includes", position)
            path = joined(file.folder, source)
            if not source or not self._reader.exists(path):
                self._note(file, where, f"the included manifest {source or '(no source)'} does not exist")
            elif os.path.realpath(path) in ancestors:
                self._note(file, where, f"including {source} makes a cycle")
            else:
                alias = text(mapping(include).get("as"))
                units |= self._units_of_child(file, where, path, alias, ancestors)
        return units

    def _mirrored(self, file: ManifestFile, ancestors: tuple[str, ...]) -> WrittenUnits:
        units: WrittenUnits = {}
        for position, link in enumerate(mappings(file.loose.get("manifests"))):
            mirror = text(link.get("localmirror"))
            path = joined(file.folder, mirror)
            if not mirror or link.get("relationship") == "archive" or not self._reader.exists(path):
                continue
            # Manifests may link to each other in a ring; each is read once.
            real = os.path.realpath(path)
            if real in ancestors or real in self._mirrors_read:
                continue
            self._mirrors_read.add(real)
            alias = text(link.get("id"))
            units |= self._units_of_child(file, ("manifests", position), path, alias, ancestors)
        return units

    def _units_of_child(
        self, parent: ManifestFile, where: Where, path: str, alias: str, ancestors: tuple[str, ...]
    ) -> WrittenUnits:
        self._opened += 1
        if len(ancestors) > MAX_DEPTH or self._opened > MAX_MANIFESTS:
            self._note(parent, where, f"at most {MAX_MANIFESTS} manifests are read, {MAX_DEPTH} levels deep")
            return {}
        child = self._reader.read(path)
        if not child:
            return {}
        prefix = f"{alias}:" if alias else ""
        units = {}
        for name, unit in self.compose(child, ancestors).items():
            units[prefix + name] = replace(unit, prefix=prefix + unit.prefix)
        return units

    def _own(self, file: ManifestFile) -> WrittenUnits:
        written = mappings(file.loose.get("units"))
        if not written and "composition" not in file.loose:
            self._note(file, ("units",), "has no units")
        units: WrittenUnits = {}
        for position, fields in enumerate(written):
            name = text(fields.get("id")) or text(fields.get("path"))
            if name:
                units.setdefault(name, WrittenUnit(fields, file, position))
            else:
                self._note(file, ("units", position), "this unit has neither id nor path")
        return units

    def _note(self, file: ManifestFile, where: Where, message: str) -> None:
        self._reader.problems.append(file.problem(where, message))


# A manifest's values, which may be of any type


def mapping(value: Any) -> YamlMapping:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    """A single value counts as a list of one."""
    if value is None:
        return []
    if isinstance(value, list):
        return value
    return [value]


def mappings(value: Any) -> list[YamlMapping]:
    """An item that is no mapping counts as an empty one, so that the others keep their positions."""
    return [mapping(item) for item in items(value)]


def text(value: Any) -> str:
    """A scalar on one line; nothing for anything else."""
    if not isinstance(value, (str, int, float)):
        return ""
    return " ".join(unquote(str(value)).split())


def moment(value: Any) -> str | float | None:
    """A day as YYYY-MM-DD, a date and time as seconds since the epoch, or None for neither.

    Only ISO 8601 order is read, since 01/02/2026 could be either month.
    """
    written = text(value)
    day = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", written)
    try:
        if day:
            return date(int(day[1]), int(day[2]), int(day[3])).isoformat()
        exact = datetime.fromisoformat(written)
        return exact.replace(tzinfo=exact.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def is_remote(source: str) -> bool:
    return "://" in source


def joined(folder: str, relative: str) -> str:
    return os.path.normpath(os.path.join(folder, relative.replace("\\", "/").replace("\0", "")))


def escapes(path: str) -> bool:
    """Whether a unit's path is absolute, is a URL, or leaves its manifest's folder."""
    path = path.replace("\\", "/")
    if re.match(r"[A-Za-z]:/|\w+://", path):
        return True
    first_segment = os.path.normpath(path).replace(os.sep, "/").partition("/")[0]
    return first_segment in ("", "..", "~")
