"""Whether a shell command does nothing but read, list and search files. What is in doubt does more."""

from __future__ import annotations

import os

from kload.formats import shellwords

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


def only_reads(script: str) -> bool:
    if len(script) > _LONGEST or not _is_literal(script):
        return False
    return all(_reads(*command.words) for command in shellwords.commands(script) if command.words)


def _reads(program: str, *arguments: str) -> bool:
    if program in _HARMLESS_WITHOUT:
        return not any(f"{word}=".startswith(_HARMLESS_WITHOUT[program]) for word in arguments)
    if program in ("sort", "uniq"):  # in a pipe only, since each can be given a file to write
        return all(word[:1] == "-" and word[1:2] != "-" and set(word) <= _FILTER_FLAGS for word in arguments)
    if program == "sed":
        words = [word for word in arguments if word != "-n"]
        return bool(words) and set(words[0]) <= _LINE_RANGES and not any(w[:1] == "-" for w in words)
    return program.lower() in _HARMLESS


def _is_literal(script: str) -> bool:
    """No substitution, grouping or redirection, so that the words we see are all that runs."""
    quote, escaped = "", False
    for at, character in enumerate(script):
        if escaped:
            escaped = False
            if character == "\n":
                return False
        elif quote == "'":
            quote = "" if character == quote else quote
        elif character == "\\" and os.name == "posix":
            escaped = True
        elif character == "`" or (character == "$" and not (quote and script[at + 1 : at + 2] in '"|)')):
            return False
        elif quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character in "(){}<#" or (character == ">" and not _discards(script, at)):
            return False
    return not quote


def _discards(script: str, at: int) -> bool:
    ends = (at + len(each) for each in _DISCARDS if script.startswith(each, at))
    return any(script[end : end + 1] in " \n;|&" for end in ends)
