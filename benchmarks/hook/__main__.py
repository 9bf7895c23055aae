"""Times the hook as whole processes, from a wheel that it builds and installs. Prints a Markdown table."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.hook import cases, timing
from benchmarks.hook.timing import Case, Step

CHECKOUT = Path(__file__).parents[2]


def install(work: Path, checkout: Path = CHECKOUT) -> Path:
    venv = work / "venv"
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", checkout], check=True)
    return venv / "bin"


def wired_home(work: Path, programs: Path) -> dict[str, str]:
    """The environment of a new user who has run `kload install claude`."""
    shutil.rmtree(work / "home", ignore_errors=True)
    (work / "home").mkdir()
    path = [programs, *(Path(shutil.which(name)).parent for name in ("node", "git")), os.defpath]
    env = {"HOME": str(work / "home"), "PATH": os.pathsep.join(map(str, path)), "LANG": "C.UTF-8"}
    subprocess.run(
        [programs / "kload", "install", "claude"], cwd=work, env=env, check=True, capture_output=True
    )
    return env


def chosen_cases(work: Path, env: dict[str, str], options: argparse.Namespace) -> list[Case]:
    every = cases.by_processor_time(work, env, options.scale)
    if not options.only.startswith("processor time"):  # the others' projects take long to build
        every = cases.every(work, env, options.scale, options.events) + every
    return [case for case in every if options.only in case.name]


def processes(work: Path, programs: Path, options: argparse.Namespace) -> None:
    env = wired_home(work, programs)
    lines = ("node -e 0", "python -c pass")
    baselines = [Case(f"`{line}`", "", lambda line=line: [Step([line], work, env)]) for line in lines]
    rows = baselines + chosen_cases(work, env, options) + cases.peers(work, env, options.scale, options.peer)
    others = []
    if options.against:
        other_work = work / "against"
        other_work.mkdir(exist_ok=True)
        other_env = wired_home(other_work, install(other_work, options.against.resolve()))
        others = chosen_cases(other_work, other_env, options)
    timing.measure(rows + others, Step([lines[0]], work, env), options.runs)
    for errors in [
        *work.glob("home/**/errors.log"),
        *work.glob("against/home/**/errors.log"),
    ]:  # a hook that crashes is silent too
        raise SystemExit(errors.read_text())
    their_ratios = {(other.name, other.project): f"{other.ratio:.2f}" for other in others}
    last_column = "The other checkout" if others else "Goal"
    print(f"| Event | Project | Median ms | p95 ms | Peak MB | × `node -e 0` | {last_column} |")
    print("|---" * 7 + "|")
    for row in rows:
        figures = f"{row.median * 1000:.1f} | {row.p95 * 1000:.1f} | {row.megabytes:.0f}"
        goal = row.goal if row.goal and options.scale == 1 else ""
        last = their_ratios.get((row.name, row.project), "") if others else goal
        print(f"| {row.name} | {row.project} | {figures} | {row.ratio:.2f} | {last} |")


def inside_hosts(work: Path, programs: Path, options: argparse.Namespace) -> None:
    from benchmarks.hook import inside

    # Without the caller's variables: NODE_EXTRA_CA_CERTS alone can triple Node's start.
    node = Step(["node -e 0"], work, wired_home(work, programs))
    print("| Host | ms per call without kload | ms added per call | ms added per run |", end=" ")
    print("Added per call, × `node -e 0` (goal 2) |\n" + "|---" * 5 + "|")
    for host in options.inside or inside.hosts.HOSTS:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            figures = inside.milliseconds(host, Path(folder), programs / "kload", min(options.runs, 5))
        unit = 1000 * statistics.median(node.run()[0] for _ in range(21))
        cells = [host, *(f"{figure:.0f}" for figure in figures), f"{figures[1] / unit:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hook", description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--scale", type=int, default=1, help="multiply every project's size")
    parser.add_argument("--events", type=int, default=10_000, help="the age of the long-lived context")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose name holds this")
    parser.add_argument(
        "--peer", action="append", default=[], metavar="COMMAND", help="time another hook too"
    )
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="time another build side by side")
    parser.add_argument(
        "--inside", nargs="*", metavar="HOST", help="time 50 tool calls in the real hosts instead"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="build in this folder, and reuse it next time"
    )
    options = parser.parse_args()
    if options.runs < 2:
        parser.error("--runs must be at least 2")
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.keep or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        (processes if options.inside is None else inside_hosts)(work, install(work), options)


main()
