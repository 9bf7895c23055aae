"""A lock that the kernel frees when its holder dies, so that none goes stale."""

from __future__ import annotations

import os
import sys
import time

from kload.store.files import make_private_dirs

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Lock:
    """Entering raises OSError where the lock cannot be made, and TimeoutError after `wait` seconds."""

    __slots__ = ("path", "wait", "descriptor")

    def __init__(self, path: str, wait: float) -> None:
        self.path = path
        self.wait = wait
        self.descriptor = -1

    def __enter__(self) -> Lock:
        make_private_dirs(os.path.dirname(self.path))
        self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        started = time.monotonic()
        try:
            while not _try_lock(self.descriptor):
                waited = time.monotonic() - started
                if waited >= self.wait:
                    raise TimeoutError(f"{self.path} is locked by another process")
                time.sleep(0.001 if waited < 0.2 else 0.01)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.descriptor >= 0:
            os.close(self.descriptor)
            self.descriptor = -1
