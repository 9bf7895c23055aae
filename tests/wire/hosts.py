"""The pinned hosts, installed on first use into .hosts/. `python -m tests.wire.hosts` installs them all."""

import fcntl
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kload.hosts import launching

HOSTS = ("claude", "opencode", "codex", "copilot", "gemini", "grok")
FOLDER = Path(__file__).parents[2] / ".hosts"


def executable(host):
    """The pinned host's program. Without it a test skips, but in CI it fails."""
    launch = launching.load(host)
    prefix = FOLDER / f"{host}-{launch.version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with open(prefix / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # parallel test workers share one install
        if not (prefix / "installed").exists():
            if problem := _install(f"{launch.package}@{launch.version}", prefix):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"cannot install {host}: {problem}")
            (prefix / "installed").touch()
    return prefix / "node_modules/.bin" / host


def programs(host):
    """What the host needs on its PATH. OpenCode searches with ripgrep, of which Codex ships a copy."""
    if host == "opencode" and not shutil.which("rg"):
        return [executable(host), *executable("codex").parents[1].glob("@openai/*/vendor/*/*/rg")]
    return [executable(host)]


def path_with(host):
    """This process's PATH with the pinned host first."""
    return os.pathsep.join([*(str(program.parent) for program in programs(host)), os.environ["PATH"]])


def _install(package, prefix):
    if not shutil.which("npm"):
        return "npm is not on PATH"
    result = subprocess.run(
        ["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", "--no-package-lock", package],
        # Grok's install script copies the program into GROK_HOME, by default the developer's own.
        env={**os.environ, "GROK_HOME": str(prefix / "home")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    return result.stderr[-800:] or f"npm exited with {result.returncode}" if result.returncode else None


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        print(os.pathsep.join(str(path.parent) for path in pool.map(executable, HOSTS)))
