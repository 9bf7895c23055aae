"""Reading and writing JSON: payloads, users' files and our own records.

Importing `json` costs half an interpreter start, so it is loaded only for a text that is not plain JSON.
"""

from __future__ import annotations

from kload.store import cpython, files
from kload.store.text import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 100
_MAX_RECORD_BYTES = 64 * 1024 * 1024


def loads(text: str) -> Any:
    """Plain JSON. Raises ValueError, which `describe` turns into a line and a message."""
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


def loads_jsonc(text: str) -> Any:
    """As `loads`, for a text that a person wrote. A text of nothing but comments is an empty object."""
    try:
        value = loads(text)
    except ValueError:
        from kload.store import jsonc

        plain = jsonc.to_json(text)
        if not plain.strip():
            return {}
        value = loads(plain)
    if text.count("[") + text.count("{") > MAX_DEPTH:
        _check_depth(value)
    return value


def _check_depth(value: Any) -> None:
    """The scanner takes depths at which a later `str` or `==` would run out of stack."""
    containers: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        nested = []
        for container in containers:
            items = container.values() if isinstance(container, dict) else container
            for item in items:
                if isinstance(item, (dict, list)):
                    nested.append(item)
        if not nested:
            return
        containers = nested
    raise ValueError(f"nested more than {MAX_DEPTH} levels deep")


def describe(error: ValueError) -> files.ParseFault:
    cause = getattr(error, "msg", error)
    return files.ParseFault(getattr(error, "lineno", 1), f"not valid JSON: {cause}")


def line_of(text: str, *keys: str) -> int:
    """The line of a nested key or value, found by its quoted spelling after that of its parents."""
    position = 0
    for key in keys:
        position = max(text.find(f'"{key}"', position), position)
    return text.count("\n", 0, position) + 1


def read_object(path: str) -> dict[str, Any]:
    """For another program's file, whose faults are not ours to report: empty where it cannot be used."""
    try:
        data = loads_jsonc(files.read_text(path))
    except (OSError, ValueError):
        return {}
    return data if isinstance(data, dict) else {}


def read_record(path: str, version: int = 1) -> dict[str, Any]:
    """A small file of our own state; empty where it is absent, damaged or of another version."""
    try:
        record = loads(files.read_bytes(path, _MAX_RECORD_BYTES).decode())
    except (OSError, ValueError):
        return {}
    if not isinstance(record, dict) or record.pop("version", None) != version:
        return {}
    return record


def write_record(path: str, record: dict[str, Any], version: int = 1) -> None:
    files.write_atomic(path, dumps({"version": version, **record}).encode())


def read_checked(path: str, version: int) -> dict[str, Any] | None:
    """The fields that `write_checked` stored. None where it is absent, damaged or of another version."""
    try:
        first_line, _, body = files.read_bytes(path, _MAX_RECORD_BYTES).partition(b"\n")
        fields: dict[str, Any] | None = (
            loads(body.decode()) if first_line == _first_line(body, version) else None
        )
    except (OSError, ValueError):
        return None
    return fields


def write_checked(path: str, fields: dict[str, Any], version: int) -> None:
    """Under a line with a checksum, for state that is too intricate to validate field by field."""
    body = dumps(fields).encode()
    files.write_atomic(path, _first_line(body, version) + b"\n" + body)


def _first_line(body: bytes, version: int) -> bytes:
    return f'{{"version":{version},"checksum":"{checksum(body)}"}}'.encode()
