"""A skill that the user names, and the managed block's locators."""

import re

from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.scenarios import Checks, arrives_at_once, expect
from kload.verify.scenarios.declared import CARRY_ON, SKILL_FILES
from kload.verify.script import Read
from kload.verify.stage import Stage

ROWS = ("explicit-skill", "directed-core")

_CORE = Sample("core")


def play(stage: Stage) -> Checks:
    box = stage.box
    box.write({".claude/kload.json": {"inject": True}, **samples.skill("helper", *SKILL_FILES)})
    stage.install()
    typed = stage.run(*CARRY_ON, skill="helper")

    def directed_core() -> str:
        instructions = stage.launch.instruction_file
        [core] = rule = samples.rule(_CORE, always=True)
        box.write({**rule, instructions: "# Notes\n"})
        made = box.kload("init", "--block", "--yes")
        expect(made.exit_code == 0, f"`kload init --block` failed: {made.stderr.strip()}")
        box.env["KLOAD_OFF"] = "1"  # the block is for places where no hook runs
        run = stage.run(Read(core))
        block = box.path(instructions).read_text(encoding="utf-8")
        locators = [path for path in re.findall(r"`([^`\s]+)`", block) if core.startswith(path)]
        expect(locators, f"the block in {instructions} has no locator for {core}")
        expect(f"`{locators[0]}`" in run.first().text, f"the host did not load the block in {instructions}")
        expect(not _CORE.lines_in(run.first()), "the text was there before the read")
        expect(_CORE.lines_in(run.turn(1)) == _CORE.text.count("\n"), "the read did not return the text")
        return "scripted read"

    return {
        "explicit-skill": lambda: arrives_at_once(typed.turns(), *SKILL_FILES),
        "directed-core": directed_core,
    }
