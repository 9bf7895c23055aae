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
from kload.store.text import sha256

_SUFFIX = ".exe" if sys.platform == "win32" else ""
_PROGRAMS = ("kload-hook" + _SUFFIX, "kload" + _SUFFIX)
_HOOK_PACKAGES = ("kload", "yaml", "charset_normalizer")
_LONGEST_SHEBANG = 127

# -I keeps a PYTHONPATH that names the project from putting a stranger's code before ours.
# -S skips `site`, which saves time on every event, as does skipping the `re` of pip's own script.
# -Xutf8 spells file names in UTF-8 in any locale, as hosts and git do. Python takes that only at its start.
# They are one word, since a `#!` line passes no more.
_FLAGS = "-ISXutf8"
# pip's .exe names its Python in a line before its archive. -E there does what -I does above, and still
# finds a kload that was installed with --user.
_PYTHON_OF_EXE = re.compile(rb'(#![^\0\r\n]+\.exe"?)(?=[\r\n]+PK\x03\x04)')
_FAST_NAME = "kload-hook.py"
_FAST_HOOK = """\
{start}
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
    os.environ["PYTHONUTF8"] = "1"
    for path in [SCRIPT, *(os.path.join(folder, "kload-hook") for folder in os.get_exec_path())]:
        if os.path.isabs(path) and os.path.isfile(path) and not os.path.samefile(path, __file__):
            os.execv(path, [path, *sys.argv[1:]])
    sys.exit()
main()
"""
# The parts of that script that differ between machines.
_OF_THIS_MACHINE = re.compile(
    r"""
      \A\#!/bin/sh\n"exec"[ ]"[^"\n]*"
    | \A\#!\S+
    | (?<=^SCRIPT[ ]=[ ]) (['"]).*\1$
    | (?<=^sys.path[ ]\+=[ ]) \[.*\]$
    | (?<=[ ]!=[ ]) \(\d+,[ ]\d+\)
    """,
    re.MULTILINE | re.VERBOSE,
)
# The `_fingerprint` of every version that an install may have written. Add each new one, and remove none.
_FAST_HOOKS = ("14e1c58969fb50ae", "ec33732a779dcaf7", "fb93f8e34ee78d9e")


def install(draft: Draft) -> None:
    fast_path = _path(draft, _FAST_NAME)
    for program in _PROGRAMS:
        path = _path(draft, program)
        script = _installed_script(program, avoid=(path, fast_path))
        if not script:
            draft.notes.append(f"{program} was not found beside this kload; hosts will look for it on PATH.")
            continue
        content = _plain_launcher(script)
        if program == "kload-hook.exe" and isinstance(content, bytes):
            content = _PYTHON_OF_EXE.sub(rb"\1 -E", content, count=1)
        if program == "kload-hook":  # which it is not on Windows
            fast_hook = _fast_hook(script)
            _renew(draft, fast_path, fast_hook)
            if fast_hook:
                content = _link_through_python(fast_path)
        _renew(draft, path, content)


def remove(draft: Draft) -> None:
    for name in (*_PROGRAMS, _FAST_NAME):
        path = _path(draft, name)
        if _may_replace(draft, path):
            draft.write(path, None)
        else:
            draft.note_not_removed(path)


def missing_targets(draft: Draft) -> list[str]:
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
        draft.note_not_renewed(path)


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


def _link_through_python(path: str) -> Link:
    """A link to `path` by way of this Python's folder, so that it dies with that folder.

    A script whose interpreter is gone would stay first on PATH, and silence every hook.
    """
    folder = os.path.realpath(os.path.dirname(sys.executable))
    return Link(os.path.join(folder, os.path.relpath(path, folder)))


def _target(path: str) -> str:
    if os.path.islink(path):
        return os.readlink(path)
    try:
        found = re.search(r"^SCRIPT = (.*)", files.read_text(path), re.MULTILINE)
        return str(ast.literal_eval(found[1])) if found else ""
    except (OSError, ValueError, SyntaxError):
        return ""


def _fast_hook(script: str) -> bytes | None:
    start = _start_lines(_in_utf8_mode(sys.executable))
    if not start:
        return None
    folders = []
    for package in _HOOK_PACKAGES:
        spec = importlib.util.find_spec(package)
        if spec and spec.origin:
            folders.append(str(Path(spec.origin).parents[1]))
    folders += [folder for folder in site.getsitepackages() if os.path.isdir(folder)]
    text = _FAST_HOOK.format(
        start=start,
        script=_in_utf8_mode(script),
        folders=[_in_utf8_mode(folder) for folder in dict.fromkeys(folders)],
        version=sys.version_info[:2],
    )
    return text.encode()


def _start_lines(python: str) -> str:
    """What makes a script run under this Python; nothing where its path cannot be quoted."""
    shebang = f"#!{python} {_FLAGS}"
    if len(shebang) <= _LONGEST_SHEBANG and python.isascii() and len(python.split()) == 1:
        return shebang
    if python.isprintable() and set(python).isdisjoint('"$`\\'):
        # To the shell the second line is a command, and to Python a string that does nothing.
        return f'#!/bin/sh\n"exec" "{python}" "{_FLAGS}" "$0" "$@"'
    return ""


def _in_utf8_mode(path: str) -> str:
    """The path as the hook spells it, whatever the locale of this command."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


def _plain_launcher(script: str) -> Content:
    if _SUFFIX:
        # On Windows links need a privilege, but a script is an executable that can be copied anywhere.
        return Path(script).read_bytes()
    # A dead link is passed over on PATH, so hooks fall back to another kload, or say how to get one.
    return Link(script)


def _path(draft: Draft, program: str) -> str:
    return draft.locate(f"~/{LAUNCHER_DIR}/{program}", follow=False)


def _installed_script(program: str, avoid: tuple[str, ...]) -> str:
    """pip's script for this program, of the kload that is running."""
    folders = []
    if os.path.isfile(sys.argv[0]):
        folders.append(os.path.dirname(os.path.realpath(sys.argv[0])))
    folders.append(sysconfig.get_path("scripts"))
    folders.append(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    candidates = [os.path.join(folder, program) for folder in folders]
    candidates.append(shutil.which(program) or "")
    for candidate in candidates:
        if os.path.isfile(candidate) and os.path.realpath(candidate) not in avoid:
            return os.path.realpath(candidate)
    return ""
