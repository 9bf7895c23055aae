"""`kload report`."""

from __future__ import annotations

import os

import click

from kload.cli import output, streams
from kload.report import page
from kload.store.text import one_line


@click.command()
@click.option(
    "-o",
    "--output",
    "file",
    metavar="FILE",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="kload-report.html",
    show_default=True,
    help="Where to write it, or - for standard output.",
)
@output.json_option
def command(file: str, as_json: bool) -> None:
    """Write one self-contained HTML page: what contexts got, what it costs, and what is dead weight.

    The page holds names, sizes and hashes, but no prompts and no knowledge text, so it can be shared.
    """
    if file == "-" and as_json:
        raise click.UsageError("--json and `-o -` both need standard output; drop one")
    cwd = output.project_here().cwd
    if file == "-":
        click.echo(page.render(cwd).encode(), nl=False)
        return
    streams.writable(file, '<meta name="generator" content="kload ')
    html = page.render(cwd).encode()
    streams.write(file, html)
    if as_json:
        output.echo_json({"file": os.path.abspath(file), "bytes": len(html)})
        return
    click.echo(f"{output.GOOD} Wrote {one_line(file)} ({len(html) / 1000:,.0f} KB). Open it in a browser.")
