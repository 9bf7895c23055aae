"""PowerShell, from PATH or from where `.ci/run` installs it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

_PROGRAM = shutil.which("pwsh", path=os.pathsep.join([os.environ["PATH"], f"{sys.prefix}/powershell/bin"]))


def powershell(world, *arguments, env, stdin=""):
    """Our entries join PATH with `;`, which spoils its first folder here, so a spare one is put first."""
    if not _PROGRAM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pwsh is not installed")
    own = {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "PATH": "/none:" + env["PATH"],
    }
    runtime = Path(_PROGRAM).parents[1] / "lib/dotnet"  # conda-forge's build has to be told
    if runtime.is_dir():
        own["DOTNET_ROOT"] = str(runtime)
    return world.run(_PROGRAM, "-NoProfile", "-NonInteractive", *arguments, env=env | own, stdin=stdin)
