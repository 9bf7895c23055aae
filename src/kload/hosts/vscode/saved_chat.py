"""VS Code's saved copy of a chat: a log of changes to its state, which lags by up to a minute.

It can be very large, so we keep an outline of it and read only the lines that were added since.
"""

from __future__ import annotations

import os

from kload.hosts import jsonlines, mapping, text
from kload.record import Record
from kload.store.text import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WHOLE, _SPLICE = 0, 2  # kinds of line; the others set or delete a value
_NOTICE = "Compacted conversation"  # in English only
_MAX_BYTES = 64 << 20
_END_BYTES = 200


class SavedTurn(Record):
    id: str = ""
    shown: str = ""  # a character for each part of the answer: "c" for the notice of a compaction, else "-"
    # These come with its result, without which the model is later sent only the user's words and the answer.
    summaries: int = 0
    replied: float = 0  # when the model first did, by the clock of the machine that runs the hooks

    @property
    def compactions(self) -> list[str]:
        """A name for each."""
        return [f"{self.id}/{number}" for number in range(max(self.summaries, self.shown.count("c")))]


class Outline(Record, nested={"turns": SavedTurn}):
    turns: tuple[SavedTurn, ...] = ()
    saved: float = 0
    size: int = 0  # of what was read
    end: str = ""  # a checksum of its last bytes, since the host writes a long log afresh


def brought_up_to_date(outline: Outline, transcript: str) -> Outline:
    storage = os.path.dirname(os.path.dirname(os.path.dirname(transcript)))
    path = os.path.join(storage, "chatSessions", os.path.basename(transcript))
    if not os.path.isfile(path):
        return outline
    with open(path, "rb") as stream:
        saved = os.path.getmtime(path)
        stream.seek(max(0, outline.size - _END_BYTES))
        end = stream.read(min(outline.size, _END_BYTES))
        known = outline
        if _checksum(end) != outline.end:
            known, end = Outline(), b""
        if os.path.getsize(path) - known.size > _MAX_BYTES:
            return outline
        stream.seek(known.size)
        added = stream.read(_MAX_BYTES)
    if not added.endswith(b"\n"):
        return outline  # nothing is new, or the host is still writing
    turns = list(known.turns)
    for line in jsonlines.entries(added, b'"requests"'):
        turns = _changed(turns, line)
    return Outline(tuple(turns), saved, known.size + len(added), _checksum((end + added)[-_END_BYTES:]))


def _checksum(data: bytes) -> str:
    return checksum(data.hex())


def _changed(turns: list[SavedTurn], line: dict[str, Any]) -> list[SavedTurn]:
    kind, value, cut = line.get("kind"), line.get("v"), line.get("i")
    if kind == _WHOLE:
        return [_turn(each) for each in _objects(mapping(line, "v").get("requests"))]
    kept = slice(cut if isinstance(cut, int) else None) if kind == _SPLICE else slice(0)
    match line.get("k"):
        case ["requests"]:
            return turns[kept] + [_turn(each) for each in _objects(value)]
        case ["requests", int(index), *key] if 0 <= index < len(turns):
            if not key:
                turns[index] = _turn(mapping(line, "v"))
            elif key == ["response"]:
                turns[index] = turns[index].replace(shown=turns[index].shown[kept] + _shown(value))
            elif key == ["result"]:
                turns[index] = _with_result(turns[index], mapping(line, "v"))
    return turns


def _turn(request: dict[str, Any]) -> SavedTurn:
    turn = SavedTurn(text(request, "requestId"), _shown(request.get("response")))
    return _with_result(turn, mapping(request, "result"))


def _shown(parts: object) -> str:
    # The model's own words have no `content`.
    return "".join(
        "c" if text(mapping(part, "content"), "value") == _NOTICE else "-" for part in _objects(parts)
    )


def _with_result(turn: SavedTurn, result: dict[str, Any]) -> SavedTurn:
    metadata = mapping(result, "metadata")
    summaries = _objects(metadata.get("summaries") or [metadata.get("summary")])
    times = [each.get("timestamp") for each in _objects(metadata.get("toolCallRounds"))]
    first = next((each for each in times if isinstance(each, int) and 0 < each < 1e15), 0)
    return turn.replace(summaries=sum("toolCallRoundId" in each for each in summaries), replied=first / 1000)


def _objects(value: object) -> list[dict[str, Any]]:
    """Of a list, with an empty one in the place of anything else."""
    return [each if isinstance(each, dict) else {} for each in value] if isinstance(value, list) else []
