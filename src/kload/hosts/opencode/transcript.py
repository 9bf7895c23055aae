"""What OpenCode stored of a session. The system prompt is no part of that."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

_PARTS = """
    SELECT json_extract(message.data, '$.role'), json_extract(part.data, '$.type'),
        coalesce(json_extract(part.data, '$.synthetic'), 0),
        coalesce(json_extract(part.data, '$.text'), json_extract(part.data, '$.state.output'),
            json_extract(part.data, '$.state.error'), '')
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


def texts(path: str) -> list[str] | None:
    parts = _parts(path)
    return [text for role, kind, _, text in parts if role == "user" or kind == "tool"] if parts else None


def messages(path: str) -> list[tuple[str, str]]:
    """What the user and the model said, as (role, text)."""
    return [(role, text) for role, kind, added, text in _parts(path) if kind == "text" and text and not added]


def _parts(path: str) -> list[tuple[str, str, int, str]]:
    """`path` is the database's, followed by the session's id."""
    database, session = Path(path).absolute().parent, Path(path).name
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=1)) as connection:
            return connection.execute(_PARTS, (session,)).fetchall()
    except sqlite3.Error:
        return []
