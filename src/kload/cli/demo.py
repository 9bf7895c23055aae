"""`kload demo`."""

import json
import shlex
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import click

from kload import registry
from kload.cli import layout
from kload.cli.output import BAD, GOOD, NEUTRAL, echo_json, json_option
from kload.hosts import launching
from kload.verify import demo, survey
from kload.verify.recording import last_words
from kload.verify.sandbox import Sandbox, tidy_on_termination
from kload.verify.stage import Stage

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
    host = _first_installed_host()
    executable = survey.find(host) if host else None
    with (
        tidy_on_termination(),
        tempfile.TemporaryDirectory(prefix="demo-", ignore_cleanup_errors=True) as root,
    ):
        box = Sandbox(Path(root), [executable] if executable else [], keep)
        demo.set_up(box)
        if not as_json:
            _introduce(box)
        if keep:
            box.write({".gitignore": f"{_KEPT_STATE}/\n"})
            box.env["KLOAD_HOME"] = str(box.path(_KEPT_STATE))
        proof = None
        if executable:
            proof = demo.prove(Stage(host, executable, box))
        if as_json:
            echo_json(
                {
                    "project": str(box.project) if keep else None,
                    "phrase": demo.PHRASE,
                    "documents": json.loads(_why(box, "--json"))["documents"],
                    "proof": asdict(proof) if proof else None,
                }
            )
        else:
            _show_proof(proof)
            _show_next_steps(keep, has_history=proof is not None)
    if proof and proof.failed:
        sys.exit(1)


def _first_installed_host() -> str:
    for host in registry.NAMES:
        if survey.find(host):
            return host
    return ""


def _why(box: Sandbox, *options: str) -> str:
    result = box.kload("why", "--agent", demo.AGENT, *options)
    if result.exit_code != 0:
        raise click.ClickException(f"`kload why` failed: {last_words(result.output)}")
    return result.stdout


def _section(title: str, text: str = "") -> None:
    click.secho(f"{title}\n", bold=True)
    if text:
        for line in text.strip("\n").splitlines():
            layout.say(f"   {line}".rstrip())
        click.echo()


def _introduce(box: Sandbox) -> None:
    definition = f".claude/agents/{demo.AGENT}.md"
    text = box.path(definition).read_text("utf-8")
    _section(f"1. An agent declares what it must know, in {definition}", text)
    _section("2. When it is launched, you see this report", demo.load_report(box))
    _section("3. The model gets this text", _why(box, "--show"))
    _section("4. A real host sends it to a stand-in model")


def _show_proof(proof: demo.DemoProof | None) -> None:
    if not proof:
        programs = ", ".join(filter(launching.can_launch, registry.NAMES))
        layout.say(f"   {NEUTRAL}  Not tested: none of {programs} is on PATH.", 6)
        return
    if proof.problem:
        layout.say(f"   {BAD}  {proof.problem}", 6)
        return
    for check in proof.checks:
        if check.arrived:
            layout.say(f"   {GOOD}  {check.claim}", 6)
        else:
            layout.say(f"   {BAD}  not shown: {check.claim}", 6)
    title = registry.load(proof.host).PROFILE.title
    click.echo(f"\n   Judged on the requests of {title} {proof.version}.")


def _show_next_steps(keep: Path | None, *, has_history: bool) -> None:
    if keep:
        click.echo(f"\nThe project is in {keep}. To look around:\n\n   cd {shlex.quote(str(keep))}")
        click.echo(f"   kload why --skill {demo.SKILL}")
        if has_history:
            click.echo(f'   KLOAD_HOME="$PWD/{_KEPT_STATE}" kload log')
    click.echo("\nNext: run `kload init` in a project of yours.")
