"""The `kload` command. Each subcommand is one module with a `command`, imported only when it runs."""

from __future__ import annotations

import io
import os
import sys

import click

from kload import __version__, errorlog
from kload.cli.lazy import LazyGroup
from kload.store import files, utf8
from kload.store.text import one_line

_SECTIONS = {
    "Everyday commands": {
        "init": "Look at this project and set it up.",
        "why": "Explain what an agent, skill, path or prompt is given, and why.",
        "log": "Show what each context got, and the evidence.",
        "check": "Lint the project's agent files, for CI.",
        "doctor": "Show whether each host is wired and trusted, and when it last fired.",
        "off": "Mute something, or everything, for you in this project.",
        "on": "Undo `kload off`.",
    },
    "Proof": {
        "demo": "Deliver and prove a sample project; touches nothing of yours.",
        "verify": "Run real hosts against a stand-in model and see what arrives.",
        "report": "Write one self-contained HTML page about all of it.",
    },
    "Setup": {
        "install": "Wire kload into hosts.",
        "uninstall": "Take kload out of hosts.",
        "sync": "Write agents and skill links for hosts that cannot read the originals.",
        "trust": "Let this project reach outside itself and run chores.",
    },
    "Map and memory": {
        "map": "Show or check the codebase map.",
        "vault": "Keep and search the memory vault.",
        "journal": "Record and look up why things are as they are.",
        "mcp": "Serve the vault, journal and map over MCP.",
    },
}


@click.group(
    cls=LazyGroup,
    package=__name__,
    sections=_SECTIONS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="kload")
def root() -> None:
    """Get the right knowledge into an AI coding agent's context, whole, and prove that it arrived."""


def main() -> None:
    utf8.restart()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        root(prog_name="kload")
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not error.filename:
            sys.exit("Error: the current folder no longer exists; change to another one")
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {one_line(where + files.cause(error))}")
    except Exception as error:
        if os.environ.get("KLOAD_DEBUG"):
            raise
        errorlog.note("command " + " ".join(sys.argv[1:2]), error)
        sys.exit(
            f"Error: kload failed: {one_line(f'{type(error).__name__}: {error}')}\n"
            "Run it again with KLOAD_DEBUG=1 for the details, and please report them."
        )
