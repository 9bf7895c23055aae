"""A throwaway HOME and git project, and running programs in it so that nothing of them is left behind."""

import json
import os
import shutil
import signal
import site
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import IO, Any

import tomlkit

from kload.hosts.launching import HomeFiles

Files = Mapping[str, str | bytes | Mapping[str, Any]]
"""Contents by path: relative to the project, or to HOME after `~/`. A mapping is written as JSON."""

_WINDOWS_VARIABLES = ("COMSPEC", "PATHEXT", "SYSTEMROOT", "WINDIR")
_GRACE_SECONDS = 2


@dataclass(frozen=True)
class ProcessResult:
    exit_code: int | None
    """None when the program had to be stopped."""
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return self.stdout + self.stderr


class Sandbox:
    def __init__(
        self,
        root: Path,
        programs: Sequence[Path] = (),
        project: Path | None = None,
        cache: Path | None = None,
    ) -> None:
        self.root = root.resolve()
        self.home = self.root / "home"
        self.project = project.resolve() if project else self.root / "project"
        for folder in (self.home, self.project, self.root / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = _environment(self.home, self.root / "tmp", programs)
        if cache:  # shared between sandboxes, since Copilot unpacks itself there for seconds
            self.env["XDG_CACHE_HOME"] = str(cache)
        git = shutil.which("git")
        if git:
            self.command([git, "init", "--quiet"])

    def path(self, name: str) -> Path:
        if name.startswith("~/"):
            return self.home / name.removeprefix("~/")
        return self.project / name

    def write(self, files: Files) -> None:
        for name, content in files.items():
            path = self.path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Mapping):
                content = json.dumps(content, indent=2)
            if isinstance(content, str):
                content = content.encode()
            path.write_bytes(content)

    def merge(self, project: HomeFiles) -> None:
        """Add values to files under HOME, keeping what an install has put there."""
        for name, values in project.items():
            path = self.home / name
            text = path.read_text(encoding="utf-8") if path.exists() else ""
            if path.suffix == ".toml":
                existing = tomlkit.parse(text).unwrap()
                self.write({f"~/{name}": tomlkit.dumps(_merged(existing, values))})
            else:
                lines = [line for line in text.splitlines() if not line.lstrip().startswith("//")]
                existing = json.loads("\n".join(lines) or "{}")
                self.write({f"~/{name}": _merged(existing, values)})

    def command(self, argv: Sequence[str], cwd: str = ".", seconds: float = 60) -> ProcessResult:
        return run_program(argv, self.path(cwd), self.env, seconds)

    def kload(self, *arguments: str, cwd: str = ".") -> ProcessResult:
        # -P keeps the project's folder off the import path.
        program = "import sys; from kload.cli import main; sys.argv[0] = 'kload'; sys.exit(main())"
        return self.command([sys.executable, "-P", "-c", program, *arguments], cwd)


def _merged(target: MutableMapping[str, Any], values: Mapping[str, Any]) -> MutableMapping[str, Any]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            target[key] = _merged(target.get(key, {}), value)
        else:
            target[key] = value
    return target


def _search_path(programs: Sequence[Path]) -> str:
    folders = [sysconfig.get_path("scripts")]
    for program in programs:
        folders.append(str(program.parent))
    for name in ("kload-hook", "node", "git", "rg"):
        found = shutil.which(name)
        if found:
            folders.append(str(Path(found).parent))
    folders.append(os.defpath)
    return os.pathsep.join(dict.fromkeys(folders))


def _environment(home: Path, temporary: Path, programs: Sequence[Path]) -> dict[str, str]:
    """Built from scratch, so that it holds no key or setting of the user's."""
    env = {
        "HOME": str(home),
        "PATH": _search_path(programs),
        "TMPDIR": str(temporary),
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "NO_COLOR": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    if site.ENABLE_USER_SITE:  # after `pip install --user`, kload lies in the real home
        env["PYTHONUSERBASE"] = site.getuserbase()
    if sys.platform == "win32":
        for name in _WINDOWS_VARIABLES:
            if name in os.environ:
                env[name] = os.environ[name]
        env |= {"USERPROFILE": str(home), "TEMP": str(temporary), "TMP": str(temporary)}
        env |= {"APPDATA": str(home / "AppData/Roaming"), "LOCALAPPDATA": str(home / "AppData/Local")}
    return env


# Running a program under a deadline


def run_program(argv: Sequence[str], cwd: Path, env: Mapping[str, str], seconds: float) -> ProcessResult:
    # Files, not pipes: a stray grandchild would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with _started(argv, cwd, env, subprocess.DEVNULL, out, err) as tree:
            tree.wait(seconds)
            exit_code = tree.process.poll()
        return ProcessResult(exit_code, _text(out), _text(err))


def ask_program(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    messages: Sequence[Mapping[str, Any]],
) -> Mapping[str, Any]:
    """Send JSON-RPC lines to a program. Returns its answer to the last, or nothing if none came."""
    lines = "".join(f"{json.dumps(message)}\n" for message in messages)
    with tempfile.TemporaryFile("a+b") as out:

        def answer() -> Mapping[str, Any]:
            for line in _text(out).splitlines():
                with suppress(ValueError, AttributeError):
                    message = json.loads(line)
                    if message.get("id") == messages[-1]["id"]:
                        return dict(message)
            return {}

        with _started(argv, cwd, env, subprocess.PIPE, out, subprocess.DEVNULL) as tree:
            assert tree.process.stdin
            with suppress(OSError):
                tree.process.stdin.write(lines.encode())
            tree.wait(seconds, lambda: bool(answer()), step=0.05)
        return answer()


@contextmanager
def tidy_on_termination() -> Iterator[None]:
    """Make `kill` and a closed terminal unwind like Ctrl-C, since the hosts would not get those signals."""

    def unwind(number: int, frame: FrameType | None) -> None:
        sys.exit(128 + number)

    earlier_handlers = {}
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            number = getattr(signal, name)
            earlier_handlers[number] = signal.signal(number, unwind)
    try:
        yield
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


@dataclass(frozen=True)
class _LiveProcess:
    pid: int
    started: str  # a pid alone can be reused


def _parent_pids() -> dict[_LiveProcess, int]:
    parents: dict[_LiveProcess, int] = {}
    if sys.platform == "linux":
        for name in os.listdir("/proc"):
            if not name.isdigit():
                continue
            with suppress(OSError, IndexError):
                # The fields after the program's name, which is in brackets and may hold spaces.
                fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].decode().split()
                state, parent, started = fields[0], fields[1], fields[19]
                if state != "Z":
                    parents[_LiveProcess(int(name), started)] = int(parent)
    elif sys.platform != "win32":
        listing = subprocess.run(["ps", "-Ao", "pid=,ppid=,lstart="], capture_output=True, errors="replace")
        for line in listing.stdout.splitlines():
            pid, parent, started = line.split(maxsplit=2)
            parents[_LiveProcess(int(pid), started)] = int(parent)
    return parents


class _ProcessTree:
    """A process and its descendants. Hosts start hooks in sessions of their own, so a group is not enough."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self._descendants: set[_LiveProcess] = set()

    def refresh(self) -> set[int]:
        """The pids that are alive. A descendant is remembered, since it outlives the link to its parent."""
        parents = _parent_pids()
        self._descendants &= parents.keys()
        while True:
            pids = {descendant.pid for descendant in self._descendants}
            if self.process.returncode is None:
                pids.add(self.process.pid)
            children = {child for child, parent in parents.items() if parent in pids}
            if children <= self._descendants:
                return pids
            self._descendants |= children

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
) -> Iterator[_ProcessTree]:
    with subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=stdin, stdout=out, stderr=err, bufsize=0, start_new_session=True
    ) as process:
        tree = _ProcessTree(process)
        try:
            yield tree
        finally:
            tree.end()
