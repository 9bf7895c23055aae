"""Knowledge that is in the repository, but did not make it into this checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload.check.pages import TOOL_FOLDERS
from kload.check.repository import Repository
from kload.model import Problem
from kload.store import files
from kload.store.places import is_inside

_SUBMODULE = re.compile(r"^[ \t]*path[ \t]*=[ \t]*\"?(.+?)\"?[ \t\r]*$", re.MULTILINE)
_LINK_TEXT = re.compile(r"[^\s@#\0][^\n\0]{0,300}")  # git writes the target, with no line end
_SHELVES = ("agents", "skills", "knowledge", "rules", "commands", "instructions")


def problems(repository: Repository) -> Iterator[Problem]:
    yield from _empty_submodules(repository)
    texts = {page.path: page.text for page in repository.pages}
    for name in repository.files:
        names = name.split("/")
        in_place_of_a_folder = names[-1] in TOOL_FOLDERS or (
            not set(names).isdisjoint(TOOL_FOLDERS) and not set(names[-2:]).isdisjoint(_SHELVES)
        )
        if not in_place_of_a_folder or (path := repository.path(name)) in texts:
            continue
        if os.path.islink(path) and not os.path.exists(path):
            yield from _dangling(name, repository)
        else:
            texts[path] = _text(path, repository)
    for path, text in texts.items():
        if _LINK_TEXT.fullmatch(text) and text.strip(".") and not os.path.isabs(text):
            target = os.path.normpath(os.path.join(os.path.dirname(path), text))
            if is_inside(target, repository.root) and os.path.exists(target) and target != path:
                yield Problem(
                    path, 1, "symlink-as-text", f"holds only the path {text}, which is all that a model gets"
                )


def _dangling(name: str, repository: Repository) -> Iterator[Problem]:
    """A link to a skill's folder, say. One to what is installed or built is whole in a working checkout."""
    path = repository.path(name)
    target = os.path.realpath(path)
    if is_inside(target, repository.root) and not repository.gitignore.covers(
        f"{repository.project.shown(target)}/x"
    ):
        yield Problem(path, 1, "unreadable", f"broken symlink -> {os.readlink(path)}")


def _empty_submodules(repository: Repository) -> Iterator[Problem]:
    """Only those that agents draw on."""
    listing = repository.path(".gitmodules")
    text = _text(listing, repository, 1 << 20)
    roots = [r for view in repository.views for kind in _SHELVES[:3] for r in view.roots(kind)]
    roots += [repository.project.vault_dir, *map(repository.path, TOOL_FOLDERS)]
    links = [os.path.join(root, name) for root in roots if repository.holds(root) for name in _entries(root)]
    reached = [os.path.realpath(link) for link in links if os.path.islink(link)]
    reached += [document.real for _, document in repository.every_document() if document.real]
    for match in _SUBMODULE.finditer(text):
        folder = repository.path(match[1])
        if (
            not is_inside(folder, repository.root)
            or not os.path.isdir(folder)
            or set(_entries(folder)) - {".git"}
        ):
            continue
        if any(is_inside(folder, root) for root in roots) or any(is_inside(path, folder) for path in reached):
            line = text.count("\n", 0, match.start()) + 1
            yield Problem(
                listing, line, "empty-submodule", f"{match[1]} is empty, so its files reach no agent"
            )


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _text(path: str, repository: Repository, limit: int = 400) -> str:
    try:
        return "" if repository.project.refusal(path) else files.read_text(path, limit)
    except OSError:
        return ""
