"""The text that the model gets, and how whole documents are fitted into one channel's parts."""

from __future__ import annotations

from kload.formats import SKILL_FOLDER_NOTE
from kload.model import Stop
from kload.record import Record
from kload.store import files
from kload.store.text import counted, one_line, sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from kload.model import Channel, Document, HookCall, Owner, Want
    from kload.project import Project

TASK_SEPARATOR = "\n\n---\n\n"
SKILL_PREFACE = (
    "kload turned this call back once, as the only way to hand you the skill's files whole. "
    "Read them, then make the same call again.\n\n"
)
_RULES_PREAMBLE = (
    "# Rules loaded by kload\n\nThese apply to your current work. Follow them; there is no need to open "
    "their files.\n\n"
)
_DETAILED_FAILURES = 25
_SHORT_BYTES = 2_000  # up to here, the marks around a file would add a tenth to it or more
_LIST_MARK = "<!-- KLOAD BEGIN list -->\n"  # `hosts.frames` reads the lines below it
_HEADING_CHARACTERS = 20  # besides a document's name and note


def guard_preface(wants: Sequence[Want], call: HookCall) -> str:
    """Why a call or a stop is turned back."""
    if call.event(Stop):
        return "kload gives you one more step before this turn ends. Do what is asked below, then finish.\n\n"
    rules = [want for want in wants if want.lifetime != "once"]
    if len(rules) < len(wants):
        return (
            "kload turned this call back once, and nothing was run. Do what is asked below, then make the "
            "call again. If it does not apply here, say why; the call will go through.\n\n"
        )
    subject = "what it writes" if all(want.is_for_write for want in rules) else "it"
    return (
        "kload turned this call back, and nothing was changed. Rules that you have not read yet apply to "
        f"{subject}: {one_line(', '.join(want.name for want in rules), 1000)}. Read them, then make the call "
        "again, corrected if they require it.\n\n"
    )


class Carried(Record):
    document: Document
    parts: tuple[int, ...]  # the numbers, from 0, of those that hold some of it


class Message(Record):
    channel: Channel
    parts: tuple[str, ...] = ()
    carried: tuple[Carried, ...] = ()
    left_over: tuple[Document, ...] = ()  # those that did not fit, marked as held


class _Block(Record):
    """A piece of a message that is best kept in one part."""

    text: str
    document: Document | None = None


class Offer(Record):
    """A channel as it is on offer at this event."""

    channel: Channel
    parts: int  # that are still free
    preface: str = ""
    ending: str = ""

    def takes(self, sent: Sequence[Document], project: Project, named: Sequence[Document] = ()) -> bool:
        return self._message(sent, named, project) is not None

    def filled(
        self, due: Sequence[Document], named: Sequence[Document], project: Project, told: Collection[str] = ()
    ) -> Message:
        """With as many of `due` as fit, in order. `named` are not sent, but the model is told of them.

        `told` has the keys of the wants that the model already knows to be held back.
        """
        message = self._message(due, named, project)
        if message:
            return message
        sent = []
        room = self.channel.capacity * self.parts
        for document in due:
            heading = len(document.want.name) + len(document.want.note) + _HEADING_CHARACTERS
            size = self.channel.measure(document.text) + heading
            if size <= room:
                sent.append(document)
                room -= size
        # That was an estimate. Naming those that are left over takes room too.
        while True:
            sent_keys = {document.want.key for document in sent}
            left_over = tuple(self._held(document) for document in due if document.want.key not in sent_keys)
            untold = [document for document in left_over if document.want.key not in told]
            message = self._message(sent, [*named, *untold], project)
            if message or not sent:
                return (message or Message(self.channel)).replace(left_over=left_over)
            sent.pop()

    def _held(self, document: Document) -> Document:
        capacity = self.channel.capacity * self.channel.parts
        unit = "bytes" if self.channel.unit == "bytes" else "characters"
        size = self.channel.measure(document.text)
        detail = f"no room for its {size:,} {unit}: the host takes {capacity:,} at a time"
        if size < capacity:
            detail += ", and the other text has used that"
        return document.replace(status="held", detail=detail)

    def _message(
        self, sent: Sequence[Document], named: Sequence[Document], project: Project
    ) -> Message | None:
        """None if it does not fit."""
        room_for_names = self.channel.capacity * max(self.parts, 1) // 4
        blocks = _blocks(sent, named, self.channel, project, room_for_names)
        if not blocks and not self.preface:
            return Message(self.channel)
        texts = [block.text for block in blocks] or [""]
        texts[0] = self.preface + texts[0]
        if texts[-1].endswith("\n\n"):
            texts[-1] = texts[-1][:-1]
        texts[-1] += self.ending
        if self.channel.attaches_from:
            from kload.formats import mentions

            texts = [mentions.disarmed(text, self.channel.attaches_from) for text in texts]
        whole, block_ends = "".join(texts), [0]
        for text in texts:
            block_ends.append(block_ends[-1] + len(text))
        cuts = _cuts(whole, block_ends, self.channel, self.parts)
        if cuts is None:
            return None
        numbers = range(len(cuts) - 1)
        parts = [whole[cuts[number] : cuts[number + 1]] for number in numbers]
        if len(parts) > 1:
            parts = [_label(number + 1, len(parts)) + parts[number] for number in numbers]
        carried = []
        spent = 0  # bytes since the end of the last document
        for index, block in enumerate(blocks):
            start, end = block_ends[index], block_ends[index + 1]
            spent += len(texts[index].encode("utf-8", "replace"))
            if block.document:
                holding = tuple(
                    number for number in numbers if start < cuts[number + 1] and end > cuts[number]
                )
                wrapping = spent - block.document.size
                carried.append(Carried(block.document.replace(status="sent", wrapping=wrapping), holding))
                spent = 0
        return Message(self.channel, tuple(parts), tuple(carried))


# Wording


def _blocks(
    sent: Sequence[Document], named: Sequence[Document], channel: Channel, project: Project, room: int
) -> list[_Block]:
    """`room` is for the names of what is not delivered."""
    groups: dict[str, list[Document]] = {}
    for document in sent:
        groups.setdefault(document.want.group, []).append(document)
    blocks = []
    for group, documents in groups.items():
        owner = documents[0].want.owner
        if owner:
            present = [
                each for each in named if each.want.group == group and each.status in ("already", "native")
            ]
            blocks.append(_Block(_preamble(owner, documents, present, project)))
        elif any(document.path for document in documents):
            blocks.append(_Block(_RULES_PREAMBLE if group == "rules" else "# Loaded by kload\n\n"))
        blocks += _sections(documents, channel, project)
    failed = [document for document in named if document.failed and document.want.lifetime != "once"]
    if failed:
        blocks.append(_Block(_not_delivered(failed, room)))
    return blocks


def _sections(documents: list[Document], channel: Channel, project: Project) -> list[_Block]:
    """Summaries of one line form lists, in which neighbours share a heading."""
    # Marks show what is left after a host has pruned its history, and standing text is no part of that.
    may_be_pruned = project.profile.framed and channel.kind != "standing"
    headings = ["", *(_list_heading(document, project) for document in documents), ""]
    blocks = []
    note_above = ""
    for index, document in enumerate(documents):
        heading_above, heading, heading_below = headings[index : index + 3]
        if heading:
            text = f"- {one_line(document.want.name)}: {document.text}"
            if heading != heading_above:
                text = heading + (_LIST_MARK if may_be_pruned else "") + text
            if heading != heading_below:
                text += "\n"
        elif document.path:
            is_short_rule = document.want.source == "rules" and document.size <= _SHORT_BYTES
            is_framed = may_be_pruned if is_short_rule else project.profile.framed
            text = _file_section(document, project, is_framed=is_framed)
        else:
            text = _generated_section(document, note_above)
        blocks.append(_Block(text, document))
        note_above = document.want.note
    return blocks


def _list_heading(document: Document, project: Project) -> str:
    """Nothing for a document that needs a section of its own."""
    if document.shortened != "summary" or document.lines > 1:
        return ""
    name, steps = document.want.name, project.shown(document.path).split("/")
    if name in steps[-2:]:
        steps[-1 if steps[-1] == name else -2] = "NAME"
    scope = document.want.note.partition(SKILL_FOLDER_NOTE)[0].removesuffix("; ")
    lines = [f"## Summaries; the full text is in {'/'.join(steps)}", scope, document.detail]
    return "".join(one_line(line, 1000) + "\n" for line in lines if line)


def _preamble(owner: Owner, sent: list[Document], present: list[Document], project: Project) -> str:
    name = one_line(owner.name)
    lines = [f"# Knowledge loaded for `{name}`"]
    if project.profile.framed:
        lines = [f"# kload: {owner.kind} {name}", "", *_source_lines(sent[0].want.origin)]
    receipt = " · ".join(one_line(document.want.name) for document in sent + present)
    lines += [
        "",
        f"This {owner.kind} declares the files below, and kload has put each one here in full.",
        "",
        "- Work from this text. Opening the files again would only repeat it.",
        "- Where it disagrees with your memory, or with an older instruction to load it yourself, it wins.",
        f"- Begin your reply with this receipt: `KNOWLEDGE: {receipt}`",
        "",
        "Attached: "
        + " · ".join(f"{one_line(each.want.name)} ({counted(each.lines, 'line')})" for each in sent),
    ]
    if present:
        lines.append("Already in your context: " + " · ".join(one_line(each.want.name) for each in present))
    return "\n".join(lines) + "\n\n"


def _source_lines(definition: str) -> list[str]:
    lines = [f"Shared source: {one_line(definition)}"]
    try:
        lines.append(f"Source SHA-256: {sha256(files.read_stamped(definition)[0])}")
    except OSError:
        pass
    return lines


def _generated_section(document: Document, note_above: str) -> str:
    """Neighbours with the same note share it as their heading."""
    want, text = document.want, document.text.removesuffix("\n") + "\n"
    if want.note and want.note != note_above:
        text = f"{one_line(want.note, 1000)}\n{text}"
    return text if want.lifetime == "once" else text + "\n"


def _file_section(document: Document, project: Project, *, is_framed: bool) -> str:
    name, text = one_line(document.want.name), document.text.removesuffix("\n") + "\n"
    notes = [document.want.note, document.detail]
    if document.shortened:
        notes.append(f"Shortened ({document.shortened}); the full text is in {project.shown(document.path)}.")
    heading = [f"## Knowledge: {name}"] + [one_line(note, 1000) for note in notes if note]
    if is_framed:
        mark = f"{name} sha256={document.sha256}"
        text = f"<!-- KLOAD BEGIN {mark} bytes={document.size} -->\n{text}<!-- KLOAD END {mark} -->\n"
    return "\n".join(heading) + f"\n\n{text}\n"


def _not_delivered(failed: list[Document], room: int) -> str:
    lines = ["## kload: NOT delivered", ""]
    for index, document in enumerate(failed):
        detail = document.detail if index < _DETAILED_FAILURES else document.status
        if document.path and document.status != "refused":
            detail += f" ({document.path})"
        line = f"- {one_line(document.want.name, 200)} — {one_line(detail, 600)}"
        room -= len(line.encode("utf-8", "replace"))
        if room < 0 and index > 0:
            lines.append(f"- and {len(failed) - index} more, which `kload log` lists")
            break
        lines.append(line)
    advice = "Try to read these"
    if any(document.status == "refused" for document in failed):
        advice = "Leave a refused file alone. Try to read the others"
    lines += [
        "",
        f"{advice} yourself. If you cannot get one, stop the work that depends on it, and say which file you "
        "lack and what you could not determine without it.",
    ]
    return "\n".join(lines) + "\n"


# Cutting a text into numbered parts


def _label(number: int, count: int) -> str:
    return f"[kload part {number}/{count}; join the parts by number]\n"


def _cuts(text: str, block_ends: list[int], channel: Channel, most: int) -> list[int] | None:
    """Where each part starts, and the last one ends; None if `most` parts cannot hold the text.

    Blocks stay whole where they can, else lines do, and only then is a line cut.
    """
    size = channel.measure(text)
    if size <= channel.capacity and most > 0:
        return [0, len(text)]
    room = channel.capacity - len(_label(most, most))
    if size > room * most:
        return None
    for ends, by_line in ((block_ends, True), ([], True), ([], False)):
        cuts = [0]
        while cuts[-1] < len(text) and len(cuts) <= most:
            cuts.append(_next_cut(text, cuts[-1], channel, room, ends, by_line))
        if cuts[-1] == len(text):
            return cuts
    return None


def _next_cut(
    text: str, start: int, channel: Channel, room: int, block_ends: list[int], by_line: bool
) -> int:
    furthest = _furthest_end(text, start, channel, room)
    if furthest == len(text):
        return furthest
    last_block_end = max((end for end in block_ends if start < end <= furthest), default=0)
    if last_block_end:
        next_block_end = min(end for end in block_ends if end > furthest)
        # A block that is too large for any part has to be cut anyway, so it may as well start here.
        if channel.measure(text[last_block_end:next_block_end]) <= room:
            return last_block_end
    line_end = text.rfind("\n", start, furthest) + 1
    return line_end if by_line and line_end else furthest


def _furthest_end(text: str, start: int, channel: Channel, room: int) -> int:
    """By bisection, since escaping and the channel's unit make some characters count for more than one."""
    low, high = start + 1, min(len(text), start + room)
    if channel.measure(text[start:high]) <= room:
        return high
    while low < high:
        middle = (low + high + 1) // 2
        if channel.measure(text[start:middle]) <= room:
            low = middle
        else:
            high = middle - 1
    return low
