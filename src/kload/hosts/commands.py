"""The shell commands that hosts run, and how to tell their entries from a user's.

They hold no path of this machine, so they can be committed. `posix` and `powershell` never change, since an
edit costs a hook its trust under Codex. They exit 0 whatever happens, even after kload is gone.
"""

from __future__ import annotations

import functools
import json
import os
import re
import sys
from typing import Any

from kload import registry
from kload.hosts.wiring import Edit, JsonEntries, Member, wiring_of

# `kload install` puts a launcher here, so that hooks work where kload's own folder is not on PATH.
LAUNCHER_DIR = ".local/share/kload/bin"
_ON_PATH = f'PATH="$HOME/{LAUNCHER_DIR}:$PATH"'
IS_INSTALLED = f'{{ [ -x "$HOME/{LAUNCHER_DIR}/kload-hook" ] || command -v kload-hook >/dev/null; }}'

# A server has one command for all systems, so a project's needs kload on PATH.
_MCP_ANYWHERE = ("kload", "mcp")
_MCP_POSIX = ("sh", "-c", f"{_ON_PATH} exec kload mcp")

NOTHING = "exit 0"  # in any shell

NOT_INSTALLED = (
    "This project loads its rules with kload, which is not installed: "
    "run pipx install . in a clone of kload, then kload install."
)

MENTION = re.compile(r"(?<![\w.-])kload-hook(?![\w.-])")

_CALL = re.compile(r"kload-hook [a-z]+(?: --chores| --(?:slot|event) \w+)*")
_COMMAND_KEYS = {"command", "commandWindows", "bash", "powershell", "linux", "osx", "windows"}
_HOOK_KEYS = _COMMAND_KEYS | {"type", "name", "matcher", "timeout", "timeoutSec", "additionalContextLimit"}
_GROUP_KEYS = {"hooks", "matcher"}


def posix(arguments: str, *, absent: str = "") -> str:
    """Runs `kload-hook ARGUMENTS`. Where there is none, it prints `absent`, which holds no single quote."""
    run = f"kload-hook {arguments} 2>/dev/null"
    if absent:
        return (
            f"{_ON_PATH}; if command -v kload-hook >/dev/null; then {run}; else echo '{absent}'; fi; exit 0"
        )
    return f"{_ON_PATH} {run} || true"


def powershell(arguments: str) -> str:
    folder = LAUNCHER_DIR.replace("/", "\\")
    return f'$env:PATH = "$HOME\\{folder};$env:PATH"; try {{ kload-hook {arguments} }} catch {{}}; exit 0'


def any_shell(arguments: str, in_sh: str = "", *, powershell_if: str = "") -> str:
    """One line for a host that has one field for all systems. `in_sh` replaces `posix(arguments)`.

    To sh, `:` does nothing, and all after `exit 0` is a comment. To PowerShell, all from `<#` to `#>` is a
    comment, and the trap silences commands that are not found, `:` among them. To cmd, the line is a label.
    Variables have braces and a colon, or Grok would refuse the line for naming one that is not set.
    """
    folder = LAUNCHER_DIR.replace("/", "\\")
    run = f'${{env:PATH}} = "${{global:HOME}}\\{folder};${{env:PATH}}"; kload-hook {arguments}'
    if powershell_if:
        run = f"if ({powershell_if}) {{ {run} }}"
    in_sh = (in_sh or posix(arguments)).removesuffix("; exit 0")
    return f": kload-hook {arguments} \\'' <#'; {in_sh}; exit 0 #>; trap {{ continue }}; {run}; exit 0"


def mcp_commands(path: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The command for an entry in this file, and the other one that an install may have written."""
    is_users = path.startswith("{") or os.path.isabs(path)
    if is_users and sys.platform != "win32":
        return _MCP_POSIX, _MCP_ANYWHERE
    return _MCP_ANYWHERE, _MCP_POSIX


def mcp_server(path: str, section: str, **more: str) -> list[Edit]:
    value, other = ({**more, "command": line[0], "args": list(line[1:])} for line in mcp_commands(path))
    return [Member(path, (section, "kload"), value, earlier=(other,))]


def session_start(cwd: str, **more: str) -> str:
    """A payload for a probe, in the shape that several hosts took from Claude Code."""
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "doctor", "cwd": cwd}
    return json.dumps(payload | more)


def is_ours(item: Any) -> bool:
    """A hook that runs our command and nothing else, or a group of only such hooks, with no key added.

    A user's own entry may name `kload-hook` too.
    """
    if not isinstance(item, dict):
        return False
    hooks = item.get("hooks")
    if isinstance(hooks, list):
        if not hooks or not item.keys() <= _GROUP_KEYS:
            return False
        return all(is_ours(hook) for hook in hooks)
    lines = [item[key] for key in _COMMAND_KEYS & item.keys() if item[key] != NOTHING]
    if not lines or not item.keys() <= _HOOK_KEYS:
        return False
    return all(_is_our_command(line) for line in lines)


def for_powershell(command: str) -> str:
    """The call that one of our commands makes, in PowerShell's form."""
    return powershell(_CALL.findall(command)[-1].removeprefix("kload-hook "))


def _is_our_command(line: Any) -> bool:
    return isinstance(line, str) and "kload-hook" in line and _without_arguments(line) in _our_commands()


def _without_arguments(line: str) -> str:
    return _CALL.sub("kload-hook host", line)


@functools.cache
def _our_commands() -> set[str]:
    # A project's entries may have been written on another system, so both shells' forms count.
    lines = ["kload-hook host", posix("host"), powershell("host")]
    for host in registry.NAMES:
        wiring = wiring_of(host)
        lines += wiring.earlier_commands
        for edit in (*wiring.hooks("user"), *wiring.hooks("project")):
            if isinstance(edit, JsonEntries):
                for items in edit.arrays.values():
                    lines += _commands_in(items)
    return {_without_arguments(line) for line in lines}


def _commands_in(items: list[dict[str, Any]]) -> list[str]:
    lines = []
    for item in items:
        for key in _COMMAND_KEYS & item.keys():
            lines.append(item[key])
        lines += _commands_in(item.get("hooks", []))
    return lines
