"""Committing the vault, and nothing else, in whichever repository holds it."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch

from kload.store import files, secrets
from kload.store.lock import Lock
from kload.store.places import project_path
from kload.store.text import first_few
from kload.vault import journal, session
from kload.vault.checkpoint import hooks, pushing
from kload.vault.git import Failed, Git
from kload.vault.location import Vault

# Transcripts, databases and leftovers stay out even of a vault whose .gitignore does not know them.
NEVER_COMMITTED = (
    "meta/precompact/",
    "journal.db*",
    "vectors.db*",
    ".journal-last-dump",
    ".last-checkpoint.log",
    ".kload-*.tmp",
    ".env*",
)
_UNDER_WAY = (
    *("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"),
    *("rebase-merge", "rebase-apply", "sequencer"),
)


@dataclass
class Outcome:
    commit: str = ""
    files: list[str] = field(default_factory=list)
    left_staged: list[str] = field(default_factory=list)
    skipped: str = ""  # why there is nowhere to commit, which is no fault
    refusal: str = ""
    pushed: bool = False
    push_failure: str = ""


def dated(subject: str) -> str:
    return f"{subject} ({time.strftime('%Y-%m-%d %H:%M')})"


def make(vault: Vault, message: str, *, push: bool, automatic: bool = False) -> Outcome:
    """An automatic checkpoint runs none of the user's git hooks, since nobody can wait for them."""
    outcome, git = Outcome(), Git(vault.folder)
    try:
        vault.path()  # a vault that is a link must not choose the repository
        git("--version")
        if git.maybe("rev-parse", "--is-inside-work-tree") != "true":
            return Outcome(skipped="the vault is in no git repository")
        if git.maybe("check-ignore", "--no-index", "note.md"):
            return Outcome(skipped="git is told to ignore the vault")
        with Lock(project_path(os.path.realpath(vault.folder), "checkpoint.lock"), wait=10):
            branch = _branch(git)
            journal.preserve_database_rows(vault)
            _commit(vault, git, message, outcome, automatic)
            if push:
                outcome.pushed, outcome.push_failure = pushing.push(git, branch, automatic)
    except TimeoutError:
        outcome.refusal = "nothing was committed: another checkpoint is still running"
    except (Failed, OSError, ValueError) as error:
        outcome.refusal = f"nothing was committed: {secrets.redact(str(error), eager=True)}"
    return outcome


def _branch(git: Git) -> str:
    state = git("rev-parse", "--absolute-git-dir")
    if any(os.path.exists(os.path.join(state, name)) for name in _UNDER_WAY):
        raise Failed("a merge, rebase or the like is under way; finish it first")
    if not (branch := git.maybe("symbolic-ref", "-q", "HEAD")):
        raise Failed("HEAD is detached; switch to a branch")
    return branch.removeprefix("refs/heads/")


def _commit(vault: Vault, git: Git, message: str, outcome: Outcome, automatic: bool) -> None:
    new, changed, outcome.left_staged = _choose_files(git)
    names = new + changed
    if not names:
        return
    _refuse_secrets(vault, names)
    message = f"{message}\n\n{pushing.TRAILER}"
    if not automatic and hooks.installed(git, *hooks.BEFORE_COMMIT):
        before = _position(git, names)
        message = hooks.before_commit(git, names, message)
        if _position(git, names) != before:
            raise Failed("the branch or a staged note changed while your git hooks ran; run it again")
        _refuse_secrets(vault, names)
        if pushing.TRAILER not in message:
            message += f"\n\n{pushing.TRAILER}"
    try:
        if new:
            git("add", "--intent-to-add", paths=new)
        git("commit", "--only", "--no-gpg-sign", "-m", message, paths=names)
    except BaseException:  # also the chore's deadline, and Ctrl-C
        if new:
            with suppress(Failed):  # the first failure is the one to tell
                git("reset", "--quiet", paths=new)
        raise
    outcome.commit, outcome.files = git("rev-parse", "HEAD"), sorted(names)


def _position(git: Git, names: list[str]) -> tuple[str, list[str]]:
    """The branch, and the index entries of `names`: what the user must not change under a checkpoint."""
    wanted = set(names)
    entries = git.names("ls-files", "--stage")
    return _branch(git), [entry for entry in entries if entry.partition("\t")[2] in wanted]


def _choose_files(git: Git) -> tuple[list[str], list[str], list[str]]:
    """The vault's untracked files and changed files to commit, and those left to the user's staged work."""
    prefix = git("rev-parse", "--show-prefix")
    new, changed, left_staged = [], [], []
    for line in git.names("status", "--porcelain", "--untracked-files=all", "--no-renames", "--", "."):
        staged, unstaged, name = line[0], line[1], line[3:].removeprefix(prefix)
        is_new = staged == "?" or "A" in line[:2]
        if _stays_out(name) or (name == session.FILE and is_new) or name.endswith("/"):
            continue
        if "U" in line[:2]:
            raise Failed(f"{name} has an unresolved conflict")
        if staged == "?":
            new.append(name)
        elif staged != " " and unstaged != " ":
            left_staged.append(name)  # the staged version exists nowhere else
        else:
            changed.append(name)
    # After `git rm --cached` a file is listed twice; committing it would put it back.
    theirs = set(changed) & (set(new) | (_moving_in_or_out(git, prefix) if changed and prefix else set()))
    left_staged += sorted(theirs)
    new, changed = ([name for name in names if name not in theirs] for names in (new, changed))
    return new, changed, left_staged


def _moving_in_or_out(git: Git, prefix: str) -> set[str]:
    """The vault's ends of staged moves across its border. Half a move would be a deletion or a copy."""
    listed = git.names(
        "diff", "--cached", "--find-renames", "--diff-filter=R", "--name-status", "--no-relative"
    )
    moves = zip(listed[1::3], listed[2::3], strict=True)
    inside = ([name.removeprefix(prefix) for name in move if name.startswith(prefix)] for move in moves)
    return {ends[0] for ends in inside if len(ends) == 1}


def _stays_out(name: str) -> bool:
    return any(
        name.startswith(pattern) or fnmatch(name.rpartition("/")[2], pattern) for pattern in NEVER_COMMITTED
    )


def _refuse_secrets(vault: Vault, names: list[str]) -> None:
    found = []
    for name in names:
        path = os.path.join(vault.folder, name)
        if os.path.islink(path) or not os.path.isfile(path):
            continue
        data = files.read_stamped(path, 1 << 28)[0]
        try:
            text = files.decode(data)
        except files.Unreadable:
            text = data.decode("latin-1")
        found += [
            f"{vault.project.shown(path)}:{secret.line} ({secret.kind})" for secret in secrets.scan(text)
        ]
    if found:
        places = first_few(found, 5)
        raise Failed(
            f"apparent secrets at {places}. Remove them, or put {secrets.ALLOW_MARK} on a line that has none"
        )
