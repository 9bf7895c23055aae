"""JSON through CPython's C accelerator, since importing `json` costs half an interpreter start."""

from __future__ import annotations

from kload.store import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def loads(text: str) -> Any:
    """Raises ValueError, with `lineno` and `msg` where the text is malformed."""
    trimmed = text.strip()
    try:
        value, end = cpython.scan_json(trimmed)
        if end == len(trimmed):
            return value
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except Exception:
        pass  # the scanner can only word its errors once `json` is loaded
    import json

    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def dumps(value: object) -> str:
    """Compact and ASCII-only, so no locale can spoil it."""
    return cpython.encode_json(value)
