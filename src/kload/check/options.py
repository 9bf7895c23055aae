"""The `check` key of kload.json: what to ignore, and the authoring ceilings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from kload.check.codes import CODES
from kload.check.findings import Finding
from kload.formats import globs
from kload.formats.frontmatter import normal_key
from kload.model import Problem
from kload.project import Project
from kload.project.keys import whole_number
from kload.store import jsonc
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
        code, colon, pattern = (part.strip() for part in entry.partition(":"))
        if code.lower() not in CODES:
            hint = "" if set(code) & set("/\\*.") else did_you_mean(code, CODES)
            if hint or colon or not code:
                raise ValueError(f"unknown code {code}{hint}")
            code, pattern = "", code
        self.code = code.lower()
        self.globs = globs.compile(pattern.replace("\\", "/"), globs.IGNORE) if pattern else None

    def covers(self, finding: Finding) -> bool:
        if self.code not in ("", finding.code):
            return False
        return self.globs is None or any(globs.matches(glob, finding.file.split("/")) for glob in self.globs)


class Options:
    """A bad entry costs that entry, and goes to `project.problems`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.ignores: list[Ignore] = []
        self.ceilings = dict(CEILINGS)
        given = self._known(project["check"], KEYS)
        entries = given.get("ignore") or []
        for entry in entries if isinstance(entries, list) else [entries]:
            try:
                if not isinstance(entry, str):
                    raise ValueError("each entry must be a string: CODE, GLOB or CODE:GLOB")
                self.ignores.append(Ignore(entry))
            except ValueError as error:
                self._fault("config-value", f"check.ignore: {error}", "ignore", str(entry))
        ceilings = given.get("ceilings") or {}
        if not isinstance(ceilings, dict):
            self._fault("config-value", "check.ceilings must be an object", "ceilings")
            return
        for key, value in self._known(ceilings, CEILINGS).items():
            if (number := whole_number(value)) is not None:
                self.ceilings[key] = number
            else:
                self._fault("config-value", f"{key} must be a whole number, or 0 for no ceiling", key)

    def _known(self, given: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
        spelled = {normal_key(key): key for key in keys}
        for key in given:
            if normal_key(key) not in spelled and not key.startswith(("$", "_", "//")):
                hint = did_you_mean(key, keys)
                self._fault("config-key", f"unknown key {key} under check{hint}", key)
        return {spelled[normal_key(key)]: value for key, value in given.items() if normal_key(key) in spelled}

    def _fault(self, code: str, message: str, *keys: str) -> None:
        if layer := self._project.layer_of("check"):
            line = jsonc.line_of(layer.text, "check", *keys)
            self._project.problems.append(Problem(layer.file, line, code, message))
