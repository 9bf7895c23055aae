"""Refusing the calls that a translated agent may not make, since Codex has no tool lists.

Codex skips an agent's file for a key that it does not know, so a comment there says what is denied. What the
original has come to deny since is refused too.
"""

from __future__ import annotations

import os

from kload.formats import shellwords
from kload.hosts import jsonlines
from kload.hosts.codex import agent_files, tool_lists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts.codex.tool_lists import Act
    from kload.model import Profile

COMMENT = "# kload denies: "
_HEAD_BYTES = 2_000
_WORDS: dict[Act, str] = {
    "edit": "change files",
    "run": (
        "run programs. It may read with plain cat, head, sed -n, ls, find, grep and rg, and pipes of those"
    ),
    "spawn": "start subagents",
    "mcp": "call MCP tools",
}

_LONGEST = 10_000
_HARMLESS = {"cat", "head", "tail", "nl", "wc", "cut", "tr", "grep", "egrep", "fgrep", "diff", "cmp", "ls"}
_HARMLESS |= {"stat", "pwd", "cd", "basename", "dirname", "realpath", "readlink", "echo", "true"}
_HARMLESS |= {"get-content", "get-childitem", "select-string", "select-object"}
# How the options start with which these write a file, set a variable or run a program.
_HARMLESS_WITHOUT = {
    "rg": ("--pre=", "--hostname-bin"),
    "find": ("-exec", "-ok", "-delete", "-fprint", "-fls"),
    "printf": ("-v",),
}
_FILTER_FLAGS = set("-0123456789,:cdfhiknrtuV")
_LINE_RANGES = set("0123456789,+$;pq ")
_DISCARDS = (">/dev/null", "> /dev/null", ">&1", ">&2")


def refusal(agent: str, tool: str, command: str, cwd: str, profile: Profile) -> str:
    act = _act(tool)
    if act is None or act not in _denied(agent, cwd, profile):
        return ""
    if act == "run" and only_reads(command):
        return ""
    return f"kload: the tool list of agent {agent} does not let it {_WORDS[act]}."


def _act(tool: str) -> Act | None:
    if tool.startswith("mcp__") or "_mcp_resource" in tool:
        return "mcp"
    if tool.endswith("spawn_agent"):
        return "spawn"
    if tool == "apply_patch":
        return "edit"
    if tool == "Bash":
        return "run"
    return None


def _denied(agent: str, cwd: str, profile: Profile) -> list[str]:
    path = agent_files.nearest(agent, cwd)
    start = jsonlines.head(path, _HEAD_BYTES) if path else b""
    denied: list[str] = []
    for line in start.decode("utf-8", "replace").splitlines():
        if line.startswith(COMMENT):
            denied = line.removeprefix(COMMENT).split()
            break
    if start.startswith(agent_files.HEADER):
        denied += tool_lists.denied_by_original(agent, cwd, profile)
    return denied


def only_reads(script: str) -> bool:
    """Whether a shell command does nothing but read, list and search files. What is in doubt does more."""
    if len(script) > _LONGEST or not _is_literal(script):
        return False
    commands = shellwords.commands(script, shellwords.SYSTEM_SHELL)
    return all(_reads(*command.words) for command in commands if command.words)


def _reads(program: str, *arguments: str) -> bool:
    if program in _HARMLESS_WITHOUT:
        return not any(f"{word}=".startswith(_HARMLESS_WITHOUT[program]) for word in arguments)
    if program in ("sort", "uniq"):  # in a pipe only, since each can be given a file to write
        return all(_is_filter_flag(word) for word in arguments)
    if program == "sed":
        words = [word for word in arguments if word != "-n"]
        if not words or any(word.startswith("-") for word in words):
            return False
        return set(words[0]) <= _LINE_RANGES
    return program.lower() in _HARMLESS


def _is_filter_flag(word: str) -> bool:
    return word.startswith("-") and not word.startswith("--") and set(word) <= _FILTER_FLAGS


def _is_literal(script: str) -> bool:
    """No substitution, grouping or redirection, so that the words we see are all that runs."""
    quote = ""
    escaped = False
    for at, character in enumerate(script):
        if escaped:
            escaped = False
            if character == "\n":
                return False
        elif quote and character == quote:
            quote = ""
        elif quote == "'":
            continue
        elif character == "\\" and os.name == "posix":
            escaped = True
        elif character == "`":
            return False
        elif character == "$":
            is_regex_anchor = quote and script[at + 1 : at + 2] in '"|)'
            if not is_regex_anchor:
                return False
        elif quote:
            continue
        elif character in "'\"":
            quote = character
        elif character in "(){}<#" or (character == ">" and not _discards_output(script, at)):
            return False
    return not quote


def _discards_output(script: str, at: int) -> bool:
    for redirection in _DISCARDS:
        end = at + len(redirection)
        if script.startswith(redirection, at) and script[end : end + 1] in " \n;|&":
            return True
    return False
