"""Hosts and git spell file names in UTF-8 in any locale, and Python can only be told so at its start."""

from __future__ import annotations

import os
import sys


def restart() -> None:
    """Become the same command in UTF-8 mode. Returns where it already is one, or cannot be made one."""
    if sys.getfilesystemencoding() == "utf-8" or sys.flags.utf8_mode or os.name != "posix":
        return
    words = [word.encode("utf-8", "surrogateescape") for word in ("-Xutf8", *sys.orig_argv[1:])]
    terminal = {"PYTHONIOENCODING": sys.getfilesystemencoding()}
    try:
        os.execve(sys.executable, [os.fsencode(sys.executable), *words], terminal | dict(os.environ))
    except OSError:
        return
