"""The `kload` command. Each subcommand is one module with a `command`, imported only when it runs."""

from __future__ import annotations

import io
import os
import sys

import click

from kload import __version__, errorlog
from kload.cli.lazy import LazyGroup
from kload.store import files, home, state_path
from kload.store.text import one_line

# Hosts and git spell file names in UTF-8 in any locale. Python does in a UTF-8 locale, or in UTF-8 mode.
_NAMES_ARE_UTF8 = sys.getfilesystemencoding() == "utf-8"
_LOCALE_CURE = "set PYTHONUTF8=1"

_SECTIONS = {
    "Everyday commands": {
        "init": "Look at this project and set it up.",
        "new": "Write a rule from its triggers, and show what it would match.",
        "why": "Explain what an agent, skill, path, prompt or command is given, and why.",
        "log": "Show what each context got, and the evidence.",
        "check": "Lint the project's agent files, for CI.",
        "doctor": "Show whether each host is wired and trusted, and when it last fired.",
        "off": "Mute something, or everything, for you in this project.",
        "on": "Undo `kload off`.",
    },
    "Proof": {
        "demo": "Deliver and prove a sample project; touches nothing of yours.",
        "verify": "Run real hosts against a stand-in model and see what arrives.",
        "replay": "Run today's rules over past sessions or commits; changes nothing.",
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
    """Get the right knowledge into an AI coding agent's context, whole, and prove that it arrived.

    Start with `kload demo`, or with `kload init` in a project. A host is an agent program, such as Claude
    Code or Codex. A context is one window of its model: the main thread's, or a subagent's.
    """
    if not _NAMES_ARE_UTF8:
        _check_locale()


def _check_locale() -> None:
    # Trust, mutes and the ledger are filed by path, so the hook would not find what this command stored.
    for folder in (os.getcwd(), home(), state_path()):
        if not folder.isascii():
            shown = one_line(os.fsencode(folder).decode("utf-8", "replace"))
            raise click.ClickException(f"this locale is not UTF-8, and misreads {shown}; {_LOCALE_CURE}")
    click.echo(f"Warning: this locale is not UTF-8, so only ASCII file names work; {_LOCALE_CURE}", err=True)


def _with_utf8_decoded(argument: str) -> str:
    """The bytes of an argument that the locale could not decode are most likely UTF-8."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace")
    if not _NAMES_ARE_UTF8:
        sys.argv[1:] = [_with_utf8_decoded(argument) for argument in sys.argv[1:]]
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
        if isinstance(error, UnicodeEncodeError) and not _NAMES_ARE_UTF8:
            sys.exit(f"Error: this locale cannot spell {one_line(error.object)}; {_LOCALE_CURE}")
        errorlog.note("command " + " ".join(sys.argv[1:2]), error)
        sys.exit(
            f"Error: kload failed: {one_line(f'{type(error).__name__}: {error}')}\n"
            "Run it again with KLOAD_DEBUG=1 for the details, and please report them."
        )
