"""Imports, copies and exclusions, in files that Claude Code does not load by itself."""

import json

import pytest

from kload.formats import essence
from tests.rule_session import CONFIG, Session, rule, words

ALL = {"ruleSources": ["claude", "cursor", "copilot", "agents-md", "gemini"]}


@pytest.fixture(autouse=True)
def bridged(world):
    world.write(CONFIG, ALL)


def under(world, host, *arguments):
    return world.json("why", "--host", host, "--show", *arguments)


@pytest.mark.parametrize(
    "copy",
    [
        "\ufeff# Rules\r\n\r\n- one\r\n  - two",
        "---\nglobs: a\n---\n# Rules\n- one\n- two\n",
        "<!-- Generated\nfor Cursor -->\n# Rules\n- one\n- two\n",
        "# .cursorrules\n# Rules\n- one\n- two\n",
        "# style.mdc\n# Rules\n- one\n- two\n",
        "# CLAUDE.md\n\n# Rules\n- one\n@docs/more.md\n- two\n",
    ],
)
def test_copies_for_different_tools_go_once(world, copy):
    world.write("GEMINI.md", "# Rules\n\n- one\n- two\n")
    world.write("a/.cursorrules", copy)
    session = Session(world)
    assert (session.start() + session.read("a/f")).context.count("- two") == 1


@pytest.mark.parametrize(
    "other", ["- one\n- three", "- two\n- one", "- one <!-- x --> more", "<!-- one\n- two"]
)
def test_texts_that_differ_are_no_copies(other):
    assert essence.key_of(other) not in ("", essence.key_of("- one\n- two"))


def test_a_file_that_another_beside_it_holds_whole_is_not_sent(world):
    world.write("GEMINI.md", "<SHARED>\nand more\n")
    world.write(".cursorrules", "<EXTRA>\n<SHARED>\nand more\n")
    assert words(Session(world).start()) == ["EXTRA", "SHARED"]
    assert [miss["outcome"] for miss in under(world, "claude")["misses"]] == ["copy"]


def test_a_copy_for_other_files_costs_one_line_that_says_where_it_applies(world):
    rule(world, "api.md", "paths: api/**", "<SAME>")
    rule(world, "web.md", "paths: web/**", "<SAME>")
    session = Session(world)
    assert words(session.read("api/a")) == ["SAME"]
    later = session.read("web/a").context
    assert words(later) == [] and "Applies to: web/**" in later and "The text of api.md" in later
    assert session.read("web/b").outputs == []
    restored = session.start("compact").context
    assert words(restored) == ["SAME"] and "api/**" in restored and "web/**" in restored


def test_a_copy_that_is_edited_is_a_rule_of_its_own(world):
    world.write("GEMINI.md", "<SAME>\n")
    world.write(".cursorrules", "<SAME>\n")
    session = Session(world)
    assert words(session.start()) == ["SAME"]
    world.write("GEMINI.md", "<OTHER>\n")
    assert words(session.prompt("Go on.")) == ["OTHER"]


@pytest.mark.parametrize(
    ("name", "depth"), [("CLAUDE.md", 4), ("GEMINI.md", 5), (".github/copilot-instructions.md", 8)]
)
def test_imports_go_to_their_own_tools_depth_and_survive_a_cycle(world, name, depth):
    world.write(name, f"@{'../' * name.count('/')}docs/d1.md\n")
    for number in range(1, 11):
        world.write(f"docs/d{number}.md", f"<D{number}>\n\n@d{number + 1}.md\n@./d1.md\n")
    answer = under(world, "codex")
    assert words(answer["text"]) == [f"D{number}" for number in range(1, depth + 1)]
    assert answer["documents"][0]["reason"] == f"always, imported by {name}"


def test_an_import_comes_and_returns_with_its_rule(world):
    world.write("api/GEMINI.md", "<API>\n\nSee @../docs/money.md and `@../docs/quoted.md`, or ask @nobody\n")
    world.write("docs/money.md", "<MONEY>\n")
    world.write("docs/quoted.md", "<QUOTED>\n")
    session = Session(world)
    assert session.start().outputs == []
    heard = session.read("api/a.py")
    assert words(heard) == ["API", "MONEY"] and "⚠" not in heard.report
    assert words(session.start("compact")) == ["API", "MONEY"]


def test_an_import_from_outside_waits_for_trust_and_a_secret_never_goes(world):
    world.write("~/notes/a.md", "<OUTSIDE>\n\n@b.md\n")
    world.write("~/notes/b.md", "<FURTHER>\n")
    world.write(".env", "<SECRET>\n")
    world.write("CLAUDE.md", "Rules\n@~/notes/a.md\n@.env\n")
    before = under(world, "codex")
    assert words(before["text"]) == []
    assert [each["status"] for each in before["documents"]] == ["sent", "refused", "refused"]
    world.kload("trust")
    assert words(under(world, "codex")["text"]) == ["OUTSIDE", "FURTHER"]


def test_exclude_and_mutes_hold_for_an_import(world):
    world.write("GEMINI.md", "<TOP>\n@a.md\n@b.md\n")
    world.write("a.md", "<A>\n@below.md\n")
    world.write("b.md", "<B>\n")
    world.write("below.md", "<BELOW>\n")
    world.write(CONFIG, ALL | {"exclude": ["a.md"]})
    assert words(Session(world).start()) == ["TOP", "B"]
    world.kload("off", "GEMINI.md")
    assert words(Session(world, "s2").start()) == []


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ("coding-agent", "excluded"),
        ('"cloud-agent"', "excluded"),
        ("[code-review, coding-agent]", "excluded"),
        ("code-review", "sent"),
    ],
)
def test_exclude_agent_keeps_a_file_from_every_coding_agent(world, value, status):
    rule(world, "r.instructions.md", f"applyTo: '**'\nexcludeAgent: {value}", folder=".github/instructions")
    heard = Session(world).start()
    assert words(heard) == (["R"] if status == "sent" else []) and "⚠" not in heard.report
    assert [each["status"] for each in world.json("log")["contexts"][0]["documents"]] == [status]
    world.kload("why", "--host", "codex", "--expect", "r", code=status == "excluded")


def test_a_file_that_is_left_out_brings_no_import_where_the_host_loads_it_regardless(world):
    world.write("CLAUDE.md", "<TOP>\n\n@a.md\n")
    world.write("a.md", "<A>\n")
    assert words(under(world, "grok", "--path", "a.py")["text"]) == ["A"]
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/CLAUDE.md"]})
    assert words(under(world, "grok", "--path", "a.py")["text"]) == []


def test_under_codex_an_override_takes_the_place_of_its_folders_file(world):
    world.write("api/AGENTS.md", "<PLAIN>\n")
    world.write("api/AGENTS.override.md", "<OVERRIDE>\n")
    answer = under(world, "codex", "--path", "api/a.py")
    assert words(answer["text"]) == ["OVERRIDE"]
    assert {each["name"]: each["status"] for each in answer["documents"]}["api/AGENTS.md"] == "excluded"
    assert words(under(world, "grok", "--path", "api/a.py")["text"]) == ["PLAIN"]


def test_gemini_follows_a_file_further_from_a_shallower_mention(world):
    world.write("GEMINI.md", "@d1.md\n@d5.md\n")
    for number in range(1, 8):
        world.write(f"d{number}.md", f"<D{number}>\n@d{number + 1}.md\n")
    assert words(Session(world).start()) == [f"D{number}" for number in range(1, 8)]


def test_reading_an_instruction_file_does_not_bring_it_a_second_time(world):
    world.write("api/GEMINI.md", "<OPENED>\n")
    world.write("api/.cursorrules", "<OTHER>\n")
    assert words(Session(world).read("api/GEMINI.md")) == ["OTHER"]


def test_a_copy_comes_once_its_original_says_something_else(world):
    rule(world, "a.md", "always: true", "<SAME>")
    rule(world, "b.md", "always: true", "<SAME>")
    session = Session(world)
    assert words(session.start()) == ["SAME"]
    rule(world, "a.md", "always: true", "<OTHER>")
    assert words(session.prompt("Go on.") + session.read("x")) == ["OTHER", "SAME"]
    assert session.read("y").outputs == []


def test_copies_that_are_edited_alike_go_once_more(world):
    session = Session(world)
    for word, event in (("OLD", session.start), ("NEW", lambda: session.prompt("Go on."))):
        rule(world, "a.md", "always: true", f"<{word}>")
        rule(world, "b.md", "always: true", f"<{word}>")
        assert words(event() + session.read("x")) == [word]


def test_a_copy_does_not_stand_in_for_an_original_that_never_arrived(world):
    rule(world, "a.md", "always: true", "<SAME>")
    rule(world, "b.md", "always: true", "<SAME>")
    record = {"type": "user", "message": {"role": "user", "content": "The task, as another hook wrote it."}}
    transcript = world.write(world.base / "s1/subagents/agent-a.jsonl", json.dumps(record) + "\n")
    world.write(CONFIG, {"injectVia": "prompt"})
    session = Session(world)
    session.start()
    launch = session.before("Agent", {"subagent_type": "general-purpose", "prompt": "Work."})
    assert "<SAME>" in json.dumps(launch.outputs)
    agent = {"agent_id": "a", "agent_type": "general-purpose"}
    agent["transcript_path"] = str(transcript.parents[1]) + ".jsonl"
    assert words(session.fire("SubagentStart", **agent) + session.read("x", **agent)) == ["SAME"]


def test_an_edit_of_indentation_alone_is_sent(world):
    rule(world, "a.md", "always: true", "<YAML>\nbuild:\nimage: x")
    session = Session(world)
    session.start()
    rule(world, "a.md", "always: true", "<YAML>\nbuild:\n  image: x")
    assert "\n  image: x" in session.prompt("Go on.").context


@pytest.mark.parametrize("lines", [("@pytest.fixture", "@pytest.mark.slow"), ("<!-- a -->", "<!-- b -->")])
def test_texts_that_differ_within_code_are_no_copies(world, lines):
    for name, line in zip("ab", lines, strict=True):
        rule(world, f"{name}.md", "always: true", f"Start with:\n```\n{line}\n```")
    heard = Session(world).start().context
    assert lines[0] in heard and lines[1] in heard


@pytest.mark.parametrize("folder", [".claude/knowledge", ".claude/rules"])
def test_a_guard_holds_although_its_text_is_a_copy(world, folder):
    rule(world, "a.md", "paths: db/**", "<SAME>", folder=folder)
    rule(world, "b.md", "paths: db/**\nguard: true", "<SAME>")
    heard = Session(world).touch("Write", "db/1.sql")
    assert words(heard.denial) == words(heard) == ["SAME"]


def test_an_import_that_an_edit_adds_comes_with_the_edit(world):
    world.write("GEMINI.md", "<TOP>\n")
    world.write("a.md", "<A>\n@b.md\n")
    world.write("b.md", "<B>\n")
    session = Session(world)
    assert words(session.start()) == ["TOP"]
    world.write("GEMINI.md", "<TOP>\n@a.md\n")
    assert words(session.prompt("Go on.")) == ["TOP", "A", "B"]


def test_a_rule_comes_once_it_is_no_longer_left_out(world):
    world.write("GEMINI.md", "<BACK>\n")
    assert words(Session(world, env={"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}).start()) == []
    assert words(Session(world).start("resume")) == ["BACK"]


def test_a_muted_import_takes_its_own_imports_with_it(world):
    world.write("GEMINI.md", "<TOP>\n@a.md\n")
    world.write("a.md", "<A>\n@below.md\n")
    world.write("below.md", "<BELOW>\n")
    world.kload("off", "a.md")
    assert words(Session(world).start()) == ["TOP"]


def test_a_projects_file_needs_trust_even_where_the_users_own_rule_imports_it(world):
    world.write("~/.claude/rules/mine.md", f"<MINE>\n\n@{world.project}/docs/a.md\n")
    world.write("docs/a.md", "<THEIRS>\n\n@~/notes/private.md\n")
    world.write("~/notes/private.md", "<PRIVATE>\n")
    assert words(under(world, "codex")["text"]) == ["MINE", "THEIRS"]


def test_imports_past_the_limit_are_reported(world):
    world.write("GEMINI.md", "".join(f"@docs/{number}.md\n" for number in range(201)))
    for number in range(201):
        world.write(f"docs/{number}.md", f"<D{number}>\n")
    assert "more than 200 files" in world.kload("why", "--host", "codex").stdout


def test_a_file_that_is_too_large_is_not_searched_for_imports(world):
    world.write(CONFIG, ALL | {"maxFileBytes": 100})
    world.write("GEMINI.md", "@a.md\n" + "more\n" * 100)
    world.write("a.md", "<A>\n")
    heard = Session(world).start()
    assert words(heard) == [] and "too large" in heard.report


def test_a_file_comes_once_the_one_beside_it_no_longer_holds_it(world):
    world.write("GEMINI.md", "<SHARED>\nand more\n")
    world.write(".cursorrules", "<EXTRA>\n<SHARED>\nand more\n")
    session = Session(world)
    session.start()
    world.write(".cursorrules", "<EXTRA>\n")
    assert sorted(words(session.prompt("Go on."))) == ["EXTRA", "SHARED"]


def test_an_import_that_one_tools_setting_leaves_out_still_comes_with_another_tools_file(world):
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/part.md"]})
    world.write("CLAUDE.md", "Ours.\n\n@part.md\n")
    world.write("part.md", "<PART>\n")
    assert words(under(world, "gemini")["text"]) == []
    world.write("AGENTS.md", "Theirs.\n\n@part.md\n")
    assert words(under(world, "gemini")["text"]) == ["PART"]
