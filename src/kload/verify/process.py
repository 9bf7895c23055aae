"""Run a program under a deadline, and leave nothing of it behind."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

_GRACE_SECONDS = 2


class Result(NamedTuple):
    exit_code: int | None
    """None when the program had to be stopped."""
    stdout: str
    stderr: str


def _process_table() -> dict[tuple[int, str], int]:
    """The parent of each live process, by its id and start time (an id alone can be reused)."""
    table: dict[tuple[int, str], int] = {}
    if sys.platform == "linux":
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, IndexError):
                fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].decode().split()
                if fields[0] != "Z":
                    table[int(name), fields[19]] = int(fields[1])
    elif sys.platform != "win32":
        listing = subprocess.run(["ps", "-Ao", "pid=,ppid=,lstart="], capture_output=True, errors="replace")
        for line in listing.stdout.splitlines():
            pid, parent, started = line.split(maxsplit=2)
            table[int(pid), started] = int(parent)
    return table


class _Family:
    """A process and its descendants. Hosts start hooks in sessions of their own, so a group is not enough."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self._members: set[tuple[int, str]] = set()

    def refresh(self) -> set[int]:
        table = _process_table()
        self._members &= table.keys()
        root = {self.process.pid} if self.process.returncode is None else set()
        while True:
            pids = root | {pid for pid, _ in self._members}
            born = {key for key, parent in table.items() if parent in pids} - self._members
            if not born:
                return pids
            self._members |= born

    def wait(self, seconds: float, done: Callable[[], bool] = lambda: False, step: float = 0.25) -> None:
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and not done() and time.monotonic() < deadline:
            self.refresh()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(step)

    def end(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS  # for background hooks of a host that ended by itself
        while self.process.poll() is not None and self.refresh() and time.monotonic() < deadline:
            time.sleep(0.05)
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.process.pid)], capture_output=True)
        else:
            for pid in [*self.refresh(), -self.process.pid]:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def _started(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: int, out: IO[bytes], err: IO[bytes] | int
) -> Iterator[_Family]:
    with subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=stdin, stdout=out, stderr=err, bufsize=0, start_new_session=True
    ) as process:
        family = _Family(process)
        try:
            yield family
        finally:
            family.end()


@contextmanager
def tidy_on_termination() -> Iterator[None]:
    """Make `kill` and a closed terminal unwind like Ctrl-C, since the hosts would not get those signals."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = [signal.signal(number, lambda number, frame: sys.exit(128 + number)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def run(argv: Sequence[str], cwd: Path, env: Mapping[str, str], seconds: float) -> Result:
    # Files, not pipes: a stray grandchild would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with _started(argv, cwd, env, subprocess.DEVNULL, out, err) as family:
            family.wait(seconds)
            exit_code = family.process.poll()
        return Result(exit_code, _text(out), _text(err))


def ask(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    messages: Sequence[Mapping[str, Any]],
) -> Mapping[str, Any]:
    """Send JSON-RPC lines to a program. Returns its answer to the last, or nothing if none came."""
    with tempfile.TemporaryFile("a+b") as out:

        def answer() -> Mapping[str, Any]:
            for line in _text(out).splitlines():
                with suppress(ValueError, AttributeError):
                    if (message := json.loads(line)).get("id") == messages[-1]["id"]:
                        return dict(message)
            return {}

        with _started(argv, cwd, env, subprocess.PIPE, out, subprocess.DEVNULL) as family:
            assert family.process.stdin
            with suppress(OSError):
                family.process.stdin.write("".join(f"{json.dumps(item)}\n" for item in messages).encode())
            family.wait(seconds, lambda: bool(answer()), step=0.05)
        return answer()
