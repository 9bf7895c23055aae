"""What a session has lost. No hook tells of a compression, but the host's record of the session does."""

from __future__ import annotations

from kload.hosts import frames, mapping
from kload.hosts.gemini import host_settings
from kload.hosts.gemini import transcript as records
from kload.hosts.gemini.profile import PROFILE
from kload.model import HookCall, Start
from kload.project import Project
from kload.store import jsontext, session_path

_SUMMARY_THANKS = b'"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]'
_REWIND = b'{"$rewindTo"'
_LAST_CHANCE = b"You have one final chance to complete the task"
SIGNS_OF_LOSS = (_SUMMARY_THANKS, _REWIND, b'{"$patch"')
_OUR_TEXT = ("</hook_context>", "<!-- KLOAD END ", "<!-- KLOAD BEGIN list")
_WINDOW_TOKENS = 1_048_576
_THRESHOLD = 0.5


def with_losses(call: HookCall) -> HookCall:
    """With a start in front, if the record shows a loss since the last call."""
    offset = offset_seen(call)
    added = records.read(call.transcript, offset)
    added = added[: added.rfind(b"\n") + 1]
    if not added:
        return call
    found = _with_loss_in(added, offset, call) if any(mark in added for mark in SIGNS_OF_LOSS) else call
    # Only after the slow reading, so that a call which runs out of time leaves the loss to the next.
    try:
        jsontext.write_record(_path_of_seen(call), {"path": call.transcript, "offset": offset + len(added)})
    except OSError:
        return call  # or every later call would report the same loss
    return found


def offset_seen(call: HookCall) -> int:
    """How much of the record has been searched for losses."""
    seen = jsontext.read_record(_path_of_seen(call))
    return int(seen.get("offset", 0)) if seen.get("path") == call.transcript else 0


def _path_of_seen(call: HookCall) -> str:
    return session_path("gemini", call.session, "history.seen")


def _with_loss_in(added: bytes, offset: int, call: HookCall) -> HookCall:
    whole = records.read(call.transcript)
    # Not at the offset: the message that was lost may itself be newer, where a hook was spared.
    first_sign = offset + min(added.find(sign) for sign in SIGNS_OF_LOSS if sign in added)
    before, now = records.given(whole[:first_sign]), records.given(whole)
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


def is_full(call: HookCall, project: Project | None = None) -> bool:
    """PreCompress fires before every request; this is the host's own test for whether it then compresses."""
    tokens = mapping(records.last_reply(call.transcript), "tokens").get("input")
    if not isinstance(tokens, int):
        return False
    settings = host_settings.layers(call.cwd, project or Project(call.cwd, PROFILE, mutes=False))
    threshold = host_settings.value(settings, "model", "compressionThreshold")
    share = threshold if isinstance(threshold, (int, float)) else _THRESHOLD
    return tokens >= share * _WINDOW_TOKENS
