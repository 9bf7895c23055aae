"""`@PATH` in an instruction file, as each tool reads it. `re` is too slow to import."""

from __future__ import annotations

import os

from kload.formats import claude_imports
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.model import ImportStyle

DEPTHS: dict[ImportStyle, int] = {"claude": 4, "gemini": 5, "copilot": 8}
_MOST_IMPORTS = 200  # of one file, with those of its imports
_MOST_SIGNS = 2_000  # that are looked at in one text
_MAX_PATH = 1_000
_LONGEST_FENCE = 20
_CLOSING = ".,;:!?)]}"


class Import(Record):
    path: str
    importer: str


def followed(path: str, style: ImportStyle, read: Callable[[str], str]) -> list[Import]:
    """The existing files that `path` leads to, depth first and each once.

    `read` gives a file's text, or nothing where its imports are not to be followed.
    """
    found: list[Import] = []
    depths = {os.path.realpath(path): 0}  # at which each file was met

    def follow(importer: str, depth: int) -> None:
        follows_link = style == "claude" or (style == "copilot" and depth > 1)
        folder = os.path.dirname(os.path.realpath(importer) if follows_link else importer)
        for name in named_in(read(importer), style):
            target = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
            if len(found) >= _MOST_IMPORTS or not os.path.isfile(target):
                continue
            real = os.path.realpath(target)
            if real not in depths:
                found.append(Import(target, importer))
            elif style != "gemini" or depths[real] <= depth:
                continue  # Gemini reads a file at every mention, so a shallower one may lead further
            depths[real] = depth
            if depth < DEPTHS[style]:
                follow(target, depth + 1)

    follow(path, 1)
    return found


def named_in(text: str, style: ImportStyle) -> list[str]:
    """As they are spelled, whether or not they mean a file."""
    if "@" not in text:
        return []
    if style == "claude":
        names = claude_imports.named_in(text)
    elif style == "gemini":
        names = _as_gemini_reads(text)
    else:
        names = _as_copilot_reads(text)
    return [name for name in dict.fromkeys(names) if name and "\0" not in name]


def _as_gemini_reads(text: str) -> list[str]:
    """It knows code by backticks alone, and takes punctuation for a part of the path."""
    for space in "\t\r\n":
        text = text.replace(space, " ")
    names = []
    for piece in f" {_without_paired_backticks(text)}".split(" @")[1:_MOST_SIGNS]:
        if piece.startswith((".", "/")) or _starts_with_letter(piece):
            names.append(piece[:_MAX_PATH].partition(" ")[0])
    return names


def _without_paired_backticks(text: str) -> str:
    """A run opens code with as many of its backticks as are found again, even within the run itself."""
    pieces: list[str] = []
    at = 0
    while text.find("`", at) >= 0:
        start = text.find("`", at)
        run = text[start : start + _LONGEST_FENCE]
        run = run.removesuffix(run.lstrip("`"))
        while run and text.find(run, start + len(run)) < 0:
            run = run[1:]
        if not run:
            break
        pieces.append(text[at:start] + "`")
        at = text.find(run, start + len(run)) + len(run)
    return "".join(pieces) + text[at:]


def _as_copilot_reads(text: str) -> list[str]:
    names = []
    for line in _outside_fences(text):
        for before, word in _signs(_outside_spans_of_line(line)):
            if before and before.isascii() and (before.isalnum() or before in "_.+-%"):
                continue
            for end in "<>\"'":
                word = word.partition(end)[0]
            name = word.rstrip(_CLOSING)
            if ("." in name or "/" in name) and not name.startswith(("~", "/")) and name[-1] != "/":
                names.append(name)
    return names


def _outside_spans_of_line(line: str) -> str:
    """A run of backticks hides all up to the next run of just that length, or else to the line's end."""
    first, *pieces = line.split("`")
    kept = [first]
    opening = run = 0
    for piece in pieces:
        run += 1
        if piece:
            if run == opening:
                kept.append(piece)
            opening = 0 if run == opening else opening or run
            run = 0
    return " ".join(kept)


def _starts_with_letter(name: str) -> bool:
    return name[:1].isascii() and name[:1].isalpha()


def _signs(text: str) -> list[tuple[str, str]]:
    """For each `@`: the character before it, and the word after it."""
    found: list[tuple[str, str]] = []
    at = text.find("@")
    while at >= 0 and len(found) < _MOST_SIGNS:
        rest = text[at + 1 : at + _MAX_PATH]
        if rest[:1].strip():
            found.append((text[at - 1] if at else "", rest.split(maxsplit=1)[0]))
        at = text.find("@", at + 1)
    return found


def _outside_fences(text: str) -> list[str]:
    lines: list[str] = []
    fence = ""
    for line in text.split("\n"):
        content = line.lstrip(" \t")
        if fence:
            fence = "" if content.startswith(fence) else fence
        elif content.startswith(("```", "~~~")):
            fence = content[:3]
        else:
            lines.append(line)
    return lines


def _without_code_spans(text: str) -> str:
    """A run of backticks opens one, and the next such run closes it."""
    pieces: list[str] = []
    at = 0
    while True:
        start = text.find("`", at)
        if start < 0:
            return "".join(pieces) + text[at:]
        end = start
        while text[end : end + 1] == "`":
            end += 1
        closing = text.find(text[start:end], end)
        pieces.append(text[at:start] + "`")
        at = end if closing < 0 else closing + end - start
