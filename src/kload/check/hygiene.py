"""Secrets, conflict markers, and characters that a model reads but a reviewer cannot see."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from kload.check.pages import Page
from kload.check.repository import Repository
from kload.formats import conflicts
from kload.model import Problem
from kload.rules import native
from kload.store import secrets
from kload.vault import session

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_SUSPECT = re.compile(f"[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff{_TAGS}{_SELECTORS}]+")
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")  # of Scotland, say
_CARRIES_TEXT = re.compile(f"[{_TAGS}\u202d\u202e]|[{_SELECTORS}]{{4}}|[\u200b-\u200d\u2060-\u2064]{{8}}")
_NEVER_NEEDED = "\u200b\u2060\u2061\u2062\u2063\u2064\ufeff"


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        for secret in secrets.scan(page.text):
            if not _is_sample(secret, page):
                yield Problem(page.path, secret.line, "secret", f"apparent secret: {secret.kind}")
        if not page.text.isascii():
            yield from _invisible(page)
        yield from _unmerged(page.path, page.text)
    if repository.vault:
        state = session.path_in(repository.vault)
        yield from _unmerged(state, native.text_of(state, repository.project, asker=state))


def _unmerged(path: str, text: str) -> Iterator[Problem]:
    line = conflicts.first_marker(text)
    if line:
        yield Problem(path, line, "conflict-marker", "a merge left its markers here, and a model reads them")


def _is_sample(secret: secrets.Secret, page: Page) -> bool:
    """Skills are full of sample code with made-up passwords. Those are short, and have no vendor's form."""
    is_weak = secret.kind == "password or key" and secret.end - secret.start < 24
    return is_weak and page.kind != "note" and secret.line in page.code_lines


def _invisible(page: Page) -> Iterator[Problem]:
    text = page.text
    found: dict[str, list[re.Match[str]]] = {}
    for run in _SUSPECT.finditer(text):
        if _FLAG.fullmatch(text, max(run.start() - 1, 0), run.end()):
            continue
        if _CARRIES_TEXT.search(run[0]):
            found.setdefault("hidden-text", []).append(run)
        elif not _has_a_purpose(run):
            found.setdefault("invisible-character", []).append(run)
    for code, (first, *others) in found.items():
        character = first[0][0]
        name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
        effect = "can hide or reorder text" if code == "hidden-text" else "is invisible"
        message = f"{name} {effect}"
        if others:
            message += f"; {len(others):,} more further down"
        yield Problem(page.path, page.line_at(first.start()), code, message)


def _has_a_purpose(run: re.Match[str]) -> bool:
    """Emoji and many scripts need joiners and direction marks, and one may keep a nested code fence open."""
    text, start, end = run.string, run.start(), run.end()
    neighbours = text[start - 1 : start] + text[end : end + 1]
    if text.startswith(("```", "~~~"), end) or neighbours == "``":
        return True
    line_start = text.rfind("\n", max(start - 200, 0), start) + 1
    nearby = text[line_start : end + 200][-400:].partition("\n")[0]
    if any(_is_of_script_with_marks(character) for character in nearby):
        return True
    return run[0][0] not in _NEVER_NEEDED and not neighbours.isascii()


def _is_of_script_with_marks(character: str) -> bool:
    is_right_to_left = unicodedata.bidirectional(character) in ("R", "AL")
    return is_right_to_left or "\u0e00" <= character <= "\u17ff"  # from Thai to Khmer
