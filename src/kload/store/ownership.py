"""Telling and deleting the files that kload wrote in its state folder, which others may use too.

A file is ours if it starts as ours do, or is private and lies in a folder that such a file shows to be ours.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kload import errorlog
from kload.store import files, state_path

_RECORD = rb'\{"version":\d+,'
_CHECKSUM = "[0-9a-f]{16}"
_TEMPORARY = re.compile(r"\.kload-[0-9a-f]{12}\.tmp")
_EMPTY = re.compile(rb"\Z")
_CACHE = re.compile(rb"kload cache \d")
_SETUP = re.compile(_RECORD + rb'"files":|\Z')
_EVIDENCE = re.compile(rb'\{\s+"version": \d+,\s+"hosts": \[|\Z')
_ANY_STATE = re.compile(_RECORD + rb"|SQLite format 3\0|\Z")

# Patterns for a file's name and its first bytes. One such file shows that kload made the folder.
_SESSION_SIGNS = (
    (r".*\.json", _RECORD + rb'"checksum":'),
    (r"(history|calls)\.seen|folder\.json", _RECORD),
    (rf"(main|agent-.*|calls\.seen)\.lock|(prompt|spawn|result)\.(calm|silent).*|told/{_CHECKSUM}", rb"\Z"),
)
_PROJECT_SIGNS = (
    (r"(trust|muted|checkpoint|auto-memory|fired-\w+|recovery/.*)\.json|ledger/[\d-]+\.jsonl", _RECORD),
    (rf"(analytics|checkpoint|session-state)\.lock|(search|vectors)-.*-{_CHECKSUM}\.db.*", rb""),
)


def may_replace_prune_marker() -> bool:
    return _is_absent_or_starts_with(Path(state_path("pruned")), _EMPTY)


def may_replace_setup_record() -> bool:
    return _is_absent_or_starts_with(Path(state_path("setup.json")), _SETUP)


def may_replace_evidence(path: str) -> bool:
    return _is_absent_or_starts_with(Path(path), _EVIDENCE)


def cache_files() -> list[Path]:
    found = []
    for path in _children(Path(state_path("cache"))):
        if _starts_with(path, _CACHE) or _is_temporary(path):
            found.append(path)
    return found


def session_folders(hosts: Iterable[str]) -> Iterator[Path]:
    """Those that may be ours; `session_files` tells."""
    for host in hosts:
        yield from filter(_is_folder, _children(Path(state_path("sessions", host))))


def session_files(folder: Path) -> list[Path]:
    return _our_files(folder, _SESSION_SIGNS)


def project_folders() -> Iterator[Path]:
    """Those that may be ours; `project_files` tells."""
    for folder in _children(Path(state_path("projects"))):
        if re.fullmatch(f".*-{_CHECKSUM}", folder.name) and _is_folder(folder):
            yield folder


def project_files(folder: Path) -> list[Path]:
    return _our_files(folder, _PROJECT_SIGNS)


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        files.remove(str(path))


def remove_from(folder: Path, paths: list[Path]) -> None:
    """For a folder that `paths` show to be ours. It goes too, as far as nothing is left in it."""
    if not paths:
        return
    remove(paths)
    for parent, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            os.rmdir(parent)


def delete_state(hosts: Sequence[str]) -> None:
    """All of our files, and the folders that this leaves empty."""
    remove(_loose_files(hosts))
    for folder, paths in _files_by_folder(hosts).items():
        remove_from(folder, paths)
    emptied = [state_path()]
    emptied += [state_path(name) for name in ("cache", "evidence", "projects", "sessions")]
    emptied += [state_path("sessions", host) for host in hosts]
    emptied += [str(folder) for folder in project_folders()]  # revoking its trust can empty one
    files.remove_empty_folders(emptied)


def foreign_entries(hosts: Sequence[str]) -> list[str]:
    """What `delete_state` leaves, by the name of each entry of the state folder that holds any of it."""
    ours = set(_loose_files(hosts))
    for paths in _files_by_folder(hosts).values():
        ours.update(paths)
    return [entry.name for entry in _children(Path(state_path())) if _holds_more_than(entry, ours)]


def _holds_more_than(path: Path, ours: set[Path]) -> bool:
    if not _is_folder(path) or not os.access(path, os.R_OK):
        return path not in ours
    return any(_holds_more_than(child, ours) for child in path.iterdir())


def _files_by_folder(hosts: Iterable[str]) -> dict[Path, list[Path]]:
    """Our files in the folder of each session and project."""
    found = {}
    for folder in session_folders(hosts):
        found[folder] = session_files(folder)
    for folder in project_folders():
        found[folder] = project_files(folder)
    return found


def _loose_files(hosts: Iterable[str]) -> list[Path]:
    """Our files that belong to no session or project."""
    openings = {Path(state_path("pruned")): _EMPTY, Path(state_path("setup.json")): _SETUP}
    for host in hosts:
        openings[Path(state_path("evidence", f"{host}.json"))] = _EVIDENCE
    found = cache_files()
    for path, opening in openings.items():
        if _starts_with(path, opening):
            found.append(path)
    for path in _children(Path(state_path())):
        is_log = path.name.removesuffix(".old") in errorlog.NAMES and errorlog.is_ours(str(path))
        if is_log or _is_temporary(path):
            found.append(path)
    return found


def _our_files(folder: Path, signs: Iterable[tuple[str, bytes]]) -> list[Path]:
    paths = []
    for parent, _, names in os.walk(folder):
        paths += [Path(parent, name) for name in names]
    if not _has_sign(folder, paths, signs):
        return []
    return [path for path in paths if _is_private(path) or _starts_with(path, _ANY_STATE)]


def _has_sign(folder: Path, paths: list[Path], signs: Iterable[tuple[str, bytes]]) -> bool:
    for name_pattern, opening in signs:
        for path in paths:
            name = path.relative_to(folder).as_posix()
            if re.fullmatch(name_pattern, name) and _starts_with(path, re.compile(opening)):
                return True
    return False


def _is_private(path: Path) -> bool:
    """Every file that kload stores is private, whatever its format and even if it is damaged."""
    mode = _mode(path)
    return stat.S_ISREG(mode) and not mode & 0o077


def _is_temporary(path: Path) -> bool:
    """Whether an interrupted write left it."""
    return bool(_TEMPORARY.fullmatch(path.name))


def _is_absent_or_starts_with(path: Path, opening: re.Pattern[bytes]) -> bool:
    return not os.path.lexists(path) or _starts_with(path, opening)


def _starts_with(path: Path, opening: re.Pattern[bytes]) -> bool:
    if not stat.S_ISREG(_mode(path)):
        return False
    try:
        with path.open("rb") as stream:
            return bool(opening.match(stream.read(64)))
    except OSError:
        return False


def _is_folder(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def _mode(path: Path) -> int:
    """A link is not followed. It is 0 where there is no file."""
    try:
        return path.lstat().st_mode
    except OSError:
        return 0


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
