"""Filing rules under what could fire them, so that the hook looks at a handful however many there are."""

from __future__ import annotations

import marshal
import os

from kload.formats import globs
from kload.model import Problem
from kload.rules import AGENT, EXTENSION, KEYWORD, PATH
from kload.rules.matching import searchable
from kload.rules.shelves import AGENT_KEY, ANY_PATH, AT_START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sized

    from kload.rules import Rule
    from kload.rules.shelves import Contents

MAX_GLOBS = 1_000  # of one rule, with their braces expanded


def build(rules: list[Rule], problems: list[Problem]) -> Contents:
    index: dict[str, list[int]] = {}
    keywords: dict[str, list[int]] = {}
    for number, rule in enumerate(rules):
        spent = 0
        for kind, value, line in list(rule.triggers):
            keys = [AGENT_KEY + value.lower() if kind == AGENT else AT_START]
            if kind == KEYWORD:
                keywords.setdefault(searchable(value, []), []).append(number)
                continue
            if kind in (PATH, EXTENSION):
                try:
                    if spent >= MAX_GLOBS:
                        raise ValueError(f"is past the {MAX_GLOBS:,} alternatives that a rule may have")
                    keys = path_keys(kind, value, rule, index)
                    spent += len(keys)
                except ValueError as error:
                    spent += globs.MAX_ALTERNATIVES // 2  # about what it took to find out
                    problems.append(Problem(rule.origin, line, "limit", f"this glob {error}; ignored"))
                    rule.triggers.remove((kind, value, line))
                    continue
            for key in keys:
                index.setdefault(key, []).append(number)
    sizes = sorted(os.path.getsize(r.path) for r in rules if r.values(KEYWORD) and os.path.isfile(r.path))
    faults = list(dict.fromkeys((p.file, p.line, p.code, p.message) for p in problems))
    return [marshal.dumps(rule.fields()) for rule in rules], index, keywords, sizes[-10:], faults


def path_keys(kind: str, value: str, rule: Rule, crowds: Mapping[str, Sized]) -> list[str]:
    """Every path that fires the trigger has one of these among its `keys_of`. The least crowded win."""
    if kind == EXTENSION:
        return ["*" + value.rpartition(".")[2]]
    dialect = globs.DIALECTS[rule.kind]
    compiled = globs.compile(globs.unsigned(value, dialect, rule.base), dialect)
    return [
        min(_required(glob), key=lambda key: len(crowds.get(key, ())), default=ANY_PATH) for glob in compiled
    ]


def _required(glob: globs.Glob) -> list[str]:
    keys = ["/" + name.lower() for name in reversed(glob) if isinstance(name, str) and name != globs.DEEP]
    ending = glob[-1][-1]
    if isinstance(glob[-1], list) and isinstance(ending, str) and "." in ending:
        keys.append("*" + ending.lower().rpartition(".")[2])
    return keys
