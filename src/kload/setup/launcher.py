"""The launchers, through which a hook or an MCP entry finds kload without naming a path of this machine."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from kload.hosts.commands import LAUNCHER_DIR
from kload.setup.draft import Content, Draft, Link

_SUFFIX = ".exe" if sys.platform == "win32" else ""
_PROGRAMS = ("kload-hook" + _SUFFIX, "kload" + _SUFFIX)


def install(draft: Draft) -> None:
    for program in _PROGRAMS:
        path = _path(draft, program)
        if script := _script(program, avoid=path):
            draft.write(path, _launcher(script))
        else:
            draft.notes.append(f"{program} was not found beside this kload; hosts will look for it on PATH.")


def remove(draft: Draft) -> None:
    for program in _PROGRAMS:
        draft.write(_path(draft, program), None)


def broken(draft: Draft) -> list[str]:
    """What launchers point at that is gone."""
    paths = [_path(draft, program) for program in _PROGRAMS]
    return [os.readlink(path) for path in paths if os.path.islink(path) and not os.path.exists(path)]


def _launcher(script: str) -> Content:
    # A dead link is passed over on PATH, so hooks fall back to another kload, or say how to get one.
    # On Windows links need a privilege, but a script is an executable that can be copied anywhere.
    return Path(script).read_bytes() if _SUFFIX else Link(script)


def _path(draft: Draft, program: str) -> str:
    return draft.locate(f"~/{LAUNCHER_DIR}/{program}", follow=False)


def _script(program: str, avoid: str) -> str:
    """The script of the kload that is running."""
    places = (
        os.path.dirname(os.path.realpath(sys.argv[0])) if os.path.isfile(sys.argv[0]) else "",
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
    )
    scripts = [os.path.join(place, program) for place in places if place] + [shutil.which(program) or ""]
    return next(
        (os.path.realpath(s) for s in scripts if os.path.isfile(s) and os.path.realpath(s) != avoid), ""
    )
