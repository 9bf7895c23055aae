"""Agents and skills: what each file says, and which file a name means."""

from __future__ import annotations

import os

from kload.formats import frontmatter, is_skill_file
from kload.model import Problem
from kload.project.walk import files_below
from kload.store import cache, files, jsonc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project

    _Summary = tuple[str, list[tuple[str, int]], list[str], str, list[str], list[tuple[int, str, str]]]

AGENT = "agent"
SKILL = "skill"
MAX_DECLARED = 500
_KEY = "knowledgefiles"


class Definition:
    """What delivery needs of an agent or skill. `read` gives the rest."""

    __slots__ = ("kind", "path", "name", "declared", "skills", "fork_agent", "stale", "faults")

    def __init__(self, kind: str, path: str, summary: _Summary) -> None:
        self.kind = kind
        self.path = path
        self.name = summary[0] or self.stem
        self.declared = summary[1]  # each value of `knowledge_files`, with its line
        self.skills = summary[2]  # those that an agent preloads
        self.fork_agent = summary[3]  # the agent that runs a `context: fork` skill
        self.stale = summary[4]
        self.faults = summary[5]

    @property
    def stem(self) -> str:
        return _stem(self.path)

    @property
    def problems(self) -> list[Problem]:
        return [Problem(self.path, *fault) for fault in self.faults]

    def read(self) -> frontmatter.Frontmatter:
        return frontmatter.parse(files.read_text(self.path))


def every(kind: str, project: Project) -> list[Definition]:
    """All definitions of a kind in search order, shadowed ones included."""
    return [definition for root in roots(kind, project) for definition in below(kind, root, project)]


def roots(kind: str, project: Project) -> list[str]:
    for root, refusal in project.candidate_roots(kind + "s"):
        if refusal:
            project.problems.append(Problem(root, 1, "refused", refusal))
    return project.roots(kind + "s")


def below(kind: str, root: str, project: Project) -> list[Definition]:
    key = f"{kind}s {root}"

    def read() -> list[Definition]:
        paths = files_below(root, project)
        if kind == SKILL and os.path.basename(root) != "commands":
            paths = [p for p in paths if is_skill_file(p)] + [p for p in paths if _is_flat_skill(p, root)]
        summaries = cache.parsed(key, paths, _summarise)
        return [Definition(kind, path, summary) for path, summary in summaries.items()]

    return project.once(key, read)


def at(kind: str, path: str) -> Definition:
    return Definition(kind, path, cache.parsed(f"{kind} {path}", [path], _summarise)[path])


def find(kind: str, name: str, project: Project, among: list[str] | None = None) -> Definition | None:
    """The first root's definition with this `name:` or file name; failing that, one spelled loosely alike."""
    among = roots(kind, project) if among is None else among
    # Hosts know an agent by its `name:` wherever it lies, but a skill first by its folder.
    if kind == AGENT:
        order = [(root, key) for key in ("name", "stem") for root in among]
    else:
        order = [(root, key) for root in among for key in ("stem", "name")]
    for root, key in order:
        if found := [d for d in below(kind, root, project) if getattr(d, key) == name]:
            return found[0]
    loose = loose_name(name)
    alike = (d for root in among for d in below(kind, root, project) if loose_name(d.name) == loose)
    return next(alike, None) if loose else None


def loose_name(name: str) -> str:
    """Hosts launch `my-rev` when the model writes `My Rev`."""
    return name.lower().replace(" ", "").replace("-", "").replace("_", "")


def _is_flat_skill(path: str, root: str) -> bool:
    return os.path.dirname(path) == root and os.path.basename(path).lower() not in ("skill.md", "readme.md")


def _stem(path: str) -> str:
    folder, _, name = path.rpartition(os.sep)
    return folder.rpartition(os.sep)[2] if name.lower() == "skill.md" else name[:-3].removesuffix(".agent")


def _summarise(path: str) -> _Summary:
    try:
        head = frontmatter.parse(files.read_text(path))
    except OSError as error:
        return "", [], [], "", [], [(1, "unreadable", files.cause(error))]
    faults = [(head.fault[0], "frontmatter", head.fault[1])] if head.fault and not head.fields else []
    declared = _declared(head, faults)
    stale: list[str] = []
    if declared:
        from kload.declared.stale import reasons

        stale = reasons(head.body, [name for name, _ in declared])
    field = head.fields.get
    name = frontmatter.unquote(str(field("name"))) if isinstance(field("name"), (str, int)) else ""
    forks = str(field("context")).lower() == "fork"
    fork_agent = str(field("agent") or "general-purpose") if forks else ""
    return name, declared, frontmatter.strings(field("skills")), fork_agent, stale, faults


def _declared(head: frontmatter.Frontmatter, faults: list[tuple[int, str, str]]) -> list[tuple[str, int]]:
    key, value = _KEY, head.fields.get(_KEY)
    if not value and "config" in head.fields:
        key, value = "config", _from_config(head, faults)
    line = head.lines.get((key,), 1)
    items = frontmatter.split_commas(value) if isinstance(value, str) else value or []
    if not isinstance(items, list):
        faults.append((line, "declaration", "knowledge_files must be a list of file names"))
        return []
    if len(items) > MAX_DECLARED:
        faults.append((line, "limit", f"only the first {MAX_DECLARED} knowledge_files are read"))
    declared: dict[str, int] = {}
    for index, item in enumerate(items[:MAX_DECLARED]):
        item_line = head.lines.get((key, index), line)
        name = (item.get("path") or item.get("name")) if isinstance(item, dict) else item
        if isinstance(name, str) and name.strip():
            declared.setdefault(frontmatter.unquote(name), item_line)
        elif item is not None:
            faults.append((item_line, "declaration", "this entry of knowledge_files is not a file name"))
    return list(declared.items())


def _from_config(head: frontmatter.Frontmatter, faults: list[tuple[int, str, str]]) -> Any:
    config = head.fields["config"]
    if isinstance(config, str) and "knowledge" in config:
        try:
            config = jsonc.loads(config)
        except ValueError as error:
            faults.append((head.lines[("config",)], "declaration", f"config is {jsonc.describe(error)[1]}"))
    if not isinstance(config, dict):
        return None
    return next((value for key, value in config.items() if frontmatter.normal_key(key) == _KEY), None)
