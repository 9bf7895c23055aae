"""Files, and kload's own state. This module says where that state is.

`SHELL_STATE_DIR` says the same for hook commands, so keep the two alike.
"""

from __future__ import annotations

import os

from kload.errorlog import state_folder
from kload.store.text import checksum

SHELL_STATE_DIR = "${KLOAD_HOME:-${XDG_STATE_HOME:-${LOCALAPPDATA:-$HOME/.local/state}}/kload}"
_WORKTREES = f"{os.sep}.claude{os.sep}worktrees"
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")


def home() -> str:
    return os.path.abspath(os.path.expanduser("~"))


def state_path(*parts: str) -> str:
    return os.path.join(state_folder(), *parts)


def safe_name(text: str) -> str:
    """A file name for any text: itself where that is safe, else a readable tail and a checksum."""
    if 0 < len(text) <= 80 and _NAME_CHARACTERS.issuperset(text):
        return text
    tail = ""
    for character in text[-40:]:
        tail += character if character in _NAME_CHARACTERS else "_"
    return f"{tail}-{checksum(text)}"


def owner(root: str) -> str:
    """The project whose state `root` shares: an isolated subagent works in PROJECT/.claude/worktrees/NAME."""
    folder = os.path.dirname(root)
    if folder.endswith(_WORKTREES):
        return folder.removesuffix(_WORKTREES)
    return root


def project_path(root: str, *parts: str) -> str:
    """Inside the state that belongs to the project at `root`."""
    return state_path("projects", safe_name(owner(root)), *parts)


def session_path(host: str, session: str, *parts: str) -> str:
    return state_path("sessions", host, safe_name(session), *parts)


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or below it, by their spelling alone."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def has_dot_git(folder: str) -> bool:
    """Whether it is the top of a git repository, worktree or submodule."""
    return os.path.exists(os.path.join(folder, ".git"))


def usual_spelling(path: str) -> str:
    r"""On Windows, `C:\a` for `\\?\C:\a` and for Git Bash's `/c/a`."""
    if os.name != "nt":
        return path
    if path[:4] in ("\\\\?\\", "//?/"):
        path = path[4:]
        return "\\\\" + path[4:] if path[:4].upper() in ("UNC\\", "UNC/") else path
    if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("/", ""):
        return f"{path[1].upper()}:/{path[3:]}"
    return path


def tilde(path: str) -> str:
    folder = home()
    if len(folder) > 1 and is_inside(path, folder):
        return "~" + path[len(folder) :]
    return path
