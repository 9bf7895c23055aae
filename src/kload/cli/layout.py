"""Fitting lines to the terminal. In a pipe they stay whole, so that grep finds them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence

import click

from kload.store.text import first_few, printable

_LEAST_COLUMNS = 40
_LEAST_ROOM = 60  # for text that stands beside a name
# One character, with the colour codes around it.
_CELL = re.compile(r"(?:\x1b\[[\d;]*m)*[^\x1b](?:\x1b\[0m)*")


def columns() -> int:
    """That of the terminal, which COLUMNS overrides; or no limit."""
    if not (os.environ.get("COLUMNS") or (sys.stdout and sys.stdout.isatty())):
        return sys.maxsize
    return max(shutil.get_terminal_size().columns, _LEAST_COLUMNS)


def fits(line: str) -> bool:
    return len(click.unstyle(line)) <= columns()


def few_that_fit(start: str, names: Sequence[str], most: int) -> str:
    """`start`, and as many of the first names as one line has room for."""
    while most > 1 and not fits(start + first_few(names, most)):
        most -= 1
    return start + first_few(names, most)


def without_middle(name: str, longest: int) -> str:
    """For a path, whose end says most."""
    if len(name) <= longest:
        return name
    return f"{name[: longest // 3]}…{name[longest // 3 + 1 - longest :]}"


def commands_that_fit(start: str, arguments: Sequence[str], indent: int = 2) -> list[str]:
    """The same command several times, since shells do not agree on how a line is continued."""
    lines: list[str] = []
    for argument in map(shlex.quote, arguments):
        if lines and fits(f"{'':{indent}}{lines[-1]} {argument}"):
            lines[-1] += f" {argument}"
        else:
            lines.append(f"{start} {argument}")
    return lines


def wrapped(line: str, indent: int | None = None) -> str:
    """Further lines start with `indent` spaces, which is by default two more than the first has."""
    if fits(line):
        return line
    own = len(line) - len(line.lstrip(" "))
    if indent is None:
        indent = own + 2
    most = columns()
    indent = min(indent, most - _LEAST_COLUMNS // 2)
    cells, lines = _CELL.findall(line), []
    while len(cells) > most:
        end = _end_of_line(click.unstyle("".join(cells[: most + 1])), max(own, indent))
        cells[end - 1] = cells[end - 1].replace(" ", "")  # its colour codes are kept
        lines.append("".join(cells[:end]))
        cells = [" "] * indent + cells[end:]
    return "\n".join([*lines, "".join(cells)])


def _end_of_line(text: str, start: int) -> int:
    """`text` is one character too long. Best is a gap outside a `command`, then any gap, then a slash."""
    gaps = [index + 1 for index in range(start + 1, len(text)) if text[index] == " "]
    outside = [end for end in gaps if text.count("`", 0, end) % 2 == 0]
    between_facts = [end for end in outside if text[end - 2] == "·" and end > len(text) * 2 // 3]
    slashes = [index + 1 for index in range(start + 1, len(text) - 1) if text[index] == "/"]
    return max(between_facts or outside or gaps or slashes, default=len(text) - 1)


def table(rows: Sequence[tuple[str, Sequence[str]]], indent: int) -> list[list[str]]:
    """Each row's lines. Its texts stand in a column beside its name or, with too little room, below it."""
    column = max((len(click.unstyle(name)) for name, _ in rows), default=0) + 2
    longest = max((len(click.unstyle(text)) for _, texts in rows for text in texts), default=0)
    has_room = columns() - column >= min(longest, _LEAST_ROOM)
    found = []
    for name, texts in rows:
        if has_room:
            first = name + " " * (column - len(click.unstyle(name))) + texts[0]
            lines = [first, *(" " * column + text for text in texts[1:])]
            found.append([wrapped(line, column) for line in lines])
        else:
            found.append([name, *(wrapped(" " * indent + text, indent) for text in texts)])
    return found


def say(text: str = "", indent: int | None = None, *, err: bool = False) -> None:
    click.echo("\n".join(wrapped(line, indent) for line in text.split("\n")), err=err)


def show_section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        show_heading(heading)
    for line in lines:
        show_line(line)


def show_heading(heading: str) -> None:
    click.secho(f"\n{printable(heading)}", bold=True)


def show_line(text: str, indent: int = 2, hanging: int = 4) -> None:
    click.echo(wrapped(" " * indent + printable(text), hanging))
