"""Whether the host loads a rule by itself at this moment, by what its Profile says."""

from __future__ import annotations

import os

from kload.formats import globs
from kload.rules import FORMATS
from kload.rules.triggers import Always, PathGlob, names_from
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Dialect, NativeRule, Situation, Touch
    from kload.project import Project
    from kload.rules import Rule

_IMPORTS_OF_AGENTS_MD = {"@AGENTS.md", "@./AGENTS.md"}


def loading(rule: Rule, touch: Touch | None, situation: Situation, project: Project) -> NativeRule | None:
    """How the host has loaded the rule at the context's start, or else will for this touch."""
    dialect = _hosts_own_dialect(rule, project)
    is_scoped = bool(rule.values(PathGlob)) and not rule.values(Always)
    if dialect and not rule.format.file_name and globs.means_everything(rule.values(PathGlob), dialect):
        is_scoped = False
    for load in sorted(project.profile.loads, key=lambda load: bool(load.tools)):
        if load.scoped != is_scoped or not (rule.by_project or load.user) or not _reaches(load, situation):
            continue
        if load.tools and not (touch and touch.tool in load.tools and _matches(rule, touch, dialect)):
            continue
        if _is_loaded_file(load, rule, project):
            return load
    return None


def _hosts_own_dialect(rule: Rule, project: Project) -> Dialect | None:
    for load in project.profile.loads:
        if load.files == rule.kind and load.dialect:
            return load.dialect
    return None


def _reaches(load: NativeRule, situation: Situation) -> bool:
    is_left_out = situation.agent in load.not_for or (situation.is_subagent and "*" in load.not_for)
    return not is_left_out or f"!{situation.agent}" in load.not_for


def _matches(rule: Rule, touch: Touch, dialect: Dialect | None) -> bool:
    dialect = dialect or rule.format.dialect
    trigger = PathGlob.deciding(rule, touch.path, dialect)
    if trigger is None or not globs.is_orthodox(trigger.value, dialect):
        return False
    return globs.covers_as_spelled(trigger.value, dialect, names_from(rule.base, touch.path))


def _is_loaded_file(load: NativeRule, rule: Rule, project: Project) -> bool:
    loaded_name = FORMATS[load.files].file_name if load.files else load.own_file
    may_be_carried = load.files != rule.kind and loaded_name and rule.format.file_name
    if load.files != rule.kind and not may_be_carried:
        return False
    for name in load.unless:
        folders = [rule.base] if name.startswith("./") else [project.root, rule.base]
        if any(os.path.exists(os.path.join(folder, name)) for folder in folders):
            return False
    if may_be_carried:
        return _carries(os.path.join(rule.base, loaded_name), rule.path, project)
    if load.flat and rule.format.folder:
        return os.path.basename(os.path.dirname(rule.path)) == rule.format.folder.rpartition("/")[2]
    return not rule.path.replace(os.sep, "/").endswith(load.skips)


def _carries(loaded: str, rule: str, project: Project) -> bool:
    """Projects keep one text for all hosts by a link, a copy, or a line such as `@AGENTS.md`."""
    if not os.path.exists(loaded) or project.refusal(loaded) or project.refusal(rule):
        return False
    try:
        carrier, text = files.read_text(loaded), files.read_text(rule).strip()
    except OSError:
        return False
    if os.path.basename(rule) == "AGENTS.md" and not _IMPORTS_OF_AGENTS_MD.isdisjoint(carrier.split()):
        return True
    return text in carrier or (os.path.basename(loaded) == "AGENTS.md" and text in _IMPORTS_OF_AGENTS_MD)
