"""Running the user's git hooks in a throwaway copy of the repository.

A hook may stash, stage or rewrite any file, and what it did cannot be told from a save made meanwhile. In a
copy it can still refuse a checkpoint, fix a note or edit the message, and the rest is thrown away.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from kload.store import files
from kload.vault.git import Failed, Git

BEFORE_COMMIT = ("pre-commit", "prepare-commit-msg", "commit-msg")
# Ignored folders that hooks run programs from. Like virtual environments, they are linked into the copy.
_TOOL_FOLDERS = ("node_modules", "vendor", ".yarn")
_MAX_UNTRACKED_BYTES = 1024 * 1024


def installed(git: Git, *names: str) -> dict[str, str]:
    """The path of each of these hooks that git would run."""
    folder = git.hooks_folder()
    paths = {name: os.path.join(folder, name) for name in names}
    return {name: path for name, path in paths.items() if os.path.isfile(path) and os.access(path, os.X_OK)}


def before_commit(git: Git, notes: list[str], message: str) -> str:
    """The message as the hooks leave it; their fixes to `notes` are kept. Raises Failed where one refuses."""
    prefix = git("rev-parse", "--show-prefix")
    before = {note: _content(os.path.join(git.folder, note)) for note in notes}
    with _copy_of(git, [prefix + note for note in notes]) as copy:
        copy("add", "--all", "--force", paths=[prefix + note for note in notes])
        draft = os.path.join(copy.folder, ".git", "COMMIT_EDITMSG")
        files.write_atomic(draft, os.fsencode(message + "\n"))
        arguments = {"pre-commit": [], "prepare-commit-msg": [draft, "message"], "commit-msg": [draft]}
        try:
            for name, path in installed(git, *BEFORE_COMMIT).items():
                copy.run_hook(path, *arguments[name])
        finally:
            _keep_fixes(git.folder, os.path.join(copy.folder, prefix), before)
        return os.fsdecode(_content(draft) or b"")


def before_push(git: Git, remote: str, branch: str, commit: str, tip: str) -> None:
    """Raises Failed where the pre-push hook refuses to put `commit` in the place of `tip`."""
    for path in installed(git, "pre-push").values():
        url = git("remote", "get-url", "--push", "--", remote)
        update = f"refs/heads/{branch} {commit} refs/heads/{branch} {tip or '0' * len(commit)}\n"
        with _copy_of(git, []) as copy:
            copy.run_hook(path, remote, url, stdin=update)


def _content(path: str) -> bytes | None:
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    return files.read_stamped(path, 1 << 28)[0]


def _keep_fixes(vault: str, copied: str, before: dict[str, bytes | None]) -> None:
    for note, content in before.items():
        if _content(os.path.join(vault, note)) != content:
            raise Failed(f"{note} changed while your git hooks ran; run the checkpoint again")
    for note, content in before.items():
        fixed = _content(os.path.join(copied, note))
        if content is not None and fixed is not None and fixed != content:
            files.write_atomic(os.path.join(vault, note), fixed, private=False)


@contextmanager
def _copy_of(git: Git, notes: list[str]) -> Iterator[Git]:
    """The same branches, configuration and working files, with nothing staged."""
    original = Git(git("rev-parse", "--show-toplevel"))
    with tempfile.TemporaryDirectory(prefix="kload-hooks-", ignore_cleanup_errors=True) as temporary:
        folder = os.path.join(temporary, os.path.basename(original.folder))
        _clone(original, folder)
        _copy_files(original, folder, notes)
        copy = Git(folder)
        copy("read-tree", copy.maybe("rev-parse", "-q", "--verify", "HEAD") or "--empty")
        git.restart_clock()
        try:
            yield copy
        finally:
            git.restart_clock()  # the hooks' time is not git's


def _clone(original: Git, folder: str) -> None:
    common = os.path.normpath(os.path.join(original.folder, original("rev-parse", "--git-common-dir")))
    state = os.path.join(folder, ".git")
    original("clone", "--mirror", "--shared", "--template=", "--", original.folder, state)
    copy = Git(folder)
    config = os.path.join(state, "config")
    copy("config", "--file", config, "core.bare", "false")
    # The clone's remote is the original, which a hook's `git push` would overwrite.
    for remote in copy("remote").splitlines():
        copy("config", "--remove-section", f"remote.{remote}")
    # git shares no objects with a shallow repository by itself.
    alternates = os.path.join(state, "objects", "info", "alternates")
    files.write_atomic(alternates, os.fsencode(os.path.join(common, "objects") + "\n"))
    copy("symbolic-ref", "HEAD", original("symbolic-ref", "HEAD"))
    settings = (
        ("include", "path", os.path.join(common, "config")),  # first, so that the others override it
        ("core", "bare", "false"),
        ("core", "hooksPath", original.hooks_folder()),
        ("core", "fsmonitor", ""),
        ("core", "sparseCheckout", "false"),
        ("lfs", "storage", original.maybe("config", "lfs.storage") or os.path.join(common, "lfs")),
    )
    with open(config, "ab") as file:
        for section, key, value in settings:
            file.write(os.fsencode(f"[{section}]\n\t{key} = {json.dumps(value, ensure_ascii=False)}\n"))


def _copy_files(original: Git, folder: str, notes: list[str]) -> None:
    needed = {*original.names("ls-files"), *notes}
    others = ("ls-files", "--others", "--exclude-standard")
    untracked = original.names(*others) + original.names(*others, "--ignored", "--directory")
    links = {}
    for name in needed.union(untracked):
        source, target = (os.path.normpath(os.path.join(top, name)) for top in (original.folder, folder))
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.islink(source):
            links[target] = os.readlink(source)
        elif name.endswith("/") and _holds_tools(source):
            links[target] = source
        elif os.path.isdir(source):
            os.makedirs(target, exist_ok=True)
        elif os.path.isfile(source) and os.access(source, os.R_OK):
            is_small = os.path.getsize(source) <= _MAX_UNTRACKED_BYTES
            if is_small or name in needed:
                shutil.copy(source, target)
    for target, source in links.items():  # last, so that nothing is copied through one
        if not os.path.lexists(target):
            os.symlink(source, target)


def _holds_tools(folder: str) -> bool:
    return os.path.basename(folder) in _TOOL_FOLDERS or os.path.isfile(os.path.join(folder, "pyvenv.cfg"))
