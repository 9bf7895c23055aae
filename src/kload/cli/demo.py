"""`kload demo`."""

import json
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from kload import registry
from kload.cli.output import BAD, GOOD, NEUTRAL, echo_json, json_option
from kload.verify import demo, process, survey
from kload.verify.recording import NoSuchRequest, last_words
from kload.verify.sandbox import Sandbox
from kload.verify.stage import Stage, StageError

_KEPT_STATE = ".demo-state"


@click.command()
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Leave the sample project in this new or empty folder.",
)
@json_option
def command(keep: Path | None, as_json: bool) -> None:
    """Deliver a sample project's knowledge, and prove it on a real host if one is installed.

    It runs in a throwaway HOME against a stand-in model: no account, no cost, nothing of yours touched.
    """
    if keep and keep.exists() and any(keep.iterdir()):
        raise click.BadParameter(f"{keep} is not empty; name a new folder", param_hint="--keep")
    installed = next(((host, found) for host in registry.NAMES if (found := survey.find(host))), None)
    with (
        process.tidy_on_termination(),
        tempfile.TemporaryDirectory(prefix="demo-", ignore_cleanup_errors=True) as root,
    ):
        box = Sandbox(Path(root), installed[1:] if installed else (), keep)
        demo.set_up(box)
        if not as_json:
            _introduce(box)
        if keep:
            box.write({".gitignore": f"{_KEPT_STATE}/\n"})
            box.env["KLOAD_HOME"] = str(box.path(_KEPT_STATE))
        proof = _prove(Stage(*installed, box)) if installed else None
        if as_json:
            documents = json.loads(_why(box, "--json"))["documents"]
            echo_json(
                {
                    "project": keep and str(box.project),
                    "phrase": demo.PHRASE,
                    "documents": documents,
                    "proof": proof,
                }
            )
        else:
            _conclude(proof, keep)
    if proof and (proof["problem"] or not all(check["arrived"] for check in proof["checks"])):
        sys.exit(1)


def _why(box: Sandbox, *options: str) -> str:
    result = box.kload("why", "--agent", demo.AGENT, *options)
    if result.exit_code != 0:
        raise click.ClickException(f"`kload why` failed: {last_words(result.stdout + result.stderr)}")
    return result.stdout


def _prove(stage: Stage) -> dict[str, Any]:
    proof: dict[str, Any] = {"host": stage.host, "version": None, "checks": [], "problem": None}
    try:
        proof["version"] = stage.version()
        proof["checks"] = [
            {"claim": claim, "arrived": arrived} for claim, arrived in demo.prove(stage).items()
        ]
    except (StageError, NoSuchRequest, OSError) as error:
        proof["problem"] = str(error)
    return proof


def _section(title: str, text: str = "") -> None:
    click.secho(f"{title}\n", bold=True)
    if text:
        click.echo("".join(f"   {line}".rstrip() + "\n" for line in text.strip("\n").splitlines()))


def _introduce(box: Sandbox) -> None:
    definition = f".claude/agents/{demo.AGENT}.md"
    _section(
        f"1. An agent declares what it must know, in {definition}", box.path(definition).read_text("utf-8")
    )
    _section("2. When it is launched, you see this report", demo.load_report(box))
    _section("3. The model gets this text", _why(box, "--show"))
    _section("4. A real host sends it to a stand-in model")


def _conclude(proof: dict[str, Any] | None, keep: Path | None) -> None:
    if not proof:
        click.echo(f"   {NEUTRAL}  Not tested: none of {', '.join(registry.NAMES)} is on PATH.")
    elif proof["problem"]:
        click.echo(f"   {BAD}  {proof['problem']}")
    else:
        for check in proof["checks"]:
            click.echo(
                f"   {GOOD}  {check['claim']}"
                if check["arrived"]
                else f"   {BAD}  not shown: {check['claim']}"
            )
        click.echo(
            f"\n   Judged on the requests of {registry.load(proof['host']).PROFILE.title} {proof['version']}."
        )
    if keep:
        click.echo(f"\nThe project is in {keep}. To look around:\n\n   cd {shlex.quote(str(keep))}")
        click.echo(f"   kload why --skill {demo.SKILL}")
        if proof:
            click.echo(f'   KLOAD_HOME="$PWD/{_KEPT_STATE}" kload log')
    click.echo("\nNext: run `kload init` in a project of yours.")
