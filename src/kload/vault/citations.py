"""The project's files that a note cites, and which of them are gone."""

from __future__ import annotations

import os

from kload.record import Record
from kload.store import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Literal

    from kload.vault import Vault

    _Markup = Literal["code", "link", "prose"]

_MAX_CITATIONS = 200
_NOT_IN_PATHS = frozenset("*?{}<>$%|=@:,;…\0")
_PLACEHOLDERS = ("path/to", "...", "foo", "your", "example")


class Citation(Record):
    text: str
    line: int
    path: str  # where it was found; for one that is gone, where it would be in the project
    is_gone: bool


def of(vault: Vault, note: str, text: str) -> list[Citation]:
    """A word that only may be a path, such as `and/or`, counts only where its first folder exists."""
    starts = _starts(vault, note)
    is_in_project = is_inside(note, vault.project.root)  # a personal vault also speaks of other projects
    found: dict[str, Citation] = {}
    for number, (word, line, is_certain) in enumerate(_candidates(text)):
        if number > _MAX_CITATIONS:
            break
        places = _places(vault, word, starts)
        if word in found or not places:
            continue
        existing = [place for place in places if os.path.lexists(place)]
        if existing:
            found[word] = Citation(word, line, existing[0], is_gone=False)
        elif (is_certain and is_in_project) or _first_folder_exists(word, starts):
            found[word] = Citation(word, line, places[0], is_gone=True)
    return list(found.values())


def gone(vault: Vault, note: str, text: str) -> list[Citation]:
    return [citation for citation in of(vault, note, text) if citation.is_gone]


def possible_paths(vault: Vault, note: str, text: str) -> set[str]:
    """Every path that `of` could give, whichever files exist."""
    starts = _starts(vault, note)
    found = set()
    for number, (word, _, _) in enumerate(_candidates(text)):
        if number > _MAX_CITATIONS:
            break
        found.update(_places(vault, word, starts))
    return found


def _starts(vault: Vault, note: str) -> list[str]:
    """The folders from which a relative path may be meant."""
    return list(dict.fromkeys([vault.base, vault.project.root, os.path.dirname(note), vault.folder]))


def _places(vault: Vault, word: str, starts: list[str]) -> list[str]:
    """What the word may mean, within the project and the vault."""
    places = []
    for start in starts:
        place = os.path.normpath(os.path.join(start, word))
        if is_inside(place, vault.project.root) or is_inside(place, vault.folder):
            places.append(place)
    return places


def _first_folder_exists(word: str, starts: list[str]) -> bool:
    first = word.partition("/")[0]
    return any(os.path.isdir(os.path.join(start, first)) for start in starts)


def _candidates(text: str) -> Iterator[tuple[str, int, bool]]:
    """Each path-like word with its line, and whether it can hardly be anything but a citation."""
    in_example = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith(("```", "~~~")):
            in_example = not in_example
            continue
        if not ("/" in line or "`" in line or "](" in line or "\\" in line):
            continue
        for raw, markup in _words(line):
            word = _cleaned(raw)
            is_file = _has_extension(word)
            is_path = is_file or "/" in word
            if markup == "prose":  # where one sign of a path is not enough
                is_path = is_file and "/" in word
            if is_path:
                is_certain = is_file and not in_example and (markup == "link" or _has_folder(word))
                yield word, number, is_certain


def _words(line: str) -> Iterator[tuple[str, _Markup]]:
    for index, piece in enumerate(line.split("`")):
        if index % 2:
            for word in piece.split():
                yield word, "code"
            continue
        prose, *links = piece.split("](")
        for link in links:
            target, _, rest = link.partition(")")
            without_title = target.partition(' "')[0]
            yield without_title.strip("<> ").replace("%20", " "), "link"
            prose += " " + rest
        for word in prose.split():
            yield word, "prose"


def _cleaned(word: str) -> str:
    """Without the punctuation around it, a line number or an anchor; empty if it is no relative path."""
    if "://" in word or word.startswith("mailto:"):
        return ""
    word = word.lstrip("([\"'“‘").rstrip(".,;:!?)]\"'”’").replace("\\", "/")
    if word.startswith("**") and word.endswith("**"):
        word = word[2:-2]
    word = word.partition("#")[0].partition(":")[0].removeprefix("./")
    if word.startswith(("/", "~", "-")) or len(word) > 300 or not _NOT_IN_PATHS.isdisjoint(word):
        return ""
    for placeholder in _PLACEHOLDERS:
        if f"/{placeholder}/" in f"/{word}":
            return ""
    return word


def _has_extension(word: str) -> bool:
    name = word.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    return bool(stem) and extension.isalnum() and extension[0].isalpha() and len(extension) <= 10


def _has_folder(word: str) -> bool:
    """Not so `example.com/a.html` or `Node.js/Express.js`."""
    first, slash, _ = word.partition("/")
    if not slash or "." in first.lstrip("."):
        return False
    return word.isascii() and not word.lower().endswith(".net")
