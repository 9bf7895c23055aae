"""Commit the vault when a turn or session ends and before a compaction, in a project that is trusted to.

Hooks run outside a host's sandbox, so this also makes a checkpoint that a command inside it had to leave.
"""

from __future__ import annotations

import os

from kload.model import BeforeCompaction, End
from kload.project import config
from kload.store import files, jsontext, project_path
from kload.store.text import counted, one_line
from kload.vault import AUTO_CHECKPOINT, CHECKPOINT_REQUEST, Vault, open_vault, session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall, Problem
    from kload.project import Project

ASK_COMMIT = "commit the vault automatically"
ASK_PUSH = "push the vault's checkpoints"
ASK_DEFERRED = "commit the vault when an agent in a sandbox asks for a checkpoint"
_SHARED_ROOTS = "/opt/agiterra/etc/knowledge-shared-roots"  # where Agiterra's plugin looks


def may_push(project: Project) -> bool:
    return bool(project.config.push_checkpoints) and project.trust.allows(ASK_PUSH)


def may_defer(project: Project) -> bool:
    return project.trust.allows(ASK_DEFERRED) or project.trust.allows(ASK_COMMIT)


def waits_for_trust(vault: Vault) -> bool:
    """Said only of a vault that someone works with here, and that git could commit."""
    if vault.project.trust.allows(ASK_COMMIT) or not os.path.exists(session.path_in(vault)):
        return False
    return is_on(vault) and _is_in_repository(vault.folder) and not _is_shared(vault.base)


def _is_in_repository(folder: str) -> bool:
    if os.path.exists(os.path.join(folder, ".git")):
        return True
    parent = os.path.dirname(folder)
    return parent != folder and _is_in_repository(parent)


def is_on(vault: Vault) -> bool:
    """Trust aside. A kload.json decides; failing that the vault does, and one that does not say is on."""
    if vault.project.config.layer_of("autoCheckpoint"):
        return bool(vault.project.config.auto_checkpoint)
    wanted = config.switch(vault.config.get(AUTO_CHECKPOINT, True))
    if wanted is None:
        vault.report(_config_path(vault), "invalid", f"{AUTO_CHECKPOINT} should be true or false")
    return bool(wanted) and not _config_faults(vault)  # a file that we cannot read may well say no


def run(call: HookCall, project: Project) -> str:
    vault = None if call.agent_id else open_vault(project)
    if vault is None:
        return ""
    if os.path.isfile(os.path.join(vault.folder, CHECKPOINT_REQUEST)) and may_defer(project):
        return _commit(vault, call, requested=True)
    if "memory" in project.muted or not project.trust.allows(ASK_COMMIT) or _is_shared(vault.base):
        return ""
    if not is_on(vault):
        faults = [project.describe(problem) for problem in _config_faults(vault)]
        trouble = f"nothing was committed: {faults[0]}" if faults else ""
        return _line(_unless_said(project, call.session, trouble))
    return _commit(vault, call, requested=False)


def _commit(vault: Vault, call: HookCall, *, requested: bool) -> str:
    from kload.vault import checkpoint

    project = vault.project
    push = may_push(project)
    if requested:
        try:
            request = checkpoint.take_request(vault)
        except OSError as error:
            return _line(_unless_said(project, call.session, f"nothing was committed: {error}"))
        if request is None:
            return ""
        message = request.message
        push = push and request.push
    else:
        moment = "on session end" if call.event(End) else "on stop"
        moment = "before compact" if call.event(BeforeCompaction) else moment
        message = checkpoint.dated(f"Auto-save vault {moment}")
    outcome = checkpoint.make(vault, message, push=push, automatic=True)
    trouble = _unless_said(project, call.session, outcome.refusal or outcome.push_failure)
    if not (trouble or requested):
        return ""
    said = []
    if outcome.commit:
        said.append(f"committed {counted(len(outcome.files), 'file')} as {outcome.commit[:8]}")
    if outcome.pushed:
        said.append("pushed")
    if trouble:
        said.append(trouble.removeprefix("committed, but ") if outcome.commit else trouble)
    return _line("; ".join(said))


def survey(project: Project) -> None:
    if vault := open_vault(project):
        if is_on(vault):
            project.trust.allows(ASK_COMMIT)
        else:
            project.trust.allows(ASK_DEFERRED)
        may_push(project)


def _config_path(vault: Vault) -> str:
    return os.path.join(vault.folder, "config.json")


def _config_faults(vault: Vault) -> list[Problem]:
    """Those that hide the vault's choice. A fault in `extra_dirs` does not."""
    problems = [problem for problem in vault.project.problems if problem.file == _config_path(vault)]
    return [problem for problem in problems if not problem.message.startswith("extra_dirs")]


def _line(text: str) -> str:
    return f"kload: vault checkpoint: {one_line(text, 800)}" if text else ""


def _is_shared(project: str) -> bool:
    """Several agents work in a listed folder, so its vault is nobody's to commit."""
    listing = os.environ.get("KNOWLEDGE_SHARED_ROOTS_FILE") or _SHARED_ROOTS
    if not os.path.isfile(listing) or os.path.isabs(os.environ.get("KNOWLEDGE_VAULT", "")):
        return False
    named = (line.partition("#")[0].strip() for line in files.read_text(listing).splitlines())
    return any(name and os.path.realpath(name) == project for name in named)


def _unless_said(project: Project, session: str, trouble: str) -> str:
    """The same trouble would otherwise be reported after every turn."""
    path, record = project_path(project.root, "checkpoint.json"), {"session": session, "trouble": trouble}
    if not trouble:
        files.remove(path)
    elif jsontext.read_record(path) != record:
        jsontext.write_record(path, record)
        return trouble
    return ""
