"""Reading Gemini CLI's own JSON files."""

from __future__ import annotations

from kload.hosts.payload import mapping
from kload.settings import folders
from kload.store import files, jsonc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILES = {"project": ".gemini/settings.json", "user": "{gemini}/settings.json"}


def read(template: str, cwd: str) -> dict[str, Any]:
    try:
        data = jsonc.loads(files.read_text(folders.expand(template, cwd)))
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def value(cwd: str, section: str, key: str) -> Any:
    """The project's value, else the user's, else None."""
    found = (mapping(read(template, cwd), section).get(key) for template in FILES.values())
    return next((each for each in found if each is not None), None)
