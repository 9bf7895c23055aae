"""Reading one layer of configuration. A bad key costs that key, and a bad file that file."""

from __future__ import annotations

import os

from kload.model import Problem
from kload.project import keys
from kload.store import files, jsonc
from kload.store.text import did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ENVIRONMENT = "environment"
_BY_LOWER = {key.lower(): key for key in keys.KEYS}


class Layer:
    __slots__ = ("file", "folder", "text", "values")

    def __init__(self, file: str, folder: str = "") -> None:
        self.file = file
        self.folder = folder  # the project folder that it configures; empty for the user's own
        self.text = ""
        self.values: dict[str, Any] = {}

    def problem(self, key: str, code: str, message: str) -> Problem:
        return Problem(self.file, jsonc.line_of(self.text, key), code, message)

    def take(self, spelling: str, key: str, value: Any, problems: list[Problem]) -> None:
        try:
            self.values[key] = keys.coerce(key, value)
        except ValueError as expected:
            problems.append(self.problem(spelling, "config-value", f"{spelling} must be {expected}; ignored"))


def from_file(path: str, folder: str, problems: list[Problem]) -> Layer:
    layer = Layer(path, folder)
    try:
        layer.text = files.read_text(path, keys.MIB)
        data = jsonc.loads(layer.text)
    except OSError as error:
        problems.append(Problem(path, 1, "config-syntax", f"{files.cause(error)}; the file is ignored"))
        return layer
    except ValueError as error:
        line, cause = jsonc.describe(error)
        problems.append(Problem(path, line, "config-syntax", f"{cause}; the file is ignored"))
        return layer
    if not isinstance(data, dict):
        problems.append(Problem(path, 1, "config-syntax", "must hold one JSON object; the file is ignored"))
        return layer
    unknown = []
    for spelling, value in data.items():
        key = _BY_LOWER.get(spelling.strip().lower())
        if key and value is not None:
            layer.take(spelling, key, value, problems)
        elif not key and not spelling.startswith(("$", "_", "//")):
            unknown.append(spelling)
    for spelling in unknown[:20]:
        hint = did_you_mean(spelling, keys.KEYS)
        problems.append(layer.problem(spelling, "config-key", f"unknown key {spelling}{hint}"))
    return layer


def from_environment(problems: list[Problem]) -> Layer:
    layer = Layer(ENVIRONMENT)
    for variable, key in keys.VARIABLES.items():
        if text := os.environ.get(variable):
            is_list = keys.KEYS[key][0] is list
            layer.take(variable, key, [*filter(None, text.split(os.pathsep))] if is_list else text, problems)
    return layer
