"""Finding and parsing manifest files, with a record of every file that the result depends on."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kload.formats import yamldata
from kload.formats.frontmatter import normal_key, unquote
from kload.model import Problem
from kload.project import Project
from kload.store import files

NAME = "knowledge.yaml"
ERROR = "manifest"
WARNING = "manifest-warning"
MAX_BYTES = 8 * 1024 * 1024
_BARE_INTENT = re.compile(r"""^([ -]*+intent: ++)(?=.*: )([^"'|>&#\r\n][^\r\n]*)""", re.MULTILINE)
_POINTER = re.compile(r"\s*>\s*knowledge\s*:\s*(\S.*)", re.IGNORECASE)


@dataclass
class Sheet:
    """One parsed file."""

    path: str
    data: dict[str, Any]
    lines: yamldata.Lines

    @cached_property
    def loose(self) -> dict[str, Any]:
        """The data with every key as `normal_key` spells it."""
        return mapping(_loosened(self.data))

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def is_manifest(self) -> bool:
        """Other tools keep files of this name too."""
        return any(key in self.loose for key in ("kcpversion", "project", "units", "composition"))

    def problem(self, where: tuple[str | int, ...], message: str, code: str = ERROR) -> Problem:
        while where and where not in self.lines:
            where = where[:-1]
        return Problem(self.path, self.lines.get(where, 1), code, message)


class Reader:
    def __init__(self, project: Project, *, named: str = "") -> None:
        self.project = project
        self.named = named  # a file that the user gave on the command line
        self.problems: list[Problem] = []
        self.asker = named  # the file from which all others are reached
        self.seen: list[tuple[str, str, str, str]] = []  # each path with its stamp, refusal and asker
        self.sheets: dict[str, Sheet | None] = {}

    def exists(self, path: str) -> bool:
        stamp = files.stamp(path)
        self.seen.append((path, stamp, "" if stamp == "absent" else self._refusal(path), self.asker))
        return stamp != "absent"

    def locate(self) -> str:
        """The manifest nearest to the session's folder; in one folder, the pointer in llms.txt wins."""
        for folder in self.project.chain:
            self.asker = os.path.join(folder, "llms.txt")
            if pointed := self._pointed_at(self.asker):
                return pointed
            if self.exists(path := os.path.join(folder, NAME)) or os.path.islink(path):
                return path
        return ""

    def sheet(self, path: str) -> Sheet | None:
        if path not in self.sheets:
            self.sheets[path] = self._parse(path)
        return self.sheets[path]

    def _refusal(self, path: str) -> str:
        return "" if path == self.named else self.project.refusal(path, asker=self.asker)

    def _pointed_at(self, index: str) -> str:
        try:
            text = files.read_text(index) if self.exists(index) and not self._refusal(index) else ""
        except OSError:
            return ""
        for number, line in enumerate(text.splitlines(), 1):
            if line.startswith("##"):
                break
            if (match := _POINTER.match(line)) and not is_remote(target := match[1].strip(" \t`\"'“”‘’<>")):
                base = self.project.root if target.startswith("/") else os.path.dirname(index)
                if self.exists(path := joined(base, target.lstrip("/"))):
                    return path
                self.problems.append(
                    Problem(index, number, ERROR, f"points to {target}, which does not exist")
                )
        return ""

    def _parse(self, path: str) -> Sheet | None:
        if refusal := self._refusal(path):
            self.problems.append(Problem(path, 1, "refused", refusal))
            return None
        data, fault = None, None
        lines: yamldata.Lines = {}
        try:
            source = files.read_text(path, MAX_BYTES)
            data, lines = yamldata.load(source)
        except OSError as error:
            fault = (1, files.cause(error))
        except yamldata.YamlError as error:
            fault = (error.line, str(error))
            with suppress(yamldata.YamlError):
                data, lines = yamldata.load(_mended(source))
        usable = isinstance(data, dict) or (data is None and not fault)
        if fault or not usable:
            line, cause = fault or (1, "must hold `project:` and `units:` at its top level")
            outcome = "only kload can read it" if usable else "its units are left out of the map"
            self.problems.append(Problem(path, line, ERROR, f"{cause}; {outcome}"))
        return Sheet(path, data or {}, lines) if usable else None


def _mended(source: str) -> str:
    """The same lines without the usual slips: tabs, no-break spaces, a code fence, a colon in an intent."""
    source = re.sub(r"(?m)^```.*", "", source.replace("\u00a0", " "))
    source = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(2), source)
    return _BARE_INTENT.sub(lambda m: m[1] + "'" + m[2].replace("'", "''") + "'", source)


def is_remote(source: str) -> bool:
    return "://" in source


def joined(folder: str, relative: str) -> str:
    return os.path.normpath(os.path.join(folder, relative.replace("\\", "/").replace("\0", "")))


def escapes(path: str) -> bool:
    """Whether a unit's path is absolute or leaves its manifest's folder."""
    normal = os.path.normpath(path.replace("\\", "/")).replace(os.sep, "/")
    return normal.split("/")[0] in ("", "..", "~") or bool(
        re.match(r"[A-Za-z]:/|\w+://", path.replace("\\", "/"))
    )


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    """A single value counts as a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def text(value: Any) -> str:
    """A scalar on one line; nothing for anything else."""
    return " ".join(unquote(str(value)).split()) if isinstance(value, (str, int, float)) else ""


def _loosened(value: Any) -> Any:
    if isinstance(value, dict):
        return {normal_key(key): _loosened(item) for key, item in value.items()}
    return [_loosened(item) for item in value] if isinstance(value, list) else value
