"""Committing the vault, and nothing else, in whichever repository holds it; and pushing those commits.

A push takes none of the user's other commits along, and touches none of the project's files.
"""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch

from kload.formats import conflicts
from kload.store import files, jsontext, secrets
from kload.store.text import first_few
from kload.vault import CHECKPOINT_REQUEST, Vault, journal, session
from kload.vault.git import COMMIT_HOOKS, Git, GitFailed, run_commit_hooks, run_push_hook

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
_TRAILER = "Kload-Checkpoint: 1"
_PUSH_ATTEMPTS = 3
_REMEMBERED_TIPS = 500


@dataclass(frozen=True)
class CheckpointResult:
    commit: str = ""
    files: list[str] = field(default_factory=list)
    left_staged: list[str] = field(default_factory=list)
    skipped: str = ""  # why there is nowhere to commit, which is no fault
    refusal: str = ""
    pushed: bool = False
    push_failure: str = ""
    read_only: bool = False  # there is something to commit, and the repository cannot be written from here
    deferred: bool = False  # so it is left to the hook


@dataclass(frozen=True)
class CheckpointRequest:
    message: str
    push: bool


@dataclass(frozen=True)
class _VaultChanges:
    """Files, by their names from the vault."""

    new: list[str]
    changed: list[str]
    left_staged: list[str]  # part of the user's staged work, and so not ours to commit

    @property
    def to_commit(self) -> list[str]:
        return self.new + self.changed


def dated(subject: str) -> str:
    return f"{subject} ({time.strftime('%Y-%m-%d %H:%M')})"


def make(vault: Vault, message: str, *, push: bool, automatic: bool = False) -> CheckpointResult:
    """An automatic checkpoint runs none of the user's git hooks, since nobody can wait for them."""
    git = Git(vault.folder)
    result = CheckpointResult()
    try:
        vault.path()  # a vault that is a link must not choose the repository
        git("--version")
        if git.maybe("rev-parse", "--is-inside-work-tree") != "true":
            return CheckpointResult(skipped="the vault is in no git repository")
        if git.maybe("check-ignore", "--no-index", "note.md"):
            return CheckpointResult(skipped="git is told to ignore the vault")
        with vault.lock("checkpoint"):
            branch = _branch(git)
            journal.preserve_database_rows(vault)
            changes = _choose_files(git)
            result = replace(result, left_staged=changes.left_staged)
            if not os.access(git("rev-parse", "--absolute-git-dir"), os.W_OK):
                if not changes.to_commit:
                    return result
                _refuse_unfit_text(vault, changes.to_commit)  # while the agent can still mend them
                refusal = "nothing was committed: the repository is read-only here"
                return replace(result, read_only=True, refusal=refusal)
            if changes.to_commit:
                commit = _commit(vault, git, changes, message, automatic)
                result = replace(result, commit=commit, files=sorted(changes.to_commit))
            if push:
                try:
                    result = replace(result, pushed=_push(git, branch, automatic))
                except (GitFailed, OSError) as error:
                    result = replace(result, push_failure=f"committed, but not pushed: {_cause(error)}")
    except TimeoutError:
        return replace(result, refusal="nothing was committed: another checkpoint is still running")
    except (GitFailed, OSError, ValueError) as error:
        return replace(result, refusal=f"nothing was committed: {_cause(error)}")
    return result


def leave_request(vault: Vault, request: CheckpointRequest) -> None:
    jsontext.write_record(vault.path(CHECKPOINT_REQUEST), {"message": request.message, "push": request.push})


def take_request(vault: Vault) -> CheckpointRequest | None:
    """It is good for one attempt. Raises OSError."""
    path = vault.path(CHECKPOINT_REQUEST)
    stored = jsontext.read_record(path)
    files.remove(path)
    message = stored.get("message")
    if not isinstance(message, str) or not message.strip():
        return None
    return CheckpointRequest(message, stored.get("push") is True)


def _cause(error: Exception) -> str:
    """git's messages may quote a remote's address, with its password."""
    return secrets.redact(str(error), eager=True)


def _branch(git: Git) -> str:
    state = git("rev-parse", "--absolute-git-dir")
    if any(os.path.exists(os.path.join(state, name)) for name in _UNDER_WAY):
        raise GitFailed("a merge, rebase or the like is under way; finish it first")
    branch = git.maybe("symbolic-ref", "-q", "HEAD")
    if not branch:
        raise GitFailed("HEAD is detached; switch to a branch")
    return branch.removeprefix("refs/heads/")


def _commit(vault: Vault, git: Git, changes: _VaultChanges, message: str, automatic: bool) -> str:
    """Returns the commit's id."""
    names = changes.to_commit
    _refuse_unfit_text(vault, names)
    message = f"{message}\n\n{_TRAILER}"
    if not automatic and git.installed_hooks(*COMMIT_HOOKS):
        before = _position(git, names)
        message = run_commit_hooks(git, names, message)
        if _position(git, names) != before:
            raise GitFailed("the branch or a staged note changed while your git hooks ran; run it again")
        _refuse_unfit_text(vault, names)
        if _TRAILER not in message:
            message += f"\n\n{_TRAILER}"
    try:
        if changes.new:
            git("add", "--intent-to-add", paths=changes.new)
        git("commit", "--only", "--no-gpg-sign", "-m", message, paths=names)
    except BaseException:  # also the chore's deadline, and Ctrl-C
        if changes.new:
            with suppress(GitFailed):  # the first failure is the one to tell
                git("reset", "--quiet", paths=changes.new)
        raise
    return git("rev-parse", "HEAD")


def _position(git: Git, names: list[str]) -> tuple[str, list[str]]:
    """The branch, and the index entries of `names`: what the user must not change under a checkpoint."""
    wanted = set(names)
    entries = git.names("ls-files", "--stage")
    return _branch(git), [entry for entry in entries if entry.partition("\t")[2] in wanted]


def _choose_files(git: Git) -> _VaultChanges:
    prefix = git("rev-parse", "--show-prefix")
    new = []
    changed = []
    left_staged = []
    for line in git.names("status", "--porcelain", "--untracked-files=all", "--no-renames", "--", "."):
        status = line[:2]  # one letter for the index, and one for the working tree
        name = line[3:].removeprefix(prefix)
        is_untracked = status.startswith("?")
        is_new_session_state = name == session.FILE and (is_untracked or "A" in status)
        if _is_never_committed(name) or is_new_session_state or name.endswith("/"):
            continue
        if "U" in status:
            raise GitFailed(f"{name} has an unresolved conflict")
        if is_untracked:
            new.append(name)
        elif " " not in status:
            left_staged.append(name)  # the staged version exists nowhere else
        else:
            changed.append(name)

    # After `git rm --cached` a file is listed twice; committing it would put it back.
    theirs = set(changed) & set(new)
    if changed and prefix:
        theirs |= set(changed) & _moving_in_or_out(git, prefix)
    return _VaultChanges(
        new=[name for name in new if name not in theirs],
        changed=[name for name in changed if name not in theirs],
        left_staged=left_staged + sorted(theirs),
    )


def _moving_in_or_out(git: Git, prefix: str) -> set[str]:
    """The vault's ends of staged moves across its border. Half a move would be a deletion or a copy."""
    listed = git.names(
        "diff", "--cached", "--find-renames", "--diff-filter=R", "--name-status", "--no-relative"
    )
    ends = set()
    for source, target in zip(listed[1::3], listed[2::3], strict=True):
        if source.startswith(prefix) and not target.startswith(prefix):
            ends.add(source.removeprefix(prefix))
        elif target.startswith(prefix) and not source.startswith(prefix):
            ends.add(target.removeprefix(prefix))
    return ends


def _is_never_committed(name: str) -> bool:
    base_name = name.rpartition("/")[2]
    return any(name.startswith(pattern) or fnmatch(base_name, pattern) for pattern in NEVER_COMMITTED)


def _refuse_unfit_text(vault: Vault, names: list[str]) -> None:
    """Raises GitFailed for secrets and conflict markers. Once a file is staged, git forgets its conflict."""
    found = []
    unmerged = []
    for name in names:
        path = os.path.join(vault.folder, name)
        if os.path.islink(path) or not os.path.isfile(path):
            continue
        data = files.read_stamped(path, 1 << 28)[0]
        try:
            text = files.decode(data)
        except files.Unreadable:
            text = data.decode("latin-1")
        for secret in secrets.scan(text):
            found.append(f"{vault.project.shown(path)}:{secret.line} ({secret.kind})")
        marker = conflicts.first_marker(text)
        if marker:
            unmerged.append(f"{vault.project.shown(path)}:{marker}")
    if found:
        places = first_few(found, 5)
        raise GitFailed(
            f"apparent secrets at {places}. Remove them, or put {secrets.ALLOW_MARK} on a line that has none"
        )
    if unmerged:
        raise GitFailed(
            f"merge-conflict markers at {first_few(unmerged, 5)}. Resolve the conflict, or indent a sample"
        )


def _push(git: Git, branch: str, automatic: bool) -> bool:
    """Whether anything was pushed. Raises GitFailed or OSError where something should have been."""
    remote = _push_remote(git, branch)
    head = git.maybe("rev-parse", "-q", "--verify", "HEAD")
    if not head or remote not in git.maybe("remote").splitlines():
        return False
    tracking = f"refs/remotes/{remote}/{branch}"
    known = git.maybe("rev-parse", "-q", "--verify", tracking)
    outgoing = (head, "--not", known or f"--remotes={remote}")
    if not git("rev-list", "-1", "-F", f"--grep={_TRAILER}", *outgoing):
        return False  # so a quiet turn costs no network

    for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
        tip = _fetch(git, remote, branch, tracking)
        if _has_withdrawn_commits(git, head, tip, tracking, known):
            raise GitFailed(
                f"{remote}/{branch} was rewritten or deleted, and a push would bring back commits that "
                "were removed from it; drop or push those yourself"
            )
        commit = _to_push(git, head, tip, remote, branch)
        if not commit:
            break
        if automatic and git.installed_hooks("pre-push"):
            # Skipping it could publish what it is there to stop, or leave out Git LFS's files.
            raise GitFailed("your pre-push git hook must run first; run `kload vault checkpoint`, or push")
        run_push_hook(git, remote, branch, commit, tip)
        refspec = f"{commit}:refs/heads/{branch}"
        try:
            git("push", "--no-follow-tags", "--recurse-submodules=no", "--", remote, refspec)
            break
        except GitFailed:
            # Trying again helps only where someone else pushed first.
            if not attempts_left or tip == _fetch(git, remote, branch, tracking):
                raise

    if not git("rev-parse", "--show-prefix"):
        # A repository that is all vault takes the others' notes, but never over our session state.
        git.maybe("merge", "--ff-only", "--no-overwrite-ignore", "--no-autostash", tracking)
    return bool(commit)


def _push_remote(git: Git, branch: str) -> str:
    """As git chooses it."""
    for key in (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"):
        remote = git.maybe("config", key)
        if remote:
            return remote
    return "origin"


def _fetch(git: Git, remote: str, branch: str, tracking: str) -> str:
    """The remote branch's commit; empty where it has no such branch."""
    if not git("ls-remote", "--", remote, f"refs/heads/{branch}"):
        return ""
    git("fetch", "--no-tags", "--no-recurse-submodules", "--", remote, f"+refs/heads/{branch}:{tracking}")
    return git("rev-parse", tracking)


def _has_withdrawn_commits(git: Git, head: str, tip: str, tracking: str, known: str) -> bool:
    """Whether `head` has commits that the remote once had and has no more, as after a leak was purged."""
    if not tip:
        return bool(known)
    earlier = git.maybe("rev-list", "--walk-reflogs", f"--max-count={_REMEMBERED_TIPS}", tracking).split()
    # A clone's first tip has no entry of its own.
    earlier += git.maybe("rev-parse", "-q", "--verify", f"{tracking}@{{{len(earlier)}}}").split()
    outgoing = ("rev-list", "--count", head, "--not", tip)
    return git(*outgoing) != git(*outgoing, *earlier, *known.split())


def _to_push(git: Git, head: str, tip: str, remote: str, branch: str) -> str:
    """A commit that adds only checkpoints to `tip`; empty where the remote has them all."""
    prefix = git("rev-parse", "--show-prefix")
    if prefix and not tip:
        raise GitFailed(f"{remote} has no branch {branch}; push it once yourself")
    outgoing = (head, "--not", tip or f"--remotes={remote}")
    others = git("rev-list", "-F", "--invert-grep", f"--grep={_TRAILER}", *outgoing).split()
    # An amended or squashed checkpoint keeps its trailer, so look at the files too.
    touched = git.names("log", "--format=", "--name-only", "--no-renames", "--no-relative", "--cc", *outgoing)
    if others or not all(name.startswith(prefix) for name in touched):
        raise GitFailed(
            f"{branch} has unpushed commits of your own; the checkpoints go along when you push those"
        )
    if not tip:
        return head
    base = git.maybe("merge-base", head, tip)
    if base == tip:
        return head
    if base == head:
        return ""
    # Merging in the object store leaves the working tree alone, and the user's next pull is a fast-forward.
    tree = git.maybe("merge-tree", "--write-tree", tip, head)
    if not tree:
        raise GitFailed(f"{remote}/{branch} has moved on and does not merge by itself; run `git pull`")
    parents = ("-p", tip, "-p", head)
    return git(
        "commit-tree", "--no-gpg-sign", *parents, "-m", "Merge vault checkpoints", "-m", _TRAILER, tree
    )
