"""Cutting a shell script into its simple commands, well enough to see their words. Nothing is run."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Shell = Literal["sh", "powershell"]

SYSTEM_SHELL: Shell = "sh" if os.name == "posix" else "powershell"  # for a tool that does not name its own
_MAX_READ = 50_000  # characters outside quotes and here-documents; the rest of a longer script is not read
_MAX_NESTING = 20  # of substitutions
_ESCAPES = {"sh": "\\", "powershell": "`"}
_SEPARATORS = ";&|\n()"
# Tables that turn each character with a meaning into a zero byte, which `find` then reaches at C's speed.
_SPECIAL = bytes.maketrans(b"\0;&|\n()<>#$'\"\\`", b"?" + bytes(14))
_SPECIAL_IN_QUOTES = bytes.maketrans(b'\0$"\\`', b"?" + bytes(4))


class SimpleCommand:
    __slots__ = ("words", "inputs", "outputs", "document", "depth", "in_background")

    def __init__(self, depth: int) -> None:
        self.words: list[str] = []
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.document = ""  # its here-document
        self.depth = depth  # of subshells, whose `cd` does not outlast them
        self.in_background = False


def commands(script: str, shell: Shell = "sh") -> list[SimpleCommand]:
    """In the order in which they run: those of a `$(...)` before the one that has it, as typed, in a word."""
    scanner = _Scanner(script, _ESCAPES[shell], 0, 0, _MAX_READ)
    scanner.scan()
    is_waited_for = False
    for command in reversed(scanner.found):
        is_waited_for = is_waited_for or command.words[:1] == ["wait"]
        command.in_background = command.in_background and not is_waited_for
    return scanner.found


class _Scanner:
    def __init__(self, script: str, escape: str, depth: int, nesting: int, allowance: int) -> None:
        self.script = script
        self.escape = escape
        one_byte_each = script.encode("ascii", "replace")
        self.special = one_byte_each.translate(_SPECIAL)
        self.special_in_quotes = one_byte_each.translate(_SPECIAL_IN_QUOTES)
        self.at = 0
        self.nesting = nesting
        self.allowance = allowance  # what is left of _MAX_READ
        self.found: list[SimpleCommand] = []
        self.command = SimpleCommand(depth)
        self.word: str | None = None
        self.redirect = ""  # the operator that the next word belongs to
        self.awaited: list[tuple[SimpleCommand, str]] = []  # here-documents that start at the next line
        self.chain_starts = {
            depth: 0
        }  # by depth: where in `found` the commands that one `&` would cover begin

    def scan(self, in_substitution: bool = False) -> None:
        """To the end of the script, or past the parenthesis that closes the substitution."""
        depth = self.command.depth
        while self.at < len(self.script) and self.allowance > 0:
            end = self.special.find(0, self.at)
            end = min(len(self.script) if end < 0 else end, self.at + self.allowance)
            self.allowance -= end - self.at + 1
            if end > self.at:
                self._plain(self.script[self.at : end])
            character, self.at = self.script[end : end + 1], end + 1
            if self.allowance < 0:
                self.word = None  # it was cut short
            elif character == ")" and self.command.depth == depth:
                if in_substitution:
                    break
                self.command, self.word = SimpleCommand(depth), None  # a pattern of `case`
            elif character:
                self._step(character)
        self._end_command("")

    def _plain(self, text: str) -> None:
        first, *others = text.replace("\t", " ").replace("\r", " ").split(" ")
        if first:
            self._add(first)
        for word in others:
            self._end_word()
            self.word = word or None

    def _add(self, text: str) -> None:
        self.word = (self.word or "") + text

    def _step(self, character: str) -> None:
        following = self.script[self.at : self.at + 1]
        if character == "'":
            self._add(self._up_to("'"))
        elif character == '"':
            self._add(self._double_quoted())
        elif character == self.escape:
            self.at += 2 if self.script.startswith("\r\n", self.at) else 1
            if following not in "\r\n":
                self._add(following)
        elif character == "$" and following == "'":
            self._add(self._escaped_quoted())
        elif character in "$`":
            self._add(self._expansion(character))
        elif character == "#" and self.word is None:
            self.at = self._find("\n")
        elif character in "<>" and following == "(":
            self._substitution()
            self._add("/dev/fd/63")  # as the shell passes it on
        elif character in "<>" or character + following == "&>":
            self._operator(character)
        elif character == "(" and (self.word or "").endswith("="):
            self._add(f"({self._up_to(')')})")  # an array
        elif character in _SEPARATORS:
            self._end_command(character)
        else:
            self._add(character)

    def _find(self, text: str) -> int:
        position = self.script.find(text, self.at)
        return len(self.script) if position < 0 else position

    def _up_to(self, closing: str) -> str:
        start, end = self.at, self._find(closing)
        self.at = end + len(closing)
        return self.script[start:end]

    def _double_quoted(self) -> str:
        pieces = []
        while True:
            end = self.special_in_quotes.find(0, self.at)
            end = len(self.script) if end < 0 else end
            pieces.append(self.script[self.at : end])
            character, following = self.script[end : end + 1], self.script[end + 1 : end + 2]
            self.at = end + 1
            if character in ('"', ""):
                return "".join(pieces)
            if character == self.escape and following in ('"', "$", "`", "\n", self.escape):
                pieces.append(following.strip())
                self.at += 1
            elif character in "$`" and character != self.escape and character + following != "${":
                pieces.append(self._expansion(character))
            else:
                pieces.append(character)

    def _escaped_quoted(self) -> str:
        """`$'...'`, in which a quote can be escaped. Other escapes stay as typed."""
        self.at += 1
        pieces = [self._up_to("'")]
        while (len(pieces[-1]) - len(pieces[-1].rstrip("\\"))) % 2:
            pieces[-1] = pieces[-1][:-1]
            pieces.append(self._up_to("'"))
        return "'".join(pieces)

    def _expansion(self, character: str) -> str:
        """What a `$` or a backtick begins, as typed. Its commands are found on the way."""
        start = self.at - 1
        if character == "`":
            self._backticks(self._up_to("`"))
        elif self.script.startswith("((", self.at):
            self._arithmetic()
        elif self.script.startswith("(", self.at):
            self._substitution()
        elif self.script.startswith("{", self.at):
            self._up_to("}")
        return self.script[start : self.at]

    def _arithmetic(self) -> None:
        unclosed = self._up_to(")").count("(") - 1
        while unclosed > 0 and self.at < len(self.script):
            unclosed += self._up_to(")").count("(") - 1

    def _backticks(self, script: str) -> None:
        if self.nesting < _MAX_NESTING and self.allowance > 0:
            inner = _Scanner(
                script, self.escape, self.command.depth + 1, self.nesting + 1, self.allowance - 1
            )
            inner.scan()
            self.found += [SimpleCommand(self.command.depth), *inner.found]
            self.allowance = inner.allowance

    def _substitution(self) -> None:
        if self.nesting >= _MAX_NESTING or self.allowance <= 0:
            return
        outer = self.command, self.word, self.redirect, self.awaited
        self.found.append(SimpleCommand(self.command.depth))  # parts this subshell from the one before
        self.command = SimpleCommand(self.command.depth + 1)
        self.word, self.redirect, self.awaited = None, "", []
        self.at += 1
        self.nesting += 1
        self.scan(in_substitution=True)
        self.nesting -= 1
        self.command, self.word, self.redirect, self.awaited = outer

    def _operator(self, operator: str) -> None:
        if self.word and self.word.isdigit() and operator != "&":
            self.word = None  # a descriptor, as in 2>log
        self._end_word()
        while len(operator) < 3 and self.script.startswith(("<", ">", "&", "|"), self.at):
            operator += self.script[self.at]
            self.at += 1
        if operator == "<<" and self.script.startswith("-", self.at):
            self.at += 1
        self.redirect = operator

    def _end_word(self) -> None:
        if self.word is None:
            return
        command = self.command
        if not self.redirect:
            command.words.append(self.word)
        elif self.redirect == "<<":
            self.awaited.append((command, self.word))
        elif self.redirect == "<<<":
            command.document = self.word
        elif not self.redirect.endswith("&"):
            (command.outputs if ">" in self.redirect else command.inputs).append(self.word)
        self.word, self.redirect = None, ""

    def _end_command(self, separator: str) -> None:
        self._end_word()
        self.redirect = ""
        if separator == "\n":
            for command, delimiter in self.awaited:
                command.document = self._document(delimiter)
            self.awaited = []
        self.found.append(self.command)
        depth = self.command.depth + (separator == "(") - (separator == ")")
        before, after = self.script[self.at - 2 : self.at - 1], self.script[self.at : self.at + 1]
        is_ampersand = separator == "&" and before not in ("&", "|") and after != "&"
        if is_ampersand:
            for command in self.found[self.chain_starts.get(depth, 0) :]:
                command.in_background = True
        if is_ampersand or separator in (";", "\n", "("):
            self.chain_starts[depth] = len(self.found)
        self.command = SimpleCommand(depth)

    def _document(self, delimiter: str) -> str:
        start = self.at
        while self.at < len(self.script):
            line_start = self.at
            line = self._up_to("\n")
            if line.strip("\t\r") == delimiter:
                return self.script[start:line_start]
            if self.nesting and line.startswith(delimiter + ")"):
                self.at = line_start + len(delimiter)
                return self.script[start:line_start]
        return self.script[start:]
