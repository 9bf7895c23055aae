"""Whether the host loads a rule by itself at this moment, by what its Profile says."""

from __future__ import annotations

import os

from kload import rules
from kload.rules import ALWAYS, PATH, matching
from kload.rules.shelves import FOLDERS
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Touch
    from kload.profile import NativeRule
    from kload.project import Project
    from kload.rules import Rule

_SIBLINGS = {rules.CLAUDE_MD: "CLAUDE.md", rules.AGENTS_MD: "AGENTS.md"}
_IMPORTS = {"@AGENTS.md", "@./AGENTS.md"}


def loading(
    rule: Rule, touch: Touch | None, agent: str, subagent: bool, project: Project
) -> NativeRule | None:
    """How the host has loaded the rule at the context's start, or else will for this touch."""
    scoped = bool(rule.values(PATH)) and not rule.values(ALWAYS)
    dialect = next((x.dialect for x in project.profile.loads if x.files == rule.kind and x.dialect), "")
    for load in sorted(project.profile.loads, key=lambda load: bool(load.tools)):
        if (
            (rule.by_project or load.user)
            and _reaches(load, agent, subagent)
            and _is_loaded_file(load, rule, project)
            and load.scoped == (scoped and not _means_everything(rule, dialect))
            and (not load.tools or (touch and touch.tool in load.tools and _matches(rule, touch, dialect)))
        ):
            return load
    return None


def _reaches(load: NativeRule, agent: str, subagent: bool) -> bool:
    left_out = agent in load.not_for or (subagent and "*" in load.not_for)
    return not left_out or f"!{agent}" in load.not_for


def _is_loaded_file(load: NativeRule, rule: Rule, project: Project) -> bool:
    is_sibling = (
        load.files != rule.kind and (load.own_file or load.files in _SIBLINGS) and rule.kind in _SIBLINGS
    )
    if load.files != rule.kind and not is_sibling:
        return False
    for name in load.unless:
        folders = (rule.base,) if name.startswith("./") else (project.root, rule.base)
        if any(os.path.exists(os.path.join(folder, name)) for folder in folders):
            return False
    if is_sibling:
        return _carries(
            os.path.join(rule.base, load.own_file or _SIBLINGS[load.files or ""]), rule.path, project
        )
    path = rule.path.replace(os.sep, "/")
    if load.flat and rule.kind in FOLDERS:
        shelf_name = FOLDERS[rule.kind][0].rpartition("/")[2]
        return path.rpartition("/")[0].endswith("/" + shelf_name)
    return not path.endswith(load.skips)


def _carries(loaded: str, rule: str, project: Project) -> bool:
    """Projects keep one text for all hosts by a link, a copy, or a line such as `@AGENTS.md`."""
    if not os.path.exists(loaded) or project.refusal(loaded) or project.refusal(rule):
        return False
    try:
        carrier, text = files.read_text(loaded), files.read_text(rule).strip()
    except OSError:
        return False
    if os.path.basename(rule) == "AGENTS.md" and not _IMPORTS.isdisjoint(carrier.split()):
        return True
    return text in carrier or (os.path.basename(loaded) == "AGENTS.md" and text in _IMPORTS)


def _means_everything(rule: Rule, dialect: str) -> bool:
    if not dialect or rule.kind in _SIBLINGS:
        return False
    from kload.formats import globs

    return globs.means_everything(rule.values(PATH), dialect)


def _matches(rule: Rule, touch: Touch, dialect: str) -> bool:
    from kload.formats import globs

    trigger = matching.for_path(rule, touch.path, dialect)
    return trigger is not None and globs.is_orthodox(trigger[1], dialect or globs.DIALECTS[rule.kind])
