"""How long `kload check` takes for the agents, skills and rules of some collections, gathered in one project.

    python benchmarks/check.py CLONE...

The yardstick is a process that only reads the same files and gives their frontmatter to PyYAML.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PATTERNS = ("**/SKILL.md", "**/agents/*.md", "categories/*/*.md", "instructions/*.md", "rules/*.mdc")
ROUNDS = 3
YARDSTICK = """
import contextlib, pathlib, yaml
for path in pathlib.Path().rglob("*.md*"):
    with contextlib.suppress(yaml.YAMLError, IndexError):
        yaml.safe_load(path.read_text("utf-8").split("---\\n", 2)[1])
"""


def gather(clones: list[Path], project: Path) -> int:
    paths = {(clone, path) for clone in clones for pattern in PATTERNS for path in clone.glob(pattern)}
    paths = {(clone, path) for clone, path in paths if path.name != "README.md"}
    for clone, path in paths:
        target = project / clone.name / path.relative_to(clone)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    return len(paths)


def seconds(command: list[str], project: Path) -> tuple[float, float]:
    """Of the clock and of the processor, with an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        env = {"HOME": home, "PATH": os.defpath}
        done = subprocess.run(command, cwd=project, env=env, capture_output=True)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.stderr:
        sys.exit(done.stderr.decode())
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    commands = {
        "kload check": [str(Path(sys.executable).with_name("kload")), "check", "--json"],
        "yardstick": [sys.executable, "-c", YARDSTICK],
    }
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        print(f"{gather([Path(name).resolve() for name in sys.argv[1:]], project):,} files")
        rounds = [[seconds(command, project) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [
        [statistics.median(each) for each in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
    ]
    for name, (wall, processor) in zip(commands, medians, strict=True):
        print(f"{name}: {wall:.2f} s, {processor:.2f} s of processor time")
    print(f"ratio of processor time: {medians[0][1] / medians[1][1]:.1f}")


if __name__ == "__main__":
    main()
