"""kload as a Claude Code plugin, and other plugins' agents and skills."""

from pathlib import Path

import pytest

from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.scenarios import AGENT_FILES, SKILL_FILES, fault
from kload.verify.script import Read, Skill, SpawnAgent

CHECKOUT = Path(__file__).parents[2]
CORE = Sample("core", 15_000)
PROJECT = {
    ".claude/kload.json": {"inject": True},
    "app.py": "pass\n",
    **samples.agent("rev", *AGENT_FILES),
    **samples.skill("sk", *SKILL_FILES),
    **samples.rule(CORE, always=True),
}


def install_plugin(s, marketplace, name):
    for arguments in (("marketplace", "add", str(marketplace)), ("install", name)):
        result = s.command("plugin", *arguments)
        assert result.exit_code == 0, result


@pytest.mark.parametrize("ways", ["plugin", "user project", "plugin user project"])
def test_however_many_ways_kload_is_installed_the_text_arrives_once(stage, ways):
    s = stage("claude", PROJECT)
    if "plugin" in ways:
        cloned = s.box.command(["git", "clone", "--quiet", str(CHECKOUT), str(s.box.root / "clone")])
        assert cloned.exit_code == 0, cloned
        install_plugin(s, s.box.root / "clone", "kload")
    if "user" in ways:
        s.install()
        s.install("--project")

    run = s.run(SpawnAgent("rev", Read("app.py")), Skill("sk"), Read("app.py"))

    assert fault(run.first(), [CORE]) is None
    assert fault(run.first("rev"), AGENT_FILES) is None
    assert fault(run.last("rev"), AGENT_FILES) is None
    assert fault(run.turn(2), SKILL_FILES) is None
    assert fault(run.last(), [CORE, *SKILL_FILES]) is None


@pytest.mark.parametrize("installed", [True, False], ids=["marketplace", "plugin-dir"])
def test_a_plugins_agents_and_skills_get_their_knowledge(stage, installed):
    own, projects = Sample("own", 12_000), Sample("projects")
    definition = {"description": "d", "knowledge_files": [own.file, projects.file]}
    s = stage(
        "claude",
        {
            ".claude/kload.json": {"inject": True},
            **samples.knowledge(projects),
            "~/shop/.claude-plugin/marketplace.json": {
                "name": "shop",
                "owner": {"name": "shop"},
                "plugins": [{"name": "pack", "source": "./pack"}],
            },
            "~/shop/pack/.claude-plugin/plugin.json": {"name": "pack", "version": "1.0.0"},
            "~/shop/pack/agents/rev.md": markdown("Review.\n", name="rev", **definition),
            "~/shop/pack/skills/sk/SKILL.md": markdown("Help.\n", name="sk", **definition),
            "~/shop/pack/knowledge/own.md": own.text,
        },
    )
    s.install()
    arguments = [] if installed else ["--plugin-dir", str(s.box.path("~/shop/pack"))]
    if installed:
        install_plugin(s, s.box.path("~/shop"), "pack@shop")

    run = s.run(SpawnAgent("pack:rev"), Skill("pack:sk"), arguments=arguments)
    typed = s.run(skill="pack:sk", arguments=arguments)

    for request in (run.first("pack:rev"), run.turn(2), typed.first()):
        assert fault(request, [own, projects]) is None
