"""Writing MEMORY.md, which Claude Code loads on every turn, from the vault and the memory files beside it."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from kload.formats import frontmatter
from kload.record import Record
from kload.store import files, jsontext, project_path, secrets
from kload.store.rewriting import Lines
from kload.store.text import counted, one_line, timestamp
from kload.vault import Vault, journal, session
from kload.vault.journal.entry import JournalEntry

# The older tool's markers, so that either tool takes over the other's files.
MARKER = "<!-- AUTO-GENERATED from .knowledge/ by knowledge-claude-code/auto-memory-bridge -->"
_MORE_MARKER = (
    "<!-- AUTO-GENERATED overflow of MEMORY.md by knowledge-claude-code/auto-memory-bridge; "
    "not loaded at session start. -->"
)
_INDEX = "MEMORY.md"
_MORE = "MEMORY-more.md"
_ADDED = "added-to-index.md"
_RECORD = ".kload-lines.json"  # beside the files that it describes, so that it outlives kload's state
_SIGNATURE = "by kload. Edit the vault, not this file."
_DEFAULTS = {"max_bytes": 22_000, "max_lines": 190}
# The lines around the content, as either tool writes them.
_BOILERPLATE = re.compile(
    r"<!-- Last regenerated:[^>]*-->"
    rf"|## (?:{session.DIRECTIONS}|Recent journal|Live state) — .*"
    r"|## Standing operator preferences \(pre-boot\)|## Key vault references"
    r"|… TRUNCATED \(\d+ lines\)"
    r"|- … \d+ older memories: (?:\[MEMORY-more\.md\]\(MEMORY-more\.md\)|in this folder)"
)


class _MemoryFile(Record):
    name: str
    description: str


def regenerate(vault: Vault, folder: str) -> str:
    """Returns a line for the user where their own lines were moved, or something is wrong."""
    index = Path(folder, _INDEX)
    more = Path(folder, _MORE)
    before = _replaceable_text(index, MARKER)
    if before is None:
        return ""
    overflow = _replaceable_text(more, _MORE_MARKER)
    can_overflow = overflow is not None
    present = [*before.splitlines(), *(overflow or "").splitlines()]
    added = _additions(vault, folder, present)
    warnings = []
    if added:
        try:
            _save_additions(os.path.join(folder, _ADDED), added)
        except OSError as error:
            return f"kload: auto-memory {_INDEX} is left as it is: {_ADDED}: {files.cause(error)}"
        warnings.append(f"lines that were added to {_INDEX} are now in {_ADDED}, beside it")
    max_bytes = _budget(vault, "max_bytes", warnings)
    max_lines = _budget(vault, "max_lines", warnings)
    head, tail = _fixed_sections(vault)
    memories = _memories(folder)

    def render(count: int) -> list[str]:
        links = [_index_line(memory) for memory in memories[:count]]
        if count < len(memories):
            where = f"[{_MORE}]({_MORE})" if can_overflow else "in this folder"
            links.append(f"- … {counted(len(memories) - count, 'older memory', 'older memories')}: {where}")
        return [*head, "", "## Standing operator preferences (pre-boot)", *links, *tail]

    def fits(lines: list[str]) -> bool:
        return len(lines) <= max_lines and len(_joined(lines)) <= max_bytes

    count = min(len(memories), max_lines)
    while count and not fits(render(count)):
        count -= 1
    while tail and not fits(render(count)):  # the head, with people's directions, is never cut
        tail.pop()
    lines = render(count)
    more_lines = [_overflow_line(memory) for memory in memories[count:]]
    _record_lines(folder, [*lines, *more_lines, *set(present).difference(added)])
    if _replaceable_text(index, MARKER) != before or _replaceable_text(more, _MORE_MARKER) != overflow:
        return ""  # someone wrote meanwhile; the next start keeps their lines
    if can_overflow:
        _write_overflow(more, more_lines)
    if added or before.splitlines()[2:] != lines[2:]:  # a new time alone would only spoil the prompt cache
        files.write_atomic(str(index), _joined(lines), private=False)
    return "\n".join(f"kload: {line}" for line in warnings)


def _additions(vault: Vault, folder: str, present: list[str]) -> list[str]:
    """The host tells its model to write in the index, so a line that we cannot show to be ours is kept."""
    known = {MARKER, _MORE_MARKER, *_recorded_lines(folder)}
    unknown = []
    for line in present:
        if line.strip() and line not in known and not _BOILERPLATE.fullmatch(line):
            unknown.append(line)
    if not unknown:
        return []
    # Without a record, a line is ours if what it is made from still gives it.
    head, tail = _fixed_sections(vault)
    known = {*head, *tail, *_session_state(vault).splitlines()}
    known.update(map(_journal_line, journal.entries(vault)))
    for memory in _memories(folder):
        known |= {_index_line(memory), _overflow_line(memory)}
    return [line for line in unknown if line not in known]


def _save_additions(path: str, added: list[str]) -> None:
    file = Lines(path, f"# Lines added to {_INDEX}\n\n")
    kept = set("".join(file.lines).splitlines())
    if not kept.issuperset(added):
        file.append([line for line in added if line not in kept])
        files.write_atomic(path, file.encoded(), private=False)


def _recorded_lines(folder: str) -> list[str]:
    """The lines that we wrote last. An older kload's record lies in its state."""
    record = jsontext.read_record(os.path.join(folder, _RECORD))
    if not record:
        record = jsontext.read_record(project_path(folder, "auto-memory.json"))
    lines = record.get("lines")
    if not isinstance(lines, list):
        return []
    return [line for line in lines if isinstance(line, str)]


def _record_lines(folder: str, lines: list[str]) -> None:
    """Give it the old lines and the new, since a session that starts meanwhile may read either index."""
    path = os.path.join(folder, _RECORD)
    record = {"lines": sorted({line for line in lines if not _BOILERPLATE.fullmatch(line)})}
    if jsontext.read_record(path) != record:
        jsontext.write_record(path, record)


def _replaceable_text(path: Path, marker: str) -> str | None:
    """The text of a file that we may replace, or just the marker if it is absent; None for the user's own."""
    if not os.path.lexists(path):
        return marker
    try:
        text = files.read_text(str(path))
    except OSError:
        return None
    return text if marker in text.partition("\n")[0] else None


def _budget(vault: Vault, key: str, warnings: list[str]) -> int:
    variable = f"KNOWLEDGE_AUTO_MEMORY_{key.upper()}"
    table = vault.config.get("auto_memory")
    configured = table.get(key) if isinstance(table, dict) else None
    settings = {variable: os.environ.get(variable) or None, f"auto_memory.{key}": configured}
    for name, value in settings.items():
        digits = str(value).strip()
        if digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits):
            return min(int(digits), _DEFAULTS[key])
        if value is not None:
            warnings.append(f"{name} must be a whole number above 0; ignored")
    return _DEFAULTS[key]


def _session_state(vault: Vault) -> str:
    try:
        return secrets.redact(session.read(vault) or "")
    except OSError:
        return ""


def _fixed_sections(vault: Vault) -> tuple[list[str], list[str]]:
    """The lines above the list of memories, and those below it."""
    state = _session_state(vault)
    source = vault.project.shown(session.path_in(vault))
    head = [
        MARKER,
        f"<!-- Last regenerated: {timestamp()} {_SIGNATURE} -->",
    ]
    if state:
        directions = session.section(state, session.DIRECTIONS)
        origin = f"MISSING from {source}" if directions is None else f"from {source}"
        head += ["", f"## {session.DIRECTIONS} — {origin}", *_truncated(directions or [], 40, 4096)]
    tail = []
    recent = journal.entries(vault)[-5:]
    if recent:
        tail += ["", "## Recent journal — `kload journal show ID` gives the reasons"]
        tail += map(_journal_line, reversed(recent))
    active = session.section(state, session.ACTIVE_WORK)
    if active:
        tail += ["", f"## Live state — Active Work in {source}", *_truncated(active, 19, 4096)]
    tail += [
        "",
        "## Key vault references",
        f"- Lasting knowledge goes in {one_line(vault.folder)}, not here.",
        "- Look things up with `kload vault search WORDS` and `kload journal search WORDS`.",
    ]
    return head, tail


def _journal_line(entry: JournalEntry) -> str:
    label = f"{one_line(entry.category, 40)}, {entry.time:%Y-%m-%d}"
    return f"- `j:{entry.id}` [{label}] {one_line(secrets.redact(entry.summary), 160)}"


def _truncated(lines: list[str], max_lines: int, max_bytes: int) -> list[str]:
    kept = lines[:max_lines]
    while len(_joined(kept)) > max_bytes:
        kept.pop()
    if len(kept) < len(lines):
        kept.append(f"… TRUNCATED ({counted(len(lines) - len(kept), 'line')})")
    return kept


def _memories(folder: str) -> list[_MemoryFile]:
    """Newest first."""
    paths = []
    for path in Path(folder).glob("*.md"):
        if path.name not in (_INDEX, _MORE) and not path.name.startswith(".") and path.is_file():
            paths.append(path)
    paths.sort(key=lambda path: (-path.stat().st_mtime_ns, path.name))
    return [_MemoryFile(path.name, _description(path)) for path in paths]


def _description(path: Path) -> str:
    try:
        text = files.read_text(str(path))
    except OSError:
        return path.stem
    described = frontmatter.parse(text).fields.get("description")
    _, body = frontmatter.split(text)
    first_line = body.strip().partition("\n")[0].lstrip("# ")
    description = secrets.redact(str(described or first_line)).replace('"', "")
    return " ".join(description.split()) or path.stem


def _title(memory: _MemoryFile) -> str:
    return one_line(memory.description, 48).replace("[", "(").replace("]", ")")


def _link(memory: _MemoryFile) -> str:
    """Letters of any script stay readable."""
    link = ""
    for character in memory.name:
        link += character if character.isalnum() else quote(character, errors="replace")
    return link


def _index_line(memory: _MemoryFile) -> str:
    return f"- [{_title(memory)}]({_link(memory)})"


def _overflow_line(memory: _MemoryFile) -> str:
    return f"- [{one_line(memory.name[:-3])}]({_link(memory)}) — {one_line(memory.description)}"


def _write_overflow(path: Path, lines: list[str]) -> None:
    if lines:
        files.write_atomic(str(path), _joined([_MORE_MARKER, "", *lines]), private=False)
    else:
        files.remove(str(path))


def _joined(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode("utf-8", "replace")
