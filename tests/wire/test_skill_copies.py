"""The real hosts list a copied skill, although git ignores it and a text file stands where its link would."""

import pytest

SKILL = "---\nname: zship\ndescription: Ships.\n---\nShip it.\n"


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_the_host_lists_the_copy(stage, host):
    s = stage(
        host, {".claude/skills/zship/SKILL.md": SKILL, ".agents/skills/zship": "../../.claude/skills/./zship"}
    )
    assert s.box.kload("install", host).exit_code == 0

    request = str(s.run().first().body)

    assert "zship/SKILL.md" in request and f".{host}/skills" in request
    assert s.box.path(f".{host}/skills/zship/SKILL.md").read_text() == SKILL
