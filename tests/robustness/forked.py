"""The real entry points in forked children, which start at once and can be limited, watched and killed."""

import gc
import importlib
import json
import os
import pkgutil
import pty
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import kload
from kload import cli, hook, registry
from tests.hosts.players import Player

_HEAVY = ("kload.verify", "kload.vault.hybrid")
_FIELDS = {"append": "append", "rewrite": "rewrite", "deny": "deny"}


@dataclass
class Done:
    code: int  # negative for a signal
    output: str  # both streams


@cache
def _import_everything():
    for module in pkgutil.walk_packages(kload.__path__, "kload."):
        if not module.name.startswith(_HEAVY) and ".assets" not in module.name:
            importlib.import_module(module.name)


def start(world, main, argv=(), stdin="", prepare=None, terminal=False):
    """Gives a function that waits for the child. `prepare` runs in the child, before `main`."""
    _import_everything()
    reading, writing = pty.openpty() if terminal else os.pipe()
    with tempfile.TemporaryFile() as given, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about the test runner's idle thread
        given.write(stdin.encode())
        given.seek(0)
        if (pid := os.fork()) == 0:
            _child(world, main, argv, (given.fileno(), writing, writing), prepare)
    os.close(writing)

    def wait():
        chunks = []
        with suppress(OSError):  # which is how a terminal ends
            while chunk := os.read(reading, 1 << 20):
                chunks.append(chunk)
        os.close(reading)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return Done(code, b"".join(chunks).decode("utf-8", "replace"))

    return wait


def _child(world, main, argv, descriptors, prepare):
    code = 0
    gc.disable()  # a collection would copy all of the parent's memory
    try:
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number)
        sys.stdin, sys.stdout, sys.stderr = map(os.fdopen, range(3), "rww")
        sys.argv = ["kload", *map(str, argv)]
        os.environ.clear()
        os.environ.update(world.env)
        os.chdir(world.project)
        os.fsync = lambda descriptor: None  # slow, and only a power cut could tell
        if prepare:
            prepare()
        main()
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(bool(stop.code))
        print(*[stop.code] * isinstance(stop.code, str), end="")
    except BaseException:
        code = 70
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)


def command(world, *argv, **options):
    done = start(world, cli.main, argv, **options)()
    assert "Traceback" not in done.output and "kload failed" not in done.output, done.output
    return done


def answer(world, *argv, **options):
    """A command's JSON."""
    return json.JSONDecoder().raw_decode(command(world, *argv, "--json", **options).output)[0]


def _hook_within_capacity():
    """The hook, which now logs an error for a reply that is more than its channel takes."""
    host = registry.load(sys.argv[1])
    encode = host.encode

    def checked(firing, reply):
        for kind, field in _FIELDS.items():
            if text := getattr(reply, field):
                assert firing.channel(kind).measure(text) <= firing.channel(kind).capacity, (
                    f"{kind} overflows"
                )
        return encode(firing, reply)

    host.encode = checked
    hook.main()


class Session(Player):
    """A host's session. Every hook must exit 0 and print nothing but JSON."""

    def __init__(self, world, host, session="s1", prepare=None):
        super().__init__(world, host)
        self.session = session
        self.child = "c1"
        self.prepare = prepare

    def launch(self, payload, event="", *options):
        ids = {"s1": self.session, "c1": self.child, ".": str(self.world.project)}
        named = {key: ids[value] for key, value in payload.items() if value in list(ids)}
        stdin = json.dumps({"cwd": str(self.world.project)} | payload | named)
        argv = (self.host, *options, "--event", event)
        return start(self.world, _hook_within_capacity, argv, stdin, self.prepare)

    def run(self, payload, event="", slot=0):
        self.standing = "" if "start" in payload else self.standing  # a child's, or a new one
        return self._finish(self.launch(payload, event, "--slot", slot))

    def _read(self, output):
        """Without the protocol's own words, so that parts can be joined."""
        replies = [json.loads(line) for line in output.splitlines()]
        for specific in (reply.get("hookSpecificOutput", {}) for reply in replies):
            specific.pop("hookEventName", None)
            if "prompt" not in specific.get("updatedInput", {}):
                specific.pop("updatedInput", None)
        return super()._read("\n".join(map(json.dumps, replies)))

    def chores(self, payload, event=""):
        return self._finish(self.launch(payload, event, "--chores"))

    def _finish(self, wait):
        done = wait()
        assert done.code == 0, done
        assert all(isinstance(json.loads(line), dict) for line in done.output.splitlines())
        self.outputs.append(done.output)
        return done.output
