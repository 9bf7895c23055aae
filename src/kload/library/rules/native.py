"""Whether the host loads a rule by itself at this moment, by what its Profile says."""

from __future__ import annotations

import os

from kload.library import rules
from kload.library.rules import ALWAYS, PATH, matching
from kload.library.rules.shelves import FOLDERS
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.library.rules import Rule
    from kload.model import NativeRule, Touch
    from kload.settings import Settings

_SIBLINGS = {rules.CLAUDE_MD: "CLAUDE.md", rules.AGENTS_MD: "AGENTS.md", "gemini-md": "GEMINI.md"}
_IMPORTS = {"@AGENTS.md", "@./AGENTS.md"}


def loading(
    rule: Rule, touch: Touch | None, agent: str, subagent: bool, settings: Settings
) -> NativeRule | None:
    """How the host has loaded the rule at the context's start, or else will for this touch."""
    scoped = bool(rule.values(PATH)) and not rule.values(ALWAYS)
    dialect = next((x.dialect for x in settings.profile.loads if x.files == rule.kind and x.dialect), "")
    for load in sorted(settings.profile.loads, key=lambda load: bool(load.tools)):
        if (
            (rule.by_project or load.user)
            and _reaches(load, agent, subagent)
            and _is_loaded_file(load, rule, settings)
            and load.scoped == (scoped and not _means_everything(rule, dialect))
            and (not load.tools or (touch and touch.tool in load.tools and _matches(rule, touch, dialect)))
        ):
            return load
    return None


def _reaches(load: NativeRule, agent: str, subagent: bool) -> bool:
    left_out = agent in load.not_for or (subagent and "*" in load.not_for)
    return not left_out or f"!{agent}" in load.not_for


def _is_loaded_file(load: NativeRule, rule: Rule, settings: Settings) -> bool:
    is_sibling = load.files != rule.kind and load.files in _SIBLINGS and rule.kind in _SIBLINGS
    if load.files != rule.kind and not is_sibling:
        return False
    for name in load.unless:
        folders = (rule.base,) if name.startswith("./") else (settings.root, rule.base)
        if any(os.path.exists(os.path.join(folder, name)) for folder in folders):
            return False
    if is_sibling:
        return _carries(os.path.join(rule.base, _SIBLINGS[load.files]), rule.path, settings)
    path = rule.path.replace(os.sep, "/")
    if load.flat and rule.kind in FOLDERS:
        shelf_name = FOLDERS[rule.kind][0].rpartition("/")[2]
        return path.rpartition("/")[0].endswith("/" + shelf_name)
    return not path.endswith(load.skips)


def _carries(loaded: str, rule: str, settings: Settings) -> bool:
    """Projects keep one text for all hosts by a link, a copy, or a line such as `@AGENTS.md`."""
    if not os.path.exists(loaded) or settings.refusal(loaded) or settings.refusal(rule):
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
    from kload.library import globs

    return globs.means_everything(rule.values(PATH), dialect)


def _matches(rule: Rule, touch: Touch, dialect: str) -> bool:
    from kload.library import globs

    trigger = matching.for_path(rule, touch.path, dialect)
    return trigger is not None and globs.is_orthodox(trigger[1], dialect or globs.DIALECTS[rule.kind])
