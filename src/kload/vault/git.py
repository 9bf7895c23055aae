"""Running git: never at a prompt, never past a chore's time, and with none of the user's git hooks."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time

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


class Failed(Exception):
    """The message is fit for the user."""


class Git:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + _SECONDS

    def __call__(self, *arguments: str, paths: list[str] | None = None) -> str:
        """Standard output, without its last newline. Raises Failed."""
        if paths is not None:
            arguments += ("--pathspec-from-file=-", "--pathspec-file-nul")
        return self._run(_NO_HOOKS, arguments, paths or [])

    def hooks_folder(self) -> str:
        """Where the user's own git looks for hooks."""
        named = self._run((), ("rev-parse", "--git-path", "hooks"), [])
        return os.path.abspath(os.path.join(os.path.realpath(self.folder), named))

    def run_hook(self, path: str, *arguments: str, stdin: str = "") -> None:
        """Wait for one hook, however long it takes. Raises Failed where it refuses."""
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
                raise Failed(f"your {os.path.basename(path)} git hook failed: {_cause(output.read())}")

    def _run(self, options: tuple[str, ...], arguments: tuple[str, ...], paths: list[str]) -> str:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                [*_GIT, *options, *arguments],
                cwd=self.folder,
                env=_environment(),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Failed("git is not installed") from None
        named = os.fsencode("".join(f":(literal){path}\0" for path in paths))
        with process:
            try:
                output, errors = process.communicate(named, max(2, self._deadline - time.monotonic()))
            except BaseException as error:
                _stop(process)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise Failed(f"git {arguments[0]} took too long and was stopped") from None
                raise
        if process.returncode:
            raise Failed(f"git {arguments[0]} failed: {_cause(errors or output)}")
        return os.fsdecode(output).removesuffix("\n")

    def maybe(self, *arguments: str) -> str:
        """For a question that git answers with a failure where the answer is no."""
        try:
            return self(*arguments)
        except Failed:
            return ""

    def names(self, command: str, *arguments: str) -> list[str]:
        return [name for name in self(command, "-z", *arguments).split("\0") if name]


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
