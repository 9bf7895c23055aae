"""`kload verify`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from kload import registry
from kload.cli.output import BAD, GOOD, HOST, NEUTRAL, WARN, json_option, project_here
from kload.declared import definitions
from kload.declared import source as declared
from kload.store.text import near_match, one_line
from kload.verify import codewords, evidence, history, scenarios, survey
from kload.verify.evidence import CAPABILITIES, Cell, Evidence, Label
from kload.verify.sandbox import tidy_on_termination
from kload.verify.scenarios import Scenario
from kload.verify.stage import DEFAULT_SECONDS

if TYPE_CHECKING:
    from kload.model import DefinitionKind

_SYMBOLS: dict[Label, str] = {"VERIFIED": GOOD, "FAILED": BAD, "UNKNOWN": BAD, "NOT_REVALIDATED": WARN}


@click.command()
@click.argument("named", metavar="[HOST]...", nargs=-1, type=HOST)
@click.option("--agent", metavar="NAME", help="Prove one of your own agents instead.")
@click.option("--skill", metavar="NAME", help="Prove one of your own skills instead.")
@click.option("--recorded", is_flag=True, help="Play nothing: show what earlier runs say of your versions.")
@click.option(
    "--timeout",
    "seconds",
    metavar="SECONDS",
    type=click.IntRange(1, 3600),
    default=DEFAULT_SECONDS,
    help=f"Stop a host that takes longer over one run (default {DEFAULT_SECONDS}).",
)
@json_option
def command(
    named: tuple[str, ...], agent: str | None, skill: str | None, recorded: bool, seconds: int, as_json: bool
) -> None:
    """Run your installed hosts against a stand-in model, and compare what arrives with what is on disk.

    Each host runs in a throwaway HOME and project, with no account and no cost, so none of your own hooks or
    servers start. With no HOST, every host on PATH is run. Cursor cannot be run, so naming it sets up a
    one-minute check by codewords instead.
    """
    if sum((agent is not None, skill is not None, recorded)) > 1:
        raise click.UsageError("give only one of --agent, --skill and --recorded")
    records = []
    with tidy_on_termination():
        for host in dict.fromkeys(named or registry.NAMES):
            if recorded:
                record = history.recorded(host)
            elif agent is not None:
                record = _run(host, [_own_scenario("agent", agent, host)], seconds)
            elif skill is not None:
                record = _run(host, [_own_scenario("skill", skill, host)], seconds)
            else:
                record = _run(host, scenarios.SCENARIOS, seconds)
                _keep(record)
            records.append(record)
            if not as_json:
                _show(record, recorded)
                if named and not recorded and evidence.documented(host):
                    _show_check_by_hand(host)
    if as_json:
        click.echo(evidence.dumps(records), nl=False)
    if _failed(records, hosts_were_named=bool(named)):
        sys.exit(1)


def _failed(records: list[Evidence], *, hosts_were_named: bool) -> bool:
    """A host that is not installed is a failure only if the user named it, or if no other is there."""
    if any(record.failed for record in records):
        return True
    absent = [record for record in records if record.problem]
    if hosts_were_named:
        return bool(absent)
    return len(absent) == len(records)


def _keep(record: Evidence) -> None:
    if record.problem:
        return
    obstacle = history.keep(record)
    if obstacle:
        click.echo(f"{WARN} {one_line(obstacle)}", err=True)


def _own_scenario(kind: DefinitionKind, name: str, host: str) -> Scenario:
    project = project_here(host)
    found = declared.resolve(kind, name, project)
    if not found:
        match = near_match(name, [each.name for each in definitions.every(kind, project)])
        hint = f"did you mean {one_line(match)}?" if match else "run this in its project"
        raise click.BadParameter(f"no {kind} is named {one_line(name)}; {hint}", param_hint=f"--{kind}")
    scenario = scenarios.own(found.definition, declared.of_name(kind, name, project), project)
    if not scenario.rows:
        path = one_line(project.shown(found.definition.path))
        raise click.ClickException(f"{path} declares no knowledge_files to prove")
    return scenario


def _run(host: str, chosen: Sequence[Scenario], seconds: int) -> Evidence:
    def progress(number: int) -> None:
        _set_status_line(f"Running {host}… {number}/{len(chosen)}")

    try:
        return survey.survey(host, chosen, seconds, progress=progress)
    finally:
        _set_status_line("")


def _set_status_line(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{text}", nl=False, err=True)


def _show(record: Evidence, recorded: bool) -> None:
    title = f"{registry.load(record.host).PROFILE.title} {record.version or ''}".strip()
    heading = click.style(title, bold=True)
    if recorded and record.version is None:
        heading += " · not run"
    elif recorded:
        heading += f" · recorded {record.date} on {record.platform}"
    click.echo(heading)

    cells = _cells_by_title(record)
    width = max(map(len, cells), default=0)
    label_width = max((len(cell.label) for cell in cells.values()), default=0)
    for name, cell in cells.items():
        row = f"   {_SYMBOLS.get(cell.label, NEUTRAL)}  {name:{width}}  {cell.label:{label_width}}"
        if cell.note:
            click.echo(f"{row}  {click.style(one_line(cell.note), dim=True)}")
        else:
            click.echo(row.rstrip())
    if record.problem:
        verdict = f"{BAD}  UNKNOWN" if record.failed else f"{NEUTRAL}  NOT_TESTED"
        click.echo(f"   {verdict}  {one_line(record.problem, 600)}")
    if any(cell.label == "NOT_REVALIDATED" for cell in cells.values()):
        click.echo(f"   To test this version: kload verify {record.host}")
    click.echo()


def _show_check_by_hand(host: str) -> None:
    made = codewords.make(host)
    title = registry.load(host).PROFILE.title
    click.echo("Check it by hand, in a minute:")
    click.echo(f"   1. Run `kload install {host}`, if you have not.")
    click.echo(f"   2. Open this folder in {title}, and delete it afterwards: {one_line(made.folder, 4_096)}")
    click.echo(f"   3. In a new chat, send: {codewords.PROMPT}")
    click.echo("   4. Each word in the answer shows that one kind of rule arrives:")
    for proven, word in made.words.items():
        click.echo(f"      {word:18}{proven}")
    click.echo()


def _cells_by_title(record: Evidence) -> dict[str, Cell]:
    cells = {}
    for key, cell in record.capabilities.items():
        if record.problem and cell.label in ("UNKNOWN", "NOT_TESTED"):
            continue  # one line about the problem stands for all of these
        title = CAPABILITIES[key].title if key in CAPABILITIES else one_line(key)
        cells[title] = cell
    return cells
