"""The launchers, through which a hook or an MCP entry finds kload without naming a path of this machine."""

import ast
import importlib.util
import os
import re
import shutil
import site
import sys
import sysconfig
from pathlib import Path

from kload.hosts.commands import LAUNCHER_DIR
from kload.setup.draft import Content, Draft, Link
from kload.store import files
from kload.store.digest import sha256

_SUFFIX = ".exe" if sys.platform == "win32" else ""
_PROGRAMS = ("kload-hook" + _SUFFIX, "kload" + _SUFFIX)
_LONGEST_SHEBANG = 127

# Skipping `site`, and the `re` that pip's own script imports, saves time on every event.
# -I also keeps a PYTHONPATH that names the project from putting a stranger's code before ours.
_FAST_NAME = "kload-hook.py"
_FAST_HOOK = """\
#!{python} -IS
# Written by `kload install`, and removed by the last `kload uninstall`.
SCRIPT = {script!a}
import sys
sys.path += {folders!a}
try:
    if sys.version_info[:2] != {version}:
        raise ImportError("those folders are an earlier Python's")
    from kload.hook import main
except ImportError:
    import os
    for path in [SCRIPT, *(os.path.join(folder, "kload-hook") for folder in os.get_exec_path())]:
        if os.path.isabs(path) and os.path.isfile(path) and not os.path.samefile(path, __file__):
            os.execv(path, [path, *sys.argv[1:]])
    sys.exit()
main()
"""
_OF_THIS_MACHINE = re.compile(
    r"\A#!\S+|(?<=^SCRIPT = )(['\"]).*\1$|(?<=^sys.path \+= )\[.*\]$|(?<= != )\(\d+, \d+\)", re.MULTILINE
)
# The `_fingerprint` of every version that an install may have written. Add each new one, and remove none.
_FAST_HOOKS = ("14e1c58969fb50ae",)


def install(draft: Draft) -> None:
    for program in _PROGRAMS:
        path = _path(draft, program)
        if not (script := _script(program, avoid=(path, _path(draft, _FAST_NAME)))):
            draft.notes.append(f"{program} was not found beside this kload; hosts will look for it on PATH.")
        elif program == "kload-hook":
            fast = _fast_hook(script)
            _renew(draft, _path(draft, _FAST_NAME), fast)
            _renew(draft, path, _through_python(_path(draft, _FAST_NAME)) if fast else _launcher(script))
        else:
            _renew(draft, path, _launcher(script))


def remove(draft: Draft) -> None:
    for name in (*_PROGRAMS, _FAST_NAME):
        path = _path(draft, name)
        if _may_replace(draft, path):
            draft.write(path, None)
        else:
            draft.leave(path)


def broken(draft: Draft) -> list[str]:
    """What launchers point at that is gone."""
    targets = [_target(_path(draft, name)) for name in (_FAST_NAME, *_PROGRAMS)]
    return [target for target in targets if target and not os.path.exists(target)]


def are_outdated(cwd: str) -> bool:
    """Whether there are launchers, and this kload would write others."""
    draft = Draft(cwd)
    with draft.all_or_nothing(""):
        install(draft)
    return any(change.before is not None for change in draft.changes)


def _renew(draft: Draft, path: str, content: Content) -> None:
    if draft.read(path) == content or _may_replace(draft, path):
        draft.write(path, content)
    else:
        draft.keep(path)


def _may_replace(draft: Draft, path: str) -> bool:
    """Whether nothing is there, or a launcher as some kload wrote it."""
    content, name = draft.read(path), os.path.basename(path)
    if content is None:
        return True
    if isinstance(content, Link):
        return name != _FAST_NAME and os.path.basename(content.target) in (name, _FAST_NAME)
    if name == _FAST_NAME:
        return _fingerprint(content) in _FAST_HOOKS
    return bool(_SUFFIX) and content.startswith(b"MZ") and b"from kload." in content


def _fingerprint(fast_hook: bytes) -> str:
    return sha256(_OF_THIS_MACHINE.sub("", fast_hook.decode("utf-8", "replace")))[:16]


def _through_python(path: str) -> Link:
    """A link to `path` by way of this Python's folder, so that it dies with that folder.

    A script whose interpreter is gone would stay first on PATH, and silence every hook.
    """
    folder = os.path.realpath(os.path.dirname(sys.executable))
    return Link(os.path.join(folder, os.path.relpath(path, folder)))


def _target(path: str) -> str:
    if os.path.islink(path):
        return os.readlink(path)
    try:
        return str(ast.literal_eval(files.read_text(path).split("\nSCRIPT = ")[1].partition("\n")[0]))
    except (OSError, IndexError, ValueError, SyntaxError):
        return ""


def _fast_hook(script: str) -> bytes | None:
    """None where a `#!` line cannot name this Python."""
    python = sys.executable
    if len(f"#!{python} -IS") > _LONGEST_SHEBANG or not python.isascii() or len(python.split()) != 1:
        return None
    specs = (importlib.util.find_spec(package) for package in ("kload", "yaml"))
    folders = [str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin]
    folders += [folder for folder in site.getsitepackages() if os.path.isdir(folder)]
    folders = list(dict.fromkeys(folders))
    return _FAST_HOOK.format(
        python=python, script=script, folders=folders, version=sys.version_info[:2]
    ).encode()


def _launcher(script: str) -> Content:
    # A dead link is passed over on PATH, so hooks fall back to another kload, or say how to get one.
    # On Windows links need a privilege, but a script is an executable that can be copied anywhere.
    return Path(script).read_bytes() if _SUFFIX else Link(script)


def _path(draft: Draft, program: str) -> str:
    return draft.locate(f"~/{LAUNCHER_DIR}/{program}", follow=False)


def _script(program: str, avoid: tuple[str, ...]) -> str:
    """The script of the kload that is running."""
    places = (
        os.path.dirname(os.path.realpath(sys.argv[0])) if os.path.isfile(sys.argv[0]) else "",
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
    )
    scripts = [os.path.join(place, program) for place in places if place] + [shutil.which(program) or ""]
    return next(
        (os.path.realpath(s) for s in scripts if os.path.isfile(s) and os.path.realpath(s) not in avoid), ""
    )
