"""Installing the vault's skills, in a project or for the user. A file that someone has edited is kept.

Beside each skill `knowledge-NAME` goes a command `knowledge:NAME`, as Agiterra's plugin called it under
Claude Code, since people type that name and their instruction files use it.
"""

import os
import re
from dataclasses import dataclass, field
from importlib import resources

from kload.project import CURE, Project, folders, never_sent
from kload.store import files, home, is_inside, tilde
from kload.store.text import sha256
from kload.vault import PathRefused

PREFIX = "knowledge-"
MINIMAL = frozenset(PREFIX + name for name in ("save", "search", "journal", "boot"))

_FOOTER_WORDS = "`kload vault init` updates this file until you edit it"
_FOOTER = re.compile(rf"\n<!-- kload skill 1 (\w+): {_FOOTER_WORDS} -->\n\Z")
_COMMAND = """\
---
description: Same as {skill}.
---

Follow the {skill} skill: @{path}

If its text is not attached here, call that skill, with the same arguments.
"""


@dataclass
class SkillChanges:
    """Files, by path."""

    to_write: dict[str, str] = field(default_factory=dict)
    to_remove: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # edited by someone
    left_to_user: list[str] = field(default_factory=list)  # the names of skills that need no copy

    def apply(self) -> None:
        for path, text in self.to_write.items():
            files.write_atomic(path, text.encode(), private=False)
        for path in self.to_remove:
            os.unlink(path)
        files.remove_empty_folders(map(os.path.dirname, self.to_remove))


def shipped() -> dict[str, str]:
    assets = resources.files("kload") / "assets" / "skills"
    skills = {}
    for folder in sorted(assets.iterdir(), key=lambda folder: folder.name):
        if folder.is_dir():
            skills[folder.name] = (folder / "SKILL.md").read_text(encoding="utf-8")
    return skills


def for_user(minimal: bool | None) -> SkillChanges:
    """Without a word on `minimal`, the set that is there stays."""
    folder = _user_folder()
    return _changes(folder, tilde(folder), _chosen([folder], minimal))


def for_project(project: Project, minimal: bool | None) -> SkillChanges:
    """Skills that the user has get no new copy. Raises PathRefused where a link leads out of the project."""
    folder = os.path.join(project.root, ".claude")
    for skill in shipped():
        for path in (_skill_path(folder, skill), _command_path(folder, skill)):
            _check_place(project, path)
    if os.path.realpath(folder) == os.path.realpath(_user_folder()):  # run in the home folder
        return for_user(minimal)
    own = _installed(folder)
    users = _installed(_user_folder())
    chosen = _chosen([folder, _user_folder()], minimal)
    served = (chosen & users) - own
    changes = _changes(folder, ".claude", chosen - served)
    changes.left_to_user = sorted(served)
    return changes


def removal_for_user() -> SkillChanges:
    return _changes(_user_folder(), "", set())


def _user_folder() -> str:
    return folders.expand_own("{claude}", home())


def _skill_path(folder: str, skill: str) -> str:
    return os.path.join(folder, "skills", skill, "SKILL.md")


def _command_path(folder: str, skill: str) -> str:
    return os.path.join(folder, "commands", "knowledge", skill.removeprefix(PREFIX) + ".md")


def _installed(folder: str) -> set[str]:
    return {skill for skill in shipped() if os.path.exists(_skill_path(folder, skill))}


def _chosen(places: list[str], minimal: bool | None) -> set[str]:
    """Without a word on `minimal`, the first of `places` that has skills decides."""
    if minimal is None:
        minimal = next((_is_minimal(folder) for folder in places if _installed(folder)), False)
    return set(MINIMAL if minimal else shipped())


def _is_minimal(folder: str) -> bool:
    """Edited skills are never removed, so they may stand beside the four."""
    installed = _installed(folder)
    if not installed.issuperset(MINIMAL) or installed == set(shipped()):
        return False
    return not any(_is_untouched(_text_at(_skill_path(folder, skill)) or "") for skill in installed - MINIMAL)


def _changes(folder: str, spelled: str, chosen: set[str]) -> SkillChanges:
    """`spelled` is how a command names `folder`."""
    changes = SkillChanges()
    for skill, skill_text in shipped().items():
        command_text = _COMMAND.format(skill=skill, path=_skill_path(spelled, skill).replace(os.sep, "/"))
        texts = {_skill_path(folder, skill): skill_text, _command_path(folder, skill): command_text}
        for path, text in texts.items():
            present = _text_at(path)
            if present is not None and not _is_untouched(present):
                changes.kept.append(path)
            elif skill in chosen and present != _with_footer(text):
                changes.to_write[path] = _with_footer(text)
            elif skill not in chosen and present is not None:
                changes.to_remove.append(path)
    return changes


def _text_at(path: str) -> str | None:
    if not os.path.exists(path):
        return None
    try:
        return files.read_text(path).replace("\r\n", "\n")
    except OSError:
        return ""  # nothing that we wrote, so it is kept


def _check_place(project: Project, path: str) -> None:
    real = os.path.realpath(path)
    # Stricter than for reading: a stranger's link may not make us write in the user's own skill folders.
    if not (is_inside(real, project.root) or project.trust.allows(real)):
        raise PathRefused(f"{project.shown(path)} leads outside this project; {CURE}")
    refusal = never_sent(real)
    if refusal:
        raise PathRefused(f"{project.shown(path)}: {refusal}")


def _with_footer(text: str) -> str:
    """The footer holds a hash of the text, which later shows whether the user has edited it."""
    return f"{text}\n<!-- kload skill 1 {sha256(text)[:12]}: {_FOOTER_WORDS} -->\n"


def _is_untouched(text: str) -> bool:
    footer = _FOOTER.search(text)
    return footer is not None and sha256(text[: footer.start()])[:12] == footer[1]
