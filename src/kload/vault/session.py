"""The session state: one person's place in their work, and the contract that keeps it fit to resume from."""

from __future__ import annotations

import os
import time

from kload.store import files
from kload.store.lock import Lock
from kload.store.places import project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.store.rewriting import Lines
    from kload.vault.location import Vault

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


def path_in(vault: Vault) -> str:
    return os.path.join(vault.folder, *FILE.split("/"))


def read(vault: Vault) -> str | None:
    """None where there is none yet, as in a fresh clone. Raises OSError."""
    return files.read_text(vault.path(FILE, writing=False)) if os.path.lexists(path_in(vault)) else None


def is_blank(text: str) -> bool:
    outline = ("# ", "## ", "Last updated:")
    return all(line.startswith(outline) or not line.strip() for line in text.splitlines())


def _outside_fences(lines: list[str]) -> list[tuple[int, str]]:
    """A fence that is never closed hides nothing."""
    found: list[tuple[int, str]] = []
    fenced: list[tuple[int, str]] = []
    fence = ""
    for number, line in enumerate(lines):
        bare = line.strip()
        if fence and bare.startswith(fence) and not bare.strip(fence[0]):
            fence, fenced = "", []
        elif fence:
            fenced.append((number, line))
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            fence = bare[: len(bare) - len(bare.lstrip(bare[0]))]
        else:
            found.append((number, line))
    return found + fenced


def _headings(lines: list[str], marks: tuple[str, ...] = ("##",)) -> list[tuple[int, str]]:
    found = []
    for number, line in _outside_fences(lines):
        mark, *words = line.split() or [""]
        if mark in marks and line.startswith(mark):
            found.append((number, " ".join(words).rstrip("# ")))
    return found


def _is_titled(heading: str, title: str) -> bool:
    if not heading.casefold().startswith(title.casefold()):
        return False
    # The queue gets cleared, so `Pending Lessons Archive` must not pass for it; `(a remark)` may follow.
    return title != LESSONS or heading[len(title) :].strip(": ")[:1] in ("", "(")


def _span(lines: list[str], title: str) -> tuple[int, int] | None:
    """The line of the heading that starts with `title`, and the line after its section."""
    for start, heading in _headings(lines):
        if _is_titled(heading, title):
            later = (number for number, _ in _headings(lines, ("#", "##")) if number > start)
            end = next(later, len(lines))
            if title == LESSONS:
                end = start + _queue_length(lines[start:end])
            return start, end
    return None


def _queue_length(lines: list[str]) -> int:
    """The queue also ends at a horizontal rule, and at a heading that is indented or underlined."""
    for number, line in _outside_fences(lines)[1:]:
        bare = "".join(line.split())
        if line.startswith(("    ", "\t")):
            continue
        if line.split()[:1] in (["#"], ["##"]):
            return number
        if len(bare) > 1 and set(bare) in ({"="}, {"-"}, {"*"}, {"_"}):
            above = lines[number - 1]
            is_title = number > 1 and above.strip() and not above.startswith(("- ", "* ", "+ ", "  "))
            return number - 1 if is_title else number
    return len(lines)


def section(text: str, title: str) -> list[str] | None:
    """The lines under a heading; None where there is no such heading."""
    lines = text.splitlines()
    span = _span(lines, title)
    return None if span is None else "\n".join(lines[span[0] + 1 : span[1]]).strip().splitlines()


def items(text: str, title: str) -> list[str]:
    """A section's top-level list items, each with the lines that continue it."""
    found: list[str] = []
    for line in section(text, title) or []:
        bullet, *rest = line.split(None, 1) or [""]
        if not line[:1].isspace() and (bullet in ("-", "*", "+", "•") or bullet.rstrip(".)").isdigit()):
            found.append("".join(rest))
        elif found and line.strip():
            found[-1] += " " + line.strip()
    return found


def breaches(text: str) -> list[str]:
    """How the text falls short of the contract."""
    titles = [title for _, title in _headings(text.splitlines())]
    found = [] if titles[:1] == [DIRECTIONS] else [f"the first section must be `## {DIRECTIONS}`"]
    found += [
        f"the section `## {title}` is missing" for title in (ASKS, HOLDS) if section(text, title) is None
    ]
    for hold in items(text, HOLDS):
        words = hold.lower().replace("*", "").replace("lifted by", "lifted-by").strip("(_.) ")
        lacking = [field for field in _HOLD_FIELDS if field not in words]
        if lacking and words not in ("none", "nothing", "n/a", ""):
            found.append(f"the hold “{hold[:40]}” lacks {', '.join(lacking)}")
    if (size := len(text.encode("utf-8", "replace"))) > MAX_BYTES:
        found.append(
            f"it takes {size:,} bytes, and the limit is {MAX_BYTES:,}; move what is settled to notes"
        )
    return found


def queue_lesson(vault: Vault, kind: str, lesson: str) -> None:
    def change(file: Lines) -> None:
        if _span(file.lines, LESSONS) is None:
            file.append(["", f"## {LESSONS}"])
        _, end = _span(file.lines, LESSONS) or (0, len(file.lines))
        while not file.lines[end - 1].strip():
            end -= 1
        file.insert(end, [f"- {time.strftime('%Y-%m-%d %H:%M')} — [kind: {kind}] {' '.join(lesson.split())}"])

    _edit(vault, change)


def clear_lessons(vault: Vault) -> list[str]:
    """Returns every line that it removed, so that one queued a moment ago is not lost unseen."""
    removed: list[str] = []

    def change(file: Lines) -> None:
        lines = file.lines
        while span := _span(lines, LESSONS):
            start, end = span
            removed.extend(line.strip().removeprefix("- ") for line in lines[start + 1 : end] if line.strip())
            if end == len(lines) and start and not lines[start - 1].strip():
                start -= 1  # the gap before the heading
            del lines[start:end]

    if section(read(vault) or "", LESSONS) is not None:
        _edit(vault, change)
    return removed


def _edit(vault: Vault, change: Callable[[Lines], None]) -> None:
    from kload.store.rewriting import Lines

    with Lock(project_path(vault.folder, "session-state.lock"), wait=10):
        path = vault.path(FILE)
        file = Lines(path, TEMPLATE)
        change(file)
        files.write_atomic(path, file.encoded(), private=False)
