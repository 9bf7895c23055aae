"""The parse cache: what a slow parser made of each file, valid for as long as the file's stamp is."""

from __future__ import annotations

import marshal
import os
import sys
import time
import zlib

from kload.store import files, safe_name, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    T = TypeVar("T")

# Any install rewrites the package's files, so this changes with every upgrade, released or not.
_PACKAGE = os.stat(os.path.join(os.path.dirname(os.path.dirname(__file__)), "__init__.py"))
_INSTALL = f"{_PACKAGE.st_ctime_ns} {_PACKAGE.st_mtime_ns}"
# Cached values hold paths, which a Python that is not in UTF-8 mode may spell otherwise.
BUILD = f"kload cache 1 {sys.hexversion} {sys.getfilesystemencoding()} {_INSTALL}\n".encode()
_MAX_BYTES = 256 * 1024 * 1024
_SAVE_EVERY_SECONDS = 1.0


def load(name: str) -> Any:
    """The value saved under `name`; None if there is none, it is damaged, or another build wrote it."""
    try:
        data = files.read_bytes(state_path("cache", safe_name(name)), _MAX_BYTES)
        body = memoryview(data)[len(BUILD) + 4 :]
        if data.startswith(BUILD + zlib.crc32(body).to_bytes(4)):
            stored_name, value = marshal.loads(body)
            if stored_name == name:
                return value
    except (OSError, ValueError, EOFError, TypeError):
        pass
    return None


def save(name: str, value: Any) -> None:
    """Takes what `marshal` does. A cache that cannot be written only costs time."""
    try:
        body = marshal.dumps((name, value))
        files.write_atomic(state_path("cache", safe_name(name)), BUILD + zlib.crc32(body).to_bytes(4) + body)
    except (OSError, ValueError):
        pass


def parsed(name: str, paths: Iterable[str], parse: Callable[[str], T]) -> dict[str, T]:
    """`parse(path)` for each path, run only where the file changed since the last call with this `name`.

    The result must depend on that file's content and path alone.
    """
    known: dict[str, tuple[str, T]] = load(name) or {}  # by path, its stamp and its value
    current: dict[str, tuple[str, T]] = {}
    changed = False
    saved_at = time.monotonic()
    for path in paths:
        stamp = files.stamp(path)
        entry = known.get(path)
        if entry is None or not stamp or entry[0] != stamp:
            entry = (stamp, parse(path))
            changed = True
            # A run that meets its deadline leaves its progress to the next one.
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                save(name, known | current)
                saved_at = time.monotonic()
        current[path] = entry
    if changed or len(current) != len(known):
        save(name, current)
    return {path: value for path, (_, value) in current.items()}
