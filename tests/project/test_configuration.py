"""Layers of configuration, discovery, and mutes."""

import pytest

from tests.claude_mock import Claude
from tests.samples import declare, definition


def first(world, **options):
    return world.json("why", "--agent", "rev", **options)["documents"][0]


def test_the_project_beats_the_user_and_the_environment_beats_both(world):
    declare(world, {"a.md": "ALPHA"}, inject=False)
    world.write("~/.claude/kload.json", {"inject": True})
    assert first(world)["status"] == "ok"
    assert first(world, env={"KLOAD_INJECT": "1"})["status"] == "sent"
    world.write(".claude/kload.json", {})
    assert first(world)["status"] == "sent"
    assert first(world, env={"KLOAD_INJECT": "0"})["status"] == "ok"


def test_the_variables_for_the_trigger_and_the_route(world):
    declare(world, {"a.md": "ALPHA"})
    assert Claude(world, "a", env={"KLOAD_TRIGGER": "explicit"}).spawn("rev").outputs == []
    assert "ALPHA" in Claude(world, "b", env={"KLOAD_INJECT_VIA": "prompt"}).spawn("rev").rewritten["prompt"]


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"inject": true}\r\n',
        '{\n // on\n "inject": true, /* "x" */\n}',
        '{"$schema": "//x", "Inject": "true"}',
        "{“inject”: true}",
        '{"inject": true}'.encode("utf-16"),
    ],
)
def test_configuration_as_people_save_it(world, text):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/kload.json", text)
    answer = world.json("why", "--agent", "rev")
    assert (answer["documents"][0]["status"], answer["problems"]) == ("sent", [])


def test_a_file_that_is_not_json_is_named_with_its_line(world):
    world.write(".claude/kload.json", '{\n"inject": true\n"color": "never"}')
    assert ".claude/kload.json:3: not valid JSON" in world.kload("why").stdout


def test_configured_roots_come_first_and_discovery_only_adds(world):
    declare(world, {"a.md": "local", "b.md": "local"}, knowledgeDirs=["{cwd}/team"])
    team = world.write("team/a.md", "team")
    sub = world.write("src/x", "").parent
    for cwd in (world.project, sub):
        documents = world.json("why", "--agent", "rev", cwd=cwd)["documents"]
        assert (documents[0]["path"], documents[1]["status"]) == (str(team), "sent")
    strict = world.json("why", "--agent", "rev", env={"KLOAD_AUTODISCOVER": "0"})["documents"]
    assert [d["status"] for d in strict] == ["sent", "missing"]
    other = world.write("~/other/a.md", "other")
    assert first(world, env={"KLOAD_KNOWLEDGE_DIRS": f"/nowhere:{other.parent}"})["path"] == str(other)


def test_roots_of_agents_and_skills_and_a_moved_claude_folder(world):
    world.write(".claude/kload.json", {"agentDirs": "ai/agents", "skillDirs": ["{claude}/more"]})
    world.write("ai/agents/rev.md", definition("rev", ["a.md"]))
    world.write("~/moved/skills/sk/SKILL.md", definition("sk", ["a.md"]))
    path = world.write("~/moved/knowledge/a.md", "ALPHA")
    env = {"CLAUDE_CONFIG_DIR": str(world.home / "moved")}
    assert first(world, env=env)["path"] == str(path)
    assert world.json("why", "--skill", "sk", env=env)["documents"][0]["path"] == str(path)


def test_the_depth_of_discovery_counts_the_folder_itself(world):
    sub = world.write("a/b/x", "").parent
    declare(world, {"a.md": "ALPHA"}, discoverDepth=3)
    assert first(world, cwd=sub)["status"] == "sent"
    declare(world, {"a.md": "ALPHA"}, discoverDepth=2)
    assert "no agent named rev" in world.kload("why", "--agent", "rev", cwd=sub, code=1).stderr


def test_a_project_without_git_is_found_from_a_subfolder(world):
    (world.project / ".git").rename(world.base / "git")
    declare(world, {"a.md": "ALPHA"})
    assert first(world, cwd=world.write("a/b/x", "").parent)["status"] == "sent"


def test_a_worktree_inside_the_repository_gets_its_own_copy_alone(world):
    declare(world, {"a.md": "MAIN", "b.md": None})
    world.git("add", "-A")
    world.git("commit", "-qm", "start")
    world.git("worktree", "add", "-q", ".claude/worktrees/w")
    world.write(".claude/worktrees/w/.claude/knowledge/a.md", "BRANCH")
    world.write(".claude/knowledge/b.md", "OUTER")
    context = Claude(world, cwd=world.project / ".claude/worktrees/w").spawn("rev").context
    assert (context.count("BRANCH"), context.count("MAIN"), context.count("OUTER")) == (1, 0, 0)


def test_off_and_on(world):
    declare(world, {"a.md": "ALPHA", "b.md": "BRAVO"})

    def arriving(**env):
        context = Claude(world, env=env).spawn("rev").context
        return [word for word in ("ALPHA", "BRAVO") if word in context]

    assert world.json("off", "a") == {"off": False, "muted": ["a"]}
    assert arriving() == ["BRAVO"]
    assert "muted" in world.kload("why", "--agent", "rev").stdout
    world.kload("off")
    assert arriving() == []
    world.kload("on")
    assert arriving() == ["BRAVO"]
    world.kload("on", "a.md")
    for name in ("declared", "rev"):
        world.kload("off", name)
        assert arriving() == []
        world.kload("on")
    assert (arriving(), arriving(KLOAD_OFF="1")) == (["ALPHA", "BRAVO"], [])
    assert "did you mean declared?" in world.kload("off", "declard").stderr
    assert "muted" not in world.git("status", "--porcelain", "-uall")
