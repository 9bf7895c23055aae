"""Cutting a shell script into its simple commands, well enough to see their paths. Nothing is run."""

from __future__ import annotations

import os

_MAX_STEPS = 50_000  # characters outside quotes and here-documents; the rest of a longer script is not read
_ESCAPE = "\\" if os.name == "posix" else "`"
_SEPARATORS = ";&|\n()`"


class SimpleCommand:
    __slots__ = ("words", "inputs", "outputs", "document", "depth")

    def __init__(self, depth: int) -> None:
        self.words: list[str] = []
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.document = ""  # its here-document
        self.depth = depth  # of subshells, whose `cd` does not outlast them


def commands(script: str) -> list[SimpleCommand]:
    return _Scanner(script).scan()


class _Scanner:
    __slots__ = ("script", "at", "found", "word", "redirect", "awaited")

    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0
        self.found = [SimpleCommand(0)]
        self.word: str | None = None
        self.redirect = ""  # the operator that the next word belongs to
        self.awaited: list[tuple[SimpleCommand, str]] = []  # here-documents that start at the next line

    def scan(self) -> list[SimpleCommand]:
        for _ in range(_MAX_STEPS):
            if self.at >= len(self.script):
                self._end_word()
                break
            self._step(self.script[self.at])
        return self.found

    def _step(self, character: str) -> None:
        self.at += 1
        if character in "'\"":
            self._quoted(character)
        elif character == _ESCAPE:
            if (escaped := self.script[self.at : self.at + 1]) != "\n":
                self.word = (self.word or "") + escaped
            self.at += 1
        elif character == "#" and self.word is None:
            self.at = self._find("\n")
        elif character in "<>":
            self._operator(character)
        elif character in _SEPARATORS:
            self._end_command(character)
        elif character in " \t\r":
            self._end_word()
        else:
            self.word = (self.word or "") + character

    def _find(self, text: str) -> int:
        position = self.script.find(text, self.at)
        return len(self.script) if position < 0 else position

    def _quoted(self, quote: str) -> None:
        pieces = [self.word or ""]
        while self.at <= len(self.script):
            end = self._find(quote)
            piece, self.at = self.script[self.at : end], end + 1
            if quote == "'" or (len(piece) - len(piece.rstrip(_ESCAPE))) % 2 == 0:
                pieces.append(piece)
                break
            pieces.append(piece[:-1] + quote)
        self.word = "".join(pieces)

    def _operator(self, operator: str) -> None:
        if self.word and self.word.isdigit():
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
        command = self.found[-1]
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
        depth = self.found[-1].depth + (separator == "(") - (separator == ")")
        self.found.append(SimpleCommand(max(depth, 0)))

    def _document(self, delimiter: str) -> str:
        start = self.at
        while self.at < len(self.script):
            line_start, line_end = self.at, self._find("\n")
            self.at = line_end + 1
            if self.script[line_start:line_end].strip() == delimiter:
                return self.script[start:line_start]
        return self.script[start:]
