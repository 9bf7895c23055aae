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


def is_skill_file(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md"


def composed(name: str) -> str:
    """In Unicode's form NFC. An `é` is one character or two, by the system on which a name was made."""
    if name.isascii():
        return name
    import unicodedata  # a large table, which ASCII text does not need

    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """The same for all Unicode forms and letter cases of a name."""
    return composed(name).lower()
