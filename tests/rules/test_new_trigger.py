"""The trigger that ARCHITECTURE.md adds as its example works everywhere, with no other change."""

import json
import re
import shutil
from pathlib import Path

import kload
from tests.rule_session import Session, words


def test_the_example_of_the_page(world):
    page = (Path(__file__).parents[2] / "ARCHITECTURE.md").read_text("utf-8")
    example = re.search(r"```python\n(class Skill.*?)```", page, re.S)[1]
    package = shutil.copytree(Path(kload.__file__).parent, world.base / "copy/kload")
    triggers = package / "rules/triggers.py"
    source = triggers.read_text("utf-8").replace(
        "from kload.model import ", "from kload.model import SkillLoad, ", 1
    )
    triggers.write_text(re.sub(r"\nKINDS(.*?= \()", rf"\n{example}\nKINDS\1Skill, ", source), "utf-8")
    env = world.env["PYTHONPATH"] = str(package.parent)
    world.write(".claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: D\n---\nDeploy.\n")
    world.kload("new", "ship", "--skill", "deploy", "--text", "<SHIP>")

    session = Session(world, env={"PYTHONPATH": env})
    assert words(session.start()) == words(session.before("Skill", {"skill": "other"})) == []
    assert words(session.before("Skill", {"skill": "deploy"})) == words(session.start("compact")) == ["SHIP"]
    assert "it waits for the skill deploy" in world.kload("why").stdout
    assert (
        world.json("why", "--skill", "deploy", "--expect", "ship.md")["documents"][0]["reason"]
        == "skill deploy"
    )
    assert world.json("check")["findings"] == []
    world.kload("report", "-o", "report.html")
    assert json.dumps("skill deploy") in (world.project / "report.html").read_text("utf-8")
