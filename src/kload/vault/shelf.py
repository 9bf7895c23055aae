"""Records that any number of writers and branches can add to: one new file each, never changed or removed.

Not even a superseded record is removed, because git would take that for a rename, and renames conflict.
"""

from __future__ import annotations

import os
import time

from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.vault.location import Vault

VERSION = 1


def add(vault: Vault, shelf: str, record: dict[str, Any]) -> None:
    import json

    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    when = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(seconds))}-{nanoseconds // 10**6:03}"
    text = json.dumps({"version": VERSION, **record}, indent=2, ensure_ascii=False) + "\n"
    path = vault.path("meta", shelf, f"{when}-{os.urandom(4).hex()}.json")
    files.write_atomic(path, text.encode("utf-8", "backslashreplace"), private=False)


def names(vault: Vault, shelf: str) -> list[str]:
    """Oldest first."""
    folder = os.path.join(vault.folder, "meta", shelf)
    if not os.path.isdir(folder):
        return []
    if refusal := vault.refusal(folder):
        vault.report(folder, "refused", refusal)
        return []
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json") and name[0] != ".")
    except OSError as error:
        vault.report(folder, "unreadable", files.cause(error))
        return []


def read(vault: Vault, shelf: str, name: str) -> dict[str, Any]:
    """Empty where the record is faulty, which is reported."""
    path = os.path.join(vault.folder, "meta", shelf, name)
    record: dict[str, Any] = vault.read_json(path, dict)
    if record and record.get("version") != VERSION:
        vault.report(path, "invalid", f"is not a record of version {VERSION}; a newer kload may read it")
        return {}
    return record
