"""The conditions of `conditionalSkills`."""

from __future__ import annotations

import os

from kload.model import Problem
from kload.store import cache, files, jsonc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project
    from kload.rules import Rule

CONDITIONS = ("packageHasDependency", "fileExists", "envVar")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
_NPM_TABLES = ("dependencies", "devDependencies", "peerDependencies")
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def unmet(rule: Rule, project: Project) -> str:
    """The first of its conditions that does not hold, or nothing."""
    for test, subject in rule.conditions or ():
        if test == "envVar":
            holds = bool(os.environ.get(subject))
        elif test == "fileExists":
            holds = any(_exists(os.path.join(folder, subject), rule, project) for folder in project.chain)
        else:
            holds = _loose(subject) in project.once("dependencies", lambda: _dependencies(project))
        if not holds:
            return f"{test} {subject}"
    return ""


def _exists(path: str, rule: Rule, project: Project) -> bool:
    real = os.path.realpath(path)
    may_look = project.in_reach(path, rule.origin) or not rule.by_project or project.trust.allows(real)
    return may_look and os.path.exists(real)


def _dependencies(project: Project) -> set[str]:
    """Of the manifests from the session's folder up to the project's root."""
    paths = [os.path.join(folder, name) for folder in project.chain for name in _MANIFESTS]
    readable = [path for path in paths if os.path.isfile(path) and not project.refusal(path)]
    found: set[str] = set()
    for path, (names, line, fault) in cache.parsed(f"manifests {project.cwd}", readable, _read).items():
        found.update(names)
        if fault:
            message = f"{fault}; packageHasDependency finds nothing in it"
            project.problems.append(Problem(path, line, "config-syntax", message))
    return found


def _loose(name: str) -> str:
    return name.strip().lower().replace("_", "-").replace(".", "-")


def _read(path: str) -> tuple[list[str], int, str]:
    """A manifest's dependencies, or the line and cause of its fault."""
    kind = os.path.basename(path)
    try:
        text = files.read_text(path)
        if kind == "go.mod":
            names = _of_go(text)
        elif kind == "package.json":
            data = jsonc.loads(text)
            names = [name for table in _NPM_TABLES for name in _table(data, table)]
        else:
            import tomllib

            names = (_of_cargo if kind == "Cargo.toml" else _of_python)(tomllib.loads(text))
    except OSError as error:
        return [], 1, files.cause(error)
    except (ValueError, RecursionError) as error:
        if kind == "package.json" and isinstance(error, ValueError):
            return [], *jsonc.describe(error)
        line = str(error).rpartition("at line ")[2].partition(",")[0]
        return [], int(line) if line.isdigit() else 1, f"not valid TOML: {error}"
    return [_loose(name) for name in names], 0, ""


def _table(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _of_python(data: dict[str, Any]) -> list[str]:
    import re

    lists = [
        _table(data, "project").get("dependencies"),
        _table(data, "tool", "uv").get("dev-dependencies"),
        *_table(data, "project", "optional-dependencies").values(),
        *_table(data, "dependency-groups").values(),
    ]
    requirements = [
        item for each in lists if isinstance(each, list) for item in each if isinstance(item, str)
    ]
    names = [match[0] for item in requirements if (match := re.match(r"\s*[\w.-]+", item))]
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
    block = ""
    for line in text.splitlines():
        words = line.partition("//")[0].replace("(", " ( ").split()
        if words[-1:] in (["("], [")"]):
            block = words[0]
        elif words and "// indirect" not in line and (block == "require" or words[0] == "require"):
            module = (words[1] if words[0] == "require" and words[1:] else words[0]).strip('"')
            unversioned, _, major = module.rpartition("/v")
            names += [module, unversioned] if major.isdigit() else [module]
    return names
