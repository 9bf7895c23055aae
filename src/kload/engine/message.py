"""Fitting whole documents into one channel, and naming those that do not fit."""

from __future__ import annotations

from kload.engine import parts, render

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Document
    from kload.profile import Channel
    from kload.project import Project

_HEADING_CHARACTERS = 20  # besides the name and the note


class Message:
    __slots__ = ("channel", "parts", "carried")

    def __init__(self, channel: Channel, texts: list[str], carried: list[tuple[Document, list[int]]]) -> None:
        self.channel = channel
        self.parts = texts
        self.carried = carried  # each document, with the indexes of the parts that hold it


class Slot:
    """A channel as it is on offer at this event."""

    __slots__ = ("channel", "parts", "preface", "ending")

    def __init__(self, channel: Channel, parts: int, preface: str = "", ending: str = "") -> None:
        self.channel = channel
        self.parts = parts
        self.preface = preface
        self.ending = ending

    def message(self, sent: list[Document], others: list[Document], project: Project) -> Message | None:
        """None if it does not fit."""
        list_room = self.channel.capacity * max(self.parts, 1) // 4
        blocks = render.blocks(sent, others, project, list_room)
        texts = [text for text, _ in blocks]
        if not texts and not self.preface:
            return Message(self.channel, [], [])
        texts = texts or [""]
        texts[0] = self.preface + texts[0]
        texts[-1] = (texts[-1].removesuffix("\n") if texts[-1].endswith("\n\n") else texts[-1]) + self.ending
        cut = parts.split(texts, self.channel, self.parts)
        if cut is None:
            return None
        carried = [
            (document, [number for number, (_, indexes) in enumerate(cut) if index in indexes])
            for index, (_, document) in enumerate(blocks)
            if document
        ]
        return Message(self.channel, [text for text, _ in cut], carried)

    def fill(self, due: list[Document], others: list[Document], project: Project, told: set[str]) -> Message:
        """As many of `due` as fit, in order; the rest are held. `told` has the keys known to be held."""
        if message := self.message(due, others, project):
            return message
        sent: list[Document] = []
        room = self.channel.capacity * self.parts
        for document in due:
            heading = len(document.want.name) + len(document.want.note) + _HEADING_CHARACTERS
            size = self.channel.measure(document.text) + heading
            if size <= room:
                sent.append(document)
                room -= size
            else:
                self._hold(document)
        while True:
            held = [d for d in due if d.status == "held" and d.want.key not in told]
            if message := self.message(sent, others + held, project):
                return message
            if not sent:
                return Message(self.channel, [], [])
            self._hold(sent.pop())

    def _hold(self, document: Document) -> None:
        capacity = self.channel.capacity * self.channel.parts
        unit = "bytes" if self.channel.unit == "bytes" else "characters"
        size = self.channel.measure(document.text)
        document.status = "held"
        beside = ", and the other text has used that" if size < capacity else ""
        document.detail = f"no room for its {size:,} {unit}: the host takes {capacity:,} at a time{beside}"
