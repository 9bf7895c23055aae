"""Where a command's whole text goes: standard output, or a file that the user names."""

import os
import sys

import click

from kload.cli.output import settings_here
from kload.store.text import one_line, printable


def echo_verbatim(text: str) -> None:
    """Byte for byte, except on a terminal, which would obey a file's control characters."""
    if sys.stdout.isatty():
        lines = text.replace("\r\n", "\n").expandtabs().split("\n")
        click.echo("\n".join(printable(line) for line in lines))
    else:
        sys.stdout.buffer.write(text.encode("utf-8", "replace"))


def writable(file: str) -> str:
    """The user chose the name, but a clone may have put a link there."""
    if settings_here().write_refusal(os.path.abspath(file)):
        raise click.ClickException(
            f"{one_line(file)} leads to {one_line(os.path.realpath(file))}, which is not the project's to "
            "change; name another file"
        )
    return file
