"""What a forked child can be put through. Each function is, or gives, a `prepare`."""

import ctypes
import errno
import os
import resource
import signal
import sys

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# The audit events that change a file, each with the place of that file among its arguments.
_CHANGES = {"os.mkdir": 0, "os.rename": 1, "os.remove": 0, "os.rmdir": 0, "os.symlink": 1, "os.chmod": 0}
_RUNS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system", "socket.connect")


def unprivileged():
    """Root ignores permissions for as long as it has its capabilities."""
    if os.geteuid() == 0:
        header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, nothing) == 0


def no_room():
    """Files can be made, but the kernel refuses every byte."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def capped(megabytes, seconds):
    """Processor time, and memory beyond what the child began with."""

    def prepare():
        with open("/proc/self/statm") as sizes:
            size = int(sizes.read().split()[0]) * resource.getpagesize() + (megabytes << 20)
        resource.setrlimit(resource.RLIMIT_AS, (size, size))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return prepare


def _changed(event, arguments):
    if event == "open" and arguments[2] & _WRITING and not isinstance(arguments[0], int):
        return arguments[0]
    return arguments[_CHANGES[event]] if event in _CHANGES else None


def watched(log):
    """Adds a line to `log` for each file read or changed, and each program or connection."""

    def prepare():
        descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

        def note(act, what):
            os.write(descriptor, f"{act} {ascii(what)[1:-1]}\n".encode())

        def listen(event, arguments):
            if event in _RUNS:
                note("run", str(arguments[0]))
            elif path := _changed(event, arguments):
                folder, name = os.path.split(os.fsdecode(path))
                place = os.path.join(os.path.realpath(folder), name)
                note("write", os.path.realpath(place) if event in ("open", "os.chmod") else place)
            elif event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
                path = os.fsdecode(arguments[0]).removeprefix("file://").removesuffix("?mode=ro")
                note("read", os.path.realpath(path))

        sys.addaudithook(listen)

    return prepare


def _at_write(number, strike):
    """Counts changes to files, and calls `strike` before one; a write is then left half done."""

    def prepare():
        count, write = iter(range(number)), os.write

        def listen(event, arguments):
            if _changed(event, arguments) and next(count, None) is None:
                strike(event)

        def half_write(descriptor, data):
            if next(count, None) is None:
                if descriptor > 2:
                    write(descriptor, data[: len(data) // 2])
                strike("write" if descriptor > 2 else "print")
            return write(descriptor, data)

        sys.addaudithook(listen)
        os.write = half_write

    return prepare


def killed_at(number):
    return _at_write(number, lambda _: os.kill(os.getpid(), signal.SIGKILL))


def full_from(number):
    def strike(event):
        if event in ("write", "os.mkdir"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return _at_write(number, strike)
