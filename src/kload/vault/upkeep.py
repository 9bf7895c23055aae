"""What in the vault needs attention: notes that may be stale or lack a summary, and searches that failed."""

import os
from dataclasses import asdict, dataclass

from kload.project import CURE
from kload.store import has_dot_git, is_inside
from kload.store.secrets import redact
from kload.store.text import timestamp
from kload.vault import HISTORY_PERMISSION, Vault, citations, editorial, notes
from kload.vault.citations import Citation
from kload.vault.git import Git, GitFailed

_OPENING_LINES = 3
_MAX_PATHSPEC = 20_000  # characters; past this, reading the whole log is safer than a long command line


@dataclass(frozen=True)
class ScannedNote:
    path: str
    summary: str
    opening: list[str]
    gone: list[str]  # cited paths that do not exist
    changed: list[str]  # cited files that changed in git after the note did

    @property
    def may_be_stale(self) -> bool:
        return bool(self.gone or self.changed)


@dataclass(frozen=True, order=True)
class _ChangeTime:
    seconds: float
    # Orders the commits of one second: -1 is the newest, -2 the one before, and 1 a change outside that log.
    place: int


def scan(vault: Vault, term: str = "") -> list[ScannedNote]:
    """Every note, or those whose path or text holds `term` in any letter case."""
    parsed = {}
    cited = {}
    for file in notes.read_all(vault):
        if term.casefold() in f"{vault.project.shown(file.path)}\n{file.text}".casefold():
            note = notes.parse(file.text)
            parsed[file.path] = note.replace(body=note.body[:2000])
            cited[file.path] = citations.of(vault, file.path, file.text)
    changed = _newer_citations(vault, cited)
    scanned = []
    for path, note in parsed.items():
        lines = [line.strip()[:200] for line in note.body.splitlines() if line.strip()]
        scanned.append(
            ScannedNote(
                path=vault.project.shown(path),
                summary=note.summary[:200],
                opening=lines[:_OPENING_LINES],
                gone=[citation.text for citation in cited[path] if citation.is_gone],
                changed=changed.get(path, []),
            )
        )
    return scanned


def _newer_citations(vault: Vault, cited: dict[str, list[Citation]]) -> dict[str, list[str]]:
    """For each note, the cited files that changed in git after it did."""
    sources = _cited_sources(vault, cited)
    root = vault.project.root
    if not sources or not has_dot_git(root):
        return {}
    if not vault.project.trust.allows(HISTORY_PERMISSION):
        vault.report(vault.folder, "refused", f"cited files were not compared with git's history; {CURE}")
        return {}

    paths = set(sources)
    for of_note in sources.values():
        paths.update(citation.path for citation in of_note)
    try:
        times = _last_changes(root, paths)
        is_own_repository = has_dot_git(vault.folder) and vault.folder != root
        if is_own_repository:
            for note, when in _last_changes(vault.folder, set(sources)).items():
                times[note] = _ChangeTime(when.seconds, 1)
    except GitFailed as error:
        vault.report(vault.folder, "unreadable", str(error))
        return {}

    never = _ChangeTime(0, 0)
    newer = {}
    for note, of_note in sources.items():
        written = times.get(note) or _ChangeTime(os.path.getmtime(note), 1)
        newer[note] = [citation.text for citation in of_note if times.get(citation.path, never) > written]
    return newer


def _cited_sources(vault: Vault, cited: dict[str, list[Citation]]) -> dict[str, list[Citation]]:
    """Without folders and other notes, which change all the time."""
    sources: dict[str, list[Citation]] = {}
    for note, of_note in cited.items():
        for citation in of_note:
            if os.path.isfile(citation.path) and not is_inside(citation.path, vault.folder):
                sources.setdefault(note, []).append(citation)
    return sources


def _last_changes(repository: str, paths: set[str]) -> dict[str, _ChangeTime]:
    """Of each path's newest commit. A markdown file with uncommitted edits is left out: those are newer."""
    git = Git(repository)
    path_by_name = {}
    for path in paths:
        if is_inside(path, repository):
            path_by_name[os.path.relpath(path, repository).replace(os.sep, "/")] = path
    if not path_by_name or not git.maybe("rev-parse", "--verify", "HEAD"):
        return {}
    pathspecs = []
    if sum(map(len, path_by_name)) < _MAX_PATHSPEC:
        pathspecs = [f":(literal){name}" for name in path_by_name]

    options = ("--date-order", "--no-renames", "--no-show-signature", "--name-only", "--format=%x01%ct")
    times: dict[str, _ChangeTime] = {}
    when = _ChangeTime(0, 0)
    for field in git.names("log", *options, "--", *pathspecs):
        field = field.strip("\n")
        if field.startswith("\x01"):  # a commit's time; the names of its files follow
            when = _ChangeTime(int(field[1:]), when.place - 1)
        elif field in path_by_name:
            times.setdefault(path_by_name[field], when)
    for name in git.names("diff", "--name-only", "--no-renames", "HEAD", "--", *pathspecs):
        if name in path_by_name and name.lower().endswith((".md", ".markdown")):
            times.pop(path_by_name[name], None)
    return times


@dataclass(frozen=True)
class EditorialCoverage:
    """Notes, by the state of their editorial entry."""

    current: list[str]
    outdated: list[str]
    new: list[str]
    orphaned: list[str]  # have an entry, but are gone


def coverage(vault: Vault) -> EditorialCoverage:
    entries = editorial.by_note(vault)
    current = []
    outdated = []
    new = []
    for file in notes.read_all(vault):
        description = editorial.merged(entries.pop(file.path, []), file.text)
        shown = vault.project.shown(file.path)
        if description is None:
            new.append(shown)
        elif description.current:
            current.append(shown)
        else:
            outdated.append(shown)
    orphaned = [vault.project.shown(path) for path in entries]
    return EditorialCoverage(current, outdated, new, orphaned)


@dataclass(frozen=True)
class SearchMiss:
    """A search that should have found a note and did not, kept to guide that note's keywords."""

    timestamp: str
    query: str
    expected_path: str
    reason: str


def add_miss(vault: Vault, query: str, expected_path: str, reason: str) -> SearchMiss:
    miss = SearchMiss(timestamp(), redact(query), expected_path, redact(reason))
    editorial.RecordFolder(vault, "misses").add(asdict(miss))
    return miss


def misses(vault: Vault) -> list[SearchMiss]:
    """Oldest first: those of meta/miss-log.json, which is only read, then ours."""
    stored = vault.read_json(os.path.join(vault.folder, "meta", "miss-log.json"), list)
    folder = editorial.RecordFolder(vault, "misses")
    for name in folder.names():
        stored.append(folder.read(name))
    found = []
    for item in stored:
        if item and isinstance(item, dict):
            fields = editorial.with_lower_keys(item)
            found.append(
                SearchMiss(
                    timestamp=str(fields.get("timestamp") or ""),
                    query=str(fields.get("query") or ""),
                    expected_path=str(fields.get("expected_path") or ""),
                    reason=str(fields.get("reason") or ""),
                )
            )
    return found
