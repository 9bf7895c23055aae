"""The project's files that a note cites, and which of them are gone."""

from __future__ import annotations

import os

from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kload.vault.location import Vault

_MAX_CITATIONS = 200
_NOT_IN_PATHS = frozenset("*?{}<>$%|=@:,;…\0")
_PLACEHOLDERS = ("path/to", "...", "foo", "your", "example")


class Citation:
    """`path` is where it was found; for one that is gone, where it would be in the project."""

    __slots__ = ("text", "line", "path", "is_gone")

    def __init__(self, text: str, line: int, path: str, is_gone: bool) -> None:
        self.text = text
        self.line = line
        self.path = path
        self.is_gone = is_gone


def of(vault: Vault, note: str, text: str) -> list[Citation]:
    """A word that only may be a path, such as `and/or`, counts only where its first folder exists."""
    root = vault.project.root
    starts = list(dict.fromkeys([vault.base, root, os.path.dirname(note), vault.folder]))
    is_ours = is_inside(note, root)  # a personal vault also speaks of other projects
    found: dict[str, Citation] = {}
    for number, (word, line, is_plain) in enumerate(_candidates(text)):
        if number > _MAX_CITATIONS:
            break
        places = [os.path.normpath(os.path.join(start, word)) for start in starts]
        places = [p for p in places if is_inside(p, root) or is_inside(p, vault.folder)]
        if word in found or not places:
            continue
        there = next((place for place in places if os.path.lexists(place)), "")
        first = word.partition("/")[0]
        if there or (is_plain and is_ours) or any(os.path.isdir(os.path.join(s, first)) for s in starts):
            found[word] = Citation(word, line, there or places[0], not there)
    return list(found.values())


def gone(vault: Vault, note: str, text: str) -> list[Citation]:
    return [citation for citation in of(vault, note, text) if citation.is_gone]


def _candidates(text: str) -> Iterator[tuple[str, int, bool]]:
    """Each path-like word with its line, and whether it can hardly be anything but a citation."""
    in_example = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith(("```", "~~~")):
            in_example = not in_example
        elif "/" in line or "`" in line or "](" in line or "\\" in line:
            for raw, kind in _spans(line):
                word = _cleaned(raw)
                stem, dot, ending = word.rpartition("/")[2].rpartition(".")
                is_file = bool(
                    dot and stem and ending.isalnum() and ending[0].isalpha() and len(ending) <= 10
                )
                if word and (is_file or (kind and "/" in word)) and (kind or "/" in word):
                    yield word, number, is_file and not in_example and (kind == "link" or _has_folder(word))


def _spans(line: str) -> Iterator[tuple[str, str]]:
    for index, piece in enumerate(line.split("`")):
        if index % 2:
            yield from ((word, "code") for word in piece.split())
            continue
        prose, *links = piece.split("](")
        for link in links:
            target, _, rest = link.partition(")")
            yield target.partition(' "')[0].strip("<> ").replace("%20", " "), "link"
            prose += " " + rest
        yield from ((word, "") for word in prose.split())


def _cleaned(word: str) -> str:
    """Without the punctuation around it, a line number or an anchor; empty if it is no relative path."""
    if "://" in word or word.startswith("mailto:"):
        return ""
    word = word.lstrip("([\"'“‘").rstrip(".,;:!?)]\"'”’").replace("\\", "/")
    if word.startswith("**") and word.endswith("**"):
        word = word[2:-2]
    word = word.partition("#")[0].partition(":")[0].removeprefix("./")
    is_odd = word.startswith(("/", "~", "-")) or len(word) > 300 or not _NOT_IN_PATHS.isdisjoint(word)
    return "" if is_odd or any(f"/{mark}/" in f"/{word}" for mark in _PLACEHOLDERS) else word


def _has_folder(word: str) -> bool:
    """Not so `example.com/a.html` or `Node.js/Express.js`."""
    first, slash, _ = word.partition("/")
    return (
        bool(slash) and "." not in first.lstrip(".") and word.isascii() and not word.lower().endswith(".net")
    )
