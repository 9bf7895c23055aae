"""What the main thread has lost with no hook to say so. Only the saved copy of the chat shows it.

- All its text, at a compaction in the background, which is the usual kind, or at a typed `/compact`.
- The text of one turn, when the user edits, retries or undoes that turn, or the window closes in its middle.
"""

from __future__ import annotations

from kload.engine import context as contexts
from kload.hosts import text
from kload.hosts.vscode import saved_chat, transcript
from kload.hosts.vscode.saved_chat import Outline
from kload.model import Start
from kload.record import Record
from kload.store import jsontext, session_path
from kload.store.files import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PreCompact")
_LOCK_SECONDS = 1


class _Turn(Record):
    began: float
    ended: float
    brought: tuple[str, ...]  # the hashes of documents


class _Seen(Record, nested={"chat": Outline, "turns": _Turn}):
    chat: Outline = Outline()
    compactions: tuple[str, ...] = ()  # those in it that were dealt with
    announced: tuple[float, ...] = ()  # when a hook told of one that is not saved yet
    turns: tuple[_Turn, ...] = ()  # that are over, and brought something
    began: float = 0  # the turn that runs
    had: tuple[str, ...] = ()  # the hashes of what was there before it
    event: str = ""  # the last one
    time: float = 0


def noticed(call: HookCall) -> HookCall:
    """With a start in front, once for each loss."""
    event, now = text(call.payload, "hook_event_name"), transcript.seconds(call.payload)
    place = session_path("vscode", call.session, "history.seen")
    try:
        with Lock(place + ".lock", _LOCK_SECONDS):
            seen = _Seen.from_fields(jsontext.read_record(place))
            if now and (seen.event, seen.time) == (event, now):
                return call  # another command has planned this event, so a loss found here would be dropped
            seen, found = _after(seen, event, now, call), call
            if event in ("UserPromptSubmit", "PreToolUse"):
                seen, found = _with_saved_losses(seen, call)
            jsontext.write_record(place, seen.replace(event=event, time=now).as_fields())
    except OSError:
        return call  # or every later call would report the same loss
    return found


def _held(call: HookCall) -> set[str]:
    context = contexts.read(contexts.path_of("vscode", call.session))
    return {each.sha256 for each in context.held.values()}


def _after(seen: _Seen, event: str, now: float, call: HookCall) -> _Seen:
    if event == "SessionStart":
        return seen.replace(turns=(), began=now, had=())
    if event == "PreCompact":
        return seen.replace(announced=(*seen.announced, now), turns=(), had=())
    if event != "UserPromptSubmit" or seen.event == "SessionStart":
        return seen
    held = _held(call)
    brought = tuple(sorted(held - set(seen.had)))
    ended = (_Turn(seen.began, now, brought),) if brought and seen.began else ()
    return seen.replace(turns=seen.turns + ended, began=now, had=tuple(sorted(held)))


def _with_saved_losses(seen: _Seen, call: HookCall) -> tuple[_Seen, HookCall]:
    chat = saved_chat.brought_up_to_date(seen.chat, call.transcript)
    if chat == seen.chat:
        return seen, call
    new = [name for turn in chat.turns for name in turn.compactions if name not in seen.compactions]
    is_compacted = len(new) > len(seen.announced)
    # One that is still not there when its turn has been saved whole came to nothing.
    announced = tuple(when for when in seen.announced[len(new) :] if not when < seen.began < chat.saved)
    undone = [turn for turn in seen.turns if _is_undone(turn, chat)]
    gone = {digest for turn in undone for digest in turn.brought}
    seen = seen.replace(
        chat=chat,
        compactions=(*seen.compactions, *new),
        announced=announced,
        turns=tuple(turn for turn in seen.turns if turn not in undone),
        had=tuple(digest for digest in seen.had if digest not in gone),
    )
    if is_compacted:
        # All comes again in the turn that runs, so nothing is an earlier one's any more.
        return seen.replace(turns=(), had=()), call.replace(events=(Start(cause="compacted"), *call.events))
    if gone:
        return seen, call.replace(events=(Start(cause="pruned"), *call.events), intact=_held(call) - gone)
    return seen, call


def _is_undone(turn: _Turn, chat: Outline) -> bool:
    is_there = any(turn.began <= each.replied < turn.ended for each in chat.turns)
    return chat.saved > turn.ended and not is_there
