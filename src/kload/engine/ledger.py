"""The history of deliveries: a JSON line per entry, a file per project and day. Hashes, never prompts."""

from __future__ import annotations

import os
import time

from kload.model import Check
from kload.record import Record
from kload.store import files, jsontext, project_path, state_path
from kload.store.text import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Literal

    from kload.model import Channel, Document, EventKind, HookCall, Source, Status

    # An "adoption" names the context that an earlier launch was for; a "receipt" settles earlier documents.
    EntryKind = EventKind | Literal["compaction", "adoption", "receipt"]


VERSION = 1
_HEAD_CHARACTERS = 12
OPENING_CHARACTERS = 400  # within the preview that a host keeps of a text that it cuts


class Proof(Record):
    """What it takes to recognise one printed part on the host's side, without keeping its text."""

    head: str  # its first few characters, which are always our own wording
    opening: str  # the hash of its start, which survives a cut
    length: int
    sha256: str
    escaped: bool = False  # the host changes some of its characters
    id: str = ""


def proof_of(text: str, channel: Channel) -> Proof:
    """Of the text as the host will pass it on: its known escaping is no cut."""
    shown = channel.escaped(text).strip()
    proof = Proof(
        shown[:_HEAD_CHARACTERS], sha256(shown[:OPENING_CHARACTERS])[:16], len(shown), sha256(shown)
    )
    if shown != text.strip():
        proof = proof.replace(escaped=True)
    return proof.replace(id=os.urandom(4).hex())


class Item(Record, nested={"parts": Proof}):
    """What became of one document."""

    name: str
    path: str
    source: Source
    status: Status
    reason: str
    detail: str
    sha256: str
    bytes: int
    parts: tuple[Proof, ...]
    # These are stored only where they are set.
    owner: str = ""
    origin: str = ""
    line: int = 0
    shortened: str = ""
    covers: tuple[str, ...] = ()
    fleeting: bool = False
    trigger: str = ""  # the kind that fired a rule, or "condition"
    channel: str = ""
    timing: str = ""


class Entry(Record, nested={"documents": Item, "checks": Check}):
    """One line. `explain.sessions` relies on the order of the first fields to skim it."""

    version: int
    id: str
    time: float
    host: str
    session: str
    agent_id: str
    agent: str
    epoch: int
    event: EntryKind
    transcript: str
    documents: tuple[Item, ...]
    of: str = ""  # the id of the entry that an adoption or receipt adds to
    verdicts: Sequence[Sequence[str] | None] = ()  # of a receipt: a status and a detail for each document
    checks: tuple[Check, ...] = ()


def entry(
    host: str,
    call: HookCall,
    event: EntryKind,
    documents: Iterable[Item] = (),
    agent: str = "",
    epoch: int = 0,
) -> Entry:
    return Entry(
        version=VERSION,
        id=os.urandom(6).hex(),
        time=round(time.time(), 3),
        host=host,
        session=call.session,
        agent_id=call.agent_id,
        agent=agent or call.agent,
        epoch=epoch,
        event=event,
        transcript=call.transcript,
        documents=tuple(documents),
    )


def item(document: Document, parts: Iterable[Proof] = (), channel: str = "", timing: str = "") -> Item:
    want = document.want
    required = Item(
        name=want.name,
        path=document.path,
        source=want.source,
        status=document.status,
        reason=want.reason,
        detail=document.detail,
        sha256=document.sha256,
        bytes=document.size,
        parts=tuple(parts),
    )
    optional = {
        "owner": want.owner.label if want.owner else "",
        "origin": want.origin,
        "line": want.line,
        "shortened": document.shortened,
        "covers": want.covers,
        "fleeting": want.lifetime == "once",
        "trigger": _trigger(document),
        "channel": channel,
        "timing": timing,
    }
    return required.replace(**{name: value for name, value in optional.items() if value})


def _trigger(document: Document) -> str:
    causes = document.want.causes
    if not causes or document.want.source != "rules":
        return ""
    return "condition" if causes[0].is_conditional else causes[0].trigger


def append(root: str, entries: Sequence[Entry]) -> None:
    if entries:
        path = project_path(root, "ledger", time.strftime("%Y-%m-%d.jsonl", time.gmtime()))
        files.append_line(path, "\n".join(jsontext.dumps(each.as_fields()) for each in entries))


# When each host last called the hook, with or without a delivery


class LastCall(Record):
    host: str
    time: float
    session: str
    root: str  # of the project whose ledger has the session


def note_call(root: str, host: str, session: str, works_in: str = "") -> None:
    """`works_in` is the worktree that the session has moved to, whose commands must find it too."""
    record = {"root": root, "session": session}
    for path in {project_path(each, f"fired-{host}.json") for each in {root, works_in or root}}:
        if jsontext.read_record(path) == record:
            os.utime(path)
        else:
            jsontext.write_record(path, record)


def last_call(hosts: Iterable[str], root: str | None = None) -> LastCall | None:
    """The latest hook call by any of these hosts: in the project at `root`, or else in any project."""
    folders = [project_path(root)] if root else _project_folders()
    calls = []
    for host in hosts:
        for folder in folders:
            path = os.path.join(folder, f"fired-{host}.json")
            record = jsontext.read_record(path)
            if record:
                session, began_in = str(record.get("session")), str(record.get("root") or root)
                calls.append(LastCall(host, os.path.getmtime(path), session, began_in))
    return max(calls, key=lambda call: call.time, default=None)


def _project_folders() -> list[str]:
    try:
        names = os.listdir(state_path("projects"))
    except OSError:
        return []
    return [state_path("projects", name) for name in names]
