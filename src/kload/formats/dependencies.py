"""The names of the packages that a package.json, pyproject.toml, Cargo.toml or go.mod depends on."""

from __future__ import annotations

import os
import re
import tomllib
from typing import Any

from kload.store import files, jsontext

_NPM_TABLES = ("dependencies", "devDependencies", "peerDependencies")
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


class Unusable(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def of_manifest(path: str) -> list[str]:
    try:
        text = files.read_text(path)
    except OSError as error:
        raise Unusable(1, files.cause(error)) from None
    name = os.path.basename(path)
    if name == "go.mod":
        return _of_go(text)
    if name == "package.json":
        return _of_npm(text)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+),", str(error))
        raise Unusable(int(line[1]) if line else 1, f"not valid TOML: {error}") from None
    return _of_cargo(data) if name == "Cargo.toml" else _of_python(data)


def _table(data: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _of_npm(text: str) -> list[str]:
    try:
        data = jsontext.loads_jsonc(text)
    except ValueError as error:
        fault = jsontext.describe(error)
        raise Unusable(fault.line, fault.message) from None
    names: list[str] = []
    for table in _NPM_TABLES:
        names += _table(data, table)
    return names


def _of_python(data: dict[str, Any]) -> list[str]:
    lists = [
        _table(data, "project").get("dependencies"),
        _table(data, "tool", "uv").get("dev-dependencies"),
        *_table(data, "project", "optional-dependencies").values(),
        *_table(data, "dependency-groups").values(),
    ]
    names = []
    for requirements in lists:
        for requirement in requirements if isinstance(requirements, list) else ():
            name = re.match(r"\s*[\w.-]+", requirement) if isinstance(requirement, str) else None
            if name:
                names.append(name[0])
    poetry = _table(data, "tool", "poetry")
    for section in (poetry, *_table(poetry, "group").values()):
        names += [*_table(section, "dependencies"), *_table(section, "dev-dependencies")]
    return names


def _of_cargo(data: dict[str, Any]) -> list[str]:
    names = []
    for section in (data, _table(data, "workspace"), *_table(data, "target").values()):
        for table in _CARGO_TABLES:
            for name, details in _table(section, table).items():
                names += [name, str(_table(details).get("package", name))]
    return names


def _of_go(text: str) -> list[str]:
    """Each required module, with and without its major version."""
    names = []
    open_block = ""
    for line in text.splitlines():
        words = line.partition("//")[0].replace("(", " ( ").split()
        if not words:
            continue
        if words[-1] in ("(", ")"):
            open_block = words[0]
        elif "// indirect" not in line and "require" in (open_block, words[0]):
            module = words[1] if words[0] == "require" and words[1:] else words[0]
            module = module.strip('"')
            unversioned, _, major = module.rpartition("/v")
            names += [module, unversioned] if major.isdigit() else [module]
    return names
