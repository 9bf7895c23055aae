"""Writing MEMORY.md, which Claude Code loads on every turn, from the vault and the memory files beside it."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from kload.library import frontmatter
from kload.store import activity, files, records, secrets
from kload.store.places import project_path
from kload.store.text import one_line
from kload.vault import journal, session
from kload.vault.location import Vault

# The older tool's markers, so that either tool takes over the other's files.
MARKER = "<!-- AUTO-GENERATED from .knowledge/ by knowledge-claude-code/auto-memory-bridge -->"
_MORE_MARKER = (
    "<!-- AUTO-GENERATED overflow of MEMORY.md by knowledge-claude-code/auto-memory-bridge; "
    "not loaded at session start. -->"
)
_INDEX, _MORE, _ADDED = "MEMORY.md", "MEMORY-more.md", "added-to-index.md"
_SIGNATURE = "by kload. Edit the vault, not this file."
_DEFAULTS = {"max_bytes": 22_000, "max_lines": 190}


class _Memory(NamedTuple):
    name: str
    description: str


def regenerate(vault: Vault, folder: str) -> str:
    """Returns a line for the user where something changed or is wrong."""
    index, more = Path(folder, _INDEX), Path(folder, _MORE)
    before = _ours(index, MARKER)
    if before is None:
        return ""
    record = project_path(folder, "auto-memory.json")
    # In a file that the older tool wrote last, we cannot tell its lines from added ones.
    generated = records.read(record).get("lines", []) if _SIGNATURE in before else []
    warnings = _keep_additions(folder, before, generated)
    max_bytes, max_lines = (_budget(vault, key, warnings) for key in _DEFAULTS)
    head, tail = _fixed_sections(vault)
    memories = _memories(folder)
    can_overflow = _ours(more, _MORE_MARKER) is not None

    def render(count: int) -> list[str]:
        links = [f"- [{_title(memory)}]({_link(memory)})" for memory in memories[:count]]
        if rest := len(memories) - count:
            links.append(
                f"- … {rest} older memories: " + (f"[{_MORE}]({_MORE})" if can_overflow else "in this folder")
            )
        return [*head, "", "## Standing operator preferences (pre-boot)", *links, *tail]

    def fits(lines: list[str]) -> bool:
        return len(lines) <= max_lines and len(_joined(lines)) <= max_bytes

    count = next((n for n in range(min(len(memories), max_lines), 0, -1) if fits(render(n))), 0)
    while tail and not fits(render(count)):  # what people directed is never cut for the budget
        tail.pop()
    lines = render(count)
    if can_overflow:
        _write_overflow(more, memories[count:])
    if before.splitlines()[2:] != lines[2:]:  # a new time alone would only spoil the prompt cache
        # Both versions, for a start beside this one that reads either.
        records.write(record, {"lines": [*lines, *set(generated).intersection(before.splitlines())]})
        files.write_atomic(str(index), _joined(lines), private=False)
        size = f"{len(_joined(lines)):,} of {max_bytes:,} bytes, {len(lines)} of {max_lines} lines"
        warnings.insert(0, f"auto-memory {_INDEX} regenerated from vault: {size}")
    return "\n".join(f"kload: {line}" for line in warnings)


def _keep_additions(folder: str, index: str, generated: list[str]) -> list[str]:
    """The host tells its model to write in the index. What is no link to a memory file exists only there."""
    links = [f"]({name})" for name in os.listdir(folder)]
    added = [
        line
        for line in index.splitlines()[2:]
        if generated and line.strip() and line not in generated and not any(link in line for link in links)
    ]
    if not added:
        return []
    path = os.path.join(folder, _ADDED)
    kept = files.read_text(path).splitlines() if os.path.exists(path) else [f"# Lines added to {_INDEX}", ""]
    files.write_atomic(path, _joined(kept + [line for line in added if line not in kept]), private=False)
    return [f"lines that were added to {_INDEX} are now in {_ADDED}, beside it"]


def _ours(path: Path, marker: str) -> str | None:
    """The text of a file that we may replace, empty if it is absent; None for the user's own."""
    try:
        text = files.read_text(str(path)) if os.path.lexists(path) else marker
    except OSError:
        return None
    return text if marker in text.partition("\n")[0] else None


def _budget(vault: Vault, key: str, warnings: list[str]) -> int:
    variable = f"KNOWLEDGE_AUTO_MEMORY_{key.upper()}"
    table = vault.config.get("auto_memory")
    configured = table.get(key) if isinstance(table, dict) else None
    for name, value in ((variable, os.environ.get(variable) or None), (f"auto_memory.{key}", configured)):
        digits = str(value).strip()
        if digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits):
            return min(int(digits), _DEFAULTS[key])
        if value is not None:
            warnings.append(f"{name} must be a whole number above 0; ignored")
    return _DEFAULTS[key]


def _fixed_sections(vault: Vault) -> tuple[list[str], list[str]]:
    try:
        state = secrets.redact(session.read(vault) or "")
    except OSError:
        state = ""
    source = vault.settings.shown(session.path_in(vault))
    head = [
        MARKER,
        f"<!-- Last regenerated: {activity.timestamp()} {_SIGNATURE} -->",
    ]
    if state:
        directions = session.section(state, session.DIRECTIONS)
        origin = f"MISSING from {source}" if directions is None else f"from {source}"
        head += ["", f"## {session.DIRECTIONS} — {origin}", *_cut(directions or [], 40, 4096)]
    tail = []
    if recent := journal.entries(vault)[:-6:-1]:
        tail += ["", "## Recent journal — `kload journal show ID` gives the reasons"]
        for entry in recent:
            label = f"{one_line(entry.category, 40)}, {entry.time:%Y-%m-%d}"
            tail.append(f"- `j:{entry.id}` [{label}] {one_line(secrets.redact(entry.summary), 160)}")
    if active := session.section(state, session.ACTIVE_WORK):
        tail += ["", f"## Live state — Active Work in {source}", *_cut(active, 19, 4096)]
    tail += [
        "",
        "## Key vault references",
        f"- Lasting knowledge goes in {one_line(vault.folder)}, not here.",
    ]
    return head, [*tail, "- Look things up with `kload vault search WORDS` and `kload journal search WORDS`."]


def _cut(lines: list[str], max_lines: int, max_bytes: int) -> list[str]:
    kept = lines[:max_lines]
    while len(_joined(kept)) > max_bytes:
        kept.pop()
    return kept if kept == lines else [*kept, f"… TRUNCATED ({len(lines) - len(kept)} lines)"]


def _memories(folder: str) -> list[_Memory]:
    """Newest first."""
    paths = [p for p in Path(folder).glob("*.md") if p.name not in (_INDEX, _MORE) and p.is_file()]
    paths.sort(key=lambda path: (-path.stat().st_mtime_ns, path.name))
    return [_Memory(path.name, _description(path)) for path in paths if not path.name.startswith(".")]


def _description(path: Path) -> str:
    try:
        text = files.read_text(str(path))
    except OSError:
        return path.stem
    described = frontmatter.parse(text).fields.get("description")
    first_line = frontmatter.split(text)[1].strip().partition("\n")[0].lstrip("# ")
    return " ".join(secrets.redact(str(described or first_line)).replace('"', "").split()) or path.stem


def _title(memory: _Memory) -> str:
    return one_line(memory.description, 48).replace("[", "(").replace("]", ")")


def _link(memory: _Memory) -> str:
    return "".join(c if c.isalnum() else quote(c, errors="replace") for c in memory.name)


def _write_overflow(path: Path, memories: list[_Memory]) -> None:
    lines = [f"- [{one_line(m.name[:-3])}]({_link(m)}) — {one_line(m.description)}" for m in memories]
    if lines:
        files.write_atomic(str(path), _joined([_MORE_MARKER, "", *lines]), private=False)
    else:
        files.remove(str(path))


def _joined(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode("utf-8", "replace")
