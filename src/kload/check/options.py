"""The `check` key of kload.json: what to ignore, and the authoring ceilings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from kload.check.findings import CODES, Finding
from kload.formats import globs
from kload.formats.frontmatter import normal_key
from kload.model import Problem
from kload.project import Project
from kload.project.config import whole_number
from kload.store import jsontext
from kload.store.text import did_you_mean

KEYS = ("ignore", "ceilings")
CEILINGS = {
    "alwaysOnLines": 120,
    "alwaysOnWords": 600,
    "skillLines": 250,
    "skillWords": 1200,
    "blockWords": 250,
}


class Ignore:
    """`CODE`, `GLOB` or `CODE:GLOB`. Raises ValueError for a code or glob that cannot be meant."""

    def __init__(self, entry: str) -> None:
        code, colon, pattern = entry.partition(":")
        code, pattern = code.strip(), pattern.strip()
        if code.lower() not in CODES:
            looks_like_glob = any(character in code for character in "/\\*.")
            hint = "" if looks_like_glob else did_you_mean(code, CODES)
            if hint or colon or not code:
                raise ValueError(f"unknown code {code}{hint}")
            code, pattern = "", code
        self.code = code.lower()
        self.globs = globs.compile(pattern.replace("\\", "/"), "ignore") if pattern else None

    def covers(self, finding: Finding) -> bool:
        if self.code not in ("", finding.code):
            return False
        if self.globs is None:
            return True
        return any(globs.matches(glob, finding.file.split("/")) for glob in self.globs)


class CheckOptions:
    """A bad entry costs that entry, and goes to `project.problems`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.ignores: list[Ignore] = []
        self.ceilings = dict(CEILINGS)
        given = self._known(project.config.check, KEYS)
        self.has_own_ceilings = given.get("ceilings") is not None
        self._read_ignores(given.get("ignore") or [])
        self._read_ceilings(given.get("ceilings") or {})

    def _read_ignores(self, entries: Any) -> None:
        if not isinstance(entries, list):
            entries = [entries]
        for entry in entries:
            try:
                if not isinstance(entry, str):
                    raise ValueError("each entry must be a string: CODE, GLOB or CODE:GLOB")
                self.ignores.append(Ignore(entry))
            except ValueError as error:
                self._fault("config-value", f"check.ignore: {error}", "ignore", str(entry))

    def _read_ceilings(self, ceilings: Any) -> None:
        if not isinstance(ceilings, dict):
            self._fault("config-value", "check.ceilings must be an object", "ceilings")
            return
        for key, value in self._known(ceilings, CEILINGS).items():
            number = whole_number(value)
            if number is None:
                self._fault("config-value", f"{key} must be a whole number, or 0 for no ceiling", key)
            else:
                self.ceilings[key] = number

    def _known(self, given: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
        """The values of `keys`, however the user spelt them."""
        spellings = {normal_key(key): key for key in keys}
        known = {}
        for key, value in given.items():
            if normal_key(key) in spellings:
                known[spellings[normal_key(key)]] = value
            elif not key.startswith(("$", "_", "//")):  # those are comments
                self._fault("config-key", f"unknown key {key} under check{did_you_mean(key, keys)}", key)
        return known

    def _fault(self, code: str, message: str, *keys: str) -> None:
        layer = self._project.config.layer_of("check")
        if layer:
            line = jsontext.line_of(layer.text, "check", *keys)
            self._project.report(Problem(layer.file, line, code, message))
