"""Reading a host's own configuration, which may be absent or broken."""

from __future__ import annotations

import os

from kload.project import folders
from kload.store import files, is_inside, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def read(template: str, root: str) -> dict[str, Any]:
    """A JSON or TOML file's data; none where it cannot be read."""
    path = folders.expand_own(template, root)
    if not path.endswith(".toml"):
        return jsontext.read_object(path)
    import tomllib  # the hook reads only JSON settings, and this would bring `re`

    try:
        return tomllib.loads(files.read_text(path))
    except (OSError, ValueError, RecursionError):
        return {}


def covers(trusted: Iterable[object], folder: str) -> bool:
    """Whether `folder` is in one of a host's trusted folders."""
    return any(is_inside(folder, os.path.realpath(path)) for path in trusted if isinstance(path, str))
