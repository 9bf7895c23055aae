"""What kload adds to a tool call inside each real host."""

import statistics
import time
from pathlib import Path

from benchmarks.hook import projects
from kload.verify.sandbox import Sandbox
from kload.verify.script import Read
from kload.verify.stage import Stage
from tests.wire import hosts

CALLS = 50


def _stage(host: str, work: Path, kload: Path | None) -> Stage:
    root = work / f"{host}-{'with' if kload else 'without'}"
    project = projects.build(root / "project", projects.Size(rules=100))
    box = Sandbox(root, hosts.programs(host), project)
    box.write({f"notes/{number}.txt": f"Line {number}.\n" for number in range(CALLS)})
    if host == "gemini":  # after 30 turns it asks the model whether it is looping, which no script answers
        box.merge({".gemini/settings.json": {"model": {"disableLoopDetection": True}}})
    if kload and box.command([str(kload), "install", host]).exit_code:
        raise SystemExit(f"kload install {host} failed")
    return Stage(host, hosts.executable(host), box, seconds=600)


def _seconds(stage: Stage, calls: int) -> float:
    started = time.perf_counter()
    run = stage.run(*(Read(f"notes/{number}.txt") for number in range(calls)))
    if len(run.turns()) <= calls:
        raise SystemExit(f"{stage.host} stopped after {len(run.turns())} requests: {run.output[-500:]}")
    return time.perf_counter() - started


def milliseconds(host: str, work: Path, kload: Path, runs: int) -> tuple[float, float, float]:
    """A call without kload, what kload adds to it, and what it adds to a run with no calls."""
    stages = [_stage(host, work, None), _stage(host, work, kload)]
    cases = [(stage, calls) for stage in stages for calls in (0, CALLS)]
    rounds = [[_seconds(*case) for case in cases] for _ in range(runs + 1)][1:]
    idle, busy, idle_with, busy_with = (
        1000 * statistics.median(column) for column in zip(*rounds, strict=True)
    )
    if not any(stages[1].box.home.rglob(f"fired-{host}.json")):
        raise SystemExit(f"kload never fired under {host}")
    plain = (busy - idle) / CALLS
    return plain, (busy_with - idle_with) / CALLS - plain, idle_with - idle
