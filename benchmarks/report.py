"""Times writing the report and opening it in Chromium, for large ledgers. Prints a Markdown table."""

import argparse
import hashlib
import os
import statistics
import tempfile
import time
from pathlib import Path

from kload import model, registry
from kload.engine import ledger
from tests.report import browser
from tests.world import World

RULES = 200
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_FILTERED = f"""async () => {{
    const [input, start] = [document.getElementById("context-text"), performance.now()];
    input.value = "rule-17";
    input.dispatchEvent(new Event("input", {{bubbles: true}}));
    return await {_PAINTED} - start;
}}"""


def write_ledger(root: str, records: int, contexts: int) -> None:
    """The worst case for packing: no two records share a reason or a hash."""
    written, start = [], time.time() - records * 20
    for number in range(records):
        context = number * contexts // records
        call = model.HookCall((), session=f"{context // 3:08x}", agent_id="ab"[: context % 3], cwd=root)
        host, agent = registry.NAMES[context // 3 % len(registry.NAMES)], "reviewer" * bool(call.agent_id)
        record = ledger.entry(host, call, "compaction", agent=agent).replace(time=start + number * 20)
        if number % 41 != 40:
            name = f"rule-{number * number % 997 % (RULES - 20)}.md"
            document = model.Document(
                model.Want("rules", name, f"path src/**: read of src/file-{number:06}.py"),
                "held" if number % 97 == 0 else "received",
                path=os.path.join(root, ".claude", "knowledge", name),
                sha256=hashlib.sha256(b"%d" % number).hexdigest(),
                size=500 + number % 4_000,
            )
            record = record.replace(event="after tool", documents=(ledger.item(document),))
        written.append(record)
    ledger.append(root, written)


def measure(chromium, folder: Path, records: int, contexts: int, runs: int) -> str:
    world = World(folder)
    os.environ["KLOAD_HOME"] = str(world.state)
    for number in range(RULES):
        world.write(
            f".claude/knowledge/rule-{number}.md", "---\npaths: ['src/**']\n---\n" + "Text.\n" * (number + 1)
        )
    world.write("src/main.py", "")
    write_ledger(str(world.project), records, contexts)
    start = time.perf_counter()
    world.kload("report")
    writing, file = time.perf_counter() - start, world.project / "kload-report.html"
    opening, working, filtering = [], [], []
    for _ in range(runs):
        page = chromium.new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})  # CPU time, which other load spares
        page.goto(file.as_uri())
        opening.append(page.evaluate(_PAINTED))
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        working.append(metrics["TaskDuration"] * 1000)
        assert page.evaluate("data.contexts.reduce((sum, c) => sum + c.steps.length, 0)") == records
        filtering.append(page.evaluate(_FILTERED) if records else 0)
        page.close()
    medians = " | ".join(f"{statistics.median(times):,.0f}" for times in (opening, working, filtering))
    return f"| {records:,} | {contexts:,} | {writing:.1f} | {file.stat().st_size / 1e6:.2f} | {medians} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print(
        "| Records | Contexts | Write, s | Page, MB | Open, ms | CPU, ms | Filter, ms |\n" + "|---" * 7 + "|"
    )
    most = options.records
    with browser.chromium() as chromium:
        for records, contexts in ((0, 0), (most, 1), (most, max(most // 20, 1)), (most, most)):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(chromium, Path(folder).resolve(), records, contexts, options.runs), flush=True)


if __name__ == "__main__":
    main()
