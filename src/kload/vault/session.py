"""What a session resumes from after a compaction or a clear.

The session state is one person's place in their work: a file in the vault, with a contract that keeps it fit
to resume from. Recovery data is the end of the conversation, which we keep in our own state.
"""

from __future__ import annotations

import os
import time

from kload.model import Utterance
from kload.record import Record
from kload.store import files, jsontext, project_path, safe_name
from kload.store.rewriting import Lines
from kload.store.text import clipped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.project import Project
    from kload.vault import Vault

FILE = "meta/session-state.md"
DIRECTIONS = "HUMAN DIRECTIONS IN FORCE"
ASKS = "OPEN ASKS & AWAITED DECISIONS"
HOLDS = "HOLDS"
ACTIVE_WORK = "Active Work"
LESSONS = "Pending Lessons"
MAX_BYTES = 15_360
_HOLD_FIELDS = ("why", "until", "lifted-by")
_SECTIONS = (
    DIRECTIONS,
    ASKS,
    HOLDS,
    ACTIVE_WORK,
    "Pending Tasks",
    "Key References",
    "Corrections & Mechanisms",
    "Watermark",
    "History",
    "Context for Next Session",
)
TEMPLATE = "# Session State\n\nLast updated: never\n" + "".join(f"\n## {title}\n" for title in _SECTIONS)

_RECOVERIES_KEPT = 5
_LAST_MESSAGES = 3
_MESSAGE_CHARACTERS = 500


def path_in(vault: Vault) -> str:
    return os.path.join(vault.folder, *FILE.split("/"))


def read(vault: Vault) -> str | None:
    """None where there is none yet, as in a fresh clone. Raises OSError."""
    if not os.path.lexists(path_in(vault)):
        return None
    return files.read_text(vault.path(FILE, writing=False))


def is_blank(text: str) -> bool:
    outline = ("# ", "## ", "Last updated:")
    return all(line.startswith(outline) or not line.strip() for line in text.splitlines())


def _outside_fences(lines: list[str]) -> list[int]:
    """The numbers of the lines outside code fences. A fence that is never closed hides nothing."""
    outside = []
    fenced: list[int] = []
    fence = ""
    for number, line in enumerate(lines):
        bare = line.strip()
        if fence and bare.startswith(fence) and not bare.strip(fence[0]):
            fence = ""
            fenced = []
        elif fence:
            fenced.append(number)
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            fence = bare.removesuffix(bare.lstrip(bare[0]))
        else:
            outside.append(number)
    return outside + fenced


def _headings(lines: list[str], levels: tuple[str, ...] = ("##",)) -> dict[int, str]:
    """Titles by the number of their line."""
    titles = {}
    for number in _outside_fences(lines):
        hashes, *words = lines[number].split() or [""]
        if hashes in levels and lines[number].startswith(hashes):
            titles[number] = " ".join(words).rstrip("# ")
    return titles


def _is_titled(heading: str, title: str) -> bool:
    if not heading.casefold().startswith(title.casefold()):
        return False
    if title != LESSONS:
        return True
    # The queue gets cleared, so `Pending Lessons Archive` must not pass for it; `(a remark)` may follow.
    rest = heading[len(title) :].strip(": ")
    return not rest or rest.startswith("(")


def _span(lines: list[str], title: str) -> range | None:
    """The lines of the section whose heading starts with `title`, that heading first."""
    for start, heading in _headings(lines).items():
        if _is_titled(heading, title):
            later = [number for number in _headings(lines, ("#", "##")) if number > start]
            end = min(later, default=len(lines))
            if title == LESSONS:
                end = start + _queue_length(lines[start:end])
            return range(start, end)
    return None


def _queue_length(lines: list[str]) -> int:
    """The queue also ends at a horizontal rule, and at a heading that is indented or underlined."""
    for number in _outside_fences(lines)[1:]:
        line = lines[number]
        if line.startswith(("    ", "\t")):
            continue
        if line.split()[:1] in (["#"], ["##"]):
            return number
        bare = "".join(line.split())
        if len(bare) > 1 and set(bare) in ({"="}, {"-"}, {"*"}, {"_"}):
            above = lines[number - 1]
            is_underline = number > 1 and above.strip() and not above.startswith(("- ", "* ", "+ ", "  "))
            return number - 1 if is_underline else number
    return len(lines)


def section(text: str, title: str) -> list[str] | None:
    """The lines under a heading; None where there is no such heading."""
    lines = text.splitlines()
    span = _span(lines, title)
    if span is None:
        return None
    return "\n".join(lines[span.start + 1 : span.stop]).strip().splitlines()


def items(text: str, title: str) -> list[str]:
    """A section's top-level list items, each with the lines that continue it."""
    found: list[str] = []
    for line in section(text, title) or []:
        if not line.strip():
            continue
        first_word, *rest = line.split(None, 1)
        is_bullet = first_word in ("-", "*", "+", "•") or first_word.rstrip(".)").isdigit()
        if is_bullet and not line[0].isspace():
            found.append("".join(rest))
        elif found:
            found[-1] += " " + line.strip()
    return found


def breaches(text: str) -> list[str]:
    """How the text falls short of the contract."""
    found = []
    titles = list(_headings(text.splitlines()).values())
    if not titles or titles[0] != DIRECTIONS:
        found.append(f"the first section must be `## {DIRECTIONS}`")
    for title in (ASKS, HOLDS):
        if section(text, title) is None:
            found.append(f"the section `## {title}` is missing")
    for hold in items(text, HOLDS):
        words = hold.lower().replace("*", "").replace("lifted by", "lifted-by").strip("(_.) ")
        lacking = [field for field in _HOLD_FIELDS if field not in words]
        if lacking and words not in ("none", "nothing", "n/a", ""):
            found.append(f"the hold “{hold[:40]}” lacks {', '.join(lacking)}")
    size = len(text.encode("utf-8", "replace"))
    if size > MAX_BYTES:
        found.append(
            f"it takes {size:,} bytes, and the limit is {MAX_BYTES:,}; move what is settled to notes"
        )
    return found


def queue_lesson(vault: Vault, kind: str, lesson: str) -> None:
    def change(file: Lines) -> None:
        if _span(file.lines, LESSONS) is None:
            file.append(["", f"## {LESSONS}"])
        span = _span(file.lines, LESSONS)
        end = span.stop if span else len(file.lines)
        while not file.lines[end - 1].strip():
            end -= 1
        when = time.strftime("%Y-%m-%d %H:%M")
        file.insert(end, [f"- {when} — [kind: {kind}] {' '.join(lesson.split())}"])

    _edit(vault, change)


def clear_lessons(vault: Vault) -> list[str]:
    """Returns every line that it removed, so that one queued a moment ago is not lost unseen."""
    removed: list[str] = []

    def change(file: Lines) -> None:
        lines = file.lines
        while True:
            span = _span(lines, LESSONS)
            if span is None:
                return
            for line in lines[span.start + 1 : span.stop]:
                if line.strip():
                    removed.append(line.strip().removeprefix("- "))
            start = span.start
            if span.stop == len(lines) and start and not lines[start - 1].strip():
                start -= 1  # the gap before the heading
            del lines[start : span.stop]

    if section(read(vault) or "", LESSONS) is not None:
        _edit(vault, change)
    return removed


def _edit(vault: Vault, change: Callable[[Lines], None]) -> None:
    with vault.lock("session-state"):
        path = vault.path(FILE)
        file = Lines(path, TEMPLATE)
        change(file)
        files.write_atomic(path, file.encoded(), private=False)


class Recovery(Record):
    """The end of a conversation, from just before it was compacted or cleared."""

    time: float
    messages: tuple[Utterance, ...]

    def last_words(self) -> list[str]:
        """The assistant's last few messages, shortened."""
        said = [message.text for message in self.messages if message.role == "assistant"]
        return [clipped(text, _MESSAGE_CHARACTERS) for text in said[-_LAST_MESSAGES:]]


def save_recovery(project: Project, session: str, trigger: str, messages: list[Utterance]) -> None:
    """`messages` are already redacted."""
    pairs = [(each.role, each.text) for each in messages]
    stored = {"session": session, "trigger": trigger, "time": time.time(), "messages": pairs}
    jsontext.write_record(project_path(project.root, "recovery", safe_name(session) + ".json"), stored)
    for path in _recovery_paths(project)[_RECOVERIES_KEPT:]:
        files.remove(path)


def latest_recovery(
    project: Project, session: str | None = None, trigger: str | None = None
) -> Recovery | None:
    """The newest of all, or of those with this `session` or `trigger`."""
    for path in _recovery_paths(project):
        stored = jsontext.read_record(path)
        fits = session in (None, stored.get("session")) and trigger in (None, stored.get("trigger"))
        if fits and stored.get("messages"):
            messages = tuple(Utterance(role, text) for role, text in stored["messages"])
            return Recovery(stored["time"], messages)
    return None


def _recovery_paths(project: Project) -> list[str]:
    """Newest first."""
    found = []
    try:
        with os.scandir(project_path(project.root, "recovery")) as listing:
            for item in listing:
                if item.name.endswith(".json"):
                    found.append((item.stat().st_mtime_ns, item.path))
    except OSError:
        return []
    return [path for _, path in sorted(found, reverse=True)]
