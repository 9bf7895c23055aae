"""Changing some lines of a user's text file, so that every other byte stays."""

from __future__ import annotations

import os

from kload.store import files

_CODECS = ("utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


class Lines:
    """A file's lines, each with its own ending; those of `default` where there is no file. Raises OSError."""

    def __init__(self, path: str, default: str = "") -> None:
        self._data = files.read_stamped(path)[0] if os.path.exists(path) else b""
        self._text = files.decode(self._data)
        self.lines = (self._text or default).splitlines(keepends=True)
        self.newline = "\r\n" if "\r\n" in self._text else "\n"

    def insert(self, index: int, new: list[str]) -> None:
        if index and not self.lines[index - 1].endswith(("\n", "\r")):
            self.lines[index - 1] += self.newline
        self.lines[index:index] = [line + self.newline for line in new]

    def append(self, new: list[str]) -> None:
        self.insert(len(self.lines), new)

    def encoded(self) -> bytes:
        """In the file's encoding; in UTF-8 where that cannot spell a new line."""
        text = "".join(self.lines)
        for codec in _CODECS:
            for mark in ("", "\ufeff"):
                try:
                    if (mark + self._text).encode(codec) == self._data:
                        return (mark + text).encode(codec)
                except UnicodeError:
                    continue
        return text.encode("utf-8", "replace")
