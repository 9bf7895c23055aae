"""Reading the ledger, which may be large and may have damaged lines."""

from __future__ import annotations

import mmap
import os

from kload.engine.ledger import VERSION, Entry
from kload.store import jsontext, project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

_BLOCK_BYTES = 256 * 1024
_MAX_LINE_BYTES = 64 * 1024 * 1024

# The type of each field that readers rely on.
_ENTRY: dict[str, type | tuple[type, ...]] = {
    "id": str,
    "time": (int, float),
    "host": str,
    "session": str,
    "agent_id": str,
    "agent": str,
    "event": str,
    "transcript": str,
    "epoch": int,
    "documents": list,
}
_ITEM = {
    "name": str,
    "path": str,
    "source": str,
    "status": str,
    "reason": str,
    "detail": str,
    "sha256": str,
    "bytes": int,
    "parts": list,
}
_OPTIONAL = {
    "owner": str,
    "origin": str,
    "line": int,
    "shortened": str,
    "covers": list,
    "trigger": str,
    "channel": str,
    "timing": str,
}
_PROOF = {"id": str, "head": str, "opening": str, "length": int, "sha256": str}
_CHECK = {"rule": str, "path": str, "at": str, "requirement": str, "outcome": str, "reminded": bool}


def days(root: str) -> list[str]:
    """The ledger's files, oldest first."""
    folder = project_path(root, "ledger")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    paths = [os.path.join(folder, name) for name in names if name.endswith(".jsonl")]
    return [path for path in paths if os.path.isfile(path)]


def read(root: str, *, session: str = "", last_days: int = 0) -> Iterator[Entry]:
    """Oldest first. A damaged line is passed over."""
    quoted = jsontext.dumps(session).encode() if session else b""
    for path in days(root)[-last_days:]:
        if not mentions(path, session):
            continue
        for _, line in lines(path):
            found = parse(line) if quoted in line else None
            if found and session in ("", found.session):
                yield found


def mentions(path: str, prefix: str) -> bool:
    """Whether some string in the file starts with `prefix`. Far quicker than going through its lines."""
    needle = jsontext.dumps(prefix).encode()[:-1]
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(needle) >= 0
    except (OSError, ValueError):
        return True  # it is empty or cannot be mapped, so its lines must tell


def lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Each with its offset, which holds for good since a file is only added to."""
    try:
        with open(path, "rb", buffering=_BLOCK_BYTES) as file:
            offset = 0
            for line in iter(lambda: file.readline(_MAX_LINE_BYTES), b""):
                yield offset, line
                offset += len(line)
    except OSError:
        return


def read_at(path: str, offsets: Iterable[int]) -> Iterator[Entry]:
    try:
        with open(path, "rb") as file:
            for offset in offsets:
                file.seek(offset)
                found = parse(file.readline(_MAX_LINE_BYTES))
                if found:
                    yield found
    except OSError:
        return


def parse(line: bytes) -> Entry | None:
    """None where the line is damaged."""
    try:
        fields = jsontext.loads(line.decode())
    except ValueError:
        return None
    if not _has(fields, _ENTRY) or fields.get("version") != VERSION or not 0 <= fields["time"] < 1e11:
        return None
    verdicts = fields.get("verdicts", [])
    if not isinstance(verdicts, list) or not all(map(_is_verdict, verdicts)):
        return None
    if not isinstance(fields.get("of", ""), str) or not all(map(_is_item, fields["documents"])):
        return None
    checks = fields.get("checks", [])
    if not isinstance(checks, list) or not all(map(_is_check, checks)):
        return None
    for item in fields["documents"]:
        if item["source"] == "rules":
            # The first release stored no trigger, but began the reason with it.
            item.setdefault("trigger", item["reason"].partition(" ")[0])
    return Entry.from_fields(fields)


def _is_verdict(value: object) -> bool:
    return value is None or (isinstance(value, list) and [*map(type, value)] == [str, str])


def _is_check(value: Any) -> bool:
    return _has(value, _CHECK) and value["outcome"] in ("followed", "skipped")


def _is_item(value: Any) -> bool:
    if not _has(value, _ITEM):
        return False
    for key, kind in _OPTIONAL.items():
        if key in value and not isinstance(value[key], kind):
            return False
    if not all(isinstance(key, str) for key in value.get("covers", ())):
        return False
    return all(_has(part, _PROOF) and part["head"] for part in value["parts"])


def _has(value: object, fields: Mapping[str, type | tuple[type, ...]]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), kind) for key, kind in fields.items())
