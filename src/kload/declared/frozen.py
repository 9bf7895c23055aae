"""The original kload's frozen copies of skills for Codex, which have their knowledge baked in."""

from __future__ import annotations

import os

from kload.project.folders import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project

_FOLDER = os.path.join(os.sep, "kload", "generated", "skills")


def is_copy(folder: str) -> bool:
    return os.path.dirname(folder).endswith(_FOLDER)


def is_link(path: str) -> bool:
    """Also where the copy is gone."""
    if not os.path.islink(path):
        return False
    target = os.path.normpath(os.readlink(path))
    return is_copy(target) and os.path.basename(target) == os.path.basename(path)


def link_named(stem: str, project: Project) -> str:
    """One that the host may take for the skill of this name, or nothing."""
    for template in project.profile.skill_dirs:
        for folder in project.chain:
            path = os.path.join(expand(template, folder), stem)
            if is_link(path) and os.path.isdir(path):
                return path
    return ""
