"""Gemini CLI's own settings."""

from __future__ import annotations

from kload.hosts import hostfiles, mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILES = {"project": ".gemini/settings.json", "user": "{gemini}/settings.json"}


def value(cwd: str, section: str, key: str) -> Any:
    """The project's value, else the user's, else None."""
    for template in FILES.values():
        found = mapping(hostfiles.read(template, cwd), section).get(key)
        if found is not None:
            return found
    return None
