"""Looking at a project, and drafting all that it needs."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from kload import registry
from kload.chores import trust_notice
from kload.hosts.wiring import wiring_of
from kload.project import Project, config
from kload.rules import inventory
from kload.setup import block, edits, install, personal, predecessors, presence, sync
from kload.setup.draft import Draft

_AUTHORED = (".claude/agents", ".claude/knowledge", ".claude/skills")


@dataclass(frozen=True)
class ProjectSetup:
    hosts: dict[str, str]  # with where each was found
    files: list[str]
    rule_files: list[inventory.Bridgeable]
    settings: dict[str, Any]  # the keys that go into its kload.json
    budget: inventory.BudgetNeeds
    sources: Collection[str]  # `ruleSources`, once those are in
    own_hosts: list[str]  # those of `hosts` that this machine has


def project_of(draft: Draft) -> Project:
    return Project(draft.root, registry.load(registry.NAMES[0]).PROFILE)


def open_sources(project: Project) -> dict[str, list[inventory.Bridgeable]]:
    """The tools whose rules could be bridged, each with its files; none once the project has chosen."""
    if project.config.is_given("ruleSources"):
        return {}
    proposal = inventory.proposal(project)
    found = {}
    for source in proposal.sources:
        found[source] = [each for each in proposal.files if each.source == source]
    return found


def init(
    draft: Draft,
    project: Project,
    *,
    with_block: bool,
    chosen: Sequence[str] = (),
    declined: Collection[str] = (),
) -> ProjectSetup:
    """With `chosen`, for those hosts and no others, whatever the project and this machine have.

    `declined` has the tools whose rules are not to be bridged.
    """
    draft.wires_lightly = True
    of_project = [host for host in registry.NAMES if presence.used_by_project(draft, host)]
    of_user = [host for host in registry.NAMES if presence.on_machine(draft, host)]
    of_user = [host for host in of_user if not presence.has_only_our_files(draft, host)]
    found = {}
    for host in chosen or of_project + of_user:
        found[host] = _where(host in of_project, host in of_user)
    if not found:
        draft.notes.append("No host was found; once you have one, run `kload init` again.")
    # The user's scope too: a project's hooks may be skipped in a subfolder, or until the folder is trusted.
    own = [host for host in found if host in of_user or not chosen]
    install.install(draft, own, "user")
    proposal = inventory.proposal(project, declined)
    values = {key: value for key, value in proposal.config.items() if not project.config.is_given(key)}
    if with_block:
        bridged = set()
        if "ruleSources" in values:
            bridged = {
                each.name for each in proposal.files if not each.excluded and each.source not in declined
            }
        block.write(draft, list(found), project, bridged)
    # Agents that were just generated into the project would reach a teammate without their knowledge.
    shared = [host for host in found if presence.used_by_project(draft, host)]
    install.install(draft, chosen or (shared if of_project else of_user), "project")
    for host in presence.wired_hosts(draft, "project"):
        if host not in found:
            draft.notes.append(
                f"{presence.title(host)} stays wired here; `kload uninstall {host} --project` takes it out."
            )

    if project.config.is_given("ruleSources"):
        for source in dict.fromkeys(each.source for each in proposal.files if not each.excluded):
            if source not in project.config.rule_sources:
                draft.notes.append(
                    f'ruleSources does not list "{source}", so kload sends none of those files.'
                )
    switched_off_in = _switches_inject_off(project)
    if switched_off_in:
        draft.notes.append(
            f"inject stays off, as {draft.shown(switched_off_in)} says: "
            "Claude Code lists declared knowledge, but does not send it."
        )
    else:
        values = {"inject": True} | values
    with draft.all_or_nothing("The project's settings were not changed."):
        for key, value in values.items():
            edits.set_option(draft, "project", key, value)
    if "ruleSources" in values:  # those rules need copies too
        copying = [host for host in found if registry.load(host).PROFILE.rule_copies]
        sync.sync(draft, copying, settings=values)
        draft.notes = list(dict.fromkeys(draft.notes))
    for each in predecessors.installs(draft):
        draft.notes.append(f"{each.complaint}: {each.cure}.")
    draft.notes += trust_notice.lines(project)
    files = predecessors.files(draft, project)
    own_hosts = [host for host in found if host in of_user]
    return ProjectSetup(found, files, proposal.files, values, proposal.budget, proposal.sources, own_hosts)


def steps_for_user(draft: Draft, setup: ProjectSetup) -> dict[str, str]:
    """By host of this machine, what still keeps it from running the hooks, once the draft is applied."""
    steps = {}
    for host in setup.own_hosts:
        wiring = wiring_of(host)
        project = Project(draft.root, registry.load(host).PROFILE)
        states = [wiring.trust(project, scope) for scope in presence.scopes(draft, host)]
        if states and not any(state.trusted for state in states):  # one scope will do
            steps[host] = wiring.trust_step or states[0].cure
    return {host: step for host, step in steps.items() if step}


def _switches_inject_off(project: Project) -> str:
    """The file that does, if any. A variable holds for one run, and is no reason to leave a file as it is."""
    for layer in reversed(project.config.layers):
        if "inject" in layer.values and layer.file != config.ENVIRONMENT:
            return "" if layer.values["inject"] else layer.file
    return ""


def to_commit(draft: Draft) -> list[str]:
    """The project's changed files; where a folder gets several, the folder."""
    paths = []
    for change in draft.changes:
        if draft.in_project(change.path) and not personal.is_unseen(draft, change):
            paths.append(draft.shown(change.path))
    if paths:  # what the generated files stand for may be as new as they are
        paths += [name for name in _AUTHORED if os.path.isdir(os.path.join(draft.root, name))]
    counts = Counter(posixpath.dirname(path) for path in paths)
    names = set()
    for path in paths:
        folder = posixpath.dirname(path)
        if counts[folder] > 3 and folder not in ("", ".claude"):
            names.add(folder)
        else:
            names.add(path)
    return sorted(names)


def _where(in_project: bool, on_machine: bool) -> str:
    places = []
    if in_project:
        places.append("in this project")
    if on_machine:
        places.append("on this machine")
    return " and ".join(places) or "for teammates"
