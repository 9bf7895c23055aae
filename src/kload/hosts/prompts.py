"""What a prompt says, for hosts whose hooks see it only as raw text."""

from __future__ import annotations

from kload.model import Event, Prompt, SkillLoad

# Ends what we put before a subagent's task, since its prompt hook sees both as one text.
TASK_FOLLOWS = "<!-- kload: the task follows -->"
_MAX_SKILLS = 20
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:")


def without_ours(prompt: str) -> str:
    return prompt.rpartition(TASK_FOLLOWS)[2].strip()


def mentions(prompt: str, sigil: str) -> list[str]:
    """The names after a sigil that starts a word. `$HOME` and `/usr/bin` name no skill."""
    names: list[str] = []
    at = prompt.find(sigil)
    while at >= 0 and len(names) < _MAX_SKILLS:
        end = at + 1
        while end < len(prompt) and prompt[end] in _NAME_CHARACTERS:
            end += 1
        name = prompt[at + 1 : end].rstrip(":")
        starts_word = at == 0 or prompt[at - 1].isspace() or prompt[at - 1] in "([`\"'"
        if starts_word and name != name.upper() and prompt[end : end + 1] != "/" and name not in names:
            names.append(name)
        at = prompt.find(sigil, end)
    return names


def events(words: str, skills: list[str], *, guessed: bool = True) -> tuple[Event, ...]:
    return (Prompt(text=words), *(SkillLoad(name=name, typed=True, guessed=guessed) for name in skills))
