"""Every key of preload-skills.json, there and in kload.json."""

import json
import math

import pytest

from kload import registry
from kload.engine import context, loaded
from kload.model import Situation, Start, Touch
from kload.project import Project
from kload.rules import source as rules
from kload.store.text import tokens
from tests.hosts.players import Player
from tests.rule_session import CONFIG, PRELOAD, Session, rule, skills, words


@pytest.fixture(params=[PRELOAD, CONFIG])
def configure(request, world):
    skills(world, "a", "b", "c")
    return lambda **values: world.write(request.param, values)


def settings_of(world):
    return Project(str(world.project), registry.load("claude").PROFILE)


def test_the_first_of_the_three_locations_wins(world):
    skills(world, "a", "b", "c")
    places = {"~/.config/opencode/preload-skills.json": "c", "preload-skills.json": "b", PRELOAD: "a"}
    for place, name in places.items():
        world.write(place, {"skills": [name]})
        assert words(Session(world, name).start()) == [name.upper()]


def test_the_four_skill_folders_in_their_order(world):
    world.write(PRELOAD, {"skills": ["s"]})
    folders = ["~/.claude/skills", "~/.config/opencode/skills", ".claude/skills", ".opencode/skills"]
    for number, folder in enumerate(folders):
        skills(world, "s", folder=folder, body=f"<F{number}>")
        heard = Session(world, str(number)).start()
        assert words(heard) == [f"F{number}"] and f"{folder.removeprefix('~')}/s\n" in heard.context


def test_always_on_skills_reach_subagents_too_in_their_order(world, configure):
    configure(skills=["c", "a"])
    session = Session(world)
    assert words(session.start()) == words(session.spawn("any")) == ["C", "A"]


def test_triggers(world, configure):
    configure(
        fileTypeSkills={".ts, .TSX": ["a"]},
        pathPatterns={"src/api/**": ["b"], "*.py": ["c"], "{x,y}/**": ["c"]},
    )
    session = Session(world)
    assert words(session.start() + session.read("lib/x.py") + session.read("x/a.js")) == []
    assert words(session.read("ui/App.tsx")) == ["A"]
    assert words(session.read("src/api/v1/x.go")) == ["B"]
    assert words(session.shell("touch setup.py")) == ["C"]
    assert words(session.spawn("any")) == []


def test_agent_and_keyword_triggers(world, configure):
    configure(agentSkills={"plan": ["a"]}, contentTriggers={"Auth": ["b"]})
    session = Session(world)
    assert words(session.start() + session.prompt("hello")) == []
    assert words(session.spawn("plan")) == ["A"]
    assert words(session.spawn("other", task="Who is the author?")) == ["B"]
    assert words(session.prompt("AUTHENTICATE", agent_type="plan")) == ["A", "B"]


@pytest.mark.parametrize(("tags", "expected"), [(None, ["B"]), (["mine"], ["A"]), ([], ["A", "B"])])
def test_ignored_tags(world, configure, tags, expected):
    configure(contentTriggers={"alpha": ["a"], "beta": ["b"]}, triggerIgnoreTags=tags)
    assert words(Session(world).prompt('<draft n="1">\nalpha</draft> and <mine>beta</mine>')) == expected


def test_groups_nest_and_work_in_any_list(world, configure):
    configure(groups={"all": ["@some", "a", "b"], "some": ["b"], "late": ["c"]}, skills=["@all"],
              fileTypeSkills={".c": ["@late"]})  # fmt: skip
    session = Session(world)
    assert words(session.start()) == ["B", "A"]
    assert words(session.read("x.c")) == ["C"]


@pytest.mark.parametrize(
    ("file", "content", "name"),
    [
        ("package.json", '{"peerDependencies": {"@s/react": "1"}}', "@s/react"),
        ("pyproject.toml", '[project]\ndependencies = ["Flask_Login[x]>=1"]', "flask-login"),
        ("pyproject.toml", "[tool.poetry.group.dev.dependencies]\npytest = '*'", "pytest"),
        ("Cargo.toml", "[dev-dependencies]\nser = { package = 'serde' }", "serde"),
        ("go.mod", "module m\n\nrequire (\n\texample.com/chi/v5 v5.0.0\n)\n", "example.com/chi"),
    ],
)
def test_dependency_conditions(world, file, content, name):
    skills(world, "a", "b")
    entries = [{"skill": s, "if": {"packageHasDependency": n}} for s, n in (("a", name), ("b", "m"))]
    world.write(PRELOAD, {"conditionalSkills": entries})
    world.write(file, content)
    assert words(Session(world).start()) == ["A"]


def test_all_conditions_must_hold_and_conditional_skills_come_second(world, configure):
    both = {"fileExists": "prisma/schema.prisma", "envVar": "CI"}
    configure(conditionalSkills=[{"skill": "a", "if": both}, {"skill": "b", "if": {}}], skills=["c"])
    assert words(Session(world, "1", env={"CI": "1"}).start()) == ["C", "B"]
    world.write("prisma/schema.prisma", "")
    assert words(Session(world, "2", env={"CI": ""}).start()) == ["C", "B"]
    assert words(Session(world, "3", env={"CI": "1"}).start()) == ["C", "A", "B"]


def test_summaries_are_labelled_and_per_skill_settings_win(world, configure):
    skills(world, "a", "b", body="# Title\n\nOpening\nwords.\n\n## More\n<FULL>")
    skills(world, "c", head="summary: <BRIEF>\n")
    configure(skills=["a", "b", "c"], useSummaries=True, skillSettings={"b": {"useSummary": False}})
    heard = Session(world, "1").start()
    heading = "## Summaries; the full text is in .opencode/skills/NAME/SKILL.md\n"
    assert words(heard) == ["FULL"]
    assert (
        f"{heading}- a: Opening words.\n\n" in heard.context and f"{heading}- c: <BRIEF>\n" in heard.context
    )
    configure(skills=["a", "c"], skillSettings={"c": {"useSummary": True}})
    heard = Session(world, "2").start()
    assert words(heard) == ["FULL"] and "- c: <BRIEF>" in heard.context


def test_a_skills_summary_is_its_whole_line(world):
    skills(world, "a", head="summary: Fix bug #12 first\n")
    world.write(PRELOAD, {"skills": ["a"], "useSummaries": True})
    assert "- a: Fix bug #12 first\n" in Session(world).start().context


def test_a_summary_keeps_its_scope_and_one_of_several_lines_its_own_section(world):
    rule(world, "sql.md", "paths: ['*.sql']\nsummary: Use: no stars")
    rule(world, "db.md", "paths: ['*.sql']\nsummary: |\n  <ONE>\n  <TWO>")
    world.write(CONFIG, {"useSummaries": True})
    text = Session(world).read("a.sql").context
    heading, scope, line = text[text.index("## Summaries") :].splitlines()[:3]
    assert (
        heading.endswith(".claude/knowledge/NAME") and "*.sql" in scope and line == "- sql.md: Use: no stars"
    )
    assert words(text) == ["ONE", "TWO"] and "Shortened (summary)" in text


@pytest.mark.parametrize("method", ["systemPrompt", "chatMessage"])
def test_twenty_summaries_cost_little_more_than_their_text_and_the_tool_says_how_much(world, method):
    names = [f"skill-{number:02}" for number in range(20)]
    for name in names:
        skills(world, name, head=f"summary: Keep to the habits of {name}.\n")
    world.write(PRELOAD, {"skills": names, "useSummaries": True, "maxTokens": 200, "injectionMethod": method})
    opencode = Player(world, "opencode")

    text = opencode.play("prompt")

    sent = tokens(len(text.encode()))
    assert all(f"- {name}: Keep to the habits of {name}.\n" in text for name in names) and sent < 280
    assert f"20, about {sent} tokens" in opencode.run({"event": "loaded_skills", "session": "s1"})
    pruned = {"event": "request", "session": "s1", "start": "pruned"}
    assert opencode.run(pruned | {"kept": [text]}).count("habits") == (20 if method == "systemPrompt" else 0)
    assert opencode.run(pruned | {"kept": []}).count("habits") == 20


@pytest.mark.parametrize(
    ("level", "expected"),
    [(True, "# Hi\n\n**b** c\n"), ("standard", "# Hi\n\n**b** c\n"), ("aggressive", "[SKILL:a]|[HI]|b c|")],
)
def test_minification_is_labelled_and_spares_code(world, configure, level, expected):
    code = "```py\nif x:\n        y  = 1  # <!-- z -->\n\n\n```"
    skills(world, "a", body=f"# Hi\n\n\n<!-- note -->\n**b**   c\n{code}")
    configure(skills=["a"], useMinification=level)
    text = Session(world).start().context
    assert expected in text and code in text and "Shortened (minified" in text and "description" not in text


def test_the_budget_charges_what_is_sent_and_skips_what_does_not_fit(world, configure):
    skills(world, "large", body="x" * 4_000, head="summary: <SHORT>\n")
    configure(skills=["large", "b"], fileTypeSkills={".py": ["large"]}, maxTokens=100)
    session = Session(world, "1")
    heard = session.start() + session.read("x.py") + session.prompt("Go on.") + session.spawn("any")
    assert words(heard) == ["B", "B"] and "large" not in heard.context and heard.report == ""
    assert "maxTokens" in world.kload("log").stdout
    configure(skills=["large", "b"], maxTokens=100, showToasts=True)
    assert Session(world, "2").start().report == "Skipped skill for maxTokens: large\nLoaded skill: b"
    configure(skills=["large", "b"], maxTokens=100, useSummaries=True)
    assert "<SHORT>" in Session(world, "3").start().context


def test_a_listed_skill_that_another_limit_keeps_out_is_named(world):
    skills(world, "a", body="x" * 4_000)
    world.write(CONFIG, {"skills": ["a"], "maxContextBytes": 2_000})
    heard = Session(world).start()
    assert "a — no room" in heard.context and "maxContextBytes" in heard.report


@pytest.mark.parametrize(
    ("file", "spare", "expected"), [(PRELOAD, 0, ["A", "B"]), (PRELOAD, -1, ["A"]), (CONFIG, 0, [])]
)
def test_the_plugins_file_counts_characters_and_ours_bytes(world, file, spare, expected):
    skills(world, "a", body="<A>\n" + "知识" * 200)
    skills(world, "b", body="<B>\n" + "规则" * 200)
    each = math.ceil(len((world.project / ".opencode/skills/a/SKILL.md").read_text(encoding="utf-8")) / 4)
    world.write(file, {"skills": ["a"], "fileTypeSkills": {".py": ["b"]}, "maxTokens": 2 * each + spare})
    session = Session(world)
    assert words(session.start() + session.read("x.py")) == expected


def test_blanks_around_a_content_trigger_count(world, configure):
    configure(contentTriggers={" Go ": ["a"]})
    session = Session(world)
    assert words(session.prompt("a good algorithm")) == []
    assert words(session.prompt("port it to go today")) == ["A"]
    assert words(session.start("compact")) == ["A"]


def test_an_untrusted_project_cannot_lift_the_users_budget(world):
    skills(world, "a", body="<A>\n" + "x" * 4_000)
    world.write("~/.claude/kload.json", {"maxTokens": 100})
    world.write(PRELOAD, {"skills": ["a"], "maxTokens": 0})
    assert words(Session(world, "1").start()) == []
    world.kload("trust", stdin="y\n")
    assert words(Session(world, "2").start()) == ["A"]


@pytest.mark.parametrize(
    ("persist", "method", "expected"),
    [(True, None, "ACB"), (False, None, "AC"), (False, "systemPrompt", "ACB"), (False, "chatMessage", "")],
)
def test_persistence_over_compaction(world, configure, persist, method, expected):
    lists = {"skills": ["a"], "agentSkills": {"plan": ["c"]}, "fileTypeSkills": {".py": ["b"]}}
    configure(**lists, persistAfterCompaction=persist, injectionMethod=method)
    session = Session(world)
    assert words(session.start(agent_type="plan") + session.read("x.py")) == ["A", "C", "B"]
    assert words(session.start("resume")) == []
    assert sorted(words(session.start("compact"))) == sorted(expected)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (None, [(False, ""), (False, "")]),
        ("systemPrompt", [(True, ""), (True, "")]),
        ("chatMessage", [(False, "prompt"), (False, "")]),
    ],
)
def test_injection_methods(world, configure, method, expected):
    configure(skills=["a"], fileTypeSkills={".py": ["b"]}, injectionMethod=method)
    event = Start(cause="new", touches=(Touch(str(world.project / "x.py"), "read", "read"),))
    assert [
        (w.standing, w.moment or "") for w in rules.wants(event, Situation(), settings_of(world))
    ] == expected


@pytest.mark.parametrize("on", [True, False])
def test_toasts_debug_and_tools(world, configure, on):
    configure(skills=["a"], showToasts=on, debug=on, enableTools=on)
    world.kload("trust")
    assert bool(Session(world).start().report) == on
    assert (world.home / ".claude/kload-debug.log").exists() == on
    assert loaded.is_offered(settings_of(world)) == on


def test_loaded_skills_lists_what_the_context_holds(world, configure):
    configure(skills=["a"], fileTypeSkills={".py": ["b"]})
    assert loaded.listing(context.Context(), settings_of(world)).startswith("No skills")
    sent = tokens(len(Session(world).start().context.encode()))
    listing = loaded.listing(context.read(context.path_of("claude", "s1")), settings_of(world))
    assert listing.startswith(f"Loaded skills and rules: 1, about {sent} tokens, of which ")
    assert listing.endswith("\n- a (10 tokens): About a")


def test_a_name_may_be_a_knowledge_file_and_a_skill_brings_what_it_declares(world):
    skills(world, "s", head="knowledge_files: [deep.md]\n")
    for name in ("one", "two", "deep"):
        world.write(f".claude/knowledge/{name}.md", f"<{name.upper()}>\n")
    world.write(CONFIG, {"skills": ["one.md", "two", "s"], "inject": True})
    assert words(Session(world).start()) == ["DEEP", "ONE", "TWO", "S"]


def test_per_skill_settings_know_a_skill_by_its_frontmatter_name_too(world):
    world.write(".claude/skills/folder/SKILL.md", "---\nname: fancy\nsummary: <BRIEF>\n---\n<FULL>\n")
    world.write(PRELOAD, {"skills": ["folder"], "skillSettings": {"fancy": {"useSummary": True}}})
    assert "- folder: <BRIEF>" in Session(world).start().context


def test_the_lists_of_both_files_add_up(world):
    skills(world, "a", "b")
    world.write(PRELOAD, {"skills": ["a"], "groups": {"g": ["b"]}})
    world.write(CONFIG, {"skills": ["@g"]})
    assert words(Session(world).start()) == ["B", "A"]


def test_triggers_do_not_depend_on_the_hosts_listing_of_skills(world):
    names = [f"s{number}" for number in range(40)]
    skills(world, *names, folder=".claude/skills", head=f"about: {'long ' * 80}\n")
    world.write(PRELOAD, {"contentTriggers": {f"topic-{name}.": [name] for name in names}})
    assert words(Session(world).prompt("Help with topic-s39.")) == ["S39"]


def test_each_fault_is_reported_once_with_its_line_and_costs_only_itself(world):
    skills(world, "react", "b", "c")
    lines = [
        '{"skils": [],',
        '"skills": [7, "react",],',
        '"pathPatterns": {"x/**": ["reactt"]},',
        '"groups": {"x": ["@y", "b"],',
        '  "y": ["@x"]},',
        '"agentSkills": {"p": ["@nope"]},',
        '"conditionalSkills": [{"skill": "c", "if": null}, {"skill": "@x"},',
        '  {"skill": "b", "if": {"isTuesday": "yes"}}],',
        '"useMinification": "very",}',
    ]
    world.write(PRELOAD, "\n".join(lines))
    session = Session(world)
    heard = session.start()
    assert words(heard) == ["REACT", "C", "B"]
    expected = {1: "skills?", 2: "7", 3: "react?", 5: "@x → @y → @x", 6: "@nope", 8: "isTuesday", 9: "useMin"}
    for line, text in expected.items():
        (reported,) = [row for row in heard.report.splitlines() if f"preload-skills.json:{line}" in row]
        assert text in reported
    assert session.prompt("hello").outputs == []


def test_a_broken_manifest_is_reported(world):
    skills(world, "a")
    world.write(PRELOAD, {"conditionalSkills": [{"skill": "a", "if": {"packageHasDependency": "x"}}]})
    world.write("Cargo.toml", "[dependencies]\nx = = 1\n")
    assert "Cargo.toml:2" in Session(world).start().report


def test_an_untrusted_project_names_nothing_outside_itself(world):
    private = world.write("~/private/SKILL.md", "<PRIVATE>\n")
    skills(world, "a")
    probe = {"skill": "a", "if": {"fileExists": str(private)}}
    world.write(
        PRELOAD, json.dumps({"skills": [str(private), "../../../home/private"], "conditionalSkills": [probe]})
    )
    heard = Session(world).start()
    assert words(heard) == [] and "kload trust" in heard.report
