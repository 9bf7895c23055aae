"""The sample project, and its proof on the wire."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable

from kload.verify.recording import NoSuchRequest, arrival
from kload.verify.sandbox import Sandbox
from kload.verify.script import MAIN, Read, Skill, SpawnAgent
from kload.verify.stage import Stage, StageError

AGENT = "reviewer"
SKILL = "release-notes"
PHRASE = "TEAL-CORMORANT-2093"


@dataclass(frozen=True)
class DemoCheck:
    claim: str
    arrived: bool


@dataclass(frozen=True)
class DemoProof:
    """What a real host made of the sample. The fields are keys of `kload demo --json`."""

    host: str
    version: str | None
    checks: tuple[DemoCheck, ...] = ()
    problem: str | None = None

    @property
    def failed(self) -> bool:
        return bool(self.problem) or not all(check.arrived for check in self.checks)


def set_up(box: Sandbox) -> None:
    for name, content in _contents(files("kload") / "assets" / "demo").items():
        # The package holds the folder without its dot, or hosts would load it in kload's own checkout.
        if name.startswith("claude/"):
            name = f".{name}"
        box.write({name: content})


def _contents(folder: Traversable, prefix: str = "") -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for entry in folder.iterdir():
        if entry.is_dir():
            found |= _contents(entry, f"{prefix}{entry.name}/")
        else:
            found[prefix + entry.name] = entry.read_bytes()
    return found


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


def prove(stage: Stage) -> DemoProof:
    version = None
    try:
        version = stage.version()
        return DemoProof(stage.host, version, _run_checks(stage))
    except (StageError, NoSuchRequest, OSError) as error:
        return DemoProof(stage.host, version, problem=str(error))


def _run_checks(stage: Stage) -> tuple[DemoCheck, ...]:
    """Whether each thing that the sample should deliver was whole in the host's requests."""
    stage.install()
    steps = (SpawnAgent(AGENT), Skill(SKILL), Read("db/001_bookings.sql"))
    run = stage.run(*steps, prompt="Review the refund change.")

    def check(claim: str, name: str, thread: str, turn: int) -> DemoCheck:
        text = stage.box.path(f".claude/knowledge/{name}").read_text(encoding="utf-8")
        body = text.rpartition("---\n")[2]
        return DemoCheck(claim, arrival(body, run.turn(turn, thread).text).whole)

    return (
        check(f"release-order.md, with {PHRASE}, reached the {AGENT} agent", "release-order.md", AGENT, 0),
        check(f"review-habits.md reached the {AGENT} agent", "review-habits.md", AGENT, 0),
        check(f"release-order.md came with the {SKILL} skill", "release-order.md", MAIN, 2),
        check('refunds.md came because the prompt said "refund"', "refunds.md", MAIN, 1),
        check("migrations.md came when db/001_bookings.sql was read", "migrations.md", MAIN, 3),
    )
