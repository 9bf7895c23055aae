"""Knowledge that is in the repository, but did not make it into this checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload import registry
from kload.check.pages import TOOL_FOLDERS
from kload.check.repository import Repository
from kload.hosts import generated
from kload.model import Problem
from kload.store import files, is_inside

_SUBMODULE = re.compile(r"^[ \t]*path[ \t]*=[ \t]*\"?(.+?)\"?[ \t\r]*$", re.MULTILINE)
_LINK_TEXT = re.compile(r"[^\s@#\0][^\n\0]{0,300}")  # git writes the target, with no line end
_CONTENT_FOLDERS = ("agents", "skills", "knowledge", "rules", "commands", "instructions")


def problems(repository: Repository) -> Iterator[Problem]:
    yield from _empty_submodules(repository)
    texts = {page.path: page.text for page in repository.pages}
    for name in repository.files:
        if not _could_link_to_folder(name):
            continue
        path = repository.path(name)
        if path in texts:
            continue
        if os.path.islink(path) and not os.path.exists(path):
            yield from _dangling(name, repository)
        else:
            texts[path] = _text(path, repository)
    as_text = [path for path, text in texts.items() if _is_link_saved_as_text(path, text, repository)]
    copied = _links_with_copies(repository) if as_text else set()
    for path in as_text:
        if path not in copied:
            message = f"holds only the path {texts[path]}, which is all that a model gets"
            yield Problem(path, 1, "symlink-as-text", message)


def _could_link_to_folder(name: str) -> bool:
    """Whether the file is where a folder of agent files would be, as `.claude/skills/deploy` is."""
    steps = name.split("/")
    if steps[-1] in TOOL_FOLDERS:
        return True
    in_tool_folder = any(step in TOOL_FOLDERS for step in steps)
    return in_tool_folder and any(step in _CONTENT_FOLDERS for step in steps[-2:])


def _is_link_saved_as_text(path: str, text: str, repository: Repository) -> bool:
    if not _LINK_TEXT.fullmatch(text) or not text.strip(".") or os.path.isabs(text):
        return False
    target = os.path.normpath(os.path.join(os.path.dirname(path), text))
    return is_inside(target, repository.root) and os.path.exists(target) and target != path


def _links_with_copies(repository: Repository) -> set[str]:
    """Those for which `kload sync` has given a host a copy of the skill."""
    links: set[str] = set()
    for host in registry.NAMES:
        found = generated.survey(host, "project", repository.root)
        copies = {name for path, name in found.copied.items() if path in found.present}
        links.update(link for link in found.text_links if os.path.basename(link) in copies)
    return links


def _dangling(name: str, repository: Repository) -> Iterator[Problem]:
    """A link to a skill's folder, say. One to what is installed or built is whole in a working checkout."""
    path = repository.path(name)
    target = os.path.realpath(path)
    if not is_inside(target, repository.root):
        return
    file_in_target = f"{repository.project.shown(target)}/x"
    if not repository.gitignore.covers(file_in_target):
        yield Problem(path, 1, "unreadable", f"broken symlink -> {os.readlink(path)}")


def _empty_submodules(repository: Repository) -> Iterator[Problem]:
    """Only those that agents draw on."""
    listing = repository.path(".gitmodules")
    text = _text(listing, repository, 1 << 20)
    roots = _folders_read(repository)
    targets = _link_targets(roots, repository)
    targets += [document.real for document in repository.own_documents if document.real]
    for match in _SUBMODULE.finditer(text):
        folder = repository.path(match[1])
        if not is_inside(folder, repository.root) or not os.path.isdir(folder):
            continue
        if set(_entries(folder)) - {".git"}:
            continue
        is_read = any(is_inside(folder, root) for root in roots)
        is_linked_to = any(is_inside(target, folder) for target in targets)
        if is_read or is_linked_to:
            line = text.count("\n", 0, match.start()) + 1
            message = f"{match[1]} is empty, so its files reach no agent"
            yield Problem(listing, line, "empty-submodule", message)


def _folders_read(repository: Repository) -> list[str]:
    roots = [repository.path(name) for name in TOOL_FOLDERS]
    roots.append(repository.project.vault_dir)
    for view in repository.views:
        for kind in ("agents", "skills", "knowledge"):
            roots += view.roots(kind)
    return roots


def _link_targets(roots: list[str], repository: Repository) -> list[str]:
    targets = []
    for root in filter(repository.holds, roots):
        for name in _entries(root):
            path = os.path.join(root, name)
            if os.path.islink(path):
                targets.append(os.path.realpath(path))
    return targets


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
