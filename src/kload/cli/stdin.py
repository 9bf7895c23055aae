"""Text that the user pipes in."""

import io
import sys

import click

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
