"""What an agent or a skill declares: at a spawn, in parallel, at a skill's load, and after compaction."""

from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.scenarios import Checks, FellShort, arrives, arrives_at_once, expect
from kload.verify.script import Compact, Read, Shell, Skill, Spawn
from kload.verify.stage import Stage

ROWS = ("agent", "parallel", "skill", "agent-compaction", "skill-compaction")

AGENT_FILES = (Sample("first", 60_000), Sample("second", 35_000), Sample("third", 5_000))
SKILL_FILES = (Sample("manual", 45_000), Sample("appendix", 5_000))
PYTHON_RULE = Sample("python")
CARRY_ON = (Shell("echo one"), Shell("echo two"))
"""Tool events, for hosts that can deliver at no other."""


def play(stage: Stage) -> Checks:
    stage.box.write(
        {
            ".claude/kload.json": {"inject": True},
            "app.py": "pass\n",
            **samples.agent("reviewer", *AGENT_FILES),
            **samples.skill("helper", *SKILL_FILES),
            **samples.rule(PYTHON_RULE, paths=["*.py"]),
        }
    )
    stage.install()
    run = stage.run(
        Spawn("reviewer", *CARRY_ON, Compact(), *CARRY_ON, thread="alone"),
        Read("app.py"),
        [Spawn("reviewer", Read("app.py"), thread=thread) for thread in ("left", "right")],
        Skill("helper"),
        *CARRY_ON,
        Compact(),
        *CARRY_ON,
    )

    def agent() -> None:
        arrives_at_once([run.first("alone")], *AGENT_FILES)
        leaked = any(sample.lines_in(run.turn(1)) for sample in AGENT_FILES)
        expect(not leaked, "the parent was sent the subagent's knowledge too")

    def parallel() -> None:
        for thread in ("left", "right"):
            arrives_at_once(run.turns(thread), *AGENT_FILES)
        for thread in ("left", "right"):
            arrives_at_once([run.turn(1, thread)], PYTHON_RULE)

    def agent_compaction() -> str | None:
        run.turn(5, "alone")
        if not any(request.kind == "compaction" and request.thread == "alone" for request in run.requests):
            raise FellShort("it did not compact a subagent whose context was full")
        return arrives(run.since_compaction("alone"), *AGENT_FILES)

    return {
        "agent": agent,
        "parallel": parallel,
        "skill": lambda: arrives_at_once([run.turn(index) for index in (4, 5, 6)], *SKILL_FILES),
        "agent-compaction": agent_compaction,
        "skill-compaction": lambda: arrives(run.since_compaction(), *SKILL_FILES),
    }
