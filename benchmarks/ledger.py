"""What `log`, `why NAME` and `report` cost on 90 days of ledger, against one day. Prints a Markdown table."""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path

from kload import model
from kload.engine import ledger, ledger_reading
from kload.store import files, jsontext, project_path
from tests.world import BIN, World

RULES = 100
RECORDS_PER_CONTEXT = 3  # each of them with a receipt
DAY = 24 * 3600
# A child's peak memory starts at that of its parent, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def write_project(world: World) -> None:
    for name in ("never", *(f"rule-{number}" for number in range(RULES))):
        world.write(f".claude/knowledge/{name}.md", f"---\npaths: ['src/**']\n---\nText of {name}.\n")
    world.write("src/main.py", "")


def write_days(root: str, days: int, contexts: int, host: str = "claude") -> list[str]:
    """Sessions of a main thread and three subagents, up to today. Returns their ids, oldest first."""
    chance = random.Random(0)
    sessions = []
    for days_ago in reversed(range(days)):
        start = (time.time() // DAY - days_ago) * DAY
        records = []
        for number in range(contexts):
            if number % 4 == 0:
                sessions.append(str(uuid.UUID(int=chance.getrandbits(128))))
            agent_id = chance.randbytes(8).hex() if number % 4 else ""
            transcript = f"{root}/transcripts/{sessions[-1]}/{agent_id}.jsonl"
            call = model.HookCall((), sessions[-1], root, agent_id=agent_id, transcript=transcript)
            for step in range(RECORDS_PER_CONTEXT):
                when = start + number * DAY / contexts + step
                items = [_item(root, chance) for _ in range(2)]
                sent = ledger.entry(host, call, "after tool", items).replace(time=when)
                verdicts = [("received", "")] * len(items)
                receipt = ledger.entry(host, call, "receipt").replace(of=sent.id, verdicts=verdicts)
                records += [sent.as_fields(), receipt.as_fields()]
        path = project_path(root, "ledger", time.strftime("%Y-%m-%d.jsonl", time.gmtime(start)))
        files.append_line(path, "\n".join(map(jsontext.dumps, records)))
    ledger.note_call(root, host, sessions[-1])
    return sessions


def _item(root: str, chance: random.Random) -> ledger.Item:
    name = f"rule-{chance.randrange(RULES)}.md"
    want = model.Want("rules", name, f"path src/**: read of src/file-{chance.randrange(10**6)}.py")
    path = os.path.join(root, ".claude", "knowledge", name)
    document = model.Document(
        want, "sent", path=path, sha256=chance.randbytes(32).hex(), size=chance.randrange(500, 5_000)
    )
    proof = ledger.Proof(
        id=chance.randbytes(4).hex(),
        head="Knowledge fo",
        opening=chance.randbytes(32).hex(),
        length=document.size,
        sha256=chance.randbytes(32).hex(),
    )
    return ledger.item(document, [proof], "additionalContext", "after tool")


def cost(world: World, arguments: list[str]) -> tuple[float, float]:
    """Seconds of processor time, and peak resident megabytes."""
    done = world.run(sys.executable, "-c", MEASURE, BIN / "kload", *arguments)
    assert done.returncode == 0, done.stderr
    seconds, kibibytes = map(float, done.stdout.split())
    return seconds, kibibytes * 1024 / 1e6


def prepare(folder: Path, days: int, contexts: int, host: str) -> tuple[World, dict[str, list[str]]]:
    """A project with a ledger, and the commands to time in it."""
    folder.mkdir()
    world = World(folder)
    os.environ["KLOAD_HOME"] = str(world.state)
    write_project(world)
    sessions = write_days(str(world.project), days, contexts, host)
    size = sum(map(os.path.getsize, ledger_reading.days(str(world.project))))
    print(f"Ledger of {days} × {contexts:,} contexts: {size / 1e6:,.1f} MB")
    record = next(ledger_reading.read(str(world.project), session=sessions[-1]))
    return world, {
        "`log`": ["log"],
        "`why NAME`": ["why", record.documents[0].name],
        "`why NAME`, never fired": ["why", "never"],
        "`log --session`, the oldest": ["log", "--session", sessions[0]],
        "the same, by 8 characters": ["log", "--session", sessions[0][:8]],
        "`report`": ["report"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--contexts", type=int, default=1_000, help="in a day")
    parser.add_argument("--runs", type=int, default=9, help="of each command but `report`, which runs once")
    parser.add_argument("--host", default="claude")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        short = prepare(folder / "a", 1, options.contexts, options.host)
        long = prepare(folder / "b", options.days, options.contexts, options.host)
        print(f"\n| Command | 1 day, s | {options.days} days, s | Ratio | Peak MB |\n" + "|---" * 5 + "|")
        for title in long[1]:
            ones, alls, peaks = [], [], []
            for _ in range(1 if title == "`report`" else options.runs):
                ones.append(cost(short[0], short[1][title])[0])
                seconds, peak = cost(long[0], long[1][title])
                alls.append(seconds)
                peaks.append(peak)
            ratio = statistics.median(b / a for a, b in zip(ones, alls, strict=True))
            medians = f"{statistics.median(ones):.2f} | {statistics.median(alls):.2f}"
            print(f"| {title} | {medians} | {ratio:.2f} | {max(peaks):.0f} |", flush=True)


if __name__ == "__main__":
    main()
