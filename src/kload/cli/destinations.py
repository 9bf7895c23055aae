"""Where a command's whole text goes: standard output, or a file that the user names."""

import os
import sys

import click

from kload.cli.output import project_here
from kload.store import files
from kload.store.text import one_line, printable


def echo_verbatim(text: str) -> None:
    """Byte for byte, except on a terminal, which would obey a file's control characters."""
    if sys.stdout.isatty():
        lines = text.replace("\r\n", "\n").expandtabs().split("\n")
        click.echo("\n".join(printable(line) for line in lines))
    else:
        sys.stdout.buffer.write(text.encode("utf-8", "replace"))


def writable(file: str, mark: str) -> str:
    """A clone may have put a link there. A file with content must hold `mark`, as our earlier output does."""
    if project_here().write_refusal(os.path.abspath(file)):
        raise click.ClickException(
            f"{one_line(file)} leads to {one_line(os.path.realpath(file))}, which is not the project's to "
            "change; name another file"
        )
    if os.path.isfile(file) and not _is_empty_or_holds(file, mark):
        raise click.ClickException(
            f"this command did not write {one_line(file)}, which is kept; delete it, or name another file"
        )
    return file


def write(file: str, data: bytes) -> None:
    try:
        if os.path.exists(file) and not os.path.isfile(file):  # a pipe or a device must not be replaced
            with open(file, "wb") as stream:
                stream.write(data)
        else:
            files.write_atomic(file, data, private=False)
    except OSError as error:
        cause = files.cause(error)
        raise click.ClickException(
            f"cannot write {one_line(file)}: {cause}; name another file with -o"
        ) from None


def _is_empty_or_holds(file: str, mark: str) -> bool:
    try:
        with open(file, "rb") as stream:
            opening = stream.read(4096).replace(b"\r\n", b"\n")
    except OSError:
        return False
    return not opening or mark.encode() in opening
