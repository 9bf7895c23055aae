"""Gemini CLI's own settings."""

from __future__ import annotations

from kload.hosts import hostfiles
from kload.hosts.payload import mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILES = {"project": ".gemini/settings.json", "user": "{gemini}/settings.json"}


def value(cwd: str, section: str, key: str) -> Any:
    """The project's value, else the user's, else None."""
    found = (mapping(hostfiles.read(template, cwd), section).get(key) for template in FILES.values())
    return next((each for each in found if each is not None), None)
