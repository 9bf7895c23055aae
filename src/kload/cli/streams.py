"""Reading standard input, and writing a whole text to standard output or to a file that the user names."""

import io
import os
import sys

import click

from kload.cli.output import project_here
from kload.store import files
from kload.store.text import one_line, printable

_ANSWER_CHARACTERS = 1_000


def read_at_most(limit: int) -> bytes:
    """Longer input is refused without being read to its end, which it may not have."""
    data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
    if len(data) > limit:
        raise click.UsageError(f"standard input is too long: the limit is {limit:,} bytes")
    return data


def confirm(question: str) -> bool:
    """From a pipe or a file, only the first line answers: click would read and ask again without end."""
    if sys.stdin and not sys.stdin.isatty():
        sys.stdin = io.StringIO(sys.stdin.readline(_ANSWER_CHARACTERS))
    return click.confirm(question, default=True)


def echo_verbatim(text: str) -> None:
    """Byte for byte, except on a terminal, which would obey a file's control characters."""
    if sys.stdout.isatty():
        lines = text.replace("\r\n", "\n").expandtabs().split("\n")
        click.echo("\n".join(printable(line) for line in lines))
    else:
        sys.stdout.buffer.write(text.encode("utf-8", "replace"))


def writable(file: str, signature: str) -> str:
    """Refuses a link out of the project, which a clone may hold, and a file that this command did not write.

    `signature` is a text that stands near the start of all that the command writes.
    """
    if project_here().write_refusal(os.path.abspath(file)):
        raise click.ClickException(
            f"{one_line(file)} leads to {one_line(os.path.realpath(file))}, which is not the project's to "
            "change; name another file"
        )
    if os.path.isfile(file) and not _is_empty_or_holds(file, signature):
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
        message = f"cannot write {one_line(file)}: {files.cause(error)}; name another file with -o"
        raise click.ClickException(message) from None


def _is_empty_or_holds(file: str, signature: str) -> bool:
    try:
        with open(file, "rb") as stream:
            opening = stream.read(4096).replace(b"\r\n", b"\n")
    except OSError:
        return False
    return not opening or signature.encode() in opening


def is_at_terminal() -> bool:
    """Whether a person is there, and so can be asked."""
    return os.isatty(0) and os.isatty(1)
