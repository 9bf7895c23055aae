"""Parsers of the text formats that kload reads. They know nothing of projects or hosts."""

import os

from kload import _on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.formats import commands as commands
    from kload.formats import globs as globs
    from kload.formats import keywords as keywords
else:
    __getattr__ = _on_first_use(__name__, "commands", "globs", "keywords")

SKILL_FOLDER_NOTE = "Paths in this skill start from "


def is_skill_file(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md"
