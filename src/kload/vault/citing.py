"""Which notes cite which files: a cache of that, and the line that names a file's notes."""

from __future__ import annotations

import os
import time

from kload.model import Want
from kload.record import Record
from kload.store import cache, files, is_inside
from kload.store.text import first_few, one_line
from kload.vault import citations, notes, open_vault, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Situation
    from kload.project import Project
    from kload.vault import Vault

    # By note: its stamp, and every path that its citations may mean.
    _Cited = dict[str, tuple[str, tuple[str, ...]]]

_MOST_NAMED = 3
_READING_SECONDS = 0.5  # of the hook's four; the next call reads on


class CitedPaths(Record):
    version: int  # of the notes; 0 where some note has yet to be read
    paths: set[str]  # all that they may cite


def paths_since(version: int, project: Project) -> CitedPaths | None:
    """None if the notes are still at `version`."""
    vault = open_vault(project)
    if vault is None:
        return None
    folders = list(walk(vault, {}))
    fingerprints = [folder.fingerprint() for folder in folders]
    current = hash(tuple(fingerprints))
    if not all(fingerprints):
        current = time.time_ns()  # a folder cannot be checked, so the next start looks again
    if version and current == version:
        return None

    known: _Cited = cache.load(_cache_name(vault)) or {}
    cited: _Cited = {}
    seconds_left = _READING_SECONDS
    for folder in folders:
        for name in folder.notes:
            note = os.path.join(folder.path, os.fsdecode(name))
            stamp, paths = known.get(note, ("", ()))
            if not stamp or stamp != files.stamp(note):
                stamp = ""
                if seconds_left > 0:
                    started = time.monotonic()
                    stamp = files.stamp(note)
                    paths = _files_cited_by(note, vault)
                    seconds_left -= time.monotonic() - started
            cited[note] = stamp, paths
            if not stamp:
                current = 0
    cache.save(_cache_name(vault), cited)
    return CitedPaths(current, {path for _, paths in cited.values() for path in paths})


def pointer(paths: list[str], touched: list[str], situation: Situation, project: Project) -> list[Want]:
    """One line for `paths`, which are among the files `touched` by one call. No later call adds to it."""
    vault = open_vault(project)
    if vault is None:
        return []
    opened = set(map(os.path.realpath, touched))
    wanted = set(paths)
    named: dict[str, str] = {}  # by real path, as people read it
    their_paths: set[str] = set()
    for note in _candidates(vault, wanted):
        real, shown = os.path.realpath(note), project.shown(note)
        is_known = real in opened or real in situation.has or f"memory:{real}" in situation.has
        if is_known or project.mute_on(Want("memory", shown, "")) or vault.refusal(note):
            continue
        # The cache may be behind the note, and cannot know which of a word's meanings exists.
        found = wanted.intersection(each.path for each in citations.of(vault, note, _text_of(note)))
        if found:
            named.setdefault(real, one_line(shown, 200))
            their_paths |= found
        if len(named) == _MOST_NAMED:
            break

    covers = [f"cited:{path}" for path in paths] + [f"memory:{real}" for real in named]
    want = Want("memory", "cited files", "no note is left to name", lifetime="once", covers=tuple(covers))
    if not named:
        return [want]
    subject = first_few([one_line(project.shown(path), 200) for path in sorted(their_paths)], 2)
    listed = ", ".join(named.values())
    text = f"kload: notes that cite {subject}: {listed}"
    return [want.replace(name=f"notes on {subject}", reason=f"cited by {listed}", text=text, priority=(3,))]


def _files_cited_by(note: str, vault: Vault) -> tuple[str, ...]:
    """Without the vault's own, or reading one note would name all that link to it."""
    paths = citations.possible_paths(vault, note, _text_of(note))
    return tuple(path for path in paths if not is_inside(path, vault.folder))


def _candidates(vault: Vault, paths: set[str]) -> list[str]:
    """A note that cites few files comes first, since it is more likely about them than a list of all is."""
    cited: _Cited = cache.load(_cache_name(vault)) or {}
    found = []
    for note, (_, its_paths) in cited.items():
        if not paths.isdisjoint(its_paths):
            found.append((len(its_paths), note))
    return [note for _, note in sorted(found)]


def _cache_name(vault: Vault) -> str:
    return f"citations {vault.project.root} {vault.folder}"


def _text_of(note: str) -> str:
    try:
        return notes.read(note).text
    except OSError:
        return ""  # search reports it
