"""Writing and removing generated agents and skill links."""

from collections.abc import Collection, Iterable

from kload import registry
from kload.hosts import generated
from kload.model import Problem
from kload.project import Project
from kload.setup import personal, presence
from kload.setup.draft import Content, Draft, Link

_LEFT = "It was left alone."


def sync(
    draft: Draft,
    names: Collection[str] = registry.NAMES,
    *,
    sharing: Iterable[str] = (),
    spare_shared: bool = False,
) -> None:
    """For each host that is wired. A project's generated files are kept up also without the host.

    They are the team's for the hosts that the project wires, and for those in `sharing`.
    """
    of_project = {}
    updates: dict[str, Content] = {}
    needed: set[str] = set()
    serves_user = any(_serves(presence.scopes(draft, host), "user") for host in names)
    for host in registry.NAMES:
        wired = presence.scopes(draft, host)
        for scope in _scopes(draft):
            found = generated.survey(host, scope, draft.root)
            if host in names and _serves(wired, scope):
                found.notes += generated.review(host, scope, draft.root)
            elif host in names and scope == "project":
                found.narrow_to_kinds_present()
            elif scope == "project" or serves_user:
                found.narrow_to_inherited_links()  # several hosts read these, whichever they were made for
            else:
                continue
            for note in found.notes:
                draft.notes.append(f"{presence.title(host)}: {note}")
            needed.update(found.wanted)
            if scope == "project":
                of_project[host] = found
            for path in found.stale:
                text = found.wanted.get(path)
                if text is None:
                    updates.setdefault(path, None)
                elif path in found.links:
                    updates[path] = Link(text)
                else:
                    updates[path] = text.encode("utf-8", "replace")
    # Hosts share folders, so one may still need a file that another is done with.
    updates = {path: new for path, new in updates.items() if new is not None or path not in needed}
    team_hosts = {*presence.wired_hosts(draft, "project"), *sharing}
    updates = personal.arrange(draft, updates, of_project, team_hosts, spare_shared=spare_shared)
    for path, content in updates.items():
        with draft.all_or_nothing(_LEFT):
            draft.write(path, content)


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
    return [Problem(path, 1, "sync-drift", "is out of date; run `kload sync`") for path in sorted(stale)]


def unsync(draft: Draft, names: Iterable[str], asked_scopes: Iterable[str]) -> None:
    """Remove what was generated for these hosts, unless a host that is still wired needs it."""
    wired = {host: presence.scopes(draft, host) for host in registry.NAMES}
    for scope in _scopes(draft):
        served = [host for host in registry.NAMES if _serves(wired[host], scope)]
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
