"""Reading an older tool's `journal.db` and `journal.sql`. Both may come from a stranger's clone."""

import os
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kload.store import files
from kload.vault.journal.entry import Entry, from_fields

DATABASE = "journal.db"
DUMP = "journal.sql"
_OLDEST_COLUMNS = ("id", "created_at", "category", "body")
_MAX_BYTES = 256 * 1024 * 1024
_STEPS_PER_BYTE = 4

_FILLER = r"(?:\s|--[^\n]*+|/\*.*?(?:\*/|\Z)|^(?:<{7}|={7}|>{7}|\|{7})[^\n]*+)*+"  # git's conflict marks too
_STATEMENT = re.compile(
    _FILLER + r"""((?:'[^']*+'?|"[^"]*+"?|--[^\n]*+|/\*.*?(?:\*/|\Z)|[^;])*+)(?:;|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_INSERT = re.compile(
    r"""INSERT\s++(?:OR\s++\w++\s++)?INTO\s*+["'`\[]?journal\b["'`\]]?\s*+(?:\(([^()]*+)\)\s*+)?(?=VALUES\b)""",
    re.IGNORECASE,
)
_OTHER_STATEMENT = re.compile(r"(?i)(?:INSERT|CREATE|DELETE|DROP|PRAGMA|BEGIN|COMMIT|END|ANALYZE)\b")
_ESCAPE = re.compile(r"\\(?:\\|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|\+([0-9a-fA-F]{6})|([0-9a-fA-F]{4}))")

Found = tuple[list[Entry], list[str]]
"""The entries that could be read, and what was wrong with the rest."""


def read_database(path: str) -> Found:
    if not os.path.isfile(path):
        raise files.Unreadable("is not a regular file")
    found: list[Entry] = []
    try:
        with closing(sqlite3.connect(Path(path).as_uri() + "?mode=ro", uri=True, timeout=1)) as database:
            database.text_factory = bytes
            tables = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'journal'").fetchall()
            if not tables:
                return [], []
            database.set_authorizer(_only_the_journal)
            database.set_progress_handler(_step_limit(os.path.getsize(path)), 1000)
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(_MAX_BYTES, os.path.getsize(path)))
            rows = database.execute("SELECT * FROM journal")
            columns = [column[0].lower() for column in rows.description]
            for row in rows:
                found.append(_entry(columns, row))
    except (sqlite3.Error, ValueError) as error:
        return found, [f"could not be read to its end ({error})"]
    return found, []


def read_dump(path: str) -> Found:
    """Only the values of inserts into `journal` are evaluated; no statement is run as it stands."""
    text = files.read_text(path, _MAX_BYTES)
    found: list[Entry] = []
    faults: list[str] = []
    with closing(sqlite3.connect(":memory:")) as database:
        database.create_function("unistr", 1, _unistr)
        database.set_authorizer(_only_literals)
        for statement in _STATEMENT.finditer(text):
            try:
                found += _rows(database, statement[1])
            except (sqlite3.Error, ValueError) as error:
                if len(faults) < 5:
                    line = text.count("\n", 0, statement.start(1)) + 1
                    faults.append(f"the statement on line {line} is left out ({str(error)[:80]})")
    return found, faults


def _rows(database: sqlite3.Connection, statement: str) -> list[Entry]:
    insert = _INSERT.match(statement)
    if not insert:
        if statement and not _OTHER_STATEMENT.match(statement):
            raise ValueError("it is no part of a dump, and may hide a row")
        return []
    columns, values = re.findall(r"\w+", (insert[1] or "").lower()), statement[insert.end() :]
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(_MAX_BYTES, 4 * len(values) + 1000))
    database.set_progress_handler(_step_limit(len(values)), 1000)
    return [_entry(columns, row) for row in database.execute(values)]


def _only_the_journal(action: int, table: str | None, _: object, __: object, view: str | None) -> int:
    allowed = action == sqlite3.SQLITE_SELECT or (action == sqlite3.SQLITE_READ and table == "journal")
    return sqlite3.SQLITE_OK if allowed and not view else sqlite3.SQLITE_DENY


def _only_literals(action: int, _: object, function: str | None, *__: object) -> int:
    spells_text = action == sqlite3.SQLITE_FUNCTION and function in ("replace", "char", "unistr")
    return sqlite3.SQLITE_OK if spells_text or action == sqlite3.SQLITE_SELECT else sqlite3.SQLITE_DENY


def _step_limit(size: int) -> Callable[[], bool]:
    """For a handler that is called every 1,000 steps."""
    allowance = iter(range(10 + size * _STEPS_PER_BYTE // 1000))
    return lambda: next(allowance, None) is None


def _unistr(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[match.lastindex], 16)) if match.lastindex else "\\", text)


def _entry(columns: Sequence[str], row: Sequence[Any]) -> Entry:
    columns = columns or (_OLDEST_COLUMNS if len(row) == len(_OLDEST_COLUMNS) else Entry._fields)
    if len(columns) != len(row):
        raise ValueError(f"it has {len(row)} values, not {len(columns)}")
    fields = dict(zip(columns, row, strict=True))
    if "body" not in fields:
        return from_fields(fields)
    old = from_fields(fields | {"timestamp": fields.get("created_at"), "summary": fields["body"]})
    first_line = old.summary.strip().partition("\n")[0].strip()
    return old._replace(
        timestamp=_from_epoch(old.timestamp),
        summary=(first_line if len(first_line) <= 120 else first_line[:117] + "...") or "(no summary)",
        context=old.summary if old.summary.strip() else "(empty)",
    )


def _from_epoch(time: str) -> str:
    if not re.fullmatch(r"[0-9]{1,14}", time):
        return time
    return datetime.fromtimestamp(int(time) / (1000 if len(time) >= 13 else 1), UTC).isoformat()
