"""Running a host's hook command as the host would, with throwaway state so that it counts for nothing."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from kload import errorlog
from kload.hosts import wirings

_SECONDS = 20


def failure(host: str, cwd: str) -> str | None:
    """Why the command did not reach a working kload; empty if it did, None where there is no shell to try it.

    The command is the one that an install writes, never one read from a file, which may be a stranger's.
    """
    command, payload = wirings.load(host).probe(cwd)
    if not (shell := shutil.which("sh", path=os.pathsep.join([os.defpath, os.environ.get("PATH", "")]))):
        return None
    with tempfile.TemporaryDirectory(prefix="kload-doctor-") as state:
        env = {name: value for name, value in os.environ.items() if name != "KLOAD_OFF"} | {
            "KLOAD_HOME": state
        }
        try:
            done = subprocess.run(
                [shell, "-c", command],
                input=payload.encode(),
                cwd=cwd,
                env=env,
                capture_output=True,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"it gave no answer in {_SECONDS} s"
        errors = Path(state, os.path.basename(errorlog.path()))
        if done.returncode:
            return f"it exited with {done.returncode}"
        if errors.exists():
            return "it failed: " + errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        # The command exits 0 even without kload, so only the trace of a firing shows that it ran.
        return "" if any(Path(state).glob(f"projects/*/fired-{host}.json")) else "it did not reach kload"
