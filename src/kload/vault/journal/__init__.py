"""The journal: why the vault's notes say what they say. Entries are only ever added.

It is read from our entry files and from an older tool's database and dump. Each entry that we add is a file
of its own, under a name that nobody else picks, so writers need no lock.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime

from kload import formats
from kload.project import folders
from kload.store import cache, files, is_inside, secrets
from kload.store.text import one_line, sha256
from kload.vault import NoFts5, Vault, has_fts5, words
from kload.vault.journal import legacy
from kload.vault.journal.entry import (
    MAX_BYTES,
    VERSION,
    JournalEntry,
    JournalFile,
    cited_in,
    parse_entry,
    plain_id,
    read_entry,
)

_FOLDER = "journal"
_IDS_IN_A_NOTICE = 12
_DIGITS = "0123456789"
_LETTERS = "abcdefghjkmnpqrstvwxyz"  # without those that are misread


def entries(vault: Vault) -> list[JournalEntry]:
    """Every entry once, oldest first."""
    return _once_each(every_copy(vault))


def every_copy(vault: Vault) -> list[JournalEntry]:
    """Oldest first. An entry that an export has numbered is here under both of its ids.

    Two clones of an old journal can give one number to different entries; both are kept.
    """
    unique: dict[tuple[str, str], JournalEntry] = {}
    for file in _read_files(vault).values():
        for entry in file.entries:
            unique.setdefault((entry.id, entry.timestamp), entry)
    return sorted(
        unique.values(), key=lambda entry: (entry.time, entry.id.isdigit(), len(entry.id), entry.id)
    )


def _once_each(copies: list[JournalEntry]) -> list[JournalEntry]:
    """Without the numbered copies that an export made of our entries."""
    ours = {entry.content for entry in copies if not entry.id.isdigit()}
    return [entry for entry in copies if not (entry.id.isdigit() and entry.content in ours)]


def _read_files(vault: Vault) -> dict[str, JournalFile]:
    """By path, entry files first. A faulty file costs only what cannot be read of it."""
    cached = cache.parsed(f"journal {vault.folder}", _paths(vault), lambda path: _parse(path).as_fields())
    found = {}
    for path, fields in cached.items():
        found[path] = JournalFile.from_fields(fields)
        for fault in found[path].faults:
            vault.report(path, "journal", fault)
    return found


def _paths(vault: Vault) -> list[str]:
    paths = []
    folder = os.path.join(vault.folder, _FOLDER)
    if os.path.isdir(folder) and vault.may_read(folder):
        with os.scandir(folder) as listing:
            for item in listing:
                is_entry = item.name.endswith(".json") and not item.name.startswith(".")
                if is_entry and (not item.is_symlink() or vault.may_read(item.path)):
                    paths.append(item.path)
        paths.sort()
    for name in (legacy.DATABASE, legacy.DUMP):
        path = os.path.join(vault.folder, name)
        if os.path.lexists(path) and vault.may_read(path):
            paths.append(path)
    return paths


def _parse(path: str) -> JournalFile:
    name = os.path.basename(path)
    try:
        if name == legacy.DATABASE:
            return legacy.read_database(path)
        if name == legacy.DUMP:
            return legacy.read_dump(path)
        return JournalFile((read_entry(path),))
    except (OSError, ValueError) as error:
        return JournalFile(faults=(files.cause(error),))


def find(vault: Vault, ids: Iterable[str]) -> list[JournalEntry]:
    wanted = set(map(plain_id, ids))
    return [entry for entry in every_copy(vault) if entry.id in wanted]


def about(vault: Vault, note: str) -> list[JournalEntry]:
    """The entries that a note cites or that name it in their refs, and those that follow up on them."""
    try:
        ids = cited_in(files.read_text(note))
    except OSError:
        ids = set()
    found = []
    for entry in every_copy(vault):
        refers = any(plain_id(ref) in ids or _is_path_of(vault, ref, note) for ref in entry.refs)
        if refers or entry.id in ids:
            ids.add(entry.id)
            found.append(entry)
    return _once_each(found)


def _is_path_of(vault: Vault, ref: str, note: str) -> bool:
    ref = ref.replace("\\", "/")
    if os.path.basename(ref) != os.path.basename(note):
        return False
    real = os.path.realpath(note)  # the vault may be a link
    return any(os.path.realpath(os.path.join(start, ref)) == real for start in (vault.base, vault.folder))


def notice(vault: Vault, note: str, *, brief: bool = False) -> str:
    """That a note has entries, and how to read them; nothing of what they say. Empty where it has none."""
    ids = list(dict.fromkeys(entry.id for entry in about(vault, note)))
    ids = ids[-_IDS_IN_A_NOTICE:]
    if not ids:
        return ""
    shown = one_line(vault.project.shown(note))
    command = f"`kload journal show {' '.join(ids)}`"
    if brief:
        return f"If you are going to change {shown}, first read why it says what it does: {command}."
    cited = ", ".join(f"j:{name}" for name in ids)
    return (
        f"The journal records why {shown} says what it does: [{cited}]. "
        f"Read that with {command}. If that reason still applies, your edit must serve it too. "
        "If it does not, add an entry that says what has changed."
    )


def select(vault: Vault, category: str = "", tag: str = "", ref: str = "") -> list[JournalEntry]:
    """Newest first. `ref` is an id that the entries refer to, or the path of a note that they are about."""
    category = category.strip().casefold()
    tag = tag.strip().casefold()
    selected = []
    for entry in reversed(_referring_to(vault, ref)):
        if category and category != entry.category.casefold():
            continue
        if tag and tag not in map(str.casefold, entry.tags):
            continue
        selected.append(entry)
    return selected


def _referring_to(vault: Vault, ref: str) -> list[JournalEntry]:
    if not ref:
        return entries(vault)
    if not ref.lower().endswith(".md"):
        return [entry for entry in entries(vault) if plain_id(ref) in map(plain_id, entry.refs)]
    places = [folders.expand(ref, start) for start in (vault.project.cwd, vault.base, vault.folder)]
    note = next(filter(os.path.exists, places), places[0])
    if vault.refusal(note):
        return []
    return about(vault, note)


def search(vault: Vault, query: str) -> list[JournalEntry]:
    """Best first, by BM25 over the same words as notes are searched by; failing that, by substring."""
    newest_first = entries(vault)[::-1]
    found = _ranked(newest_first, words.query_terms(query))
    part = query.strip().casefold()
    if part and not found:
        for entry in newest_first:
            if part in " ".join(_searched_texts(entry)).casefold():
                found.append(entry)
    return found


def _searched_texts(entry: JournalEntry) -> list[str]:
    return [entry.summary, entry.context, " ".join(entry.tags)]


def _ranked(candidates: list[JournalEntry], terms: list[words.Term]) -> list[JournalEntry]:
    if not terms:
        return []
    if not has_fts5():
        raise NoFts5
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE j USING fts5(summary, context, tags, tokenize="{words.TOKENIZER}")')
        for entry in candidates:
            db.execute("INSERT INTO j VALUES (?, ?, ?)", list(map(words.indexed, _searched_texts(entry))))
        any_term = " OR ".join(f'"{term.text}"' for term in terms)
        rows = db.execute("SELECT rowid FROM j WHERE j MATCH ? ORDER BY bm25(j, 2, 1, 2), rowid", [any_term])
        return [candidates[rowid - 1] for (rowid,) in rows]


def add(
    vault: Vault,
    category: str,
    summary: str,
    context: str,
    source: str = "",
    tags: Sequence[str] = (),
    refs: Sequence[str] = (),
) -> JournalEntry:
    """Raises ValueError for an entry that we would not want for ever. Apparent secrets are redacted."""
    from kload.vault.journal import author  # it runs git, which a hook that reads the journal never needs

    required = {
        "category": category.strip(),
        "summary": " ".join(summary.split()),
        "context": context.strip(),
    }
    for name, value in required.items():
        if not value:
            raise ValueError(f"the {name} is empty")
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    fields = {"id": _new_id(), "timestamp": now, **required, "source": source, "tags": tags, "refs": refs}
    entry = parse_entry(fields | {"author": one_line(author.name(vault), 100)})
    entry = entry.replace(refs=tuple(_portable_ref(vault, ref) for ref in entry.refs))
    entry = _redacted(entry)
    width = formats.jsonlayout.width_in(vault.project.root)
    _write(vault, entry, entry.id, formats.jsonlayout.document(_fields(entry), width))
    return entry


def was_redacted(entry: JournalEntry, given: str) -> bool:
    """Whether `add` hid something, rather than being `given` a text that was redacted before."""
    return "<REDACTED:" in repr(entry) and "<REDACTED:" not in given


def preserve_database_rows(vault: Vault) -> None:
    """Give each row that only the old database holds a file, under its number."""
    database = os.path.join(vault.folder, legacy.DATABASE)
    if not os.path.exists(database):
        return
    by_path = _read_files(vault)
    rows = by_path.pop(database, JournalFile()).entries
    held_elsewhere = set()
    for file in by_path.values():
        for entry in file.entries:
            held_elsewhere.add((entry.id, entry.timestamp))
    for row in rows:
        if (row.id, row.timestamp) not in held_elsewhere:
            entry = _redacted(row)
            # No formatter's layout: two clones must write the same bytes, whichever release each runs.
            text = json.dumps(_fields(entry), indent=2, ensure_ascii=False) + "\n"
            _write(vault, entry, f"{entry.id}-{_content_hash(entry)}", text)


def _content_hash(entry: JournalEntry) -> str:
    """Two clones with the same row must name its file alike, whichever release each of them runs."""
    texts = (entry.id, entry.timestamp, entry.category, entry.summary, entry.context, entry.source)
    return sha256(repr((*texts, entry.tags, entry.refs)))[:8]


def _new_id() -> str:
    """Eight characters and 39 bits. The first is a letter, so that it is never one of the old numbers."""
    first, *rest = os.urandom(8)
    alphabet = _DIGITS + _LETTERS
    return _LETTERS[first % len(_LETTERS)] + "".join(alphabet[byte % len(alphabet)] for byte in rest)


def _portable_ref(vault: Vault, ref: str) -> str:
    """An id without its prefix, or a note's path as every clone would spell it."""
    if not ref.lower().endswith(".md"):
        is_id = ref.lower().lstrip("[").startswith("j:")
        return plain_id(ref) if is_id else ref
    path = os.path.normpath(os.path.join(vault.project.cwd, os.path.expanduser(ref)))
    if not os.path.exists(path):
        return ref
    start = vault.base
    if is_inside(path, vault.folder) and not is_inside(path, vault.base):
        start = vault.folder  # a personal vault is used from many projects
    return os.path.relpath(path, start).replace(os.sep, "/")


def _redacted(entry: JournalEntry) -> JournalEntry:
    return entry.replace(
        category=secrets.redact(entry.category),
        summary=secrets.redact(entry.summary),
        context=secrets.redact(entry.context),
        source=secrets.redact(entry.source),
        tags=tuple(map(secrets.redact, entry.tags)),
        refs=tuple(map(secrets.redact, entry.refs)),
        author=secrets.redact(entry.author),
    )


def _fields(entry: JournalEntry) -> dict[str, object]:
    fields = {"version": VERSION, **entry.as_json()}
    if not entry.author:
        del fields["author"]  # an old row's file must have the same bytes whichever release writes it
    return fields


def _write(vault: Vault, entry: JournalEntry, name: str, text: str) -> None:
    data = text.encode()
    if len(data) > MAX_BYTES:
        raise ValueError(f"the entry takes {len(data):,} bytes, and the limit is {MAX_BYTES:,}; use a note")
    path = vault.path(_FOLDER, f"{entry.time:%Y%m%d-%H%M%S}-{name}.json")
    files.write_atomic(path, data, private=False)
