"""`kload-hook HOST`: a payload on stdin, a reply on stdout, and exit code 0 whatever happens.

Our own modules are imported inside functions, so that a broken one is logged rather than fatal.
"""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from kload.engine.context import Context
    from kload.engine.unfinished import InProgress
    from kload.model import HookCall, Reply
    from kload.project import Project
    from kload.registry import Host

# Well inside the hosts' timeouts, which discard even what was printed. Waiting for the lock is extra.
DEADLINE_SECONDS = 4
CHORE_DEADLINE_SECONDS = 45
MAX_PAYLOAD_BYTES = 128 * 1024 * 1024
_DEBUG_VARIABLES = ("KLOAD_DEBUG", "KLOAD_PROBE_OUT")


class _Overdue(BaseException):
    """Not an Exception, so that nothing on the way up can swallow it."""


def main() -> NoReturn:
    gc.disable()  # nothing lives long enough to be worth collecting
    try:
        _serve(sys.argv[1:])
    except BaseException as error:
        _report(error)
    finally:
        os._exit(0)  # a normal exit only frees memory, and takes a tenth of the run


def _report(error: BaseException) -> None:
    try:
        _set_deadline(1)
    finally:  # the deadline needs a module of ours, which may be the broken one
        _note(error)


def _note(error: BaseException) -> None:
    from kload import errorlog

    errorlog.note("hook " + " ".join(sys.argv[1:2]), error)


def _serve(arguments: list[str]) -> None:
    _set_deadline(DEADLINE_SECONDS)
    from kload import registry
    from kload.store import files

    if not arguments or arguments[0] not in registry.NAMES:
        files.write_all(2, f"usage: kload-hook {'|'.join(registry.NAMES)} < payload.json\n".encode())
        return
    process = _Process(registry.load(arguments[0]), arguments)
    try:
        call = process.receive()
    except _Overdue:
        # It is too late to answer, but an event that is written down can be made good.
        _set_deadline(1)
        process.receive()
        raise
    if call and process.in_progress:
        process.deliver(call, process.in_progress)
    elif call:
        process.do_chores(call)


class _Process:
    """One process of the hook."""

    def __init__(self, host: Host, arguments: list[str]) -> None:
        self.host = host
        self.arguments = arguments
        self.received = bytearray()
        self.in_progress: InProgress | None = None  # the chores' command has none
        self.has_spoken = False
        self._project: Project | None = None

    def _option(self, name: str) -> str:
        return self.arguments[self.arguments.index(name) + 1] if name in self.arguments[:-1] else ""

    def receive(self) -> HookCall | None:
        """Read the payload, decode it, and write its events down before any slow work."""
        from kload.store import jsontext

        while sys.stdin and len(self.received) < MAX_PAYLOAD_BYTES:
            chunk = os.read(0, 1 << 20)
            if not chunk:
                break
            self.received += chunk
        try:
            payload = jsontext.loads(self.received.decode("utf-8", "replace").removeprefix("\ufeff"))
        except ValueError:
            return None
        if not isinstance(payload, dict):
            return None
        answer = self.host.answer(payload) if hasattr(self.host, "answer") else ""
        if answer:
            _print(answer)
            return None
        call = self.host.decode(payload, self._option("--event"))
        if call and "--chores" not in self.arguments:
            from kload.engine.unfinished import InProgress

            self.in_progress = InProgress(self.host.PROFILE.name, call, self.received, self._option("--slot"))
        return call

    def deliver(self, call: HookCall, in_progress: InProgress) -> None:
        from kload.engine import commit

        _set_deadline(DEADLINE_SECONDS + commit.LOCK_WAIT_SECONDS)
        commit.run(self.host.PROFILE.name, call, in_progress, self)

    def do_chores(self, call: HookCall) -> None:
        from kload import chores

        if not self.project(call).off:
            _set_deadline(CHORE_DEADLINE_SECONDS)
            self.speak(call, chores.run(call, self.project(call)))

    def project(self, call: HookCall) -> Project:
        if self._project is None:
            from kload.project import Project, folders

            session = folders.of_session(call, self.host.PROFILE.name)
            self._project = Project(session.cwd, self.host.PROFILE, began_in=session.began_in)
        return self._project

    def restart_deadline(self) -> None:
        _set_deadline(DEADLINE_SECONDS)

    def conclude(self, call: HookCall, context: Context) -> None:
        if hasattr(self.host, "leave_markers"):
            self.host.leave_markers(call, bytes(self.received), context, self._project)

    def speak(self, call: HookCall, reply: Reply) -> None:
        self.has_spoken = True
        _print(self.host.encode(call, reply))
        if (self._project and self._project.config.debug) or any(map(os.environ.get, _DEBUG_VARIABLES)):
            from kload.engine import debug

            debug.note(self.arguments, bytes(self.received), call, reply, self.project(call))


def _print(text: str) -> None:
    from kload.store import files

    files.write_all(1, text.encode("utf-8", "replace"))


if sys.platform == "win32":
    _timers: list[object] = []

    def _set_deadline(seconds: float) -> None:
        import time

        from kload.store import cpython

        token = object()
        overdue = _Overdue(f"gave up after {seconds} seconds")

        def expire(*_: object) -> None:
            raise overdue

        interrupt = cpython.main_thread_interrupter(expire)

        def watch() -> None:
            time.sleep(seconds)
            if _timers[-1] is token:
                interrupt()
                time.sleep(1)
            if _timers[-1] is token:  # no signal ends a read or a write here
                try:
                    _note(overdue)
                finally:
                    os._exit(0)

        _timers.append(token)
        cpython.start_daemon_thread(watch)

else:

    def _set_deadline(seconds: float) -> None:
        from kload.store import cpython

        def expire(*_: object) -> None:
            raise _Overdue(f"gave up after {seconds} seconds")

        cpython.set_alarm(seconds, expire)
