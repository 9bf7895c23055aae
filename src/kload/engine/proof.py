"""Recognising a part on the host's side by its hashes, without keeping its text."""

from __future__ import annotations

from kload.store.digest import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from kload.profile import Channel

_HEAD = 12  # always our own wording, such as the start of a heading
_OPENING = 400  # within the preview that a host keeps of a text that it cuts


def of(text: str, channel: Channel) -> dict[str, Any]:
    """Of the text as the host will pass it on: its known escaping is no cut."""
    shown = channel.escaped(text).strip()
    proof: dict[str, Any] = {
        "head": shown[:_HEAD],
        "opening": sha256(shown[:_OPENING])[:16],
        "length": len(shown),
        "sha256": sha256(shown),
    }
    return proof | {"escaped": True} if shown != text.strip() else proof


def sightings(proof: dict[str, Any], texts: list[str]) -> Iterator[tuple[tuple[int, int], bool]]:
    """Each place where the part begins, and whether it is whole there."""
    for index, text in enumerate(texts):
        start = text.find(proof["head"])
        while start >= 0:
            if sha256(text[start : start + min(_OPENING, proof["length"])])[:16] == proof["opening"]:
                yield (index, start), sha256(text[start : start + proof["length"]]) == proof["sha256"]
            start = text.find(proof["head"], start + 1)
