"""Whether a rule's triggers fire for a path, a prompt or an agent."""

from __future__ import annotations

import os

from kload.rules import AGENT, EXTENSION, KEYWORD, LISTED, PATH
from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.rules import Rule, Trigger

_UNSPACED_SCRIPTS = "\u2e80"  # from here on, as in Chinese and Japanese, nothing marks where a word ends


def names_from(base: str, path: str) -> list[str]:
    """The names that lead from `base` to `path`; none if it lies elsewhere."""
    if path == base or not is_inside(path, base):
        return []
    return path[len(base.rstrip(os.sep)) + 1 :].split(os.sep)


def for_path(rule: Rule, path: str, dialect: str = "") -> Trigger | None:
    """The last glob to match decides, and one that starts with `!` decides against."""
    names = names_from(rule.base, path)
    for trigger in reversed(rule.triggers):
        kind, value, _ = trigger
        if kind == EXTENSION and _has_ending(os.path.basename(path).lower(), value):
            return trigger
        if kind == PATH and names:
            from kload.formats import globs

            dialect = dialect or globs.DIALECTS[rule.kind]
            if globs.covers(globs.unsigned(value, dialect, rule.base), dialect, names):
                return None if globs.is_negative(value, dialect) else trigger
    return None


def _has_ending(name: str, ending: str) -> bool:
    return name == ending or name.endswith(ending if ending[0] == "." else "." + ending)


def for_agent(rule: Rule, agent: str) -> Trigger | None:
    for trigger in rule.triggers:
        kind, name, _ = trigger
        if kind == AGENT and (name == agent if rule.kind == LISTED else name.lower() == agent.lower()):
            return trigger
    return None


def for_prompt(rule: Rule, words: str) -> Trigger | None:
    """`words` is from `searchable`. A listed rule's keyword fires inside a word too."""
    for trigger in rule.triggers:
        if trigger[0] == KEYWORD:
            keyword = searchable(trigger[1], [])
            if keyword in words and (rule.kind == LISTED or _stands_alone(keyword, words)):
                return trigger
    return None


def _stands_alone(keyword: str, words: str) -> bool:
    start = words.find(keyword)
    while start >= 0:
        end = start + len(keyword)
        if not (_joined(words[start - 1 : start], keyword[0]) or _joined(keyword[-1], words[end : end + 1])):
            return True
        start = words.find(keyword, start + 1)
    return False


def _joined(left: str, right: str) -> bool:
    return all((each.isalnum() or each == "_") and each < _UNSPACED_SCRIPTS for each in (left, right))


def searchable(prompt: str, ignored_tags: list[str]) -> str:
    """In one case, with single spaces, and without the elements that other plugins put into it."""
    words = " ".join(prompt.casefold().split())
    for tag in ignored_tags if "</" in words else ():
        words = _without_element(words, tag.casefold())
    return words


def _without_element(text: str, tag: str) -> str:
    opening, closing = f"<{tag}", f"</{tag}>"
    kept = []
    done = at = 0
    while (start := text.find(opening, at)) >= 0:
        at = start + len(opening)
        if text[at : at + 1] in (">", " "):
            end = text.find(closing, at)
            if end < 0:
                break
            kept.append(text[done:start])
            done = at = end + len(closing)
    return "\0".join([*kept, text[done:]])
