"""Writing and removing generated agents, skill links and copies of rules."""

import os
from collections.abc import Collection, Iterable, Mapping

from kload import registry
from kload.hosts import generated
from kload.model import Problem
from kload.project import Project
from kload.setup import personal, presence
from kload.setup.draft import Content, Draft, Link
from kload.store import cache

_LEFT = "It was left alone."
_EDITED = "is not as kload wrote it; move the change to its original, delete it, and run `kload sync`"


def sync(
    draft: Draft,
    names: Collection[str] = registry.NAMES,
    *,
    sharing: Iterable[str] = (),
    spare_shared: bool = False,
    settings: Mapping[str, object] | None = None,
) -> None:
    """For each host that is wired. A project's generated files are kept up also without the host.

    They are the team's for the hosts that the project wires, and for those in `sharing`.
    `settings` has the keys that the draft adds to the project's kload.json.
    """
    of_project = {}
    updates: dict[str, Content] = {}
    needed: set[str] = set()
    serves_user = any(_serves(presence.scopes(draft, host), "user") for host in names)
    for host in registry.NAMES:
        wired = presence.scopes(draft, host)
        for scope in _scopes(draft):
            is_served = host in names and _serves(wired, scope)
            found = generated.survey(host, scope, draft.root, is_served=is_served, settings=settings)
            if is_served:
                found.note_once(*generated.review(host, scope, draft.root))
            elif host in names and scope == "project":
                found.narrow_to_kinds_present()
            elif scope == "project" or serves_user:
                found.narrow_to_inherited_links()  # several hosts read these, whichever they were made for
            else:
                continue
            for note in found.notes:
                draft.notes.append(f"{presence.title(host)}: {note}")
                if note in found.said_once:
                    draft.said_once.add(draft.notes[-1])
            needed.update(found.wanted)
            if scope == "project" and host in names:
                _report_edited_rules(draft, found, is_fault=not spare_shared)
                of_project[host] = found
            for path in found.stale:
                if path in found.wanted:
                    updates[path] = wanted_content(found, path)
                else:
                    updates.setdefault(path, None)
    # Hosts share folders, so one may still need a file that another is done with.
    updates = {path: new for path, new in updates.items() if new is not None or path not in needed}
    team_hosts = {*presence.wired_hosts(draft, "project"), *sharing}
    updates = personal.arrange(draft, updates, of_project, team_hosts, spare_shared=spare_shared)
    for path, content in updates.items():
        with draft.all_or_nothing(_LEFT):
            draft.write(path, content)


def unsaid_notes(draft: Draft) -> list[str]:
    """The draft's notes for a person, who is from here on taken to know those that are said once."""
    notes = list(dict.fromkeys(draft.notes))
    if not draft.said_once:
        return notes
    name = f"notes said {draft.root}"
    said = set(cache.load(name) or ())
    if not said.issuperset(draft.said_once):
        cache.save(name, sorted(said | draft.said_once))
    return [note for note in notes if note not in said]


def _report_edited_rules(draft: Draft, found: generated.GeneratedFiles, *, is_fault: bool) -> None:
    remarks = draft.errors if is_fault else draft.notes
    for path in found.edited_rules:
        remark = f"{draft.shown(path)} {_EDITED}."
        if remark not in remarks:
            remarks.append(remark)


def wanted_content(found: generated.GeneratedFiles, path: str) -> Content:
    if path in found.links:
        return Link(found.wanted[path].replace("/", os.sep))
    if path in found.copied:
        return found.copy_contents[path]
    return found.wanted[path].encode("utf-8", "replace")


def drift(project: Project) -> list[Problem]:
    """What `sync` would change in a project that has generated files, whatever this machine has wired."""
    surveys = [generated.survey(host, "project", project.root) for host in registry.NAMES]
    needed: set[str] = set()
    for found in surveys:
        found.narrow_to_kinds_present()
        needed.update(found.wanted)
    stale = set()
    for found in surveys:
        for path in found.stale:
            if path in found.wanted or path not in needed:
                stale.add(path)
    problems = [Problem(path, 1, "sync-drift", "is out of date; run `kload sync`") for path in sorted(stale)]
    for found in surveys:
        problems += [Problem(path, 1, "sync-drift", _EDITED) for path in found.edited_rules]
    return problems


def unsync(draft: Draft, names: Collection[str], asked_scopes: Collection[str]) -> None:
    """Remove what was generated for these hosts, unless a host that is still wired needs it.

    A project that is unwired gives up its files even where the user's own hooks stay.
    """
    wired = {host: presence.scopes(draft, host) for host in registry.NAMES}
    for scope in _scopes(draft):
        served = [host for host in registry.NAMES if _serves(wired[host], scope)]
        if scope == "project" and scope in asked_scopes:
            served = [host for host in served if host not in names or scope in wired[host]]
        needed: set[str] = set()
        for host in served:
            needed.update(generated.survey(host, scope, draft.root).present)
        for host in set(names) - set(served):
            found = generated.survey(host, scope, draft.root)
            for path in found.edited:
                draft.note_not_removed(path)
            for path in sorted(found.present.keys() - needed - found.inherited):
                # Outside the scope that was asked for, a file that we did not make may be the team's.
                if scope in asked_scopes or _we_may_have_made(draft, path):
                    with draft.all_or_nothing(_LEFT):
                        draft.write(path, None)
    with draft.all_or_nothing(_LEFT):
        personal.drop_removed(draft)


def _we_may_have_made(draft: Draft, path: str) -> bool:
    logged = draft.undo_log.files
    if not logged:
        return True
    return path in logged and logged[path].created


def _scopes(draft: Draft) -> list[str]:
    return ["user", "project"] if draft.has_project else ["user"]


def _serves(wired: Iterable[str], scope: str) -> bool:
    """A project's own install writes nothing into the user's folders."""
    return any(scope == "project" or each != "project" for each in wired)
