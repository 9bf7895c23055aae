"""The rig itself, with no kload installed: every step of a script does its job on every host."""

import pytest

from kload.hosts import launching
from kload.verify.script import Compact, Read, Search, Shell, Skill, Spawn, Write
from tests.wire.hosts import HOSTS

AGENT = "---\nname: rev\ndescription: Reviews.\n---\nAGENT BODY\n"
SKILL = "---\nname: sk\ndescription: Helps.\n---\nSKILL BODY\n"
FILES = {
    "a.py": "needle = 1\n",
    **{f".{folder}/agents/rev.md": AGENT for folder in ("claude", "gemini", "opencode")},
    ".codex/agents/rev.toml": 'name = "rev"\ndescription = "d"\ndeveloper_instructions = "AGENT BODY"\n',
    **{f".{folder}/skills/sk/SKILL.md": SKILL for folder in ("agents", "claude")},
}


@pytest.mark.parametrize(("host", "variant"), [(h, v) for h in HOSTS for v in launching.load(h).variants])
def test_a_script_plays_on_the_real_host(stage, host, variant):
    s = stage(host, FILES, variant)

    run = s.run(
        [Spawn("rev", Read("a.py"), thread="one"), Spawn("rev", thread="two")],
        Skill("sk"),
        [Write("b.py"), Write("c.py")],
        Search("needle"),
        Compact(),
        Shell("echo af''ter"),
    )

    assert run.exit_code == 0, run.output
    assert [len(run.turns(thread)) for thread in ("main", "one", "two")] == [7, 2, 1]
    assert "AGENT BODY" in run.first("two").text
    assert "needle = 1" in run.last("one").text
    assert "SKILL BODY" not in run.turn(1).text
    assert "SKILL BODY" in run.turn(2).text
    assert s.box.path("b.py").exists() and s.box.path("c.py").exists()
    assert "a.py" in run.turn(4).text
    assert run.after_compaction() is run.turn(5)
    assert run.last().text.count("after") > run.turn(5).text.count("after")
    assert "summarised here" in s.run(resume=True).first().text
