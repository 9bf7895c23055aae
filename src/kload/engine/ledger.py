"""The history of deliveries: a JSON line per record, a file per project and day. Hashes, never prompts."""

from __future__ import annotations

import os
import time

from kload.store import fastjson, files
from kload.store.places import project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from kload.model import Document, HookCall

VERSION = 1
_BLOCK_BYTES = 256 * 1024
_MAX_LINE_BYTES = 64 * 1024 * 1024
# Records that carry no documents
COMPACTION = "compaction"
ADOPTION = "adoption"  # names the context that an earlier spawn's record was for
RECEIPT = "receipt"  # settles documents of earlier records

# The type of each field that readers rely on.
_RECORD: dict[str, Any] = {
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
_DOCUMENT: dict[str, Any] = {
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
    "channel": str,
    "timing": str,
}
_PART = {"id": str, "head": str, "opening": str, "length": int, "sha256": str}


def record(
    host: str, firing: HookCall, event: str, agent: str = "", epoch: int = 0, **more: Any
) -> dict[str, Any]:
    return {
        "version": VERSION,
        "id": os.urandom(6).hex(),
        "time": round(time.time(), 3),
        "host": host,
        "session": firing.session,
        "agent_id": firing.agent_id,
        "agent": agent or firing.agent,
        "epoch": epoch,
        "event": event,
        "transcript": firing.transcript,
        "documents": [],
        **more,
    }


def entry(document: Document, **more: Any) -> dict[str, Any]:
    want = document.want
    optional: dict[str, Any] = {
        "owner": want.owner,
        "origin": want.origin,
        "line": want.line,
        "shortened": document.shortened,
        "covers": list(want.covers),
        "fleeting": want.fleeting,
        **more,
    }
    return {
        "name": want.name,
        "path": document.path,
        "source": want.source,
        "status": document.status,
        "reason": want.reason,
        "detail": document.detail,
        "sha256": document.sha256,
        "bytes": document.size,
        "parts": [],
        **{key: value for key, value in optional.items() if value},
    }


def append(root: str, records: list[dict[str, Any]]) -> None:
    if records:
        path = project_path(root, "ledger", time.strftime("%Y-%m-%d.jsonl", time.gmtime()))
        files.append_line(path, "\n".join(map(fastjson.dumps, records)))


def days(root: str) -> list[str]:
    """The ledger's files, oldest first."""
    folder = project_path(root, "ledger")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    paths = [os.path.join(folder, name) for name in names if name.endswith(".jsonl")]
    return [path for path in paths if os.path.isfile(path)]


def read(root: str, *, session: str = "", last_days: int = 0) -> Iterator[dict[str, Any]]:
    """Records as written, oldest first. A damaged line is passed over."""
    quoted = fastjson.dumps(session).encode() if session else b""
    for path in days(root)[-last_days:]:
        if not mentions(path, session):
            continue
        for _, line in lines(path):
            found = parse(line) if quoted in line else None
            if found and session in ("", found["session"]):
                yield found


def mentions(path: str, prefix: str) -> bool:
    """Whether some string in the file starts with `prefix`. Far quicker than going through its lines."""
    import mmap

    needle = fastjson.dumps(prefix).encode()[:-1]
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


def read_at(path: str, offsets: Iterable[int]) -> Iterator[dict[str, Any]]:
    try:
        with open(path, "rb") as file:
            for offset in offsets:
                file.seek(offset)
                found = parse(file.readline(_MAX_LINE_BYTES))
                if found:
                    yield found
    except OSError:
        return


def parse(line: bytes) -> dict[str, Any] | None:
    """None where the line is damaged."""
    try:
        found = fastjson.loads(line.decode())
    except ValueError:
        return None
    if not (_has(found, _RECORD) and found.get("version") == VERSION and 0 <= found["time"] < 1e11):
        return None
    verdicts = found.get("verdicts", [])
    sound = isinstance(verdicts, list) and all(map(_is_verdict, verdicts))
    return found if sound and all(map(_is_document, found["documents"])) else None


def _is_verdict(value: Any) -> bool:
    return value is None or (isinstance(value, list) and [*map(type, value)] == [str, str])


def _is_document(value: Any) -> bool:
    return (
        _has(value, _DOCUMENT)
        and all(isinstance(value[key], kind) for key, kind in _OPTIONAL.items() if key in value)
        and all(_has(part, _PART) and part["head"] for part in value["parts"])
    )


def _has(value: Any, fields: dict[str, Any]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), kind) for key, kind in fields.items())
