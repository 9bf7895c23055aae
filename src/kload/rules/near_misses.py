"""The usual slips by which a rule just fails to fire."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from kload import rules
from kload.engine.sources import Scene
from kload.formats import globs
from kload.model import Event
from kload.rules import Rule, firing, matching, options
from kload.store.text import near_match

if TYPE_CHECKING:
    from kload.rules import Trigger


def of_trigger(rule: Rule, trigger: Trigger, events: tuple[Event, ...], scene: Scene) -> str:
    kind, value, _ = trigger
    if kind == rules.AGENT and scene.agent and near_match(scene.agent, [value]):
        return f"it is for the agent {value}, and this is {scene.agent}"
    for event in events:
        if kind == rules.KEYWORD and event.kind in ("prompt", "spawn"):
            keyword = matching.searchable(value, [])
            if keyword in matching.searchable(event.text, options.of(scene.project)["triggerIgnoreTags"]):
                return f'"{value}" occurs only inside a longer word'
            if keyword in matching.searchable(event.text, []):
                return f'"{value}" occurs only inside an element of triggerIgnoreTags'
            if word := _other_form(keyword, event.text):
                return f'the prompt has "{word}", but the keyword is "{value}"'
        for touch in event.touches if kind == rules.PATH else ():
            path = firing.respelled(touch, scene.project).path
            if nearly := _near_path(rule, value, matching.names_from(rule.base, path)):
                return nearly
    return ""


def _other_form(keyword: str, prompt: str) -> str:
    """A word of the prompt that has another ending, as `migrate` has beside `migrations`."""
    stem = "" if " " in keyword else keyword[: max(5, len(keyword) - 4)]
    return next(
        (w for w in re.findall(r"\w+", prompt.casefold()) if len(stem) > 4 and w.startswith(stem)), ""
    )


def _near_path(rule: Rule, written: str, names: list[str]) -> str:
    """Tries the usual slips in a glob, one at a time."""
    dialect = globs.DIALECTS[rule.kind]
    pattern, path = globs.unsigned(written, dialect, rule.base), "/".join(names)

    def fits(changed: str, changed_path: str = path, read_as: str = dialect) -> bool:
        try:
            return bool(names) and globs.covers(changed, read_as, changed_path.split("/"))
        except ValueError:
            return False

    if globs.is_negative(written, dialect):
        return f"{written} rules {path} out" if fits(pattern) else ""
    if fits(pattern):
        return ""  # so a later `!` glob decided, and will say so
    if names[-1:] == ["*"] and pattern.lstrip("./").startswith(path[:-1].lstrip(".")):
        return f"{written} covers only some of the files in {path[:-2]}; name one"
    folder, _, last = pattern.rpartition("/")
    if fits(pattern.lower(), path.lower()):
        return f"{written} differs from {path} in letter case"
    if dialect == globs.PRELOAD and fits(pattern, read_as=globs.ROOTED):
        return f"pathPatterns takes the braces and brackets of {written} literally"
    for wider in (f"{folder}/**/{last}".lstrip("/"), f"**/{pattern}", f"{pattern}/**"):
        if fits(wider):
            return f"{written} does not match {path}; {wider} would"
    if any(character.isalnum() for character in folder) and fits(f"{folder}/*"):
        return f"{path} is in the right folder, but {os.path.basename(path)} does not match {last}"
    return ""
