"""What OpenCode stored of a session. The system prompt is no part of that."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from kload.model import Utterance
from kload.record import Record

_PARTS = """
    SELECT json_extract(message.data, '$.role'), json_extract(part.data, '$.type'),
        coalesce(json_extract(part.data, '$.synthetic'), 0),
        coalesce(json_extract(part.data, '$.text'), json_extract(part.data, '$.state.output'),
            json_extract(part.data, '$.state.error'), '')
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


class _Part(Record):
    role: str
    kind: str
    is_synthetic: bool  # the host or a plugin added it
    text: str


def texts(path: str) -> list[str] | None:
    parts = _parts(path)
    if not parts:
        return None
    return [part.text for part in parts if part.role == "user" or part.kind == "tool"]


def messages(path: str) -> list[Utterance]:
    """What the user and the model said."""
    found = []
    for part in _parts(path):
        if part.kind == "text" and part.text and not part.is_synthetic:
            found.append(Utterance(part.role, part.text))
    return found


def _parts(path: str) -> list[_Part]:
    """`path` is the database's, followed by the session's id."""
    database, session = Path(path).absolute().parent, Path(path).name
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=1)) as connection:
            rows = connection.execute(_PARTS, (session,)).fetchall()
    except sqlite3.Error:
        return []
    return [_Part(role, kind, bool(synthetic), text) for role, kind, synthetic, text in rows]
