"""The load report, and the settings that shape it."""

import pytest

from tests.claude_mock import Claude
from tests.samples import declare, definition


def report(world, **env):
    return Claude(world, session="".join(env) or "s", env=env).before(
        "Agent", {"subagent_type": "rev", "prompt": "p"}
    )


def test_by_default_it_only_displays_and_says_how_to_deliver(world):
    declare(world, {"a.md": "one\ntwo", "house-style.md": "three\n"})
    (world.project / ".claude/kload.json").unlink()
    heard = Claude(world).spawn("rev")
    assert heard.report.splitlines()[:6] == [
        "Loading knowledge files · rev agent",
        "",
        "   ✓  a.md            2 lines",
        "   ✓  house-style.md  1 line",
        "",
        "   2/2 loaded · display only",
    ]
    assert '"inject": true' in heard.report.splitlines()[6]
    assert heard.report.count("Loading") == 1
    assert (heard.context, heard.rewritten) == ("", None)


@pytest.mark.parametrize(
    ("color", "env", "coloured"),
    [
        ("auto", {}, True),
        ("auto", {"NO_COLOR": "1"}, False),
        ("auto", {"TERM": "dumb"}, False),
        ("never", {}, False),
        ("always", {"NO_COLOR": "1"}, True),
    ],
)
def test_colour(world, color, env, coloured):
    declare(world, {"a.md": "one", "gone.md": None}, color=color)
    text = report(world, **env).coloured_report
    marks = ["\x1b[1mLoading", "\x1b[36mrev", "\x1b[32m✓", "\x1b[31m✗", "\x1b[2m1 line"]
    assert [mark in text for mark in marks] == [coloured] * 5


def test_token_estimates(world):
    declare(world, {"a.md": "x" * 3800, "b.md": "x" * 4800, "c.md": "x" * 48_000}, showTokens=True)
    text = report(world).report
    assert all(estimate in text for estimate in ("~950 tok", "~1.2K tok", "~12K tok", "loaded · ~14K tok"))


def test_links_show_where_they_lead(world):
    declare(world, {"a.md": None, "b.md": "two"})
    (world.project / ".claude/knowledge/a.md").symlink_to(world.write("docs/real.md", "one"))
    assert f"1 line  → {world.project}/docs/real.md" in report(world).report
    (world.project / ".claude/knowledge/a.md").unlink()
    (world.project / ".claude/knowledge").rename(world.project / "shared")
    (world.project / ".claude/knowledge").symlink_to("../shared")
    assert f"loaded · from {world.project}/shared" in report(world, AGAIN="1").report


@pytest.mark.parametrize("prompt", ["ask @agent-rev, please", '@"rev (agent)" go', "use /rev now"])
def test_a_mention_shows_the_report_before_the_launch_and_only_then(world, prompt):
    declare(world, {"a.md": "ALPHA"})
    claude = Claude(world)
    announced = claude.prompt(prompt)
    assert "1/1 loaded" in announced.report and announced.context == ""
    launched = claude.spawn("rev")
    assert launched.report == "" and "ALPHA" in launched.context


def test_without_announcements_the_report_comes_at_the_launch(world):
    declare(world, {"a.md": "ALPHA"}, announceOnPrompt=False)
    claude = Claude(world)
    assert claude.prompt("@agent-rev").outputs == []
    assert "1/1 loaded" in claude.spawn("rev").report
    assert "1/1 loaded" in Claude(world, "s2", env={"KLOAD_ANNOUNCE": "1"}).prompt("@agent-rev").report


def test_the_explicit_trigger_needs_a_mention(world):
    declare(world, {"a.md": "ALPHA"}, trigger="explicit", injectVia="prompt")
    claude = Claude(world)
    assert claude.spawn("rev").outputs == []
    claude.prompt("@agent-rev go")
    assert "ALPHA" in claude.spawn("rev").rewritten["prompt"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Nothing loads these for you.", "claims nothing loads its knowledge"),
        ("There is no mechanism that attaches them.", "claims no mechanism attaches it"),
        ("Reply with KNOWLEDGE READ: a.md", "demands a KNOWLEDGE READ receipt"),
        ("STOP. Run `cat ~/.claude/knowledge/a.md` first.", "tells the agent to read a.md itself"),
        ("If it did not arrive, cat .claude/knowledge/a.md", None),
        ("Read other.md first.", None),
    ],
)
def test_stale_self_load_blocks(world, body, reason):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/agents/rev.md", definition("rev", ["a.md"], body))
    text = report(world).report
    assert (
        f"stale self-load block in the agent definition: {reason}." in text if reason else "stale" not in text
    )
    assert "stale" not in report(world, KLOAD_WARN_STALE="0").report


def test_a_name_can_neither_forge_a_row_nor_drive_the_terminal(world):
    declare(world, {'"x\\n   ✓  forged.md  9 lines\\e[2J\\u202e"': None}, color="never")
    heard = Claude(world).spawn("rev")
    assert "\x1b" not in heard.coloured_report and "\u202e" not in heard.coloured_report
    assert not any(line.lstrip().startswith("✓") for line in (heard.report + heard.context).splitlines())


def test_a_fault_in_the_configuration_is_reported_once_with_its_line(world):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/kload.json", '{\n "inject": true,\n "showTokns": true,\n "color": 3\n}')
    claude = Claude(world)
    text = claude.start().report
    assert ".claude/kload.json:3: unknown key showTokns; did you mean showTokens?" in text
    assert ".claude/kload.json:4: color must be one of auto, always, never" in text
    later = claude.prompt("hi") + claude.spawn("rev")
    assert "kload.json" not in later.report and "ALPHA" in later.context


def test_an_announcement_never_hides_a_failure(world):
    declare(world, {"a.md": "x" * 6000}, "skill", "a")
    declare(world, {"b.md": "y" * 6000}, "skill", "b", maxContextBytes=8000)
    declare(world, {"c.md": "CHARLIE"}, maxContextBytes=8000)
    claude = Claude(world)
    claude.before("Skill", {"skill": "a"})
    assert "✗  b.md" in claude.prompt("/b").report
    assert "✓  c.md" in claude.prompt("@agent-rev").report
    (world.project / ".claude/knowledge/c.md").unlink()
    assert "✗  c.md" in claude.spawn("rev").report
