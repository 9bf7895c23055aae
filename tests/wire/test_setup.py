"""The plugins from this clone, and doctor's four facts, against the real hosts."""

import json
import re
from pathlib import Path

import pytest

from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.script import Skill, SpawnAgent

CLONE = str(Path(__file__).parents[2])
RULE = {".claude/knowledge/core.md": "---\nalways: true\n---\nThe codeword is PELICAN-41.\n"}


def health(stage):
    report = json.loads(stage.box.kload("doctor", "--json").stdout)
    return next(row for row in report["hosts"] if row["host"] == stage.host)


@pytest.mark.parametrize(("host", "verb"), [("claude", "install"), ("codex", "add")])
def test_the_plugin_delivers_and_two_more_installs_do_not_double_it(stage, host, verb):
    s = stage(host, RULE)
    for arguments in (("marketplace", "add", CLONE), (verb, "kload@kload")):
        result = s.command("plugin", *arguments)
        assert result.exit_code == 0, result.stdout + result.stderr
    assert s.run().first().text.count("PELICAN-41") == 1
    row = health(s)
    assert row["scopes"] == ["plugin"] and row["trusted"] is not False and row["last_fired"]
    assert not list(s.box.home.glob(".*/plugins/cache/**/pyproject.toml"))

    s.install()
    s.install("--project")
    assert s.run().first().text.count("PELICAN-41") == 1


def test_doctor_knows_when_codex_skips_the_hooks(stage):
    s = stage("codex", RULE)
    s.install()
    assert "PELICAN-41" not in s.run(trusted=False).first().text
    row = health(s)
    assert (row["installed"], row["configured"], row["trusted"], row["last_fired"]) == (
        True,
        True,
        False,
        None,
    )

    assert "PELICAN-41" in s.run().first().text
    s.install("--mcp")  # a later install costs no approval
    assert "PELICAN-41" in s.run(trusted=False).first().text
    assert health(s)["trusted"]


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_teammates_host_uses_the_agents_and_skills_that_git_ignores(stage, host):
    for_agent, for_skill = Sample("first"), Sample("manual")
    s = stage(host, samples.agent("reviewer", for_agent) | samples.skill("helper", for_skill))
    assert s.box.kload("init", "--yes", "--hosts", "claude").exit_code == 0
    s.install()
    assert len(list(s.box.project.glob(".*/*/.gitignore"))) == 2

    run = s.run(SpawnAgent("reviewer", thread="child"), Skill("helper"))

    assert re.search(r"- helper: |<name>helper</name>", run.first().text), "the host does not list the skill"
    assert for_agent.fault_in(run.first("child")) is None and for_skill.fault_in(run.last()) is None
