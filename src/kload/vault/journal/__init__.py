"""The journal: why the vault's notes say what they say. Entries are only ever added."""

from kload.vault.journal.entry import Entry
from kload.vault.journal.reading import about, entries, every_copy, find, search, select
from kload.vault.journal.writing import add, preserve_database_rows, was_redacted

__all__ = [
    "Entry",
    "about",
    "add",
    "entries",
    "every_copy",
    "find",
    "preserve_database_rows",
    "search",
    "select",
    "was_redacted",
]
