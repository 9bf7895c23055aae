"""The sample project, and its proof on the wire."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from importlib.resources.abc import Traversable

from kload.verify.arrival import arrival
from kload.verify.sandbox import Sandbox
from kload.verify.script import Read, Skill, Spawn
from kload.verify.stage import Stage

AGENT = "reviewer"
SKILL = "release-notes"
PHRASE = "TEAL-CORMORANT-2093"


def _contents(folder: Traversable, prefix: str = "") -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for entry in folder.iterdir():
        found |= (
            _contents(entry, f"{prefix}{entry.name}/")
            if entry.is_dir()
            else {prefix + entry.name: entry.read_bytes()}
        )
    return found


def set_up(box: Sandbox) -> None:
    # The package holds the folder without its dot, or hosts would load it in kload's own checkout.
    for name, content in _contents(files("kload") / "assets" / "demo").items():
        box.write({f".{name}" if name.startswith("claude/") else name: content})


def load_report(box: Sandbox) -> str:
    """What the real hook shows a user of Claude Code when the sample's agent is launched."""
    launch = {"subagent_type": AGENT, "prompt": "Review."}
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Agent",
        "tool_input": launch,
        "session_id": "demo",
    }
    result = subprocess.run(
        [sys.executable, "-P", "-c", "from kload.hook import main; main()", "claude"],
        input=json.dumps(payload).encode(),
        cwd=box.project,
        env={**box.env, "NO_COLOR": os.environ.get("NO_COLOR", "")},
        capture_output=True,
    )
    return str(json.loads(result.stdout or "{}").get("systemMessage", "The hook showed no report."))


def prove(stage: Stage) -> dict[str, bool]:
    """Whether each thing that the sample should deliver was whole in the host's requests."""
    stage.install()
    run = stage.run(
        Spawn(AGENT), Skill(SKILL), Read("db/001_bookings.sql"), prompt="Review the refund change."
    )

    def arrived(name: str, thread: str, turn: int) -> bool:
        text = stage.box.path(f".claude/knowledge/{name}").read_text(encoding="utf-8").rpartition("---\n")[2]
        return arrival(text, run.turn(turn, thread).text).whole

    return {
        f"release-order.md, with {PHRASE}, reached the {AGENT} agent": arrived("release-order.md", AGENT, 0),
        f"review-habits.md reached the {AGENT} agent": arrived("review-habits.md", AGENT, 0),
        f"release-order.md came with the {SKILL} skill": arrived("release-order.md", "main", 2),
        'refunds.md came because the prompt said "refund"': arrived("refunds.md", "main", 1),
        "migrations.md came when db/001_bookings.sql was read": arrived("migrations.md", "main", 3),
    }
