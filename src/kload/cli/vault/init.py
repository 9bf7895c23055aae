"""`kload vault init`."""

import sys

import click

from kload.chores import checkpoint
from kload.cli import drafts
from kload.cli.output import GOOD, NEUTRAL, WARN, echo_json, json_option, project_here
from kload.hosts import generated
from kload.registry import NAMES
from kload.setup.draft import Draft, Link
from kload.store.text import counted
from kload.vault import scaffold, session
from kload.vault.location import Vault

_NEXT = (
    "Write what agents should remember as markdown files in {}, or ask an agent to use knowledge-save.",
    "`kload doctor` shows whether your hosts are wired.",
)
_TURN_ON = (
    "Automatic checkpoints are off. To turn them on, set "
    '"autoCheckpoint": true in .claude/kload.json and run `kload trust`.'
)
_ALLOW = "Your kload.json turns automatic checkpoints on; `kload trust` allows them here."


@click.command()
@click.argument("name", default="")
@json_option
def command(name: str, as_json: bool) -> None:
    """Create the vault, and install its skills for every host. NAME labels it in config.json.

    Run it again after an upgrade or in a fresh clone: it adds what is missing and keeps what you wrote.
    """
    vault = Vault(project_here())
    shown, is_new = vault.project.shown, scaffold.is_new(vault)
    changes = scaffold.create(vault, name)
    draft = _link_skills()
    links = [change.path for change in draft.changes]
    breaches = session.breaches(session.read(vault) or "")
    if as_json:
        written = changes.written + changes.skills + links
        report = {"vault": vault.folder, "written": written, "kept": changes.kept}
        echo_json(report | {"breaches": breaches, "errors": draft.errors})
    else:
        for path in changes.written:
            drafts.say(GOOD, f"wrote {shown(path)}")
        for paths, verb in ((changes.skills, "installed"), (links, "linked")):
            for folder in dict.fromkeys(
                shown(path).removesuffix("/SKILL.md").rpartition("/")[0] for path in paths
            ):
                count = sum(shown(path).startswith(folder) for path in paths)
                drafts.say(GOOD, f"{verb} {counted(count, 'skill')} in {folder}")
        for path in changes.kept:
            drafts.say(NEUTRAL, f"kept your own {shown(path)}")
        if not (changes.written or changes.skills or links):
            click.echo("Nothing to change.")
        for breach in breaches:
            drafts.say(WARN, f"{shown(session.path_in(vault))}: {breach}")
        drafts.show_remarks(draft)
        if is_new:
            steps = [step.format(shown(vault.folder)) for step in _NEXT]
            drafts.show_list("Next", [*steps, _ALLOW if checkpoint.is_on(vault) else _TURN_ON])
    if draft.errors:
        sys.exit(1)


def _link_skills() -> Draft:
    """The links that `kload sync` keeps, also for hosts not wired here, since a vault is a team's."""
    draft = drafts.draft_here()
    for host in NAMES:
        found = generated.survey(host, "project", draft.root)
        for path in sorted(found.links.intersection(found.stale, found.wanted)):
            draft.write(path, Link(found.wanted[path]))
    draft.apply()
    return draft
