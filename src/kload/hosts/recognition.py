"""Telling kload's hook entries from those of a user, which may name `kload-hook` too."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from kload import registry
from kload.hosts import commands, wirings
from kload.hosts.wiring import JsonEntries

MENTION = re.compile(r"(?<![\w.-])kload-hook(?![\w.-])")

_CALL = re.compile(r"kload-hook [a-z]+(?: --chores| --(?:slot|event) \w+)*")
_COMMAND_KEYS = {"command", "commandWindows", "bash", "powershell"}
_HOOK_KEYS = _COMMAND_KEYS | {"type", "name", "matcher", "timeout", "timeoutSec", "additionalContextLimit"}
_GROUP_KEYS = {"hooks", "matcher"}


def is_ours(item: Any) -> bool:
    """A hook that runs our command and nothing else, or a group of only such hooks, with no key added."""
    if not isinstance(item, dict):
        return False
    if isinstance(item.get("hooks"), list):
        return item.keys() <= _GROUP_KEYS and bool(item["hooks"]) and all(map(is_ours, item["hooks"]))
    lines = [item[key] for key in _COMMAND_KEYS & item.keys()]
    return item.keys() <= _HOOK_KEYS and bool(lines) and all(map(_is_our_command, lines))


def _is_our_command(line: Any) -> bool:
    return isinstance(line, str) and "kload-hook" in line and _shape(line) in _shapes()


def _shape(line: str) -> str:
    """The command with the same arguments for `kload-hook`, whatever they were."""
    return _CALL.sub("kload-hook host", line)


@functools.cache
def _shapes() -> set[str]:
    # A project's entries may have been written on another system.
    lines = ["kload-hook host", commands.posix("host"), commands.powershell("host")]
    for wiring in map(wirings.load, registry.NAMES):
        for edit in (*wiring.hooks("user"), *wiring.hooks("project")):
            for items in edit.arrays.values() if isinstance(edit, JsonEntries) else ():
                lines += _commands_in(items)
    return set(map(_shape, lines))


def _commands_in(items: list[dict[str, Any]]) -> Iterator[str]:
    for item in items:
        yield from (item[key] for key in _COMMAND_KEYS & item.keys())
        yield from _commands_in(item.get("hooks", []))
