"""`kload-hook HOST`: a payload on stdin, a reply on stdout, and exit code 0 whatever happens."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from kload.engine.unfinished import InProgress
    from kload.model import HookCall, Reply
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
        if sys.getfilesystemencoding() != "utf-8":
            from kload.store import utf8

            utf8.restart()
        _serve(sys.argv[1:])
    except BaseException as error:
        _report(error)
    finally:
        os._exit(0)  # a normal exit only frees memory, and takes a tenth of the run


def _report(error: BaseException) -> None:
    try:
        _set_deadline(1)
    finally:  # the deadline needs a module of ours, which may be the broken one
        from kload import errorlog

        errorlog.note("hook " + " ".join(sys.argv[1:2]), error)


def _serve(arguments: list[str]) -> None:
    _set_deadline(DEADLINE_SECONDS)
    from kload import registry
    from kload.store import files

    if not arguments or arguments[0] not in registry.NAMES:
        files.write_all(2, f"usage: kload-hook {'|'.join(registry.NAMES)} < payload.json\n".encode())
        return
    host = registry.load(arguments[0])
    received = bytearray()
    try:
        firing, in_progress = _receive(host, arguments, received)
    except _Overdue:
        # It is too late to answer, but an event that is written down can be made good.
        _set_deadline(1)
        _receive(host, arguments, received)
        raise
    if firing is None:
        return
    try:
        _answer(host, firing, arguments, bytes(received), in_progress)
    except BaseException:
        if in_progress and firing.session:
            from kload.engine import context, spares

            path = context.path_of(arguments[0], firing.session, firing.agent_id)
            spares.wake_all(arguments[0], firing.session, path)
        raise


def _option(arguments: list[str], name: str) -> str:
    return arguments[arguments.index(name) + 1] if name in arguments[:-1] else ""


def _receive(
    host: Host, arguments: list[str], received: bytearray
) -> tuple[HookCall | None, InProgress | None]:
    """Read the payload into `received`, decode it and, unless this is the chores' command, write it down."""
    from kload.store import fastjson, files

    while sys.stdin and len(received) < MAX_PAYLOAD_BYTES and (chunk := os.read(0, 1 << 20)):
        received += chunk
    try:
        payload = fastjson.loads(received.decode("utf-8", "replace").removeprefix("\ufeff"))
    except ValueError:
        return None, None
    if not isinstance(payload, dict):
        return None, None
    if hasattr(host, "answer") and (answer := host.answer(payload)):
        files.write_all(1, answer.encode("utf-8", "replace"))
        return None, None
    firing = host.decode(payload, _option(arguments, "--event"))
    if firing is None or "--chores" in arguments:
        return firing, None
    from kload.engine.unfinished import InProgress
    from kload.store.digest import checksum

    return firing, InProgress(arguments[0], firing, checksum(bytes(received)), _option(arguments, "--slot"))


def _answer(
    host: Host, firing: HookCall, arguments: list[str], raw: bytes, in_progress: InProgress | None
) -> None:
    from kload.project import Project, session_folder
    from kload.store import files

    project = Project(session_folder.of(firing, arguments[0]), host.PROFILE)
    if project.off:
        from kload.engine import commit

        if in_progress:
            commit.while_off(firing, project)
            in_progress.finish()
        return

    def speak(reply: Reply) -> None:
        output = host.encode(firing, reply)
        files.write_all(1, output.encode("utf-8", "replace"))
        if project["debug"] or project.memo.get("debug") or any(map(os.environ.get, _DEBUG_VARIABLES)):
            from kload.engine import debug

            debug.note(arguments, raw, firing, reply, project)

    if in_progress is None:
        from kload import chores, model

        _set_deadline(CHORE_DEADLINE_SECONDS)
        reply = model.Reply()
        reply.report = chores.run(firing, project)
        speak(reply)
    else:
        from kload.engine import commit
        from kload.store.digest import checksum

        _set_deadline(DEADLINE_SECONDS + commit.LOCK_WAIT_SECONDS)
        slot = _option(arguments, "--slot")
        command = commit.Command(
            slot, checksum(raw), speak, lambda: _set_deadline(DEADLINE_SECONDS), in_progress
        )
        commit.run(firing, project, command)


if sys.platform == "win32":
    _timers: list[object] = []

    def _set_deadline(seconds: float) -> None:
        import time

        from kload.store import cpython

        token = object()

        def watch() -> None:
            time.sleep(seconds)
            if _timers[-1] is token:
                os._exit(0)

        _timers.append(token)
        cpython.start_daemon_thread(watch)

else:

    def _set_deadline(seconds: float) -> None:
        from kload.store import cpython

        def expire(*_: object) -> None:
            raise _Overdue(f"gave up after {seconds} seconds")

        cpython.set_alarm(seconds, expire)
