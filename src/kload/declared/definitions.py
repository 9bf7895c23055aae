"""Agents and skills: what each file says, and which file in a folder a name means."""

from __future__ import annotations

import os

from kload.formats import frontmatter, is_skill_file
from kload.model import Problem
from kload.project import once_per_project
from kload.project.walk import files_below
from kload.record import Record
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from kload.model import DefinitionKind
    from kload.project import Project, RootKind

KINDS: tuple[DefinitionKind, ...] = ("agent", "skill")
ROOT_KINDS: dict[DefinitionKind, RootKind] = {"agent": "agents", "skill": "skills"}


class Definition(Record, nested={"problems": Problem}):
    """What delivery needs of an agent or skill. `read` gives the rest."""

    kind: DefinitionKind
    path: str
    name: str
    stem: str  # the name that its file or folder gives it
    declared: Mapping[str, int] = {}  # each value of `knowledge_files`, with its line
    skills: tuple[str, ...] = ()  # those that an agent preloads
    fork_agent: str = ""  # the agent that runs a `context: fork` skill
    stale: tuple[str, ...] = ()  # signs that it still tells the model to fetch its files itself
    problems: tuple[Problem, ...] = ()

    def __hash__(self) -> int:
        return hash(self.path)

    def read(self) -> frontmatter.Frontmatter:
        return frontmatter.parse(files.read_text(self.path))


def every(kind: DefinitionKind, project: Project) -> list[Definition]:
    """All definitions of a kind in search order, shadowed ones included."""
    found = []
    for root in roots(kind, project):
        found += below(kind, root, project)
    return found


def roots(kind: DefinitionKind, project: Project) -> list[str]:
    project.report_refused_roots(ROOT_KINDS[kind])
    return project.roots(ROOT_KINDS[kind])


def below(kind: DefinitionKind, root: str, project: Project) -> list[Definition]:
    return [Definition.from_fields(fields) for fields in _stored_below(project, kind, root)]


def at(kind: DefinitionKind, path: str) -> Definition:
    return at_each(kind, f"{kind} {path}", [path])[0]


def at_each(kind: DefinitionKind, cache_name: str, paths: Iterable[str]) -> list[Definition]:
    return [Definition.from_fields(fields) for fields in _stored(kind, cache_name, paths)]


def find(
    kind: DefinitionKind, name: str, project: Project, among: list[str] | None = None
) -> Definition | None:
    """The first root's definition with this `name:` or file name; failing that, one spelled loosely alike."""
    among = roots(kind, project) if among is None else among
    # Hosts know an agent by its `name:` wherever it lies, but a skill first by its folder.
    if kind == "agent":
        order = [(root, "name") for root in among] + [(root, "stem") for root in among]
    else:
        order = [(root, field) for root in among for field in ("stem", "name")]
    for root, field in order:
        for fields in _stored_below(project, kind, root):
            if fields[field] == name:
                return Definition.from_fields(fields)
    loose = loose_name(name)
    for root in among if loose else ():
        for fields in _stored_below(project, kind, root):
            if loose_name(fields["name"]) == loose:
                return Definition.from_fields(fields)
    return None


def loose_name(name: str) -> str:
    """Hosts launch `my-rev` when the model writes `My Rev`."""
    return name.lower().replace(" ", "").replace("-", "").replace("_", "")


@once_per_project
def _stored_below(project: Project, kind: DefinitionKind, root: str) -> list[dict[str, Any]]:
    """As the cache holds them. A launch needs one of what may be thousands, so only that one is unpacked."""
    paths = files_below(root, project)
    if kind == "skill" and os.path.basename(root) != "commands":
        in_folders = [path for path in paths if is_skill_file(path)]
        paths = in_folders + [path for path in paths if _is_flat_skill(path, root)]
    return _stored(kind, f"{kind}s {root}", paths)


def _is_flat_skill(path: str, root: str) -> bool:
    return os.path.dirname(path) == root and os.path.basename(path).lower() not in ("skill.md", "readme.md")


def _stored(kind: DefinitionKind, cache_name: str, paths: Iterable[str]) -> list[dict[str, Any]]:
    return list(cache.parsed(cache_name, paths, lambda path: _parse(kind, path).as_fields()).values())


def _parse(kind: DefinitionKind, path: str) -> Definition:
    folder, file_name = os.path.split(path)
    stem = os.path.basename(folder) if is_skill_file(path) else file_name[:-3].removesuffix(".agent")
    try:
        text = files.read_text(path)
    except OSError as error:
        return Definition(
            kind, path, stem, stem, problems=(Problem(path, 1, "unreadable", files.cause(error)),)
        )
    return of_text(kind, path, stem, text)


def of_text(kind: DefinitionKind, path: str, stem: str, text: str) -> Definition:
    from kload.declared import declarations

    head = frontmatter.parse(text)
    declared = declarations.read(head, path)
    name = head.fields.get("name")
    forks = str(head.fields.get("context")).lower() == "fork"
    name = frontmatter.unquote(str(name)) if isinstance(name, (str, int)) else ""
    optional: dict[str, Any] = {
        "declared": declared.lines,
        "skills": tuple(frontmatter.strings(head.fields.get("skills"))),
        "fork_agent": str(head.fields.get("agent") or "general-purpose") if forks else "",
        "stale": tuple(declarations.stale_signs(head.body, declared.lines)),
        "problems": declared.problems,
    }
    # Every launch loads all of these from the cache, so the empty fields are left out.
    return Definition(
        kind, path, name or stem, stem, **{key: value for key, value in optional.items() if value}
    )
