"""Pushing checkpoints, without the user's other commits and without touching the project's files."""

from kload.store import secrets
from kload.vault.checkpoint import hooks
from kload.vault.git import Failed, Git

TRAILER = "Kload-Checkpoint: 1"
_ATTEMPTS = 3
_REMEMBERED_TIPS = 500


def push(git: Git, branch: str, automatic: bool) -> tuple[bool, str]:
    """Whether anything was pushed, and why not where something should have been."""
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")  # as git chooses
    remote = next(filter(None, (git.maybe("config", key) for key in keys)), "origin")
    head = git.maybe("rev-parse", "-q", "--verify", "HEAD")
    if not head or remote not in git.maybe("remote").splitlines():
        return False, ""
    tracking = f"refs/remotes/{remote}/{branch}"
    known = git.maybe("rev-parse", "-q", "--verify", tracking)
    try:
        if not git(
            "rev-list", "-1", "-F", f"--grep={TRAILER}", head, "--not", known or f"--remotes={remote}"
        ):
            return False, ""  # so a quiet turn costs no network
        for attempts_left in reversed(range(_ATTEMPTS)):
            tip = _fetch(git, remote, branch, tracking)
            if _has_withdrawn_commits(git, head, tip, tracking, known):
                raise Failed(
                    f"{remote}/{branch} was rewritten or deleted, and a push would bring back commits that "
                    "were removed from it; drop or push those yourself"
                )
            commit = _to_push(git, head, tip, remote, branch)
            if commit and automatic and hooks.installed(git, "pre-push"):
                # Skipping it could publish what it is there to stop, or leave out Git LFS's files.
                raise Failed("your pre-push git hook must run first; run `kload vault checkpoint`, or push")
            if commit:
                hooks.before_push(git, remote, branch, commit, tip)
            try:
                if commit:
                    git(
                        "push",
                        "--no-follow-tags",
                        "--recurse-submodules=no",
                        "--",
                        remote,
                        f"{commit}:refs/heads/{branch}",
                    )
                break
            except Failed:
                if not attempts_left or tip == _fetch(git, remote, branch, tracking):
                    raise
        if not git("rev-parse", "--show-prefix"):
            # A repository that is all vault takes the others' notes, but never over our session state.
            git.maybe("merge", "--ff-only", "--no-overwrite-ignore", "--no-autostash", tracking)
        return bool(commit), ""
    except (Failed, OSError) as error:
        return False, f"committed, but not pushed: {secrets.redact(str(error), eager=True)}"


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
        raise Failed(f"{remote} has no branch {branch}; push it once yourself")
    outgoing = (head, "--not", tip or f"--remotes={remote}")
    others = git("rev-list", "-F", "--invert-grep", f"--grep={TRAILER}", *outgoing).split()
    # An amended or squashed checkpoint keeps its trailer, so look at the files too.
    touched = git.names("log", "--format=", "--name-only", "--no-renames", "--no-relative", "--cc", *outgoing)
    if others or not all(name.startswith(prefix) for name in touched):
        raise Failed(
            f"{branch} has unpushed commits of your own; the checkpoints go along when you push those"
        )
    if not tip:
        return head
    base = git.maybe("merge-base", head, tip)
    if base in (head, tip):
        return head if base == tip else ""
    # Merging in the object store leaves the working tree alone, and the user's next pull is a fast-forward.
    if not (tree := git.maybe("merge-tree", "--write-tree", tip, head)):
        raise Failed(f"{remote}/{branch} has moved on and does not merge by itself; run `git pull`")
    parents = ("-p", tip, "-p", head)
    return git("commit-tree", "--no-gpg-sign", *parents, "-m", "Merge vault checkpoints", "-m", TRAILER, tree)
