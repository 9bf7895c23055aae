"""Four facts for each host, kept apart: installed, configured, trusted, and seen to fire."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from kload import errorlog, registry
from kload.chores import trust_notice
from kload.declared import definitions
from kload.engine import ledger
from kload.hosts import commands
from kload.hosts.wiring import Scope, wiring_of
from kload.project import Project, release
from kload.setup import block, edits, install, launcher, predecessors, presence, sync
from kload.setup.draft import Draft, ReadOnly, Refusal
from kload.store import files, tilde
from kload.store.text import first_few
from kload.vault import NoFts5, Vault, has_fts5

_LOG_LINES = 5
_PROBE_SECONDS = 20
_UNWIRED = "installed, but not configured"


@dataclass(frozen=True)
class Complaint:
    host: str | None
    severity: Literal["error", "warning"]
    message: str
    cure: str


@dataclass(frozen=True)
class NotYet(Complaint):
    """Nothing is wrong, and only the user can go on. `Diagnosis.steps` says how."""


@dataclass
class Health:
    host: str
    program: str | None
    scopes: list[Scope]
    fired_here: float | None
    fired_anywhere: float | None
    trusted: bool | None = None  # None where it is not configured, or the host's files do not tell
    command_runs: bool | None = None  # None where it was not tried

    @property
    def is_in_use(self) -> bool:
        """A project also wires the hosts of teammates, which may not be on this machine."""
        return bool(self.program or self.fired_anywhere)


@dataclass
class Diagnosis:
    hosts: list[Health] = field(default_factory=list)
    complaints: list[Complaint] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # the end of the hook's error log
    in_use: list[str] = field(default_factory=list)  # the hosts to tell a person about
    steps: list[str] = field(default_factory=list)  # what a person is told instead of each `NotYet`

    @property
    def faults(self) -> list[Complaint]:
        """Errors first, and each once."""
        found = [each for each in dict.fromkeys(self.complaints) if not isinstance(each, NotYet)]
        return sorted(found, key=lambda complaint: complaint.severity != "error")


def examine(cwd: str) -> Diagnosis:
    draft = Draft(cwd)
    result = Diagnosis(errors=_logged_errors(), in_use=presence.hosts_in_use(draft))
    here = Project(cwd, registry.load(registry.NAMES[0]).PROFILE)
    # The project's files may then be a later kload's, which this one would take for out of date.
    is_too_old = bool(release.unmet(here.config))
    for host in registry.NAMES:
        health = Health(
            host,
            program=presence.program(host),
            scopes=presence.scopes(draft, host),
            fired_here=_last_fired(host, draft.root),
            fired_anywhere=_last_fired(host, None),
        )
        result.hosts.append(health)
        result.complaints += _check_entries(Draft(cwd), health, judge_project=not is_too_old)
        if health.scopes:
            project = Project(cwd, registry.load(host).PROFILE)
            result.complaints += _check_command(project, health)
            result.complaints += _check_trust_and_use(project, health)
            result.complaints += _check_delivery(project, health)
    if not any(health.scopes for health in result.hosts):
        result.complaints.append(Complaint(None, "error", "kload is not wired into any host", "kload init"))
    result.complaints += _check_surroundings(draft, here, judge_generated=not is_too_old)
    if result.errors:
        cure = f"report them, then: rm {shlex.quote(errorlog.path())}"
        result.complaints.append(Complaint(None, "warning", "kload has logged errors of its own", cure))
    result.steps = _steps_beyond_light_sets(draft, result.hosts) + _steps(result)
    return result


def _steps(diagnosis: Diagnosis) -> list[str]:
    """None for a teammate's host, and none that a fault's cure gives already."""
    wired = [health for health in diagnosis.hosts if health.scopes]
    if not wired:
        return []
    here = [health.host for health in wired if health.is_in_use]
    cured = {(fault.host, fault.cure) for fault in diagnosis.faults}
    steps, unwired = [], []
    for each in diagnosis.complaints:
        if not isinstance(each, NotYet) or not each.host:
            continue
        if each.message == _UNWIRED:
            unwired.append(presence.title(each.host))
        elif each.host in here and (each.host, each.cure) not in cured:
            steps.append(f"{presence.title(each.host)}: {each.cure}")
    if not here:
        steps.append("No wired host is on PATH. Start one in this project, and send a prompt.")
    if unwired:
        steps.append(f"If you also use {', '.join(unwired)} here, run `kload install`.")
    return steps


def _steps_beyond_light_sets(draft: Draft, hosts: list[Health]) -> list[str]:
    steps = []
    for health in hosts:
        if not health.is_in_use or list(health.scopes) != ["project"]:
            continue
        if any(edits.is_light_set(draft, edit) for edit in wiring_of(health.host).hooks("project")):
            steps.append(
                f"{presence.title(health.host)}: `{install.command_line(health.host, 'user')}` adds the "
                "hooks that the project leaves to you, for long texts and for the end of a session"
            )
    return steps


def _last_fired(host: str, root: str | None) -> float | None:
    call = ledger.last_call([host], root)
    return call.time if call else None


def _check_entries(draft: Draft, health: Health, *, judge_project: bool) -> Iterator[Complaint]:
    """What an install would change or refuse, found by drafting one."""
    host = health.host
    if health.program and not health.scopes:
        # With nothing wired, `kload init` is the one cure.
        is_any_wired = any(presence.scopes(draft, other) for other in registry.NAMES)
        kind = Complaint if is_any_wired and presence.used_by_project(draft, host) else NotYet
        yield kind(host, "warning", _UNWIRED, install.command_line(host, "user"))
    scopes = [scope for scope in health.scopes if scope != "plugin"]  # a plugin's files are the host's
    if health.program and not scopes:
        yield from _draft_hooks(draft, host, "user")
    for scope in scopes:
        if scope == "project" and not judge_project:
            continue
        earlier_changes = len(draft.changes)
        yield from _draft_hooks(draft, host, scope)
        for change in draft.changes[earlier_changes:]:
            message = f"kload's entries in {draft.shown(change.path)} are incomplete or out of date"
            yield Complaint(host, "error", message, install.command_line(host, scope))


def _draft_hooks(draft: Draft, host: str, scope: Scope) -> Iterator[Complaint]:
    wiring = wiring_of(host)
    draft.wires_lightly = True  # either set is up to date
    try:
        for edit in wiring.hooks(scope):
            edits.make(draft, edit, wiring.tolerates)
            if edits.is_kept_though_different(draft, edit):
                path = draft.shown(draft.locate(edit.path, follow=False))
                message = f"{path} is an edited or linked copy, and may lack what today's has"
                yield Complaint(
                    host, "warning", message, f"delete it, then: {install.command_line(host, scope)}"
                )
    except ReadOnly as refusal:
        path = draft.shown(refusal.path)
        message = f"kload's entries in {path} are incomplete or out of date, and the file is read-only"
        yield Complaint(host, "error", message, f"{install.command_line(host, scope)} --dry-run")
    except Refusal as refusal:
        cure = f"mend that, then: {install.command_line(host, scope)}"
        yield Complaint(host, "error", draft.describe(refusal), cure)


def _check_command(project: Project, health: Health) -> Iterator[Complaint]:
    command, payload = wiring_of(health.host).probe(project.cwd)
    if sys.platform == "win32":
        name, shell = "PowerShell", _on_path("pwsh.exe") or _on_path("powershell.exe")
        argv = [shell, "-NoProfile", "-Command", commands.for_powershell(command)]
    else:
        name, shell = "sh", _on_path("sh")
        argv = [shell, "-c", command]
    if not shell:
        message = f"the hook command was not tried, since there is no {name}"
        yield Complaint(health.host, "warning", message, f"put {name} on PATH")
        return
    failure = _probe(argv, payload, health.host, project.cwd)
    health.command_runs = not failure
    if failure:
        message = f"the hook command does not work: {failure}"
        yield Complaint(health.host, "error", message, install.command_line(health.host, "user"))


def _on_path(program: str) -> str:
    """Never the project's own, which `shutil.which` would prefer on Windows."""
    for folder in [*os.defpath.split(os.pathsep), *os.get_exec_path()]:
        path = os.path.join(folder, program)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return ""


def _probe(argv: list[str], payload: str, host: str, cwd: str) -> str:
    """Run the hook command as the host would, with throwaway state. Gives why it failed, or nothing.

    The command is the one that an install writes, never one read from a file, which may be a stranger's.
    """
    with tempfile.TemporaryDirectory(prefix="kload-doctor-") as state:
        env = dict(os.environ, KLOAD_HOME=state)
        env.pop("KLOAD_OFF", None)
        try:
            done = subprocess.run(
                argv,
                input=payload.encode(),
                cwd=cwd,
                env=env,
                capture_output=True,
                timeout=_PROBE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"it gave no answer in {_PROBE_SECONDS} s"
        if done.returncode:
            return f"it exited with {done.returncode}"
        log = Path(state, os.path.basename(errorlog.path()))
        if log.exists():
            last_line = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            return f"it failed: {last_line}"
        # The command exits 0 even without kload, so only the hook's note of the call shows that it ran.
        if not any(Path(state).glob(f"projects/*/fired-{host}.json")):
            return "it did not reach kload"
    return ""


def _check_trust_and_use(project: Project, health: Health) -> Iterator[Complaint]:
    host = health.host
    wiring = wiring_of(host)
    states = [wiring.trust(project, scope) for scope in health.scopes]
    best = max(states, key=lambda state: (state.trusted is True, state.trusted is None))  # one scope will do
    health.trusted = best.trusted
    how_to_trust = best.cure or wiring.trust_step
    if health.is_in_use and health.trusted is False:
        yield Complaint(host, "error", "the host does not trust kload's hooks", how_to_trust)
    if health.fired_here:
        return
    message = "configured, never seen to fire"
    if health.fired_anywhere:
        message += " in this project"
    cure = f"run `{wiring.program}` here and send a prompt"
    if how_to_trust and not health.trusted:
        cure = how_to_trust
    if not health.is_in_use:
        cure = f"if you use it, put `{wiring.program}` on PATH, then {cure}"
    yield NotYet(host, "warning", message, cure)


def _check_delivery(project: Project, health: Health) -> Iterator[Complaint]:
    host = health.host
    if health.is_in_use and health.scopes == ["project"] and project.cwd != project.root:
        message = "only the project is wired, and a host may skip a project's hooks in a subfolder"
        yield Complaint(host, "warning", message, install.command_line(host, "user"))
    if not project.injects and _declares_knowledge(project):
        layer = project.config.layer_of("inject")
        scope: Scope = "project" if layer and layer.folder else "user"
        message = "declared knowledge is displayed, but not delivered"
        yield Complaint(host, "warning", message, f"{install.command_line(host, scope)} --inject")


def _declares_knowledge(project: Project) -> bool:
    for kind in definitions.KINDS:
        if any(definition.declared for definition in definitions.every(kind, project)):
            return True
    return False


def _check_surroundings(draft: Draft, project: Project, *, judge_generated: bool) -> Iterator[Complaint]:
    gone = launcher.missing_targets(draft)
    if gone:
        message = f"the launcher points at {tilde(gone[0])}, which is gone"
        yield Complaint(None, "error", message, "kload install")
    elif launcher.are_outdated(project.cwd):
        message = "the launchers were written by another copy of kload"
        yield Complaint(None, "warning", message, "kload install")
    if judge_generated:
        sync.sync(draft)
    stale = [draft.shown(change.path) for change in draft.changes]
    if stale:
        message = f"generated files are out of date: {first_few(stale, 1)}"
        yield Complaint(None, "warning", message, "kload sync")
    if judge_generated:
        for name in block.stale(draft):
            yield Complaint(None, "warning", f"the managed block in {name} is out of date", block.CURE)
    if os.path.isdir(Vault(project).folder) and not has_fts5():
        yield Complaint(None, "warning", NoFts5.FAULT, NoFts5.CURE)
    for each in predecessors.installs(draft):
        yield Complaint(None, "warning", each.complaint, each.cure)
    for stalled in trust_notice.stalled_chores(project):
        yield Complaint(None, "warning", f"{stalled}, since the project is not trusted", "kload trust")
    if project.off:
        cure = "kload on" if project.muted else "unset KLOAD_OFF"
        yield Complaint(None, "warning", "kload is switched off here", cure)
    for problem in project.problems:
        message = project.describe(problem)
        if problem.code == release.TOO_OLD:
            cure = release.how_to_upgrade(project.config)
            yield Complaint(None, "error", message.removesuffix(f"; {cure}"), cure)
            continue
        cure = "kload trust" if "kload trust" in message else "kload check"
        yield Complaint(None, "warning", message, cure)


def _logged_errors() -> list[str]:
    try:
        return files.read_text(errorlog.path()).splitlines()[-_LOG_LINES:]
    except OSError:
        return []
