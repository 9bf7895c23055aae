"""What the host does with a rule by itself: whether it loads the text, and whether the user keeps it out.

A host's `loading.py` works out which files the host loads, and reads what record it keeps of that. Here those
are compared with a rule by their content, so it does not matter in which file the host found the text.
"""

from __future__ import annotations

import os

from kload import registry
from kload.formats import essence
from kload.model import Situation, Start, Touch
from kload.project import guarded, once_per_project
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol

    from kload.project import Project
    from kload.rules import Rule

    class Loader(Protocol):
        """A host's `loading.py`. It may leave out any of these that would give nothing."""

        def at_start(self, situation: Situation, project: Project) -> list[LoadedFile]:
            """What the host gives this context when it starts, imports included."""

        def at_touch(self, touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
            """What it adds for this touch, should the call succeed."""

        def evidence(self, touched: str, situation: Situation, project: Project) -> list[str] | None:
            """The instructions that its own record shows this context to hold, since the last compaction.

            None unless that record is complete by now: for the touch of the path `touched` or, without one,
            for the start. Every event asks until there is an answer, so None must come quickly.
            """

        def may_put_back(self, situation: Situation, project: Project) -> list[str]:
            """Asked as a compaction ends: the texts of earlier touches that it may restore unasked."""

        def switched_off(self, situation: Situation, project: Project) -> str:
            """The setting or flag by which the user keeps all instruction files from this context."""

        def exclusion(self, path: str, situation: Situation, project: Project) -> str:
            """The setting by which the user keeps this file out. For its own formats, every host asks."""


_LEAST_CUT_CHARACTERS = 20
_MOST_UNRECORDED_TOUCHES = 3


class LoadedFile(Record):
    """A file that a host loads by itself."""

    path: str
    text: str  # the file's own, with no import put into it
    is_cut: bool = False  # `text` is only its start
    comes_back: bool = True  # after a compaction, the host loads it again when it is due
    is_recorded: bool = True  # the host's record would show it, so its absence there refutes it
    asker: str = ""  # the project's file on whose word it is loaded, if any
    is_refused: bool = False  # the host needs no trust of ours, but we know only the path


class Loading(Record):
    """How much of a text the host gives a context."""

    is_seen: bool  # in the host's own record, rather than worked out from its settings
    lines: tuple[int, ...] = ()  # where it gives only some: the first, and the one after the last, from 0
    is_cut: bool = False
    touched: str = ""  # the path for whose touch it comes, if not with the start
    comes_back: bool = True
    is_recorded: bool = True

    def detail(self, host: str) -> str:
        if self.is_cut:
            return f"{host} cuts it after line {self.lines[1]}"
        if self.lines:
            return f"{host} loads lines {self.lines[0] + 1} to {self.lines[1]} from another file"
        if self.is_seen:
            return f"{host}'s own record has it"
        return f"assumed from {host}'s settings; no record of its own confirms it"


def loading(rule: Rule, touch: Touch | None, situation: Situation, project: Project) -> Loading | None:
    """How the host has loaded this file's text at the context's start, or else will for this touch."""
    path, asker = rule.path, rule.asker
    lines = _lines_of(project, path, asker)
    if not lines:
        return _if_refused(path, asker, touch, situation, project)
    found = _among(_at_start(project, situation), lines)
    record = _evidence(project, "", situation)
    if record is not None and found and (found.is_cut or not found.lines):
        found = recorded(path, asker, "", situation, project)
    elif record and essence_of(rule, project) in _essences_in_record(project, situation):
        found = Loading(is_seen=True)
    if touch and (found is None or found.lines):
        for_touch = _among(_at_touch(project, touch.replace(text=""), situation), lines)
        if for_touch and (found is None or not for_touch.lines):
            return for_touch.replace(touched=touch.path)
    return found or _for_unrecorded_touch(lines, situation, project)


def _for_unrecorded_touch(lines: dict[int, str], situation: Situation, project: Project) -> Loading | None:
    """A host may have loaded the text before any rule of ours called for it, and writes its record late."""
    for path in situation.unconfirmed[-_MOST_UNRECORDED_TOUCHES:]:
        if not has_record(path, situation, project):
            found = _among(_at_touch(project, Touch(path, "read", "read"), situation), lines)
            if found and not found.lines:
                return found.replace(touched=path)
    return None


def has_record(touched: str, situation: Situation, project: Project) -> bool:
    return _evidence(project, touched, situation) is not None


def recorded(path: str, asker: str, touched: str, situation: Situation, project: Project) -> Loading | None:
    """For a file that the host was expected to load: by its record, if that is where the file would show."""
    lines = _lines_of(project, path, asker)
    if not guarded.may_read(path, project, asker):
        return Loading(is_seen=False)  # there is no text to look for
    found = _in_record(_lines_in_record(project, touched, situation), lines)
    if found is None or found.lines:
        expected = _among(_at_start(project, situation), lines)
        if expected and not expected.is_recorded:
            return expected
    return found


def may_put_back(rule: Rule, situation: Situation, project: Project) -> bool:
    """Whether a compaction is just over, after which the host may restore this text by itself."""
    texts = _may_put_back(project, situation)
    return bool(texts and essence_of(rule, project)) and essence_of(rule, project) in texts


def left_out(rule: Rule, situation: Situation, project: Project) -> str:
    """How the user has told a tool to leave out this file of another tool's, or nothing."""
    if not rule.format.source:
        return ""
    if rule.options.is_for_no_agent:
        return "its excludeAgent keeps it from coding agents"
    host = project.profile
    override = host.overrides.get(os.path.basename(rule.path))
    if override and os.path.isfile(os.path.join(os.path.dirname(rule.path), override)):
        return f"{override} takes its place under {host.title}"
    if _switched_off(project, situation):
        return f"{_switched_off(project, situation)} turns off {host.title}'s instruction files"
    for name in dict.fromkeys((host.name, rule.format.source)):
        loader = _loader(name, "exclusion")
        # The flags of this run are no other host's.
        asked = situation if name == host.name else situation.replace(call=None)
        setting = loader.exclusion(rule.path, asked, project) if loader else ""
        if setting:
            return f"{setting} leaves it out"
    return ""


@once_per_project
def _text_of(project: Project, path: str, asker: str) -> str:
    return guarded.read_text(path, project, asker, project.max_file_bytes)


def text_of(path: str, project: Project, asker: str) -> str:
    """Nothing where it cannot or may not be read. `project.guarded` says what an `asker` is."""
    return _text_of(project, path, asker)


@once_per_project
def _lines_of(project: Project, path: str, asker: str) -> dict[int, str]:
    return essence.lines_of(text_of(path, project, asker))


@once_per_project
def _essence_of(project: Project, path: str, asker: str) -> str:
    return essence.joined(_lines_of(project, path, asker))


def essence_of(rule: Rule, project: Project) -> str:
    return _essence_of(project, rule.path, rule.asker)


def files_at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    """Copies too, where the host loads them."""
    return [file for file in _files_at_start(project, situation) if not file.is_refused]


def survey(packages: Iterable[str], project: Project) -> None:
    """Goes through all that the host may load, so that the project notes what that needs trust for."""
    situation = Situation(is_trusted=True)
    files_at_start(situation, project)
    files_at_start(situation.replace(agent="any", is_subagent=True), project)
    for folder in (project.cwd, *packages):
        _files_at_touch(project, Touch(os.path.join(folder, "file"), "read", "read"), situation)


def _if_refused(
    path: str, asker: str, touch: Touch | None, situation: Situation, project: Project
) -> Loading | None:
    """A file that we may not read is known by its path alone."""
    if guarded.may_read(path, project, asker):
        return None
    real = os.path.realpath(path)
    by_touched = {"": _files_at_start(project, situation)}
    if touch:
        by_touched[touch.path] = _files_at_touch(project, touch.replace(text=""), situation)
    for touched, loaded in by_touched.items():
        for file in loaded:
            if os.path.realpath(file.path) == real:
                return Loading(is_seen=False, touched=touched, comes_back=file.comes_back)
    return None


# Asking the host


def _loader(host: str, function: str) -> Loader | None:
    loader: Loader | None = registry.optional_module(f"{host}.loading") if host in registry.NAMES else None
    return loader if hasattr(loader, function) else None


def _by_essence(loaded: Iterable[LoadedFile]) -> dict[str, LoadedFile]:
    return {essence.of(each.text): each for each in loaded}


@once_per_project
def _files_at_start(project: Project, situation: Situation) -> list[LoadedFile]:
    loader = _loader(project.profile.name, "at_start")
    return loader.at_start(situation, project) if loader else []


@once_per_project
def _files_at_touch(project: Project, touch: Touch, situation: Situation) -> list[LoadedFile]:
    loader = _loader(project.profile.name, "at_touch")
    return loader.at_touch(touch, situation, project) if loader else []


@once_per_project
def _at_start(project: Project, situation: Situation) -> dict[str, LoadedFile]:
    return _by_essence(files_at_start(situation, project))


@once_per_project
def _at_touch(project: Project, touch: Touch, situation: Situation) -> dict[str, LoadedFile]:
    return _by_essence(_files_at_touch(project, touch, situation))


@once_per_project
def _evidence(project: Project, touched: str, situation: Situation) -> list[str] | None:
    loader = _loader(project.profile.name, "evidence") if situation.call else None
    return loader.evidence(touched, situation, project) if loader else None


@once_per_project
def _essences_in_record(project: Project, situation: Situation) -> str:
    """Those of the start, joined by a character that no text has."""
    return "\0".join(map(essence.of, _evidence(project, "", situation) or ()))


@once_per_project
def _lines_in_record(project: Project, touched: str, situation: Situation) -> set[str]:
    shown: set[str] = set()
    for text in _evidence(project, touched, situation) or ():
        shown.update(map(str.strip, text.split("\n")), essence.lines_of(text).values())
    return shown


@once_per_project
def _may_put_back(project: Project, situation: Situation) -> str:
    start = situation.call.event(Start) if situation.call else None
    loader = _loader(project.profile.name, "may_put_back") if start and start.cause == "compacted" else None
    return "\0".join(map(essence.of, loader.may_put_back(situation, project))) if loader else ""


@once_per_project
def _switched_off(project: Project, situation: Situation) -> str:
    loader = _loader(project.profile.name, "switched_off")
    return loader.switched_off(situation, project) if loader else ""


# Comparing texts


def _among(loaded: dict[str, LoadedFile], lines: dict[int, str]) -> Loading | None:
    """Whether a loaded file holds these lines. Failing that, which of them a loaded file consists of.

    That counts where the file is their start and was cut, or is more than half of them.
    """
    whole, numbers = essence.joined(lines), list(lines)
    partial = None
    for text, file in loaded.items():
        if whole in text:
            return Loading(is_seen=False, comes_back=file.comes_back, is_recorded=file.is_recorded)
        if file.is_cut:
            text = text if text in whole else text[: text.rfind("\n", 0, -1) + 1]  # without a line cut short
        is_part = whole.startswith(text) if file.is_cut else len(text) * 2 > len(whole) and text in whole
        if is_part and text.strip():
            first = whole.count("\n", 0, whole.find(text))
            last = first + text.count("\n") - 2
            partial = Loading(False, (numbers[first], numbers[last] + 1), file.is_cut)
    return partial


def _in_record(shown: set[str], lines: dict[int, str]) -> Loading | None:
    """Line by line, as hosts put imports into the middle of a text, in place of the line that names them."""
    there = []
    for number, line in lines.items():
        if line in shown:
            there.append(number)
        elif "@" not in line:
            # A few lines that any text may have are no sign of a cut.
            is_cut = sum(len(lines[each]) for each in there) > _LEAST_CUT_CHARACTERS
            return Loading(True, (there[0], number), is_cut=True) if is_cut else None
    return Loading(is_seen=True)
