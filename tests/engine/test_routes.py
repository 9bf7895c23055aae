"""Every way in which an agent or skill starts under Claude Code brings its knowledge, whole and once."""

import json

import pytest

from tests.claude_mock import Claude
from tests.samples import declare, definition, prose

BIG = {
    "a.md": prose("ALPHA", 34_000),
    "b.md": prose("BRAVO", 34_000, "🦩 emoji count double 🦩"),
    "c.md": prose("CHARLIE", 34_000, "移行は必ず先に実行する"),
}


def test_a_subagent_gets_the_preamble_the_files_and_the_failures(world):
    declare(world, {"a.md": "  indented\n\nALPHA\n\n", "gone.md": None})
    heard = Claude(world).spawn("rev")
    assert heard.context.startswith("# Knowledge loaded for `rev`\n")
    assert "`KNOWLEDGE: a.md`" in heard.context
    assert "Attached: a.md (4 lines)" in heard.context
    assert "## Knowledge: a.md\n\n  indented\n\nALPHA\n\n" in heard.context
    assert "## kload: NOT delivered\n\n- gone.md — not found in " in heard.context
    assert heard.rewritten is None
    assert heard.report.count("1/2 loaded") == 1


def test_the_agent_is_told_even_when_no_file_loads(world):
    declare(world, {"gone.md": None})
    assert "- gone.md — not found" in Claude(world).spawn("rev").context


def test_each_subagent_gets_100_kb_once_and_again_after_compaction(world):
    declare(world, BIG)
    claude = Claude(world)
    claude.start()
    child = {"agent_id": "one", "agent_type": "rev"}
    for heard in (claude.spawn("rev", "one"), claude.spawn("rev", "two"), claude.start("compact", **child)):
        assert [heard.context.count(text) for text in BIG.values()] == [1, 1, 1]
        assert heard.rewritten is None
    assert claude.tool("Bash", {"command": "true"}, **child).outputs == []
    assert claude.fire("SubagentStart", **child).outputs == []
    assert claude.start("compact").outputs == []


def test_two_equal_compactions_are_both_served_and_a_resume_doubles_nothing(world):
    declare(world, {"a.md": prose("ALPHA", 15_000)})
    claude = Claude(world)
    counts = [
        claude.start(s, agent_type="rev").context.count("ALPHA") for s in ("startup", "compact", "compact")
    ]
    assert counts == [1, 1, 1]
    assert claude.start("resume", agent_type="rev").outputs == []


def test_a_main_thread_agent_first_named_by_a_prompt(world):
    declare(world, {"a.md": "ALPHA"})
    claude = Claude(world)
    claude.start("resume")
    assert "ALPHA" in claude.prompt("hi", agent_type="rev").context
    assert claude.prompt("again", agent_type="rev").outputs == []


@pytest.mark.parametrize("route", ["typed", "chosen"])
def test_a_skill_gets_50_kb_and_it_returns_after_compaction(world, route):
    text = prose("ALPHA", 50_000)
    declare(world, {"a.md": text}, "skill", "sk")
    claude = Claude(world)
    claude.start()
    if route == "typed":
        heard = claude.prompt("/sk go") + claude.fire(
            "UserPromptExpansion", command_name="sk", prompt="/sk go"
        )
    else:
        heard = claude.tool("Skill", {"skill": "sk"})
    assert heard.context.count(text) == 1
    assert heard.report.count("1/1 loaded") == 1
    assert claude.tool("Skill", {"skill": "sk"}).context == ""
    assert claude.start("compact").context.count(text) == 1


def test_a_forked_skill_feeds_the_fork_and_not_the_caller(world):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/skills/sk/SKILL.md", definition("sk", ["a.md"], context="fork"))
    claude = Claude(world)
    for agent_id in ("one", "two"):
        assert claude.before("Skill", {"skill": "sk"}).context == ""
        assert (
            "ALPHA" in claude.fire("SubagentStart", agent_id=agent_id, agent_type="general-purpose").context
        )
    assert claude.spawn("general-purpose").outputs == []


def test_an_agent_brings_the_knowledge_of_the_skills_that_it_preloads(world):
    declare(world, {"a.md": "ALPHA"}, "skill", "sk")
    world.write(".claude/agents/rev.md", definition("rev", ["a.md"], skills="[sk]"))
    world.write(".claude/agents/lean.md", definition("lean", skills="sk"))
    assert Claude(world).spawn("rev").context.count("ALPHA") == 1
    assert Claude(world).spawn("lean").context.count("ALPHA") == 1


def test_a_plugins_agents_and_skills_prefer_the_plugins_knowledge(world):
    declare(world, {"a.md": "PROJECT"})
    root = world.write("~/.claude/plugins/cache/m/p/1/agents/x.md", definition("rev", ["a.md"])).parents[1]
    world.write(root / "skills/sk/SKILL.md", definition("sk", ["${CLAUDE_PLUGIN_ROOT}/docs/b.md"]))
    world.write(root / "knowledge/a.md", "ALPHA")
    world.write(root / "docs/b.md", "BRAVO")
    world.write(
        "~/.claude/plugins/installed_plugins.json", {"plugins": {"p@m": [{"installPath": str(root)}]}}
    )
    assert "ALPHA" in Claude(world).spawn("p:rev").context
    assert "BRAVO" in Claude(world).tool("Skill", {"skill": "p:sk"}).context


def test_a_command_file_is_a_skill(world):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/commands/db/migrate.md", "---\nknowledge_files: a.md\n---\nMigrate.")
    assert "ALPHA" in Claude(world).fire("UserPromptExpansion", command_name="db:migrate").context


def test_an_edited_file_comes_again_and_a_late_one_arrives(world):
    declare(world, {"a.md": "ALPHA", "b.md": None})
    claude = Claude(world)
    claude.start(agent_type="rev")
    world.write(".claude/knowledge/a.md", "ALPHO")
    world.write(".claude/knowledge/b.md", "BRAVO")
    context = claude.prompt("hi", agent_type="rev").context
    assert "ALPHO" in context and "replaces the version" in context and "BRAVO" in context


def test_what_the_parts_cannot_hold_goes_in_the_task(world):
    text = prose("ALPHA", 150_000)
    declare(world, {"a.md": text})
    heard = Claude(world).spawn("rev", task="Review.")
    assert heard.rewritten["prompt"].endswith(text + "\n---\n\nReview.")
    assert heard.rewritten["description"] == "d"
    assert "ALPHA" not in heard.context
    assert "permissionDecision" not in json.dumps(heard.outputs)


def test_past_what_the_channels_hold_a_file_is_named_and_never_ticked(world):
    declare(world, {"big.md": prose("ALPHA", 150_000), "small.md": "BRAVO"}, "skill", "sk")
    claude = Claude(world)
    heard = claude.tool("Skill", {"skill": "sk"})
    assert "BRAVO" in heard.context and "alpha 0" not in heard.context
    assert (
        "- big.md — no room" in heard.context
        and str(world.project / ".claude/knowledge/big.md") in heard.context
    )
    assert "✗  big.md    held" in heard.report and "1/2 loaded" in heard.report
    assert claude.prompt("next").outputs == []


def test_inject_via_context_never_rewrites(world):
    declare(world, {"a.md": prose("ALPHA", 150_000)}, injectVia="context")
    heard = Claude(world).spawn("rev")
    assert heard.rewritten is None and "- a.md — no room" in heard.context


def test_two_installs_deliver_once(world):
    text = prose("ALPHA", 25_000)
    declare(world, {"a.md": text})
    claude = Claude(world, scopes=("user", "plugin"))
    heard = claude.spawn("rev", "one")
    assert heard.context.count(text) == heard.report.count("1/1 loaded") == 1
    assert claude.start("compact", agent_id="one", agent_type="rev").context.count(text) == 1


def test_a_small_spawn_does_not_silence_the_spares_of_a_parallel_large_one(world):
    declare(world, {"a.md": "ALPHA"}, name="small")
    declare(world, {"b.md": prose("BRAVO", 30_000)}, name="large")
    claude = Claude(world)
    for name in ("small", "large", "small"):
        claude.before("Agent", {"prompt": "p", "subagent_type": name})
    assert "BRAVO" in claude.fire("SubagentStart", agent_id="a", agent_type="large").context


def test_an_agent_that_declares_nothing_meets_silence(world):
    declare(world, {})
    claude = Claude(world)
    heard = (
        claude.start()
        + claude.prompt("@agent-rev look in /tmp")
        + claude.spawn("rev")
        + claude.spawn("Explore")
    )
    assert heard.outputs == []
    assert world.git("status", "--porcelain", "-uall").count("\n") == 2


def test_a_held_file_waits_for_an_event_that_can_carry_all_of_it(world):
    texts = {f"{word}.md": prose(word, 50_000) for word in ("ALPHA", "BRAVO", "CHARLIE")}
    declare(world, texts, "skill", "sk")
    claude = Claude(world)
    first = claude.tool("Skill", {"skill": "sk"})
    assert "charlie 0" not in first.context and "✓  CHARLIE.md" not in first.report
    assert claude.tool("Bash", {"command": "true"}).context.count(texts["CHARLIE.md"]) == 1


def test_the_project_stays_when_the_model_changes_into_another_repository(world):
    declare(world, {"a.md": "ALPHA"})
    world.git("init", "-q", "vendor/lib")
    claude = Claude(world, cwd=world.project / "vendor/lib", env={"CLAUDE_PROJECT_DIR": str(world.project)})
    assert "ALPHA" in claude.spawn("rev").context


def test_an_uncommitted_agent_gets_its_knowledge_in_a_worktree_of_its_own(world):
    world.git("commit", "-qm", "start", "--allow-empty")
    world.git("worktree", "add", "-q", ".claude/worktrees/w")
    declare(world, {"a.md": "ALPHA"})
    world.write("~/.claude/kload.json", {"inject": True})
    env = {"CLAUDE_PROJECT_DIR": str(world.project)}
    Claude(world, env=env).before("Agent", {"subagent_type": "rev", "prompt": "p", "isolation": "worktree"})
    inside = Claude(world, cwd=world.project / ".claude/worktrees/w", env=env)
    assert "ALPHA" in inside.fire("SubagentStart", agent_id="a", agent_type="rev").context
    assert "ALPHA" in inside.start("compact", agent_id="a", agent_type="rev").context


def test_the_users_skill_hides_the_projects_as_it_does_in_the_host(world):
    declare(world, {"a.md": "ALPHA"}, "skill", "sk")
    world.write("~/.claude/skills/sk/SKILL.md", definition("sk", ["b.md"]))
    world.write("~/.claude/knowledge/b.md", "BRAVO")
    context = Claude(world).before("Skill", {"skill": "sk"}).context
    assert "BRAVO" in context and "ALPHA" not in context


def test_skills_of_one_name_in_two_packages_each_keep_their_own_knowledge(world):
    declare(world, {})
    for package, word in (("apps/web", "ALPHA"), ("apps/api", "BRAVO")):
        world.write(f"{package}/.claude/skills/ship/SKILL.md", definition("ship", ["steps.md"]))
        world.write(f"{package}/.claude/knowledge/steps.md", word)
    claude = Claude(world)
    assert "ALPHA" in claude.before("Skill", {"skill": "apps/web:ship"}).context
    assert "BRAVO" in claude.before("Skill", {"skill": "ship"}).context
    restored = claude.start("compact").context
    assert "ALPHA" in restored and "BRAVO" in restored


def test_a_forked_skill_that_never_ran_leaves_nothing_for_the_next_turn(world):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/skills/sk/SKILL.md", definition("sk", ["a.md"], context="fork"))
    claude = Claude(world)
    claude.before("Skill", {"skill": "sk"})
    claude.prompt("never mind")
    assert claude.spawn("general-purpose").outputs == []


def test_a_compaction_while_kload_is_off_is_still_a_loss(world):
    declare(world, {"a.md": "ALPHA"}, "skill", "sk")
    claude = Claude(world)
    claude.before("Skill", {"skill": "sk"})
    assert Claude(world, env={"KLOAD_OFF": "1"}).start("compact").outputs == []
    assert "ALPHA" in claude.prompt("back on").context


def test_turning_delivery_on_and_changing_a_declaration_take_effect_in_the_session(world):
    declare(world, {"a.md": "ALPHA"}, inject=False)
    claude = Claude(world)
    claude.start(agent_type="rev")
    declare(world, {"b.md": "BRAVO"})
    assert "ALPHA" in claude.prompt("hi", agent_type="rev").context
    restored = claude.start("compact", agent_type="rev").context
    assert "BRAVO" in restored and "ALPHA" not in restored
