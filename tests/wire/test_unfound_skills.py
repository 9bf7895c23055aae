"""A skill that a host loads from a place where kload does not look. Claude Code's are with its plugins."""

import json
import re

import pytest

from kload import registry
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.scenarios import fault
from kload.verify.script import Skill

KNOWN = Sample("known")
LOST = markdown("LOST-BODY\n", name="lost", description="d", knowledge_files=[KNOWN.file])
PROJECT = {
    ".claude/kload.json": {"autoDiscover": False, "skillDirs": []},
    ".agents/skills/lost/SKILL.md": LOST,
    **samples.knowledge(KNOWN),
}


def failures(s):
    contexts = json.loads(s.box.kload("log", "--json").stdout)["contexts"]
    documents = [document for context in contexts for document in context["documents"]]
    return [each["name"] for each in documents if each["status"] == "missing"]


@pytest.mark.parametrize("host", ["copilot", "gemini"])
def test_it_is_logged_and_the_hosts_own_are_not(stage, host):
    s = stage(host, PROJECT)
    s.install()
    own = registry.load(host).PROFILE.own_skills

    run = s.run(*map(Skill, own), Skill("lost"), prompt="/tmp is full.")

    assert set(re.findall("<name>(.*?)</name>", run.first().text)) >= {*own, "lost"}
    assert "LOST-BODY" in run.last().text
    assert failures(s) == ["skill lost"]


def test_opencode_logs_one_that_is_typed_and_finds_its_commands(stage):
    command = markdown("Ship.\n", description="d", knowledge_files=[KNOWN.file])
    s = stage("opencode", PROJECT | {".opencode/commands/ship.md": command})
    s.install()

    assert "LOST-BODY" in s.run(Skill("customize-opencode"), skill="lost").first().text
    assert fault(s.run(skill="ship").first(), [KNOWN]) is None
    assert s.run(skill="init").turns()
    assert failures(s) == ["skill lost"]


@pytest.mark.parametrize("host", ["codex", "grok"])
def test_one_that_the_model_reads_is_known_by_its_path(stage, host):
    s = stage(host, PROJECT)
    s.install()

    assert fault(s.run(Skill("lost")).last(), [KNOWN]) is None
    assert failures(s) == []


def test_codex_says_where_a_typed_skill_of_a_plugin_lies(stage):
    source = {"source": "local", "path": "./pack"}
    shop = {
        "~/shop/.agents/plugins/marketplace.json": {
            "name": "shop",
            "plugins": [{"name": "pack", "source": source}],
        },
        "~/shop/pack/.codex-plugin/plugin.json": {"name": "pack", "version": "1.0.0"},
        "~/shop/pack/skills/lost/SKILL.md": LOST,
    }
    s = stage("codex", shop | samples.knowledge(KNOWN))
    s.install()
    for arguments in (("marketplace", "add", str(s.box.path("~/shop"))), ("add", "pack@shop")):
        assert s.command("plugin", *arguments).exit_code == 0

    first = s.run(skill="pack:lost", prompt="Use $imagegen on $file.").first()

    assert "LOST-BODY" in first.text and fault(first, [KNOWN]) is None
    assert failures(s) == []
