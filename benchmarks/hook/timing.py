"""Timing whole processes, interleaved so that the machine's moods hit all of them alike."""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

# A child starts with its parent's peak memory, so the peak is taken under a parent that is smaller than it.
_PEAK = (
    "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
    "os.write(2, b'\\n%d' % os.wait4(pid, 0)[2].ru_maxrss)"
)


@dataclass
class Step:
    """Shell commands that start together, as a host starts those of one event."""

    commands: list[str]
    cwd: Path
    env: dict[str, str]
    stdin: str = ""

    def run(self) -> tuple[float, str]:
        with ExitStack() as stack:
            streams = [[stack.enter_context(tempfile.TemporaryFile()) for _ in "io"] for _ in self.commands]
            for source, _ in streams:
                source.write(self.stdin.encode())
                source.seek(0)
            started = time.perf_counter()
            running = {
                process.pid: process
                for command, (source, sink) in zip(self.commands, streams, strict=True)
                for process in [self._start(command, source, sink)]
            }
            while running:
                pid, status = os.wait()
                running.pop(pid).returncode = status
            elapsed = time.perf_counter() - started
            return elapsed, "".join(os.pread(sink.fileno(), 1 << 24, 0).decode() for _, sink in streams)

    def run_for_processor_time(self) -> tuple[float, str]:
        """Of all the commands, and of whatever they start."""
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        output = self.run()[1]
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, output

    def _start(self, command, source, sink) -> subprocess.Popen:
        options = {"cwd": self.cwd, "env": self.env, "start_new_session": True}
        return subprocess.Popen(["/bin/sh", "-c", command], stdin=source, stdout=sink, **options)

    def peak_megabytes(self) -> float:
        """Of the first command."""
        argv = [sys.executable, "-IS", "-c", _PEAK, "/bin/sh", "-c", self.commands[0]]
        done = subprocess.run(
            argv, cwd=self.cwd, env=self.env, input=self.stdin.encode(), capture_output=True
        )
        return int(done.stderr.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)


@dataclass
class Case:
    """`prepare` gives the steps to time. Their output must hold `expect`; None stands for silence."""

    name: str
    project: str
    prepare: Callable[[], list[Step]]
    expect: str | None = ""
    goal: float | None = None
    by_processor_time: bool = False
    seconds: list[float] = field(default_factory=list)
    ratios: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self, yardstick: Step) -> None:
        """A virtual machine's speed drifts within seconds, so each run has a yardstick of its own."""
        steps = self.prepare()
        run = Step.run_for_processor_time if self.by_processor_time else Step.run
        unit = run(yardstick)[0]
        results = [run(step) for step in steps]
        said = "".join(output for _, output in results)
        if said if self.expect is None else self.expect not in said:
            raise SystemExit(f"{self.name} ({self.project}): expected {self.expect!r}, got {said[:500]!r}")
        self.seconds.append(sum(elapsed for elapsed, _ in results))
        self.ratios.append(self.seconds[-1] / unit)

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def p95(self) -> float:
        return statistics.quantiles(self.seconds, n=20, method="inclusive")[-1]


def measure(cases: list[Case], yardstick: Step, runs: int) -> None:
    order = random.Random(0)
    for case in cases:
        case.run(yardstick)
        case.seconds, case.ratios = [], []  # that was to warm the caches
        case.megabytes = max(step.peak_megabytes() for step in case.prepare())
    for _ in range(runs):
        for case in order.sample(cases, len(cases)):
            case.run(yardstick)
