"""The shell commands that hosts run.

They hold no path of this machine, so they can be committed, and never change between versions, since an edit
costs a hook its trust under Codex. They exit 0 whatever happens, even after kload is gone.
"""

from __future__ import annotations

import sys

# `kload install` puts a launcher here, so that hooks work where kload's own folder is not on PATH.
LAUNCHER_DIR = ".local/share/kload/bin"
_ON_PATH = f'PATH="$HOME/{LAUNCHER_DIR}:$PATH"'

MCP = ("kload", "mcp") if sys.platform == "win32" else ("sh", "-c", f"{_ON_PATH} exec kload mcp")

NOT_INSTALLED = (
    "This project loads its rules with kload, which is not installed: "
    "run pipx install . in a clone of kload, then kload install."
)


def posix(arguments: str, *, absent: str = "") -> str:
    """Runs `kload-hook ARGUMENTS`. Where there is none, it prints `absent`, which holds no single quote."""
    run = f"kload-hook {arguments} 2>/dev/null"
    if absent:
        return (
            f"{_ON_PATH}; if command -v kload-hook >/dev/null; then {run}; else echo '{absent}'; fi; exit 0"
        )
    return f"{_ON_PATH} {run} || true"


def powershell(arguments: str) -> str:
    folder = LAUNCHER_DIR.replace("/", "\\")
    return f'$env:PATH = "$HOME\\{folder};$env:PATH"; try {{ kload-hook {arguments} }} catch {{}}; exit 0'
