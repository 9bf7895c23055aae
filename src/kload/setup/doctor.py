"""Four facts for each host, kept apart: installed, configured, trusted, and seen to fire."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from kload import errorlog, registry
from kload.declared import definitions
from kload.hosts import wirings
from kload.hosts.wiring import Scope
from kload.project import Project
from kload.setup import edits, launcher, predecessors, presence, probe, sync
from kload.setup.draft import Draft
from kload.setup.errors import Refusal
from kload.store import activity, files
from kload.store.places import tilde
from kload.store.text import first_few

ERROR, WARNING = "error", "warning"
_LOG_LINES = 5


@dataclass(frozen=True)
class Finding:
    host: str | None
    severity: str
    message: str
    cure: str


@dataclass
class Health:
    host: str
    program: str | None
    scopes: list[Scope]
    trusted: bool | None = None  # None where it is not configured, or the host's files do not tell
    command_runs: bool | None = None
    fired_here: float | None = None
    fired_anywhere: float | None = None


@dataclass
class Diagnosis:
    hosts: list[Health] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # the end of the hook's error log


def examine(cwd: str) -> Diagnosis:
    draft, result = Draft(cwd), Diagnosis(errors=_logged_errors())
    for host in registry.NAMES:
        health = Health(host, presence.program(host), presence.scopes(draft, host))
        here, anywhere = activity.last_firing(host, draft.root), activity.last_firing(host)
        health.fired_here, health.fired_anywhere = here and here[0], anywhere and anywhere[0]
        result.hosts.append(health)
        result.findings += _entries(Draft(cwd), health)
        if health.scopes:
            result.findings += _working(Project(cwd, registry.load(host).PROFILE), health)
    if not any(health.scopes for health in result.hosts):
        result.findings.append(Finding(None, ERROR, "kload is not wired into any host", "kload init"))
    result.findings += _surroundings(draft, Project(cwd, registry.load(registry.NAMES[0]).PROFILE))
    if result.errors:
        cure = f"report them, then: rm {shlex.quote(errorlog.path())}"
        result.findings.append(Finding(None, WARNING, "kload has logged errors of its own", cure))
    return result


def _entries(draft: Draft, health: Health) -> Iterator[Finding]:
    """What an install would change or refuse, found by drafting one."""
    host, wiring = health.host, wirings.load(health.host)
    if health.program and not health.scopes:
        yield Finding(host, WARNING, "installed, but not configured", _install(host, "user"))
    scopes = [scope for scope in health.scopes if scope != "plugin"]  # a plugin's files are the host's
    for scope in scopes or (["user"] if health.program else []):
        known = len(draft.changes)
        try:
            for edit in wiring.hooks(scope):
                edits.make(draft, edit, wiring.tolerates)
        except Refusal as refusal:
            yield Finding(host, ERROR, draft.describe(refusal), f"mend that, then: {_install(host, scope)}")
        for change in draft.changes[known:] if scopes else ():
            message = f"kload's entries in {draft.shown(change.path)} are incomplete or out of date"
            yield Finding(host, ERROR, message, _install(host, scope))


def _working(project: Project, health: Health) -> Iterator[Finding]:
    host, wiring = health.host, wirings.load(health.host)
    states = [wiring.trust(project, scope) for scope in health.scopes]
    best = max(states, key=lambda state: (state.trusted is True, state.trusted is None))  # one scope will do
    health.trusted = best.trusted
    distrust = best.cure or wiring.trust_step
    if (failure := probe.failure(host, project.cwd)) is not None:
        health.command_runs = not failure
    if failure:
        yield Finding(host, ERROR, f"the hook command does not work: {failure}", _install(host, "user"))
    # A project also wires the hosts of teammates, so one that is not here is worth a single warning.
    is_here = health.program or health.fired_anywhere
    if is_here and health.trusted is False:
        yield Finding(host, ERROR, "the host does not trust kload's hooks", distrust)
    if not health.fired_here:
        where = " in this project" if health.fired_anywhere else ""
        cure = ("" if health.trusted else distrust) or f"run `{wiring.program}` here and send a prompt"
        cure = cure if is_here else f"if you use it, put `{wiring.program}` on PATH, then {cure}"
        yield Finding(host, WARNING, f"configured, never seen to fire{where}", cure)
    if is_here and health.scopes == ["project"] and project.cwd != project.root:
        message = "only the project is wired, and a host may skip a project's hooks in a subfolder"
        yield Finding(host, WARNING, message, _install(host, "user"))
    kinds = (definitions.AGENT, definitions.SKILL)
    if not project.injects and any(d.declared for kind in kinds for d in definitions.every(kind, project)):
        scope: Scope = "project" if (layer := project.layer_of("inject")) and layer.folder else "user"
        message = "declared knowledge is displayed, but not delivered"
        yield Finding(host, WARNING, message, f"{_install(host, scope)} --inject")


def _surroundings(draft: Draft, project: Project) -> Iterator[Finding]:
    if gone := launcher.broken(draft):
        yield Finding(None, ERROR, f"the launcher points at {tilde(gone[0])}, which is gone", "kload install")
    elif launcher.are_outdated(project.cwd):
        yield Finding(None, WARNING, "the launchers were written by another copy of kload", "kload install")
    sync.sync(draft)
    if stale := [draft.shown(change.path) for change in draft.changes]:
        yield Finding(None, WARNING, f"generated files are out of date: {first_few(stale, 1)}", "kload sync")
    for each in predecessors.installs(draft):
        yield Finding(None, WARNING, each.complaint, each.cure)
    if project.off:
        cure = "kload on" if project.muted else "unset KLOAD_OFF"
        yield Finding(None, WARNING, "kload is switched off here", cure)
    for problem in project.problems:
        message = project.describe(problem)
        yield Finding(None, WARNING, message, "kload trust" if "kload trust" in message else "kload check")


def _install(host: str, scope: Scope) -> str:
    return f"kload install {host}" + (" --project" if scope == "project" else "")


def _logged_errors() -> list[str]:
    try:
        return files.read_text(errorlog.path()).splitlines()[-_LOG_LINES:]
    except OSError:
        return []
