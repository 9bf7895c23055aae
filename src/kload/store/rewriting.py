"""Changing some lines of a user's text file, so that every other byte stays."""

import os

from kload.store import files


class Lines:
    """A file's lines, each with its own ending; those of `default` where there is no file. Raises OSError."""

    def __init__(self, path: str, default: str = "") -> None:
        data = b""
        if os.path.exists(path):
            data = files.read_bytes(path)
        self._original = files.decode_file(data)
        self.lines = (self._original.text or default).splitlines(keepends=True)
        self.newline = "\r\n" if "\r\n" in self._original.text else "\n"

    def insert(self, index: int, new: list[str]) -> None:
        if index and not self.lines[index - 1].endswith(("\n", "\r")):
            self.lines[index - 1] += self.newline
        self.lines[index:index] = [line + self.newline for line in new]

    def append(self, new: list[str]) -> None:
        self.insert(len(self.lines), new)

    def encoded(self) -> bytes:
        return self._original.encode_alike("".join(self.lines))
