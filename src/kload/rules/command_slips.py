"""For `kload why`: how a shell script just fails to run a command that a rule names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kload.formats import commands
from kload.model import Step
from kload.rules import Trigger
from kload.store.text import near_match, one_line


@dataclass(frozen=True)
class Slip:
    why: str
    line: int  # of the trigger that just fails to fire


def of_triggers(named: Sequence[Trigger], steps: Sequence[Step], script: str) -> Slip | None:
    """The likeliest slip among a rule's commands."""
    for find in (_only_mentioned, _misspelt, _other_arguments):
        for trigger in named:
            slip = find(trigger.value, steps, script)
            if slip:
                return Slip(slip, trigger.line)
    return None


def of_requirement(alternatives: Sequence[str], steps: Sequence[Step], script: str) -> str:
    """For one that is missing."""
    for find in (_out_of_order, _only_mentioned, _misspelt):
        for named in alternatives:
            slip = find(named, steps, script)
            if slip:
                return slip
    return ""


def is_run(named: str, steps: Sequence[Step]) -> bool:
    return any(commands.matches(named, step.words) for step in steps)


def _out_of_order(named: str, steps: Sequence[Step], script: str) -> str:
    return f"`{named}` runs too late here, or a write comes after it" if is_run(named, steps) else ""


def _only_mentioned(named: str, steps: Sequence[Step], script: str) -> str:
    words = r"\s+".join(map(re.escape, named.split()))
    if re.search(rf"(?<![\w./-]){words}(?![\w.:/-])", script):
        return f"`{named}` is only quoted or passed as an argument here, which does not count as running it"
    return ""


def _misspelt(named: str, steps: Sequence[Step], script: str) -> str:
    """One word is off, in the rule or in the script."""
    for step in steps:
        for position, word in enumerate(step.words):
            meant = _meant_by(word, named.split())
            corrected = (*step.words[:position], meant, *step.words[position + 1 :])
            if meant and commands.matches(named, corrected):
                return f"the command has `{word}`, but the rule's `{named}` has `{meant}`"
    return ""


def _meant_by(word: str, candidates: Sequence[str]) -> str:
    """Two swapped letters make a short word such as `gti` too unlike `git` for `near_match`."""
    for candidate in candidates:
        if sorted(candidate) == sorted(word):
            return candidate
    return near_match(word, candidates)


def _other_arguments(named: str, steps: Sequence[Step], script: str) -> str:
    for step in steps:
        if commands.index_key(named) in commands.lookup_keys(step.words):
            return f"it is for `{named}`, and this is `{one_line(' '.join(step.words), 60)}`"
    return ""
