"""Which files of the state folder kload wrote. `KLOAD_HOME` may name a folder that others use too.

A file is ours if it opens as ours do, or is private and lies in a folder that such a file shows to be ours.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from kload import errorlog
from kload.store import files
from kload.store.places import state_path

_RECORD = rb'\{"version":\d+,'
_CHECKSUM = "[0-9a-f]{16}"
_TEMPORARY = re.compile(r"\.kload-[0-9a-f]{12}\.tmp")
_EMPTY = re.compile(rb"\Z")
_CACHE = re.compile(rb"kload cache \d")
_SETUP = re.compile(_RECORD + rb'"files":|\Z')
_EVIDENCE = re.compile(rb'\{\s+"version": \d+,\s+"hosts": \[|\Z')
_ANY_STATE = re.compile(_RECORD + rb"|SQLite format 3\0|\Z")

# Each is the name of a file and its opening. One such file shows that kload made the folder.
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
    return _is_free_or_opens(Path(state_path("pruned")), _EMPTY)


def may_replace_setup_record() -> bool:
    return _is_free_or_opens(Path(state_path("setup.json")), _SETUP)


def may_replace_evidence(path: str) -> bool:
    return _is_free_or_opens(Path(path), _EVIDENCE)


def cache_files() -> list[Path]:
    return [path for path in _children(Path(state_path("cache"))) if _opens(path, _CACHE) or _is_stump(path)]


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


def by_folder(hosts: Iterable[str]) -> dict[Path, list[Path]]:
    """Our files in the folder of each session and project."""
    sessions = {folder: session_files(folder) for folder in session_folders(hosts)}
    return sessions | {folder: project_files(folder) for folder in project_folders()}


def loose_files(hosts: Iterable[str]) -> list[Path]:
    """Our files that belong to no session or project."""
    evidence = [Path(state_path("evidence", f"{host}.json")) for host in hosts]
    found = cache_files() + [path for path in evidence if _opens(path, _EVIDENCE)]
    for path in _children(Path(state_path())):
        opening = {"pruned": _EMPTY, "setup.json": _SETUP}.get(path.name)
        is_log = path.name.removesuffix(".old") in errorlog.NAMES and errorlog.is_ours(str(path))
        if is_log or _is_stump(path) or (opening and _opens(path, opening)):
            found.append(path)
    return found


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        files.remove(str(path))


def remove_from(folder: Path, paths: list[Path]) -> None:
    """For a folder that `paths` show to be ours. It goes too, as far as nothing is left in it."""
    remove(paths)
    for parent, _, _ in os.walk(folder, topdown=False) if paths else ():
        with suppress(OSError):
            os.rmdir(parent)


def _our_files(folder: Path, signs: Iterable[tuple[str, bytes]]) -> list[Path]:
    found = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
    for name, opening in signs:
        named = (path for path in found if re.fullmatch(name, path.relative_to(folder).as_posix()))
        if any(_opens(path, re.compile(opening)) for path in named):
            return [path for path in found if _is_private(path) or _opens(path, _ANY_STATE)]
    return []


def _is_private(path: Path) -> bool:
    """All that kload stores is, whatever its format and even if it is damaged."""
    mode = _mode(path)
    return stat.S_ISREG(mode) and not mode & 0o077


def _is_stump(path: Path) -> bool:
    """What an interrupted write left."""
    return bool(_TEMPORARY.fullmatch(path.name))


def _is_free_or_opens(path: Path, opening: re.Pattern[bytes]) -> bool:
    return not os.path.lexists(path) or _opens(path, opening)


def _opens(path: Path, opening: re.Pattern[bytes]) -> bool:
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
    """Of a link itself, and 0 where nothing is."""
    try:
        return path.lstat().st_mode
    except OSError:
        return 0


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
