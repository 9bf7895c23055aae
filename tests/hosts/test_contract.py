"""What every host's adapter promises, through the real `kload-hook`."""

import json
import os
import re
import shutil

import pytest

from kload import registry
from kload.hosts.wiring import wiring_of
from kload.model import Reply
from tests.hosts.players import MOMENTS, Player

EVERY_MOMENT = ("start", "prompt", "write", "skill", "spawn", "compact")
ODD_VALUES = (None, 7, "", "\0", "../..", [], [None], {}, {"path": 1, "command": [], "prompt": None})


@pytest.fixture(params=registry.NAMES)
def player(request, world):
    return Player(world, request.param)


def lines(name, count):
    return [f"{name} line {number:04} é ✓ {'x' * 70}" for number in range(count)]


def declare(world, path, name, *files):
    world.write(".claude/kload.json", {"inject": True})
    world.write(
        path, f"---\nname: {name}\ndescription: d\nknowledge_files: [{', '.join(files)}]\n---\nBody.\n"
    )


def rule(world, name, when):
    world.write(f".claude/knowledge/{name}.md", f"---\n{when}\n---\nRULE-{name}\n")


def test_every_host_has_a_player():
    assert set(MOMENTS) == set(registry.NAMES)


def test_nothing_applies_so_nothing_is_said_or_written(player, world):
    player.play(*EVERY_MOMENT)

    assert set(player.outputs) == {""}
    assert os.listdir(world.project) == [".git"]


@pytest.mark.parametrize(
    ("moment", "path", "name", "count"),
    [("spawn", ".claude/agents/rev.md", "rev", 1_000), ("skill", ".claude/skills/sk/SKILL.md", "sk", 500)],
)
def test_declared_knowledge_comes_whole_and_once_and_a_missing_file_is_named(
    player, world, moment, path, name, count
):
    if not player.has(moment):
        pytest.skip("the host has no channel for it")
    count = min(count, player.capacity // 100 - 10)
    declare(world, path, name, "big.md", "gone.md")
    world.write(".claude/knowledge/big.md", "\n".join(lines("big", count)))

    assert "big line" not in player.play("start", "prompt")
    told = player.play(moment)

    assert [line for line in told.splitlines() if line.startswith("big line")] == lines("big", count)
    assert "gone.md" in told
    assert '"allow"' not in "".join(player.outputs)


def test_each_rule_comes_at_its_moment_once_and_again_after_a_loss(player, world):
    rule(world, "core", "always: true")
    rule(world, "sql", "paths: ['db/**']")
    rule(world, "billing", "keywords: [invoice]")

    def rules(*moments, **details):
        return sorted(word for word in player.play(*moments, **details).split() if word.startswith("RULE-"))

    assert rules("start", "prompt") == ["RULE-core"]
    assert rules("prompt", words="Add the invoice table.") == ["RULE-billing"]
    assert rules("write", path="app.py") == []
    assert rules("write") == ["RULE-sql"]
    assert rules("prompt", "write", words="And one more invoice.") == []
    has_quiet_line = player.host not in ("vscode", "cursor")
    shown = re.findall(r'"(kload: sql[^"]*)"', "".join(player.outputs))
    assert shown == (["kload: sql.md (db/001.sql)"] if has_quiet_line else [])
    assert rules("compact", "prompt", "write", words="The invoice.") == [
        "RULE-billing",
        "RULE-core",
        "RULE-sql",
    ]


def test_a_guarded_write_is_turned_back_with_its_rule_and_its_retry_is_not(player, world):
    if not player.denies:
        pytest.skip("the host has no channel for it")
    world.write(".claude/kload.json", {"guardWrites": True})
    rule(world, "sql", "paths: ['db/**']")
    player.play("start", "prompt")
    before = player.hooks("write")[0]

    first = player.run(before.payload, before.event)

    assert "RULE-sql" in first
    assert '"deny"' in first or '"updatedInput"' in first
    assert player.run(player.hooks("write")[0].payload, before.event) == ""


def test_switched_off_it_says_nothing(player, world):
    rule(world, "core", "always: true")
    world.env["KLOAD_OFF"] = "1"

    assert player.play("start", "prompt") == ""


def test_fields_of_any_type_break_neither_decode_nor_encode(player, world):
    host, reply = registry.load(player.host), Reply()
    reply.append = reply.report = 'a "text"\n\ud83d'
    for hook in (hook for moment in EVERY_MOMENT for hook in player.hooks(moment)):
        for key in {*hook.payload, "cwd", "transcript_path", "transcriptPath", "agent_type", "tool_response"}:
            for value in ODD_VALUES:
                if firing := host.decode(hook.payload | {key: value}, hook.event):
                    assert os.path.isabs(firing.cwd)
                    assert all(json.loads(line) for line in host.encode(firing, reply).splitlines())


@pytest.mark.parametrize("garbage", ["", "[]", '{"hook_event_name": "FromTheFuture"}', '{"cut'])
def test_what_is_no_payload_gets_silence(player, world, garbage):
    done = world.run("kload-hook", player.host, stdin=garbage)

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_installed_command_exits_0_with_kload_and_after_it_is_gone(player, world):
    command, payload = wiring_of(player.host).probe(str(world.project))
    shell = shutil.which("sh")

    for path in (world.env["PATH"], str(world.base / "nowhere")):
        done = world.run(shell, "-c", command, stdin=payload, env={"PATH": path})
        assert (done.returncode, done.stderr) == (0, "")


def test_claudes_adapter_leaves_the_payloads_of_hosts_that_run_its_hooks(world):
    rule(world, "core", "always: true")
    claude = Player(world, "claude")
    start = claude.hooks("start")[0].payload

    assert claude.run(Player(world, "grok").hooks("start")[0].payload) == ""
    assert claude.run(start | {"timestamp": "2026-01-01T00:00:00Z"}) == ""  # Copilot's form of it
    assert "RULE-core" in claude.run(start)
