"""The agents and skills that a prompt names: `@agent-NAME`, `@"NAME (agent)"` and `/NAME`."""

from __future__ import annotations

_MOST = 10
_SCANNED_CHARACTERS = 100_000
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:"


def names(prompt: str) -> list[str]:
    prompt = prompt[:_SCANNED_CHARACTERS]
    found = [_leading_name(rest) for rest in prompt.split("@agent-")[1:]]
    for rest in prompt.split('@"')[1:]:
        name, _, kind = rest.partition('"')[0].rpartition(" ")
        if kind in ("(agent)", "(skill)"):
            found.append(name)
    found += [_leading_name(word[1:]) for word in prompt.split() if word[0] == "/" and "/" not in word[1:]]
    return list(dict.fromkeys(filter(None, found)))[:_MOST]


def _leading_name(text: str) -> str:
    text = text[:200]
    return text[: len(text) - len(text.lstrip(_NAME_CHARACTERS))].rstrip(":")
