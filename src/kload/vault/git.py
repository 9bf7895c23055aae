"""Running git: never at a prompt, and never past the time that a hook is given."""

import os
import signal
import subprocess
import sys
import time

_SECONDS = 35
# A clone can hold a folder laid out as a bare repository, whose configuration would run commands.
_GIT = ("git", "-c", "safe.bareRepository=explicit")
# What a git hook or alias above us may have set, and which would point us at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_OPTIONAL_LOCKS": "0"}


class Failed(Exception):
    """The message is fit for the user."""


class Git:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._deadline = time.monotonic() + _SECONDS

    def __call__(self, *arguments: str, paths: list[str] | None = None) -> str:
        """Standard output, without its last newline. Raises Failed."""
        if paths is not None:
            arguments += ("--pathspec-from-file=-", "--pathspec-file-nul")
        env = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _QUIET
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                [*_GIT, *arguments],
                cwd=self.folder,
                env=env,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Failed("git is not installed") from None
        named = os.fsencode("".join(f":(literal){path}\0" for path in paths or []))
        with process:
            try:
                output, errors = process.communicate(named, max(2, self._deadline - time.monotonic()))
            except BaseException as error:
                _stop(process)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise Failed(f"git {arguments[0]} took too long and was stopped") from None
                raise
        if process.returncode:
            said = (errors or output).decode("utf-8", "replace").splitlines()
            cause = " ".join(" ".join(line for line in said if not line.startswith("hint:")).split())
            raise Failed(f"git {arguments[0]} failed: {cause[-300:]}")
        return os.fsdecode(output).removesuffix("\n")

    def maybe(self, *arguments: str) -> str:
        """For a question that git answers with a failure where the answer is no."""
        try:
            return self(*arguments)
        except Failed:
            return ""

    def names(self, command: str, *arguments: str) -> list[str]:
        return [name for name in self(command, "-z", *arguments).split("\0") if name]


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
