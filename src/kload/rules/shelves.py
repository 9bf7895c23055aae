"""A shelf is one folder of rule files, or the configuration's lists, with an index that is never stale."""

from __future__ import annotations

import marshal
import os

from kload import rules
from kload.model import Problem
from kload.project.folders import expand
from kload.project.walk import files_below
from kload.rules import Rule
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

    from kload.project import Project
    from kload.rules.options import Options

    # What a Shelf holds, in the order of its slots, and then its problems.
    Contents = tuple[
        list[bytes], dict[str, list[int]], dict[str, list[int]], list[int], list[tuple[Any, ...]]
    ]

# Keys of the index, beside "/NAME" for a file or folder and "*EXTENSION"
AT_START = "start"
ANY_PATH = "any"
AGENT_KEY = "@"

FOLDERS = {
    rules.CLAUDE_RULES: (".claude/rules", (".md",)),
    rules.CURSOR_RULES: (".cursor/rules", (".mdc",)),
    rules.COPILOT_INSTRUCTIONS: (".github/instructions", (".instructions.md",)),
}
_LISTS = {*rules.LISTING_KEYS, "groups", "skillSettings"}


class Shelf:
    """`index` and `keywords` point into `rows`, where each rule stays packed until it is needed."""

    __slots__ = ("rows", "index", "keywords", "largest_keyword_rules", "_unpacked")

    def __init__(self, contents: Contents) -> None:
        self.rows, self.index, self.keywords, self.largest_keyword_rules, _ = contents
        self._unpacked: dict[int, Rule] = {}

    @property
    def is_list(self) -> bool:
        return bool(self.rows) and self.rules([0])[0].kind == rules.LISTED

    def rules(self, numbers: Iterable[int] | None = None) -> list[Rule]:
        wanted = range(len(self.rows)) if numbers is None else sorted(set(numbers))
        for number in wanted:
            if number not in self._unpacked:
                self._unpacked[number] = Rule(*marshal.loads(self.rows[number]))
        return [self._unpacked[number] for number in wanted]

    def filed_under(self, keys: Iterable[str]) -> list[Rule]:
        return self.rules(number for key in keys for number in self.index.get(key, ()))


def keys_of(names: list[str]) -> set[str]:
    """Every key under which a rule for this path could be filed."""
    return {ANY_PATH, "*" + names[-1].lower().rpartition(".")[2], *("/" + name.lower() for name in names)}


def every(kinds: Collection[str], options: Options, project: Project) -> list[Shelf]:
    """Those that count wherever the session goes. `kinds` are the other tools' files to take in."""
    found = [_of_lists(options, project)]
    for root, refusal in project.candidate_roots("knowledge"):
        if refusal:
            project.problems.append(Problem(root, 1, "refused", refusal))
            continue
        owner = os.path.dirname(os.path.dirname(root))
        found.append(of_folder(rules.KNOWLEDGE, root, owner if owner in project.chain else "", project))
    for kind, (name, _) in FOLDERS.items():
        if kind in kinds:
            found += [of_folder(kind, expand(name, base), base, project) for base in reversed(project.chain)]
    if rules.CLAUDE_RULES in kinds:
        found.append(of_folder(rules.CLAUDE_RULES, expand("{claude}/rules", project.root), "", project))
    return [shelf for shelf in found if shelf]


def of_folder(kind: str, root: str, base: str, project: Project) -> Shelf | None:
    if not os.path.isdir(root):
        return None
    base, by_project = base or project.root, project.in_project(root)
    if kind != rules.KNOWLEDGE and (refusal := project.refusal(root, by_project=by_project)):
        project.problems.append(Problem(root, 1, "refused", refusal))
        return None
    paths = files_below(root, project, FOLDERS[kind][1] if kind in FOLDERS else (".md", ".mdc"))
    stamps = [files.stamp(path) for path in paths]

    def read() -> tuple[list[Rule], list[Problem]]:
        from kload.rules import headers

        parsed = cache.parsed(f"{kind} headers {root}", paths, lambda path: headers.read(path, kind))
        found, problems = [], []
        for path, (triggers, faults) in parsed.items():
            problems += [Problem(path, *fault) for fault in faults]
            if triggers or kind != rules.KNOWLEDGE:
                name = path[len(root) + 1 :].replace(os.sep, "/") if kind == rules.KNOWLEDGE else ""
                name = name or project.shown(path)
                found.append(Rule(kind, name, path, path, list(triggers), base, by_project))
        return found, problems

    # Two long strings load and compare faster than two long lists.
    version = ("\0".join(paths), " ".join(stamps)) if all(stamps) else None
    name = f"{kind} {base} {project.root} {root}"
    return _cached(name, version, read, project) if paths else None


def _of_lists(options: Options, project: Project) -> Shelf | None:
    layers = [layer for layer in options.layers if not _LISTS.isdisjoint(layer.values)]

    def read() -> tuple[list[Rule], list[Problem]]:
        from kload.rules import listed

        return listed.read(layers, project.root)

    version = [(layer.file, layer.folder, layer.text) for layer in layers]
    name = f"listed {project.profile.name} {project.cwd}"
    return _cached(name, (project.root, version), read, project) if layers else None


def _cached(
    name: str, version: object, read: Callable[[], tuple[list[Rule], list[Problem]]], project: Project
) -> Shelf:
    """`version` changes whenever the result of `read` could; None where that cannot be told."""
    stored = cache.load(name)
    if stored and version is not None and version == stored[0]:
        contents: Contents = stored[1]
    else:
        from kload.rules.indexing import build

        contents = build(*read())
        cache.save(name, (version, contents))
    project.problems += [Problem(*fields) for fields in contents[-1]]
    return Shelf(contents)
