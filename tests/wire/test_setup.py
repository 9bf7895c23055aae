"""The plugins from this clone, and doctor's four facts, against the real hosts."""

import json
from pathlib import Path

import pytest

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
