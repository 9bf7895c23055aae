"""Running git: never asking the user anything, never past a chore's time, and with none of their git hooks.

Those hooks are run apart, in a throwaway copy of the repository. A hook may stash, stage or rewrite any file,
and what it did cannot be told from a save made meanwhile. In a copy it can still refuse a checkpoint, fix a
note or edit the message, and the rest is thrown away.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from kload.store import files

_SECONDS = 35
# A clone can hold a folder laid out as a bare repository, whose configuration would run commands.
_GIT = ("git", "-c", "safe.bareRepository=explicit")
# A hook could change any file, and would be stopped midway with git. Garbage collection has one too.
_NO_HOOKS = (
    *("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor="),
    *("-c", "maintenance.auto=false", "-c", "gc.auto=0"),
)
# What a git hook or alias above us may have set, and which would point us at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_OPTIONAL_LOCKS": "0"}

COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
# Ignored folders that hooks run programs from. Like virtual environments, they are linked into the copy.
_TOOL_FOLDERS = ("node_modules", "vendor", ".yarn")
_MAX_UNTRACKED_BYTES = 1024 * 1024


class GitFailed(Exception):
    """The message is fit for the user."""


class Git:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + _SECONDS

    def __call__(self, *arguments: str, paths: list[str] | None = None) -> str:
        """Standard output, without its last newline. Raises GitFailed."""
        if paths is not None:
            arguments += ("--pathspec-from-file=-", "--pathspec-file-nul")
        return self._run(_NO_HOOKS, arguments, paths or [])

    def converse(self, *arguments: str) -> subprocess.Popen[bytes]:
        """For a command that answers line by line. It has no deadline, and fetches nothing."""
        return subprocess.Popen(
            [*_GIT, *_NO_HOOKS, *arguments],
            cwd=self.folder,
            env=_environment() | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def hooks_folder(self) -> str:
        """Where the user's own git looks for hooks."""
        named = self._run((), ("rev-parse", "--git-path", "hooks"), [])
        return os.path.abspath(os.path.join(os.path.realpath(self.folder), named))

    def installed_hooks(self, *names: str) -> dict[str, str]:
        """The path of each of these hooks that git would run."""
        folder = self.hooks_folder()
        installed = {}
        for name in names:
            path = os.path.join(folder, name)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                installed[name] = path
        return installed

    def run_hook(self, path: str, *arguments: str, stdin: str = "") -> None:
        """Wait for one hook, however long it takes. Raises GitFailed where it refuses."""
        # An alias gets git's own shell and PATH, as a hook does. `git hook run` needs git 2.40 for stdin.
        command = [*_GIT, "-c", f"alias.kload-run=!{shlex.quote(path)}", "kload-run", *arguments]
        env = _environment() | {"GIT_EDITOR": ":"}
        # A file, since writing to a pipe would kill the hook once we are gone.
        with tempfile.TemporaryFile() as output:
            with subprocess.Popen(
                command, cwd=self.folder, env=env, stdin=subprocess.PIPE, stdout=output, stderr=output
            ) as process:
                process.communicate(os.fsencode(stdin))
            if process.returncode:
                output.seek(0)
                raise GitFailed(f"your {os.path.basename(path)} git hook failed: {_cause(output.read())}")

    def _run(self, options: tuple[str, ...], arguments: tuple[str, ...], paths: list[str]) -> str:
        try:
            process = subprocess.Popen(
                [*_GIT, *options, *arguments],
                cwd=self.folder,
                env=_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitFailed("git is not installed") from None
        pathspecs = os.fsencode("".join(f":(literal){path}\0" for path in paths))
        with process:
            try:
                output, errors = process.communicate(pathspecs, max(2, self._deadline - time.monotonic()))
            except BaseException as error:
                _stop(process)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise GitFailed(f"git {arguments[0]} took too long and was stopped") from None
                raise
        if process.returncode:
            raise GitFailed(f"git {arguments[0]} failed: {_cause(errors or output)}")
        return os.fsdecode(output).removesuffix("\n")

    def maybe(self, *arguments: str) -> str:
        """For a question that git answers with a failure where the answer is no."""
        try:
            return self(*arguments)
        except GitFailed:
            return ""

    def names(self, command: str, *arguments: str) -> list[str]:
        output = self(command, "-z", *arguments)
        return [name for name in output.split("\0") if name]


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED} | _QUIET


def _cause(output: bytes) -> str:
    lines = output.decode("utf-8", "replace").splitlines()
    said = " ".join(line for line in lines if not line.startswith("hint:"))
    return " ".join(said.split())[-300:]


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Gently first, so that git removes its locks; and with its children, such as ssh."""
    if sys.platform == "win32":
        process.terminate()
        return
    try:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(2)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
    except ProcessLookupError:
        pass


def run_commit_hooks(git: Git, notes: list[str], message: str) -> str:
    """The message as the hooks leave it. Their fixes to `notes` are kept. Raises GitFailed on a refusal."""
    prefix = git("rev-parse", "--show-prefix")
    before = {note: _content(os.path.join(git.folder, note)) for note in notes}
    paths = [prefix + note for note in notes]
    with _copy_of(git, paths) as copy:
        copy("add", "--all", "--force", paths=paths)
        draft = os.path.join(copy.folder, ".git", "COMMIT_EDITMSG")
        files.write_atomic(draft, os.fsencode(message + "\n"))
        arguments = {"pre-commit": [], "prepare-commit-msg": [draft, "message"], "commit-msg": [draft]}
        try:
            for name, path in git.installed_hooks(*COMMIT_HOOKS).items():
                copy.run_hook(path, *arguments[name])
        finally:
            _keep_fixes(git.folder, os.path.join(copy.folder, prefix), before)
        return os.fsdecode(_content(draft) or b"")


def run_push_hook(git: Git, remote: str, branch: str, commit: str, tip: str) -> None:
    """Raises GitFailed where the pre-push hook refuses to put `commit` in the place of `tip`."""
    for path in git.installed_hooks("pre-push").values():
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
            raise GitFailed(f"{note} changed while your git hooks ran; run the checkpoint again")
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
        source = os.path.normpath(os.path.join(original.folder, name))
        target = os.path.normpath(os.path.join(folder, name))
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
