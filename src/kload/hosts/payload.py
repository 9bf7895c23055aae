"""Reading a payload whose fields may be absent or of any type."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def text(payload: dict[str, Any], *keys: str) -> str:
    """The first of these fields that is a string with something in it."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def texts(payload: dict[str, Any], key: str) -> list[str]:
    value = payload.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mapping(payload: dict[str, Any], key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}


def folder(payload: dict[str, Any], *keys: str) -> str:
    """The session's folder by the payload, else that of this process."""
    named = text(payload, *keys)
    return os.path.abspath(named) if named and "\0" not in named else os.getcwd()
