"""`kload vault recycle`."""

import os
import subprocess
import time

import click

from kload.cli.vault import vault_here
from kload.cli.vault.state import verdict
from kload.store.text import one_line
from kload.vault import session

_LINES = ("/clear", "Use the knowledge-boot skill and carry on.")
_PAUSE_SECONDS = 0.3  # a host takes an Enter that comes with the text for part of a paste


@click.command()
def command() -> None:
    """Type /clear, and a prompt to resume, into this tmux or screen window.

    It refuses unless the session state has content and meets its contract, since nothing else survives.
    """
    state = session.read(vault_here())
    if state is None or session.is_blank(state):
        raise click.ClickException("the session state is empty; write down where the work stands first")
    if breaches := session.breaches(state):
        raise click.ClickException(verdict(breaches))
    if not (os.environ.get("TMUX_PANE") or os.environ.get("STY")):
        click.echo(
            "The session state is ready. This is no tmux or screen window, so ask the user to type /clear."
        )
        return
    for line in _LINES:
        _type(line)
        _type("\r")
    click.echo("Typed /clear. End your turn, so that the host can act on it.")


def _type(text: str) -> None:
    if pane := os.environ.get("TMUX_PANE"):
        argv = ["tmux", "send-keys", "-t", pane, "-l", text]
    else:
        argv = ["screen", "-S", os.environ["STY"], "-p", os.environ.get("WINDOW", "0"), "-X", "stuff", text]
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=10, check=False)
    if done.returncode:
        said = one_line((done.stderr or done.stdout).strip())
        raise click.ClickException(f"{argv[0]} could not type ({said}); ask the user to type /clear")
    time.sleep(_PAUSE_SECONDS)
