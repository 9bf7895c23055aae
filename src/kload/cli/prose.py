"""Sentences under headings, wrapped at words to the terminal's width."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence

import click

from kload.store.text import printable

_WIDEST = 110  # longer lines are hard to read


def has_reader() -> bool:
    """Whether a person is at a terminal, and so can be asked."""
    return os.isatty(0) and os.isatty(1)


def show_section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        show_heading(heading)
    for line in lines:
        show_line(line)


def show_heading(heading: str) -> None:
    click.secho(f"\n{printable(heading)}", bold=True)


def show_line(text: str, indent: int = 2, hanging: int = 4) -> None:
    click.echo(wrapped(text, indent, hanging))


def wrapped(text: str, indent: int, hanging: int) -> str:
    """A pipe gets it whole, so that it can be searched."""
    text = printable(text)
    if not sys.stdout.isatty():
        return " " * indent + text
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    wrapper = textwrap.TextWrapper(
        width,
        initial_indent=" " * indent,
        subsequent_indent=" " * (hanging if hanging < width - 15 else indent + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )
    # A command stays on one line. No printable text holds the character that stands in for its spaces.
    text = re.sub(r"`[^`]*`", lambda command: command[0].replace(" ", "\0"), text)
    return wrapper.fill(text).replace("\0", " ")
