"""Adding entries. Each is a file of its own under a name nobody else picks, so writers need no lock."""

import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime

from kload.store import files, secrets
from kload.store.digest import sha256
from kload.store.places import is_inside
from kload.vault.journal import legacy, reading
from kload.vault.journal.entry import FOLDER, MAX_BYTES, VERSION, Entry, from_fields, plain_id
from kload.vault.location import Vault

_DIGITS = "0123456789"
_LETTERS = "abcdefghjkmnpqrstvwxyz"  # without those that are misread


def add(
    vault: Vault,
    category: str,
    summary: str,
    context: str,
    source: str = "",
    tags: Sequence[str] = (),
    refs: Sequence[str] = (),
) -> Entry:
    """Raises ValueError for an entry that we would not want for ever. Apparent secrets are redacted."""
    fields = {"category": category.strip(), "summary": " ".join(summary.split()), "context": context.strip()}
    if blank := [name for name, value in fields.items() if not value]:
        raise ValueError(f"the {blank[0]} is empty")
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    entry = from_fields(
        fields | {"id": _new_id(), "timestamp": now, "source": source, "tags": tags, "refs": refs}
    )
    entry = _redacted(entry._replace(refs=tuple(_reference(vault, ref) for ref in entry.refs)))
    _write(vault, entry, entry.id)
    return entry


def was_redacted(entry: Entry, given: str) -> bool:
    """Whether `add` hid something, rather than being `given` a text that was redacted before."""
    return "<REDACTED:" in repr(entry) and "<REDACTED:" not in given


def preserve_database_rows(vault: Vault) -> int:
    """Give each row that only the old database holds a file, under its number. Returns how many."""
    database = os.path.join(vault.folder, legacy.DATABASE)
    stored = reading.stored(vault) if os.path.exists(database) else {}
    rows = stored.pop(database, [])
    safe = {(entry.id, entry.timestamp) for found in stored.values() for entry in found}
    alone = [_redacted(row) for row in rows if (row.id, row.timestamp) not in safe]
    for entry in alone:
        # Two clones with the same row write the same file, and with different rows different ones.
        _write(vault, entry, f"{entry.id}-{sha256(repr(tuple(entry)))[:8]}")
    return len(alone)


def _new_id() -> str:
    """Eight characters and 39 bits. The first is a letter, so that it is never one of the old numbers."""
    first, *rest = os.urandom(8)
    return _LETTERS[first % len(_LETTERS)] + "".join((_DIGITS + _LETTERS)[byte % 32] for byte in rest)


def _reference(vault: Vault, ref: str) -> str:
    """An id without its prefix, or a note's path as every clone would spell it."""
    if not ref.lower().endswith(".md"):
        return plain_id(ref) if ref.lower().lstrip("[").startswith("j:") else ref
    path = os.path.normpath(os.path.join(vault.project.cwd, os.path.expanduser(ref)))
    # A personal vault is used from many projects, so its notes are spelled from the vault itself.
    start = vault.folder if is_inside(path, vault.folder) and not is_inside(path, vault.base) else vault.base
    return os.path.relpath(path, start).replace(os.sep, "/") if os.path.exists(path) else ref


def _redacted(entry: Entry) -> Entry:
    return entry._replace(
        category=secrets.redact(entry.category),
        summary=secrets.redact(entry.summary),
        context=secrets.redact(entry.context),
        source=secrets.redact(entry.source),
        tags=tuple(map(secrets.redact, entry.tags)),
        refs=tuple(map(secrets.redact, entry.refs)),
    )


def _write(vault: Vault, entry: Entry, name: str) -> None:
    data = (json.dumps({"version": VERSION, **entry.as_json()}, indent=2, ensure_ascii=False) + "\n").encode()
    if len(data) > MAX_BYTES:
        raise ValueError(f"the entry takes {len(data):,} bytes, and the limit is {MAX_BYTES:,}; use a note")
    files.write_atomic(vault.path(FOLDER, f"{entry.time:%Y%m%d-%H%M%S}-{name}.json"), data, private=False)
