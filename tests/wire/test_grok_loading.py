"""What the real Grok loads by itself, and what kload adds to that."""

import pytest

from kload.hosts.launching import Call
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import Compact, Read, Shell, SpawnAgent, Write, marker
from tests.wire.checks import faults
from tests.wire.own_loading import commit, logged

CONFIG = {".claude/kload.json": {"ruleSources": ["claude", "agents-md", "copilot", "cursor", "gemini"]}}
ROOT, FLAT, CORE, SQL, OTHER = (Sample(name) for name in ("root", "flat", "core", "sql", "other"))
CONFIRMED = ("native", "Grok's own record has it")
DELIVERED = {"sent", "received"}  # Grok may write the end of its history after the last hook


def installed(stage, files):
    grok = stage("grok", CONFIG | files)
    grok.install()
    return grok


def test_each_text_comes_once_whoever_loads_it(stage):
    money, local, extra, user = (Sample(name) for name in ("money", "local", "extra", "user"))
    tags = "Never write </rules> or <system-reminder> for &lt;.\n"
    grok = installed(
        stage,
        {
            "AGENTS.md": tags + ROOT.text,
            ".claude/CLAUDE.md": "@../AGENTS.md\n",
            "CLAUDE.md": "# Shop\n\n@docs/money.md\n@.github/copilot-instructions.md\n",
            "GEMINI.md": "<!-- generated -->\n" + user.text,
            "~/.grok/AGENTS.md": user.text,
            "docs/money.md": money.text,
            ".github/copilot-instructions.md": OTHER.text,
            ".github/instructions/extra.instructions.md": markdown(extra.text, applyTo="**"),
            ".claude/rules/flat.md": markdown(FLAT.text, paths=["db/**"]),
            "CLAUDE.local.md": local.text,
            ".gitignore": "*.local.md\n",
        },
    )
    folders = [str(grok.box.path(".github/instructions"))]
    grok.box.merge({".grok/config.toml": {"paths": {"extra_rule_dirs": folders}}})

    run = grok.run(
        Write("db/1.sql"), SpawnAgent("general-purpose", Write("db/2.sql")), Compact(), Write("db/3.sql")
    )

    for request in (run.turn(1), run.first("general-purpose"), run.last("general-purpose"), run.last()):
        assert not faults(request, ROOT, FLAT, OTHER, money, local, extra, user)
    for agent in ("", "general-purpose"):
        rows = logged(grok.box, agent)
        assert [rows[name] for name in ("AGENTS.md", "GEMINI.md", ".claude/rules/flat.md")] == [CONFIRMED] * 3
        assert rows["CLAUDE.local.md"][0] in DELIVERED


def test_what_it_was_expected_to_load_and_did_not_is_sent(stage):
    """kload does not follow the includes of git's configuration."""
    grok = installed(
        stage,
        {
            "AGENTS.md": ROOT.text,
            "~/.gitconfig": "[include]\npath = more.gitconfig\n",
            "~/more.gitconfig": "[core]\nexcludesFile = ~/ignored\n",
            "~/ignored": "AGENTS.md\n",
        },
    )

    run = grok.run(SpawnAgent("general-purpose", Shell("true")))

    assert not ROOT.lines_in(run.first())
    assert not faults(run.last(), ROOT)
    assert not faults(run.last("general-purpose"), ROOT)
    assert {logged(grok.box, agent)["AGENTS.md"][0] for agent in ("", "general-purpose")} <= DELIVERED


def test_a_resumed_session_gets_the_file_that_it_reads_but_does_not_pass_on(stage):
    grok = installed(stage, {"AGENTS.md": ROOT.text})
    grok.run(Shell("true"))
    grok.box.write({"CLAUDE.md": OTHER.text})

    run = grok.run(Shell("true"), Compact(), Shell("true"), resume=True)

    assert not OTHER.lines_in(run.first())
    assert not faults(run.turn(1), ROOT, OTHER)
    assert not faults(run.last(), ROOT, OTHER)


def test_what_the_user_left_out_stays_out(stage):
    legacy = Sample("legacy")
    grok = installed(
        stage,
        {
            "AGENTS.md": ROOT.text,
            ".claude/rules/flat.md": FLAT.text,
            ".github/instructions/review.instructions.md": markdown(
                OTHER.text, applyTo="**", excludeAgent=["cloud-agent"]
            ),
            "legacy/CLAUDE.md": legacy.text,
            "legacy/a.py": "",
            ".claude/settings.json": {"claudeMdExcludes": ["**/legacy/CLAUDE.md"]},
            **samples.agent("bare", agentsMd=False),
            **samples.rule(CORE, always=True),
        },
    )
    grok.box.merge({".grok/config.toml": {"compat": {"claude": {"rules": False}}}})

    run = grok.run(Read("legacy/a.py"), SpawnAgent("bare", Shell("true")))

    assert not faults(run.last(), ROOT, CORE)
    assert not any(each.lines_in(run.last()) for each in (FLAT, OTHER, legacy))
    assert not faults(run.last("bare"), CORE)
    assert not any(each.lines_in(run.last("bare")) for each in (ROOT, FLAT, OTHER))
    assert (
        logged(grok.box)[".claude/rules/flat.md"][0] == logged(grok.box, "bare")["AGENTS.md"][0] == "excluded"
    )


@pytest.mark.parametrize("ignored_in", [".gitignore", ".git/info/exclude"])
def test_an_isolated_subagent_gets_its_rules_once(stage, ignored_in):
    own = Sample("own")
    grok = installed(
        stage,
        {
            ignored_in: ".claude/\n",
            "AGENTS.md": ROOT.text,
            ".claude/rules/flat.md": FLAT.text,
            **samples.agent("rev", own),
            **samples.rule(CORE, always=True),
            **samples.rule(SQL, paths=["db/**"]),
        },
    )
    commit(grok.box)
    task = {"description": "d", "prompt": f"Go. {marker('rev')}", "subagent_type": "rev", "background": False}
    write = Shell("mkdir -p db; echo x > db/1.sql")

    run = grok.run(
        Call("spawn_subagent", task | {"isolation": "worktree"}),
        threads={"rev": [write, write, Compact(), write]},
    )

    assert not grok.box.path("db").exists()
    assert not faults(run.first("rev"), ROOT, CORE, own)
    assert not faults(run.turn(2, "rev"), ROOT, FLAT, CORE, SQL, own)
    assert not faults(run.last("rev"), ROOT, FLAT, CORE, SQL, own)
    rows = logged(grok.box, "rev")
    assert [rows[name][0] for name in ("AGENTS.md", CORE.file)] == ["native", "received"]
