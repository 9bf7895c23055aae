"""Cutting a message into numbered parts that each fit a channel."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.profile import Channel


def _label(number: int, count: int) -> str:
    return f"[kload part {number}/{count}; join the parts by number]\n"


def split(blocks: list[str], channel: Channel, most: int) -> list[tuple[str, list[int]]] | None:
    """Each part with the indexes of the blocks that it has text of; None if `most` parts cannot hold them.

    Blocks stay whole where they can, else lines do, and only then is a line cut.
    """
    whole = "".join(blocks)
    size = channel.measure(whole)
    if size <= channel.capacity and most > 0:
        return [(whole, list(range(len(blocks))))]
    room = channel.capacity - len(_label(most, most))
    if size > room * most:
        return None
    ends = [0]
    for block in blocks:
        ends.append(ends[-1] + len(block))
    for block_ends, by_line in ((ends, True), ([], True), ([], False)):
        cuts = [0]
        while cuts[-1] < len(whole) and len(cuts) <= most:
            cuts.append(_next_cut(whole, cuts[-1], channel, room, block_ends, by_line))
        if cuts[-1] == len(whole):
            return _labelled(whole, cuts, ends)
    return None


def _labelled(whole: str, cuts: list[int], block_ends: list[int]) -> list[tuple[str, list[int]]]:
    """Both lists of positions start with 0."""
    count, parts = len(cuts) - 1, []
    for number in range(1, count + 1):
        start, end = cuts[number - 1], cuts[number]
        indexes = [i for i in range(len(block_ends) - 1) if block_ends[i] < end and block_ends[i + 1] > start]
        parts.append((_label(number, count) + whole[start:end], indexes))
    return parts


def _next_cut(
    text: str, start: int, channel: Channel, room: int, block_ends: list[int], by_line: bool
) -> int:
    low, high = start + 1, min(len(text), start + room)
    if channel.measure(text[start:high]) <= room:
        low = high
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if channel.measure(text[start:middle]) <= room else (low, middle - 1)
    if low == len(text):
        return low
    following = next((end for end in block_ends if end > low), 0)
    boundary = max((end for end in block_ends if start < end <= low), default=0)
    if boundary and channel.measure(text[boundary:following]) <= room:
        return boundary
    return (text.rfind("\n", start, low) + 1 or low) if by_line else low
