"""Naming the notes that cite a file, when that file is first read or written.

Every such tool call comes here, so it only looks the path up among the checksums of all cited paths.
`citing` makes that table, and words the line.
"""

from __future__ import annotations

import os
import zlib

from kload.model import Start
from kload.store import cache, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Event, Situation, Want
    from kload.project import Project


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    name = _cache_name(project)
    # `version` is that of the notes, or 0 where the table is known to be behind them.
    version, checksums = cache.load(name) or (0, b"")
    if not version or isinstance(event, Start):
        from kload.vault import citing

        newer = citing.paths_since(version, project)
        if newer:
            checksums = b"".join(map(_checksum, newer.paths))
            cache.save(name, (newer.version, checksums))

    touched = []
    for touch in event.touches:
        if touch.how != "search":
            # A host may know the project by a link, as /tmp is one on macOS.
            path = touch.path if is_inside(touch.path, project.root) else os.path.realpath(touch.path)
            touched.append(os.path.normpath(path))
    cited = [
        path for path in touched if f"cited:{path}" not in situation.has and _checksum(path) in checksums
    ]
    if not cited:
        return []
    from kload.vault import citing

    return citing.pointer(cited, touched, situation, project)


def survey(project: Project) -> list[Want]:
    return []  # a pointer does not last, and `source` asks for the trust that notes need


def mark_outdated(project: Project) -> None:
    """The next tool call looks at the notes again."""
    cache.save(_cache_name(project), None)


def _cache_name(project: Project) -> str:
    return f"cited paths {project.root} {project.vault_dir}"


def _checksum(path: str) -> bytes:
    """A match by chance only costs time, since `citing` checks it."""
    return zlib.crc32(os.fsencode(path)).to_bytes(4)
