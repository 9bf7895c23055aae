"""What a session has lost. No hook tells of a compression, but the host's record of the session does."""

from __future__ import annotations

from kload.hosts import frames, mapping
from kload.hosts.gemini import transcript as records
from kload.model import HookCall, Start
from kload.store import jsontext, session_path

_SUMMARY_THANKS = b'"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]'
_REWIND = b'{"$rewindTo"'
_LAST_CHANCE = b"You have one final chance to complete the task"
_CHANGES = (_SUMMARY_THANKS, _REWIND, b'{"$patch"')
_OUR_TEXT = ("</hook_context>", "<!-- KLOAD END ", "<!-- KLOAD BEGIN list")
_WINDOW_TOKENS = 1_048_576
_THRESHOLD = 0.5


def with_losses(call: HookCall) -> HookCall:
    """With a start in front, if the record shows a loss since the last call."""
    path = session_path("gemini", call.session, "history.seen")
    seen = jsontext.read_record(path)
    offset = seen.get("offset", 0) if seen.get("path") == call.transcript else 0
    added = records.read(call.transcript, offset)
    added = added[: added.rfind(b"\n") + 1]
    if not added:
        return call
    found = _with_loss_in(added, offset, call) if any(mark in added for mark in _CHANGES) else call
    # Only after the slow reading, so that a call which runs out of time leaves the loss to the next.
    try:
        jsontext.write_record(path, {"path": call.transcript, "offset": offset + len(added)})
    except OSError:
        return call  # or every later call would report the same loss
    return found


def _with_loss_in(added: bytes, offset: int, call: HookCall) -> HookCall:
    whole = records.read(call.transcript)
    before, now = records.given(whole[:offset]), records.given(whole)
    if _SUMMARY_THANKS in added:
        start = Start(cause="compacted")
    elif _REWIND in added and _ours(records.given(whole[: whole.find(_REWIND, offset)])) != _ours(now):
        start = Start(cause="compacted")  # a rewind may take any message with it, as a summary does
    elif any(key in now and now[key] != texts for key, texts in _ours(before).items()):
        start = Start(cause="pruned")
    else:
        return call
    kept = [text for texts in now.values() for text in texts]
    return call.replace(events=(start, *call.events), intact=frames.intact(kept))


def _ours(messages: dict[str, list[str]]) -> dict[str, list[str]]:
    return {key: texts for key, texts in messages.items() if any(m in t for t in texts for m in _OUR_TEXT)}


def was_broken_off(call: HookCall) -> bool:
    """AfterAgent also follows an error or an interruption, which leave no last word of the model's."""
    if records.last_message(call.transcript).get("type") in ("user", "error"):
        return True
    return bool(records.last_reply(call.transcript).get("toolCalls"))


def is_out_of_turns(call: HookCall) -> bool:
    """Whether a subagent has been told to hand back at once. If that call fails, its result is lost."""
    return _LAST_CHANCE in records.read(call.transcript)


def is_full(call: HookCall) -> bool:
    """PreCompress fires before every request; this is the host's own test for whether it then compresses."""
    from kload.hosts.gemini import host_settings

    tokens = mapping(records.last_reply(call.transcript), "tokens").get("input")
    threshold = host_settings.value(host_settings.layers(call.cwd), "model", "compressionThreshold")
    share = threshold if isinstance(threshold, (int, float)) else _THRESHOLD
    return isinstance(tokens, int) and tokens >= share * _WINDOW_TOKENS
