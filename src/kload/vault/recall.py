"""Associations for a text, from the vault as it is now."""

from __future__ import annotations

import time

from kload.vault import associations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection

    from kload.vault.hits import Hit
    from kload.vault.journal import Entry
    from kload.vault.location import Vault

LIMIT = 5


def associate(
    vault: Vault,
    text: str,
    strictness: str,
    limit: int = LIMIT,
    seconds: float = float("inf"),
    entries: Sequence[Entry] = (),
) -> list[Hit]:
    """Best first. Raises `Unfinished` where the index takes more than `seconds` to update."""
    queries = associations.sentences(text)
    if not queries or strictness not in associations.GATES:
        return []
    from kload.vault import hits, index
    from kload.vault.ranking import Ranker

    def work(db: Connection) -> list[Hit]:
        until = time.monotonic() + seconds / 2
        if entries:
            from kload.vault.rows import insert_journal

            insert_journal(db, entries)
        return hits.of_matches(db, vault, associations.matches(Ranker(db), queries, strictness, limit, until))

    return index.use(vault, work, seconds)
