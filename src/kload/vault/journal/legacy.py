"""An older tool's `journal.db` and `journal.sql`: reading both, and writing a dump for it to rebuild from.

Either file may come from a stranger's clone, so SQLite is allowed nothing but to hand over values.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from kload.store import files
from kload.store.text import counted
from kload.vault.journal.entry import JournalEntry, JournalFile, parse_entry, plain_id

DATABASE = "journal.db"
DUMP = "journal.sql"
_COLUMNS = ("id", "timestamp", "category", "summary", "context", "source", "tags", "refs")
_OLDEST_COLUMNS = ("id", "created_at", "category", "body")
_MAX_BYTES = 256 * 1024 * 1024
_STEPS_PER_BYTE = 4
_MAX_FAULTS = 5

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

DUMP_HEAD = """\
BEGIN TRANSACTION;
CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    timestamp TEXT NOT NULL,
    category TEXT,
    summary TEXT NOT NULL,
    context TEXT NOT NULL,
    source TEXT,
    tags TEXT,
    refs TEXT
);
"""
_INDEXED = "summary, context, tags"
_INDEX = f"INSERT INTO journal_fts(rowid, {_INDEXED}) VALUES (new.id, new.summary, new.context, new.tags);"
_UNINDEX = (
    f"INSERT INTO journal_fts(journal_fts, rowid, {_INDEXED}) "
    "VALUES ('delete', old.id, old.summary, old.context, old.tags);"
)
_DUMP_TAIL = f"""\
CREATE VIRTUAL TABLE journal_fts USING fts5({_INDEXED}, content='journal', content_rowid='id');
CREATE TRIGGER journal_ai AFTER INSERT ON journal BEGIN {_INDEX} END;
CREATE TRIGGER journal_ad AFTER DELETE ON journal BEGIN {_UNINDEX} END;
CREATE TRIGGER journal_au AFTER UPDATE ON journal BEGIN {_UNINDEX} {_INDEX} END;
COMMIT;
INSERT INTO journal_fts(journal_fts) VALUES('rebuild');
"""


def read_database(path: str) -> JournalFile:
    if not os.path.isfile(path):
        raise files.Unreadable("is not a regular file")
    found: list[JournalEntry] = []
    try:
        with closing(sqlite3.connect(Path(path).as_uri() + "?mode=ro", uri=True, timeout=1)) as database:
            database.text_factory = bytes
            tables = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'journal'").fetchall()
            if not tables:
                return JournalFile()
            database.set_authorizer(_only_the_journal)
            database.set_progress_handler(_step_limit(os.path.getsize(path)), 1000)
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(_MAX_BYTES, os.path.getsize(path)))
            rows = database.execute("SELECT * FROM journal")
            columns = [column[0].lower() for column in rows.description]
            for row in rows:
                found.append(_entry(columns, row))
    except (sqlite3.Error, ValueError) as error:
        return JournalFile(tuple(found), (f"could not be read to its end ({error})",))
    return JournalFile(tuple(found))


def read_dump(path: str) -> JournalFile:
    """Only the values of inserts into `journal` are evaluated; no statement is run as it stands."""
    text = files.read_text(path, _MAX_BYTES)
    found: list[JournalEntry] = []
    faults: list[str] = []
    with closing(sqlite3.connect(":memory:")) as database:
        database.create_function("unistr", 1, _unistr)
        database.set_authorizer(_only_literals)
        for statement in _STATEMENT.finditer(text):
            try:
                found += _rows(database, statement[1])
            except (sqlite3.Error, ValueError) as error:
                if len(faults) < _MAX_FAULTS:
                    line = text.count("\n", 0, statement.start(1)) + 1
                    faults.append(f"the statement on line {line} is left out ({str(error)[:80]})")
    return JournalFile(tuple(found), tuple(faults))


def _rows(database: sqlite3.Connection, statement: str) -> list[JournalEntry]:
    insert = _INSERT.match(statement)
    if not insert:
        if statement and not _OTHER_STATEMENT.match(statement):
            raise ValueError("it is no part of a dump, and may hide a row")
        return []
    columns = re.findall(r"\w+", (insert[1] or "").lower())
    values = statement[insert.end() :]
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
    """The function with which newer versions of the `sqlite3` program write control characters."""

    def unescape(match: re.Match[str]) -> str:
        if match.lastindex:
            return chr(int(match[match.lastindex], 16))
        return "\\"

    return _ESCAPE.sub(unescape, text)


def _entry(columns: Sequence[str], row: Sequence[object]) -> JournalEntry:
    if not columns:
        columns = _OLDEST_COLUMNS if len(row) == len(_OLDEST_COLUMNS) else _COLUMNS
    if len(columns) != len(row):
        raise ValueError(f"it has {counted(len(row), 'value')}, not {len(columns)}")
    fields = dict(zip(columns, row, strict=True))
    if "body" not in fields:
        return parse_entry(fields)

    # The oldest table has one text, whose first line serves as the summary.
    entry = parse_entry(fields | {"timestamp": fields.get("created_at"), "summary": fields["body"]})
    body = entry.summary
    first_line = body.strip().partition("\n")[0].strip()
    if len(first_line) > 120:
        first_line = first_line[:117] + "..."
    return entry.replace(
        timestamp=_from_epoch(entry.timestamp),
        summary=first_line or "(no summary)",
        context=body if body.strip() else "(empty)",
    )


def _from_epoch(time: str) -> str:
    if not re.fullmatch(r"[0-9]{1,14}", time):
        return time
    units_per_second = 1000 if len(time) >= 13 else 1
    return datetime.fromtimestamp(int(time) / units_per_second, UTC).isoformat()


def as_dump(copies: list[JournalEntry]) -> str:
    """Numbered entries keep their numbers. The others take the next free ones, and their id as a tag."""
    rows: dict[int, JournalEntry] = {}
    for entry in copies:
        if _is_number(entry.id):
            rows.setdefault(int(entry.id), entry)
    number_of = {entry.content: number for number, entry in rows.items()}
    renamed: dict[str, str] = {}
    highest = max(rows, default=0)
    for entry in copies:
        if entry.content not in number_of:
            highest += 1
            number_of[entry.content] = highest
            rows[highest] = entry.replace(tags=(*entry.tags, f"j:{entry.id}"))
        if not _is_number(entry.id):
            renamed[entry.id] = str(number_of[entry.content])
    inserts = [_insert(number, rows[number], renamed) for number in sorted(rows)]
    return DUMP_HEAD + "".join(inserts) + _DUMP_TAIL


def _is_number(name: str) -> bool:
    return name.isdigit() and len(name) < 19


def _insert(number: int, entry: JournalEntry, renamed: dict[str, str]) -> str:
    refs = [renamed.get(plain_id(ref), ref) for ref in entry.refs]
    values = (
        entry.timestamp,
        entry.category or None,
        entry.summary,
        entry.context,
        entry.source or None,
        ",".join(entry.tags) or None,
        ",".join(refs) or None,
    )
    literals = ",".join(map(_literal, values))
    return f'INSERT INTO "journal" VALUES({number},{literals});\n'


def _literal(text: str | None) -> str:
    if text is None:
        return "NULL"
    return "'" + text.replace("'", "''") + "'"
