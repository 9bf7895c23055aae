"""The miss log: searches that should have found a note and did not, kept to guide its keywords."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kload.store.activity import timestamp
from kload.store.secrets import redact
from kload.vault import shelf

if TYPE_CHECKING:
    from kload.vault.location import Vault

_KEYS = ("timestamp", "query", "expected_path", "reason")


def add(vault: Vault, query: str, expected_path: str, reason: str) -> dict[str, str]:
    miss = dict(zip(_KEYS, (timestamp(), redact(query), expected_path, redact(reason)), strict=True))
    shelf.add(vault, "misses", miss)
    return miss


def read(vault: Vault) -> list[dict[str, str]]:
    """Oldest first: those of meta/miss-log.json, which is only read, then ours."""
    older = vault.read_json(os.path.join(vault.folder, "meta", "miss-log.json"), list)
    ours = [shelf.read(vault, "misses", name) for name in shelf.names(vault, "misses")]
    found = (
        {k.lower(): v for k, v in miss.items()} for miss in older + ours if miss and isinstance(miss, dict)
    )
    return [{key: str(miss.get(key) or "") for key in _KEYS} for miss in found]
