"""The log of kload's own errors. It imports nothing of ours, so it can report any module that is broken."""

import os
import time

NAMES = ("errors.log", "kload-errors.log")  # the second, where another program has taken the first
_PLACES = (b"hook ", b"chore ", b"source ", b"command ", b"state: ", b"debug log: ")  # how a `where` starts
_MAX_BYTES = 256 * 1024


def state_folder() -> str:
    """Where all of kload's state is. Other code asks `store`."""
    env = os.environ
    if env.get("KLOAD_HOME"):
        return env["KLOAD_HOME"]
    base = env.get("XDG_STATE_HOME") or env.get("LOCALAPPDATA")
    return os.path.join(base or os.path.abspath(os.path.expanduser("~/.local/state")), "kload")


def path() -> str:
    """One line per error: the time, where it happened, and what."""
    usual = os.path.join(state_folder(), NAMES[0])
    for taken in (usual, usual + ".old"):
        if os.path.lexists(taken) and not is_ours(taken):
            return os.path.join(state_folder(), NAMES[1])
    return usual


def is_ours(log: str) -> bool:
    """Whether the file is empty, or opens with a line that `note` wrote."""
    if not os.path.isfile(log):
        return False
    try:
        with open(log, "rb") as file:
            line = file.readline(4096)
    except OSError:
        return False
    if not line:
        return True
    separators = line[4:20:3]  # every third character of 2025-01-31T23:59:59Z, from its first dash
    return separators == b"--T::Z" and line[21:].startswith(_PLACES)


def note(where: str, error: BaseException) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    what = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    try:
        _append(f"{now} {where}: {what} ({_last_frames(error)})\n")
    except OSError:
        pass


def _last_frames(error: BaseException) -> str:
    frames = []
    frame = error.__traceback__
    while frame:
        frames.append(f"{os.path.basename(frame.tb_frame.f_code.co_filename)}:{frame.tb_lineno}")
        frame = frame.tb_next
    return " > ".join(frames[-4:])


def _append(line: str) -> None:
    log = path()
    os.makedirs(state_folder(), 0o700, exist_ok=True)
    if os.path.exists(log) and os.path.getsize(log) > _MAX_BYTES:
        os.replace(log, log + ".old")
    with open(log, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # an earlier write was cut short
                line = "\n" + line
        file.write(line.encode("utf-8", "replace"))
