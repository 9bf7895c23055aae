"""Small versioned JSON files in our own state."""

from __future__ import annotations

from kload.store import fastjson, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read(path: str, version: int = 1) -> dict[str, Any]:
    """The record, or an empty one where it is absent, damaged or of another version."""
    try:
        record = fastjson.loads(files.read_stamped(path, 1 << 26)[0].decode())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and record.pop("version", None) == version else {}


def write(path: str, record: dict[str, Any], version: int = 1) -> None:
    files.write_atomic(path, fastjson.dumps({"version": version, **record}).encode())
