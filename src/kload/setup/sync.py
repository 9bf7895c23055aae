"""Writing and removing generated agents and skill links."""

from collections.abc import Iterable

from kload import registry
from kload.hosts import generated
from kload.model import Problem
from kload.project import Project
from kload.setup import presence
from kload.setup.draft import Draft, Link

_LEFT = "It was left alone."


def sync(draft: Draft, names: Iterable[str] = registry.NAMES) -> None:
    """For each host that is wired. A project's generated files are kept up also without the host."""
    wanted: dict[str, bytes | Link | None] = {}
    needed: set[str] = set()
    for host in names:
        wired = presence.scopes(draft, host)
        for scope in _scopes(draft):
            found = generated.survey(host, scope, draft.root)
            if not _serves(wired, scope):
                if scope == "user":
                    continue
                found.narrow_to_kinds_present()
            else:
                found.notes += generated.review(host, scope, draft.root)
            draft.notes += [f"{presence.title(host)}: {note}" for note in found.notes]
            needed |= found.wanted.keys()
            for path in found.stale:
                if (text := found.wanted.get(path)) is not None:
                    wanted[path] = Link(text) if path in found.links else text.encode("utf-8", "replace")
                else:
                    wanted.setdefault(path, None)
    for path, content in wanted.items():
        if content is not None or path not in needed:
            with draft.all_or_nothing(_LEFT):
                draft.write(path, content)


def drift(project: Project) -> list[Problem]:
    """What `sync` would change in a project that has generated files, whatever this machine has wired."""
    surveys = [generated.survey(host, "project", project.root) for host in registry.NAMES]
    for found in surveys:
        found.narrow_to_kinds_present()
    needed = {path for found in surveys for path in found.wanted}
    stale = {path for found in surveys for path in found.stale if path in found.wanted or path not in needed}
    return [Problem(path, 1, "sync-drift", "is out of date; run `kload sync`") for path in sorted(stale)]


def unsync(draft: Draft, names: Iterable[str], asked: Iterable[str]) -> None:
    """Remove what was generated for these hosts, unless a host that is still wired needs it."""
    wired = {host: presence.scopes(draft, host) for host in registry.NAMES}
    for scope in _scopes(draft):
        served = [host for host in registry.NAMES if _serves(wired[host], scope)]
        needed = {path for host in served for path in generated.survey(host, scope, draft.root).present}
        for host in set(names) - set(served):
            found = generated.survey(host, scope, draft.root)
            for path in found.edited:
                draft.leave(path)
            for path in sorted(found.present.keys() - needed - found.inherited):
                # Outside the scope that was asked for, a file that we did not make may be the team's.
                receipt = draft.receipts.files.get(path)
                if scope in asked or not draft.receipts.files or (receipt and receipt.created):
                    with draft.all_or_nothing(_LEFT):
                        draft.write(path, None)


def _scopes(draft: Draft) -> list[str]:
    return ["user", "project"] if draft.has_project else ["user"]


def _serves(wired: Iterable[str], scope: str) -> bool:
    """A project's own install writes nothing into the user's folders."""
    return any(scope == "project" or each != "project" for each in wired)
