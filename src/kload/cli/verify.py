"""`kload verify`."""

import sys
from collections.abc import Sequence

import click

from kload import registry
from kload.cli.output import BAD, GOOD, HOST, NEUTRAL, WARN, json_option, project_here
from kload.declared import definitions
from kload.declared import source as declared
from kload.store.text import near_match, one_line
from kload.verify import evidence, history, process, survey
from kload.verify.capabilities import CAPABILITIES
from kload.verify.evidence import Evidence, Label
from kload.verify.own import Own
from kload.verify.stage import DEFAULT_SECONDS

_MARKS = {Label.VERIFIED: GOOD, Label.FAILED: BAD, Label.UNKNOWN: BAD, Label.NOT_REVALIDATED: WARN}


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
    servers start. With no HOST, every host on PATH is run.
    """
    if sum((agent is not None, skill is not None, recorded)) > 1:
        raise click.UsageError("give only one of --agent, --skill and --recorded")
    kind, name = (definitions.AGENT, agent) if agent is not None else (definitions.SKILL, skill)
    records = []
    with process.tidy_on_termination():
        for host in dict.fromkeys(named or registry.NAMES):
            if recorded:
                record = history.recorded(host)
            else:
                record = _run(host, survey.SCENARIOS if name is None else [_own(kind, name, host)], seconds)
                if name is None and not record.problem:
                    obstacle = history.keep(record)
                    if obstacle:
                        click.echo(f"{WARN} {one_line(obstacle)}", err=True)
            records.append(record)
            if not as_json:
                _show(record, recorded)
    if as_json:
        click.echo(evidence.dumps(records), nl=False)
    absent = [record for record in records if record.problem and not record.failed]
    if any(record.failed for record in records) or len(absent) >= (1 if named else len(records)):
        sys.exit(1)


def _own(kind: str, name: str, host: str) -> Own:
    project = project_here(host)
    definition, _ = declared.resolve(kind, name, project)
    if not definition:
        match = near_match(name, [each.name for each in definitions.every(kind, project)])
        hint = f"did you mean {one_line(match)}?" if match else "run this in its project"
        raise click.BadParameter(f"no {kind} is named {one_line(name)}; {hint}", param_hint=f"--{kind}")
    scenario = Own(definition, declared.of_name(kind, name, project), project)
    if not scenario.ROWS:
        raise click.ClickException(
            f"{one_line(project.shown(definition.path))} declares no knowledge_files to prove"
        )
    return scenario


def _run(host: str, scenarios: Sequence[survey.Scenario], seconds: int) -> Evidence:
    def status(text: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{text}", nl=False, err=True)

    try:
        return survey.survey(
            host, scenarios, seconds, progress=lambda n: status(f"Running {host}… {n}/{len(scenarios)}")
        )
    finally:
        status("")


def _show(record: Evidence, recorded: bool) -> None:
    title = click.style(
        f"{registry.load(record.host).PROFILE.title} {record.version or ''}".strip(), bold=True
    )
    click.echo(title + (f" · recorded {record.date} on {record.platform}" if recorded else ""))
    cells = {
        CAPABILITIES[key].title if key in CAPABILITIES else one_line(key): cell
        for key, cell in record.capabilities.items()
        if not (record.problem and cell.label in (Label.UNKNOWN, Label.NOT_TESTED))
    }
    width = max(map(len, cells), default=0)
    label_width = max((len(cell.label) for cell in cells.values()), default=0)
    for name, cell in cells.items():
        row = f"   {_MARKS.get(cell.label, NEUTRAL)}  {name:{width}}  {cell.label:{label_width}}"
        click.echo(f"{row}  {click.style(one_line(cell.note), dim=True)}" if cell.note else row.rstrip())
    if record.problem:
        mark, label = (BAD, Label.UNKNOWN) if record.failed else (NEUTRAL, Label.NOT_TESTED)
        click.echo(f"   {mark}  {label}  {one_line(record.problem, 600)}")
    if any(cell.label is Label.NOT_REVALIDATED for cell in cells.values()):
        click.echo(f"   To test this version: kload verify {record.host}")
    click.echo()
