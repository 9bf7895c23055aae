"""What a session has lost. No hook tells of a compression, but the host's record of the session does."""

from __future__ import annotations

from kload.hosts import frames
from kload.hosts.gemini import records
from kload.hosts.payload import mapping
from kload.model import Event, HookCall
from kload.store import records as state
from kload.store.places import session_path

_SUMMARY_THANKS = b'"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]'
_REWIND = b'{"$rewindTo"'
_CHANGES = (_SUMMARY_THANKS, _REWIND, b'{"$patch"')
_OUR_TEXT = ("</hook_context>", "<!-- KLOAD END ")
_WINDOW_TOKENS = 1_048_576
_THRESHOLD = 0.5


def losses(firing: HookCall) -> tuple[Event, ...]:
    """A start, if the record shows a loss since the last call."""
    path = session_path("gemini", firing.session, "history.seen")
    seen = state.read(path)
    offset = seen.get("offset", 0) if seen.get("path") == firing.transcript else 0
    added = records.read(firing.transcript, offset)
    added = added[: added.rfind(b"\n") + 1]
    if not added:
        return ()
    found = _losses_in(added, offset, firing) if any(mark in added for mark in _CHANGES) else ()
    # Only after the slow reading, so that a call which runs out of time leaves the loss to the next.
    try:
        state.write(path, {"path": firing.transcript, "offset": offset + len(added)})
    except OSError:
        return ()  # or every later call would report the same loss
    return found


def _losses_in(added: bytes, offset: int, firing: HookCall) -> tuple[Event, ...]:
    whole = records.read(firing.transcript)
    before, now = records.given(whole[:offset]), records.given(whole)
    if _SUMMARY_THANKS in added:
        cause = "compacted"
    elif _REWIND in added and _ours(records.given(whole[: whole.find(_REWIND, offset)])) != _ours(now):
        cause = "compacted"  # a rewind may take any message with it, as a summary does
    elif any(key in now and now[key] != texts for key, texts in _ours(before).items()):
        cause = "pruned"
    else:
        return ()
    firing.intact = frames.intact([each for texts in now.values() for each in texts])
    return (Event("start", cause=cause),)


def _ours(messages: dict[str, list[str]]) -> dict[str, list[str]]:
    return {key: texts for key, texts in messages.items() if any(m in t for t in texts for m in _OUR_TEXT)}


def is_full(firing: HookCall) -> bool:
    """PreCompress fires before every request; this is the host's own test for whether it then compresses."""
    from kload.hosts.gemini import host_settings

    tokens = mapping(records.last_reply(firing.transcript), "tokens").get("input")
    threshold = host_settings.value(firing.cwd, "model", "compressionThreshold")
    share = threshold if isinstance(threshold, (int, float)) else _THRESHOLD
    return isinstance(tokens, int) and tokens >= share * _WINDOW_TOKENS
