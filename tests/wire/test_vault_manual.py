"""The examples in the manual of Agiterra's knowledge plugin, on the hosts that it names."""

import json
import re
from dataclasses import replace

import pytest

from kload.vault.automemory import MARKER
from kload.verify.script import Compact, Shell, Skill
from tests.vault import manual
from tests.vault.sample import STATE, STATE_FILE
from tests.wire.test_vault_skills import quoted, wired

pytestmark = manual.needs_manual


def test_init_in_a_new_project_and_boot_after_a_compaction_under_claude(stage):
    s = stage("claude")
    s.install()
    assert s.box.kload("vault", "init", "--user").exit_code == 0
    typed, folder = manual.first(r"^Then in any project: (\S+) to scaffold a (\S+) directory")

    run = s.run(quoted("init")[0], prompt=typed)

    assert "# Create a vault" in run.first().text
    assert [name for name in manual.skill_names() if name not in run.first().text] == []
    assert s.box.path(folder).is_dir() and not s.box.path(".claude/skills").exists()

    s.box.write({STATE_FILE: STATE})
    boot = manual.first(r"your agent runs /(\S+) and is back")
    run = s.run(Shell("echo one"), Compact(), Skill(boot), quoted("boot")[0], resume=True)

    assert "# Resume from the vault" in run.last().text and "CONTRACT OK" in run.last().text


@pytest.mark.parametrize("host", ["codex", "grok"])
def test_the_skills_load_as_they_are(stage, host):
    s = wired(stage, host)
    assert s.box.kload("vault", "init", "--user").exit_code == 0

    run = s.run(Skill("knowledge-init"), quoted("init")[0])

    names = [name.replace(":", "-") for name in manual.skill_names()]
    assert [name for name in names if name not in run.first().text] == []
    assert "# Create a vault" in run.last().text and s.box.path(STATE_FILE).exists()


def test_the_launch_example_gets_the_time_and_channel_enrichment_under_claude(stage):
    variable, rules = manual.first(r"^ +(\w+): JSON\.stringify\((\{[^;]*?\})\),")
    rules = re.sub(r",\s*\}", "}", re.sub(r"(\w+):", r'"\1":', rules))  # from JavaScript to JSON
    heading, sender, topic = manual.first(r"^(\[Channel Enrichment — from (\w+), topic=(\w+))")
    number, summary = manual.first(r"^ +\[kw [\d.]+\] journal:(\d+): (.*) …")
    note = manual.first(r"^ +\[vec [\d.]+\] (\S+):")
    row = f"INSERT INTO journal VALUES({number},'2026-01-02','decision','{summary}','Why.',NULL,NULL,NULL);"
    s = stage(
        "claude", {".knowledge/journal.sql": row, note: f"# Repositories\n\nWaiting on the {summary}.\n"}
    )
    s.install()
    launch_env = dict(manual.every(r'^ +(AGENT_\w+): "(.*)",'))
    s.box.env |= launch_env | {variable: rules}
    body = json.dumps({"payload": {"text": summary}})

    def message(user):
        return f'<channel source="wire" topic="{topic}" user="{user}">{body}</channel>'

    text = s.run(Shell("kload journal add learning Audited Done"), prompt=message(sender)).first().text

    assert heading in text and f"journal:{number}: {summary}" in text and f"{note}: " in text
    example = manual.first(r"e\.g\. (Current local time: .*?\))\)")
    shape = re.sub(r"[A-Z]{3}", "[A-Z]+", re.sub(r"\(\w+\)", r"\\([A-Z][a-z]+day\\)", example))
    assert re.search(re.sub(r"\d", r"\\d", shape), text)
    newest = json.loads(s.box.kload("journal", "list", "--json").stdout)["entries"][0]
    assert newest["author"] == launch_env["AGENT_NAME"]
    assert "Channel Enrichment" not in s.run(prompt=message("a-stranger")).first().text


def test_the_bridge_keeps_the_examples_budget_and_its_opt_out_under_claude(stage):
    config = manual.first(r"config\.json: (\{.*\}\})")
    budget = json.loads(config)["auto_memory"]
    s = stage("claude", {STATE_FILE: STATE, ".knowledge/config.json": config})
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(s.box.project))
    folder = manual.first(r"auto-memory at (\S+/)\.").replace("<slug>", slug)
    s.box.write({f"{folder}feedback_{n}.md": f"---\ndescription: Liking {n}\n---\n" for n in range(100)})
    s.box.write({f"{folder}MEMORY.md": f"{MARKER}\n"})
    index = s.box.path(f"{folder}MEMORY.md")
    s.install()

    shown = s.run(arguments=["--output-format", "stream-json", "--verbose"]).output
    assert "MEMORY.md is not refreshed from the vault until you run `kload trust`" in shown

    assert s.box.kload("trust").exit_code == 0
    variable, value = manual.first(r"^Opt out per-session: (\w+)=(\w+)")
    usual = s.launch
    s.launch = replace(usual, environment=lambda site: {**usual.environment(site), variable: value})
    s.run()
    assert index.read_text() == f"{MARKER}\n"

    s.launch = usual
    s.run()
    assert len(index.read_text().splitlines()) == budget["max_lines"]
    assert index.stat().st_size <= budget["max_bytes"]
    text = s.run().first().text
    assert "feed.py:88" in text and manual.first(r"overflow into (\S+)") in text
