"""What a session has lost. No hook tells of a compression, but the host's record of the session does."""

from __future__ import annotations

from kload.hosts.gemini import records
from kload.hosts.payload import mapping, text
from kload.model import COMPACTED, PRUNED, START, Event, Firing
from kload.store import records as state
from kload.store.places import session_path

_SUMMARY_THANKS = b'"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]'
_OUR_TEXT = (b"</hook_context>", b"Tool execution blocked: ")
_SHORTENED = ("[Tool output collapsed from previous turn", "<tool_output_masked>")
_WINDOW_TOKENS = 1_048_576
_THRESHOLD = 0.5


def losses(firing: Firing) -> tuple[Event, ...]:
    """A start, if the record shows a loss since the last call."""
    path = session_path("gemini", firing.session, "history.seen")
    seen = state.read(path)
    offset = seen.get("offset", 0) if seen.get("path") == firing.transcript else 0
    added = records.read(firing.transcript, offset)
    added = added[: added.rfind(b"\n") + 1]
    if not added:
        return ()
    try:
        state.write(path, {"path": firing.transcript, "offset": offset + len(added)})
    except OSError:
        return ()  # or every later call would report the same loss
    cause = COMPACTED if _SUMMARY_THANKS in added else _other_loss(added, firing.transcript)
    return (Event(START, cause=cause),) if cause else ()


def _other_loss(added: bytes, transcript: str) -> str:
    changes = [line for line in added.split(b"\n") if line.startswith((b'{"$patch"', b'{"$rewindTo"'))]
    whole = records.read(transcript) if changes else b""
    cause = ""
    for line in changes:
        change = records.parse(line)
        target = text(change, "$rewindTo")
        if target and _holds_ours(_from_message(whole, target).partition(line)[0]):
            return COMPACTED  # a rewind may take any message with it, as a summary does
        for update in records.objects(mapping(change, "$patch").get("updates")):
            results = [each for each in records.texts(update) if any(mark in each for mark in _SHORTENED)]
            if results and _holds_ours(_from_message(whole, text(update, "id")).partition(b"\n")[0]):
                cause = PRUNED
    return cause


def _from_message(whole: bytes, identifier: str) -> bytes:
    return whole.partition(f'\n{{"id":"{identifier}"'.encode("utf-8", "replace"))[2]


def _holds_ours(data: bytes) -> bool:
    return any(mark in data for mark in _OUR_TEXT)


def is_full(firing: Firing) -> bool:
    """PreCompress fires before every request; this is the host's own test for whether it then compresses."""
    from kload.hosts.gemini import host_settings

    tokens = mapping(records.last_reply(firing.transcript), "tokens").get("input")
    threshold = host_settings.value(firing.cwd, "model", "compressionThreshold")
    share = threshold if isinstance(threshold, (int, float)) else _THRESHOLD
    return isinstance(tokens, int) and tokens >= share * _WINDOW_TOKENS
