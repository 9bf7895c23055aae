"""Noticing a compaction. VS Code runs no hook for one made in the background, which is the usual kind, or
for a typed `/compact`. Only its saved copy of the chat shows them, which lags by up to a minute.
"""

from __future__ import annotations

import os

from kload.hosts import jsonlines
from kload.store import files, jsontext, session_path
from kload.store.files import Lock

_SUMMARY = b'"toolCallRoundId":"'  # in the result of a turn that is over
_NOTICE = b'{"value":"Compacted conversation"'  # in a turn that still runs; in English only
_MAX_BYTES = 64 << 20
_LOCK_SECONDS = 1


def has_happened(session: str, transcript: str) -> bool:
    """In the main thread; true once for each."""
    storage = os.path.dirname(os.path.dirname(os.path.dirname(transcript)))
    chat = os.path.join(storage, "chatSessions", os.path.basename(transcript))
    if not os.path.isfile(chat):
        return False
    place = _place(session)
    try:
        with Lock(place + ".lock", _LOCK_SECONDS):
            before, stamp = jsontext.read_record(place), files.stamp(chat)
            if before.get("stamp") == stamp:
                return False
            known, saved = _known(before), _count(jsonlines.tail(chat, _MAX_BYTES))
            jsontext.write_record(place, {"stamp": stamp, "known": max(known, saved)})
    except OSError:
        return False
    return saved > known


def note_announced(session: str, when: str) -> None:
    """One that a hook has told us of is no news when it is saved. Each command of that hook calls this."""
    place = _place(session)
    try:
        with Lock(place + ".lock", _LOCK_SECONDS):
            before = jsontext.read_record(place)
            if before.get("announced") != when:
                jsontext.write_record(place, {"announced": when, "known": _known(before) + 1})
    except OSError:
        return


def _place(session: str) -> str:
    return session_path("vscode", session, "compactions.seen")


def _known(record: dict[str, object]) -> int:
    known = record.get("known")
    return known if isinstance(known, int) else 0


def _count(chat: bytes) -> int:
    rounds = {rest[: rest.find(b'"')] for rest in chat.split(_SUMMARY)[1:]}
    return max(len(rounds), chat.count(_NOTICE))
