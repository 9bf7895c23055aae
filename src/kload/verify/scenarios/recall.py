"""The map of the codebase, and the vault."""

from kload.verify.scenarios import Checks, expect, holds_at_once
from kload.verify.scenarios.declared import CARRY_ON
from kload.verify.script import Compact, Search
from kload.verify.stage import Stage

ROWS = ("map", "search", "association", "session-state")

_INTENT = "How refunds are rounded"
_MANIFEST = f"""\
kcp_version: "0.14"
project: shop
units:
  - id: refunds
    path: src/refunds.py
    intent: {_INTENT}
    scope: module
    audience: [agent]
"""
_NOTES = {
    "pelican-queue": "The pelican queue drops webhook retries when its lease expires. Renew the lease first.",
    "fonts": "Headings use the condensed typeface, and body text stays at sixteen pixels.",
    "holidays": "The warehouse closes between the winter holidays, so shipping estimates stretch.",
    "backups": "Nightly database snapshots are kept for thirty days in cold storage.",
}
_TASK = "Halfway through moving the heron ledger to decimal amounts."


def play(stage: Stage) -> Checks:
    stage.box.write(
        {
            "knowledge.yaml": _MANIFEST,
            "src/refunds.py": "def round_half_even(): ...\n",
            ".knowledge/meta/session-state.md": f"# Session State\n\n## Active Work\n\n{_TASK}\n",
            **{f".knowledge/{name}.md": f"# {name}\n\n{text}\n" for name, text in _NOTES.items()},
        }
    )
    stage.install()
    prompt = "Why does the pelican queue drop webhook retries when the lease expires?"
    run = stage.run(CARRY_ON[0], Search("round_half_even"), Compact(), *CARRY_ON, prompt=prompt)

    def search() -> None:
        before, after = (run.turn(index).text.count(_INTENT) for index in (1, 2))
        expect(after > before, "the search result was not annotated")

    def association() -> None:
        # By full path, since a host may list the names of all files.
        expect(".knowledge/holidays.md" not in run.turn(1).text, "an unrelated note was brought up")
        holds_at_once(run.turns()[:2], ".knowledge/pelican-queue.md", "the note")

    return {
        "map": lambda: holds_at_once(run.turns()[:2], _INTENT, "the map"),
        "search": search,
        "association": association,
        "session-state": lambda: holds_at_once(run.since_compaction(), _TASK, "the session state"),
    }
