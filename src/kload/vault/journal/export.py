"""The whole journal as a `journal.sql` that the older tool can rebuild its database from."""

from kload.vault.journal.entry import Entry, plain_id

HEAD = """\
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
_TAIL = f"""\
CREATE VIRTUAL TABLE journal_fts USING fts5({_INDEXED}, content='journal', content_rowid='id');
CREATE TRIGGER journal_ai AFTER INSERT ON journal BEGIN {_INDEX} END;
CREATE TRIGGER journal_ad AFTER DELETE ON journal BEGIN {_UNINDEX} END;
CREATE TRIGGER journal_au AFTER UPDATE ON journal BEGIN {_UNINDEX} {_INDEX} END;
COMMIT;
INSERT INTO journal_fts(journal_fts) VALUES('rebuild');
"""


def as_sql(copies: list[Entry]) -> str:
    """Numbered entries keep their numbers. The others take the next free ones, and their id as a tag."""
    rows: dict[int, Entry] = {}
    for entry in copies:
        if _is_number(entry.id):
            rows.setdefault(int(entry.id), entry)
    number_of = {entry.content: number for number, entry in rows.items()}
    renamed: dict[str, str] = {}
    highest = max(rows, default=0)
    for entry in copies:
        if entry.content not in number_of:
            highest = number_of[entry.content] = highest + 1
            rows[highest] = entry._replace(tags=(*entry.tags, f"j:{entry.id}"))
        if not _is_number(entry.id):
            renamed[entry.id] = str(number_of[entry.content])
    return HEAD + "".join(_insert(number, rows[number], renamed) for number in sorted(rows)) + _TAIL


def _is_number(name: str) -> bool:
    return name.isdigit() and len(name) < 19


def _insert(number: int, entry: Entry, renamed: dict[str, str]) -> str:
    refs = ",".join(renamed.get(plain_id(ref), ref) for ref in entry.refs)
    values = (entry.timestamp, entry.category or None, entry.summary, entry.context)
    optional = (entry.source or None, ",".join(entry.tags) or None, refs or None)
    literals = ("NULL" if text is None else "'" + text.replace("'", "''") + "'" for text in values + optional)
    return f'INSERT INTO "journal" VALUES({number},{",".join(literals)});\n'
