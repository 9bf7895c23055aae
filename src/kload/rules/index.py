"""Where a project's rules are, filed so that the hook looks at a handful however many there are.

Each folder of rule files, and the configuration's lists, has an index that is cached and never stale. Files
that hold for the folder they lie in, such as CLAUDE.md, are looked for along a touched path instead.
"""

from __future__ import annotations

import marshal
import os

from kload import formats
from kload.model import Problem
from kload.project import once_per_project
from kload.project.config import LIST_KEYS
from kload.project.folders import expand
from kload.project.walk import files_below
from kload.record import Record
from kload.rules import FORMATS, Rule, triggers
from kload.rules.triggers import Always, Keyword, PathGlob
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from kload.model import RuleKind
    from kload.project import Project
    from kload.rules import Subject, Trigger

MAX_GLOBS = 1_000  # of one rule, with their braces expanded


class RuleIndex(Record, nested={"problems": Problem}):
    rows: list[bytes]  # each rule stays packed until it is needed
    filed: dict[str, dict[str, list[int]]]  # the numbers of rows, by kind of trigger and then by key
    required: dict[str, list[str]]  # the commands under `requires`, by their program
    is_list: bool  # of the configuration's lists, rather than of a folder
    largest_keyword_rules: list[int]  # their sizes
    problems: tuple[Problem, ...]

    def rules(self, numbers: Iterable[int] | None = None) -> list[Rule]:
        chosen = range(len(self.rows)) if numbers is None else sorted(set(numbers))
        return [_unpacked(self.rows[number]) for number in chosen]

    def numbers_for(self, kind: type[Trigger], subject: Subject, project: Project) -> list[int]:
        """Of the rules that the subject may fire."""
        filed = self.filed.get(kind.kind, {})
        numbers: list[int] = []
        for key in kind.lookup_keys(subject, filed, project) if filed else ():
            numbers += filed.get(key, ())
        return sorted(set(numbers))


def _packed(rule: Rule) -> bytes:
    stored_triggers = [{"kind": trigger.kind, **trigger.as_fields()} for trigger in rule.triggers]
    return marshal.dumps(rule.as_fields() | {"triggers": stored_triggers})


def _unpacked(row: bytes) -> Rule:
    fields = marshal.loads(row)
    fields["triggers"] = [triggers.BY_NAME[each["kind"]].from_fields(each) for each in fields["triggers"]]
    return Rule.from_fields(fields)


@once_per_project
def every(project: Project, bridged: tuple[RuleKind, ...]) -> list[RuleIndex]:
    """Those that count wherever the session goes. `bridged` are the other tools' files to take in."""
    found = [_of_lists(project)]
    project.report_refused_roots("knowledge")
    for root in project.roots("knowledge"):
        configured = project.in_own_checkout(os.path.dirname(os.path.dirname(root)))
        base = configured if configured in project.chain else project.root
        found.append(_of_folder("knowledge", root, base, project))
    for kind in bridged:
        for base in reversed(project.chain) if FORMATS[kind].folder else ():
            for folder in project.with_stand_in(expand(FORMATS[kind].folder, base)):
                found.append(_of_folder(kind, folder, base, project))
    if "claude-rules" in bridged:
        found.append(
            _of_folder("claude-rules", expand("{claude}/rules", project.root), project.root, project)
        )
    return [index for index in found if index]


def _of_folder(kind: RuleKind, folder: str, base: str, project: Project) -> RuleIndex | None:
    if not os.path.isdir(folder):
        return None
    by_project = project.in_project(folder)
    is_judged = kind == "knowledge" and base in project.chain  # as one of the project's roots
    refusal = "" if is_judged else project.refusal(folder, by_project=by_project)
    if refusal:
        project.report(Problem(folder, 1, "refused", refusal))
        return None
    paths = files_below(folder, project, FORMATS[kind].suffixes)
    if not paths:
        return None
    stamp = files.joint_stamp(paths)

    def build() -> RuleIndex:
        from kload.rules import headers

        rules = []
        problems: list[Problem] = []
        for path, header in headers.of_files(paths, kind, folder).items():
            problems += header.problems
            name = path[len(folder) + 1 :].replace(os.sep, "/") if is_judged else _name(path, project)
            if header.triggers or not (kind == "knowledge" or header.is_copy):
                rules.append(
                    Rule(kind, name, path, path, header.triggers, base, by_project, options=header.options)
                )
        return _built(rules, problems)

    # One long string loads and compares faster than a list of them.
    version = ("\0".join(paths), stamp) if stamp else None
    return _cached(f"{kind} {base} {project.root} {folder}", version, build, project)


def _of_lists(project: Project) -> RuleIndex | None:
    keys = (*LIST_KEYS, "skillSettings")
    layers = [layer for layer in project.config.shared_layers if not layer.values.keys().isdisjoint(keys)]
    if not layers:
        return None

    def build() -> RuleIndex:
        from kload.rules import listed

        reader = listed.ListReader(layers, project.root)
        return _built(reader.rules, reader.problems)

    version = [project.root, *((layer.file, layer.folder, layer.text) for layer in layers)]
    return _cached(f"listed {project.profile.name} {project.cwd}", version, build, project)


def _cached(name: str, version: object, build: Callable[[], RuleIndex], project: Project) -> RuleIndex:
    """`version` changes whenever the result of `build` could; None where that cannot be told."""
    stored = cache.load(name)
    if stored and version is not None and stored["version"] == version:
        index = RuleIndex.from_fields(stored["index"])
    else:
        index = build()
        cache.save(name, {"version": version, "index": index.as_fields()})
    project.report(*index.problems)
    return index


def _built(rules: list[Rule], problems: list[Problem]) -> RuleIndex:
    filed: dict[str, dict[str, list[int]]] = {}
    rows, sizes = [], []
    for number, rule in enumerate(rules):
        kept = []
        alternatives = 0
        for trigger in rule.triggers:
            of_kind = filed.setdefault(trigger.kind, {})
            is_glob = trigger.written_as == "globs"
            try:
                if is_glob and alternatives >= MAX_GLOBS:
                    raise ValueError(f"is past the {MAX_GLOBS:,} alternatives that a rule may have")
                keys = trigger.index_keys(rule, of_kind)
            except ValueError as error:
                alternatives += formats.globs.MAX_ALTERNATIVES // 2  # about the work that it took to find out
                problems.append(Problem(rule.origin, trigger.line, "limit", f"this glob {error}; ignored"))
                continue
            alternatives += len(keys) if is_glob else 0
            kept.append(trigger)
            for key in keys:
                of_kind.setdefault(key, []).append(number)
        rows.append(_packed(rule.replace(triggers=tuple(kept))))
        if rule.values(Keyword) and os.path.isfile(rule.path):
            sizes.append(os.path.getsize(rule.path))
    is_list = bool(rules) and rules[0].kind == "listed"
    return RuleIndex(
        rows, filed, _required(rules), is_list, sorted(sizes)[-10:], tuple(dict.fromkeys(problems))
    )


def _required(rules: list[Rule]) -> dict[str, list[str]]:
    required: dict[str, list[str]] = {}
    for rule in rules:
        for alternatives in rule.options.requires:
            for named in alternatives:
                required.setdefault(formats.commands.index_key(named), []).append(named)
    return {program: list(dict.fromkeys(names)) for program, names in required.items()}


def _name(path: str, project: Project) -> str:
    return project.shown(project.in_own_checkout(path))


def is_replaced(rule: Rule, project: Project) -> bool:
    """Whether it is another checkout's file, and the project's own has a version of it."""
    own = project.in_own_checkout(rule.path) if rule.path else rule.path
    return own != rule.path and os.path.lexists(own)


# Files that hold for the folder they lie in, and the rules of packages


def in_session_folders(project: Project, bridged: tuple[RuleKind, ...]) -> list[Rule]:
    """From the project's root down to the session's folder. These are always on."""
    found = []
    for folder in reversed(project.chain):
        found += _instruction_files(folder, bridged, project)
    return found


@once_per_project
def in_package(project: Project, folder: str, bridged: tuple[RuleKind, ...]) -> list[Rule]:
    """For a folder that `every` and `in_session_folders` have not covered."""
    found = _instruction_files(folder, bridged, project)
    kinds: tuple[RuleKind, ...] = ("knowledge", *bridged) if project.config.auto_discover else bridged
    for kind in kinds:
        places = project.with_stand_in(expand(FORMATS[kind].folder, folder)) if FORMATS[kind].folder else ()
        for place in filter(os.path.isdir, places):
            index = None if place in project.roots("knowledge") else _of_folder(kind, place, folder, project)
            found += index.rules() if index else ()
    return [once_touched(rule) for rule in found if not is_replaced(rule, project)]


def once_touched(rule: Rule) -> Rule:
    """What would be always on in its own folder applies to every path inside that."""
    if not rule.values(Always):
        return rule
    others = [each for each in rule.triggers if not isinstance(each, (Always, PathGlob))]
    return rule.replace(triggers=(PathGlob("**", rule.line), *others))


def _instruction_files(folder: str, bridged: tuple[RuleKind, ...], project: Project) -> list[Rule]:
    found = []
    for kind in bridged:
        names = FORMATS[kind].files
        overrides = [project.profile.overrides[name] for name in names if name in project.profile.overrides]
        for name in (*names, *overrides):
            path = project.existing(os.path.join(folder, *name.split("/")))
            # An empty one is a placeholder, and its absence no loss to warn the model of.
            if path and not os.path.isdir(path) and (not os.path.isfile(path) or os.path.getsize(path)):
                found.append(Rule(kind, _name(path, project), path, path, (Always("", 1),), folder))
    return sorted(found, key=lambda rule: rule.path.count(os.sep))  # those in `.claude` and its kin go last
