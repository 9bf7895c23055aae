"""The managed block: locators in an instruction file, for editors where no hook of ours runs."""

import os
import re
from collections.abc import Callable, Sequence

from kload import registry
from kload.hosts import wirings
from kload.setup import presence
from kload.setup.draft import Draft
from kload.setup.errors import Refusal
from kload.setup.jsonsplice import newline
from kload.setup.textfile import editing

BEGIN = "<!-- KLOAD:BEGIN project-context"
END = "<!-- KLOAD:END project-context -->"
MAX_WORDS = 250
_FORMAT = 1
_OPENING = f"{BEGIN} format={_FORMAT} -->"
BODY_WORDS = MAX_WORDS - len(f"{_OPENING} {END}".split())

_COMMON = "AGENTS.md"  # which most editors read
_EDITOR_FILES = (_COMMON, "CLAUDE.md")
_PERSONAL = ("agents.override.md", "claude.local.md")


def instruction_files() -> list[str]:
    """Those that some host or editor reads by itself."""
    named = (name for host in registry.NAMES for name in wirings.load(host).instruction_files)
    return list(dict.fromkeys((*_EDITOR_FILES, *named)))


def holders(draft: Draft, marker: str = BEGIN) -> list[str]:
    """The instruction files that have a block."""
    return [name for name in instruction_files() if marker in presence.text_of(draft, name)]


def write(draft: Draft, names: Sequence[str], body: Sequence[str], is_ours: Callable[[str], bool]) -> None:
    """Renew every block there is, and add one wherever an editor or one of these hosts would find none."""
    for name in _targets(draft, names):
        with draft.all_or_nothing("The block was not written there."), editing(draft, name) as file:
            file.text, moved = _with_block(file.text or "", body, is_ours)
            if moved:
                draft.notes.append(f"{name}: lines that kload did not write go below the block.")
            draft.finished.add(file.path)


def _targets(draft: Draft, names: Sequence[str]) -> list[str]:
    targets = [name for name in holders(draft) if _is_shared(draft, name)]
    # Hosts with a file of their own go first, since the block in it may serve the others too.
    for host in sorted(
        names, key=lambda h: not any(_exists(draft, n) for n in wirings.load(h).instruction_files)
    ):
        wiring = wirings.load(host)
        _serve(draft, targets, presence.title(host), wiring.instruction_files, wiring.reads_first_only)
    if not targets or _exists(draft, ".cursor"):
        _serve(draft, targets, "Cursor", _EDITOR_FILES, first_only=False)
    return targets


def _serve(
    draft: Draft, targets: list[str], reader: str, candidates: Sequence[str], first_only: bool
) -> None:
    """Add to `targets` a file that this reader reads, unless one is there."""
    present = [name for name in candidates if name in targets or _exists(draft, name)]
    read = present[:1] if first_only else present
    if not candidates or set(read) & set(targets):
        return
    absent = sorted((name for name in candidates if name not in present), key=lambda name: name != _COMMON)
    creatable = [] if first_only and read else [name for name in absent if not _hides(draft, name, targets)]
    if choice := next((name for name in [*read, *creatable] if _is_shared(draft, name)), None):
        targets.append(choice)
    elif read:
        draft.notes.append(f"{reader} gets no block: it reads {read[0]}, which is not the team's to edit.")
    else:
        draft.notes.append(f"{reader} gets no block: a new {absent[0]} would hide another instruction file.")


def _with_block(text: str, body: Sequence[str], is_ours: Callable[[str], bool]) -> tuple[str, list[str]]:
    """Also gives the lines of others that were in the block, and follow it."""
    end_of_line = newline(text)
    block = end_of_line.join([_OPENING, *body, END])
    marks = list(re.finditer(rf"(?:^|(?<=\ufeff))(?:{BEGIN}[^\r\n]*|{END})", text, re.MULTILINE))
    if not marks:
        gap = "" if not text.strip("\ufeff") else end_of_line * (1 if text.endswith("\n") else 2)
        return text + gap + block + end_of_line, []
    line = text.count("\n", 0, marks[-1].start()) + 1
    if [mark[0] == END for mark in marks] != [False, True]:
        raise Refusal(
            "the block needs one KLOAD:BEGIN line and then one KLOAD:END line; mend or delete them", line
        )
    if (stated := re.search(r"format=(\d{1,9})", marks[0][0])) and int(stated[1]) > _FORMAT:
        raise Refusal("a newer kload wrote this block; upgrade kload", line)
    if "<!-- KIYO:" in text[marks[0].start() : marks[1].end()]:
        raise Refusal("a KIYO block lies inside ours; move it out", line)
    inside = re.split(r"\r?\n", text[marks[0].end() : marks[1].start()])
    moved = [line for line in [marks[0][0].partition("-->")[2], *inside] if not is_ours(line)]
    return text[: marks[0].start()] + end_of_line.join([block, *moved]) + text[marks[1].end() :], moved


def _hides(draft: Draft, name: str, targets: Sequence[str]) -> bool:
    """Whether some host would read a new file of this name instead of the one that it reads now."""
    for wiring in map(wirings.load, registry.NAMES):
        order = list(wiring.instruction_files)
        current = next((each for each in order if each in targets or _exists(draft, each)), None)
        if wiring.reads_first_only and current and name in order[: order.index(current)]:
            return True
    return False


def _exists(draft: Draft, name: str) -> bool:
    return os.path.lexists(os.path.join(draft.root, name))


def _is_shared(draft: Draft, name: str) -> bool:
    """Neither somebody's personal file nor a link to one, or out of the project."""
    try:
        return not {os.path.basename(p).lower() for p in (name, draft.locate(name))} & set(_PERSONAL)
    except Refusal:
        return False
