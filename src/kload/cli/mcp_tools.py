"""The MCP server's tools. A docstring here is what the model reads. Each call sees the project afresh."""

import os

from kload import codemap as manifest
from kload import registry
from kload.cli.output import project_here
from kload.codemap import source as map_source
from kload.codemap import units
from kload.engine import context, ledger, loaded
from kload.store import files, is_inside, secrets
from kload.store.text import one_line, sha256
from kload.vault import Vault, journal, note_paths, notes, open_vault
from kload.vault import search as searching

_MAX_RESULTS = 50
_RETURNED_CHARACTERS = 20_000
_seen: dict[str, str] = {}  # the hash of each note as this server's client last read or wrote it


def search(query: str, limit: int = 10) -> str:
    """Search the project's notes by keyword. Gives paths and summaries, best first."""
    vault = _vault()
    lines = []
    for hit in searching.search(vault, query, limit=_bounded(limit), journal=False):
        stale = f" (may be stale: it cites {', '.join(hit.gone)}, now gone)" if hit.gone else ""
        lines.append(one_line(f"{hit.path}: {hit.summary}{stale}", 600))
    return _with_faults(vault, "\n".join(lines) or "No note matches.")


def read_note(path: str) -> str:
    """Read a markdown note of the vault. `path` is relative to the project or to the vault."""
    vault = _vault()
    note = _note_path(vault, path)
    if not os.path.exists(note):
        if os.path.normpath(os.path.join(vault.project.root, path)) in note_paths(vault):
            raise ValueError(f"{one_line(path)} lies outside the vault; open it with your own file tool")
        raise ValueError(f"there is no note {vault.project.shown(note)}; use search to find one")
    notice = journal.notice(vault, note)
    text = notes.read(note).text
    _seen[note] = sha256(text)
    if notice:
        text += f"\n\n[kload] {notice}"
    return text


def write_note(path: str, content: str) -> str:
    """Create a note in the vault, such as `project-exports.md`, or wholly replace one that you have read."""
    vault = _vault()
    note = _note_path(vault, path)
    data = content.encode("utf-8", "replace")
    if not content.strip() or "\0" in content or len(data) > notes.MAX_BYTES:
        raise ValueError(f"not written: a note needs text, of at most {notes.MAX_BYTES:,} bytes")
    found = secrets.scan(content)
    if found:
        raise ValueError(f"not written: line {found[0].line} holds an apparent secret ({found[0].kind})")
    notice = journal.notice(vault, note)  # while the old text's citations are still there
    old = notes.read(note).text if os.path.exists(note) else ""
    is_unseen = old.strip() and old != content and _seen.get(note) != sha256(old)
    if is_unseen and (note in _seen or len(old) > _RETURNED_CHARACTERS):
        raise ValueError("not written: the note holds text that you have not read; call read_note first")
    files.write_atomic(note, data, private=False)
    _seen[note] = sha256(files.decode(data))
    reply = f"Wrote {vault.project.shown(note)}. {notice}".strip()
    if is_unseen:
        reply += f"\n\nThat replaced this text, which you had not read. Put back what still holds:\n\n{old}"
    return reply


def journal_add(
    category: str,
    summary: str,
    context: str,
    source: str = "",
    tags: tuple[str, ...] = (),
    refs: tuple[str, ...] = (),
) -> str:
    """Record for good why something is as it is, and get an id to cite in a note.

    `category`: learning, correction, decision, experiment or conversation. `refs`: entry ids or notes' paths.
    """
    entry = journal.add(_vault(), category, summary, context, source, tags, refs)
    added = f"Added [j:{entry.id}]"
    if journal.was_redacted(entry, summary + context):
        return f"{added}. An apparent secret was redacted from it."
    return added


def journal_search(query: str = "", category: str = "", tag: str = "", ref: str = "", limit: int = 20) -> str:
    """Find journal entries, best or newest first. `ref` is an entry's id or a note's path."""
    vault = _vault()
    found = journal.select(vault, category, tag, ref)
    if query.strip():
        selected = set(found)
        found = [entry for entry in journal.search(vault, query) if entry in selected]
    lines = [entry.in_brief() for entry in found[: _bounded(limit)]]
    return _with_faults(vault, "\n".join(lines) or "No entries.")


def journal_show(ids: list[str | int]) -> str:
    """Read journal entries in full, by the ids that notes cite as [j:ID]."""
    vault = _vault()
    shown = []
    for name in map(str, ids[:_MAX_RESULTS]):
        found = journal.find(vault, [name])
        for entry in found:
            shown.append(entry.in_full())
        if not found:
            shown.append(f"There is no entry {one_line(name)}.")
    return _with_faults(vault, "\n\n".join(shown))


def codebase_map(query: str = "") -> str:
    """Where in this codebase is what. With `query`, only the parts about it."""
    project = project_here()
    if not query.strip():
        return "".join(want.text for want in map_source.survey(project)) or "This project has no map."
    found, clock = manifest.load(project), units.Clock()
    known = found.visible_ids(clock)
    matched = [each for each in units.about(query, found) if each.id in known]
    return "".join(units.line(each, clock, known) for each in matched) or "Nothing in the map matches."


def loaded_skills() -> str:
    """List the skills and rules that kload has put into the context, with their sizes."""
    # A server is not told its session, but the hook has just fired for the turn that makes this call.
    latest = ledger.last_call(registry.NAMES, project_here().root)
    if not latest:
        return "kload's hook has not run in this project, so nothing is loaded."
    state = context.read(context.path_of(latest.host, latest.session))
    return loaded.listing(state, project_here(latest.host))


def _vault() -> Vault:
    project = project_here()
    known = len(project.problems)
    vault = open_vault(project)
    if vault:
        return vault
    refusals = project.problems[known:]
    if refusals:
        raise ValueError(refusals[0].message)
    raise ValueError(f"{project.root} has no vault; `kload vault init` creates one")


def _note_path(vault: Vault, given: str) -> str:
    given = given.strip().replace("\\", "/")
    for start in (vault.project.root, vault.base, vault.folder):
        path = os.path.normpath(os.path.join(start, os.path.expanduser(given)))
        if is_inside(path, vault.folder):
            break
    real = os.path.realpath(path)
    folder = os.path.realpath(vault.folder)
    is_markdown = path.lower().endswith(".md") and real.lower().endswith(".md")
    is_hidden = f"{os.sep}." in real[len(folder) :]
    if is_hidden or not is_markdown or not is_inside(real, folder):
        raise ValueError(
            f"{one_line(given)} is not a visible *.md file inside {vault.project.shown(vault.folder)}"
        )
    return vault.path(path)


def _bounded(limit: int) -> int:
    return max(1, min(limit, _MAX_RESULTS))


def _with_faults(vault: Vault, text: str) -> str:
    for problem in vault.project.problems[:5]:
        fault = f"{vault.project.shown(problem.file)}: {problem.message}"
        text += f"\n[kload] {one_line(fault)}"
    return text
