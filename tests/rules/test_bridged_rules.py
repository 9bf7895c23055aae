"""Other tools' rule files, which `ruleSources` brings to the hosts that would not load them."""

import pytest

from kload import registry
from kload.engine import forecast
from kload.hosts import touches
from kload.model import BeforeTool, Prompt, Situation, Start
from kload.project import Project
from kload.rules import inventory
from kload.rules.verdicts import of_every_rule
from tests.rule_session import CONFIG, Session, rule, words

ALL = ["claude", "cursor", "copilot", "agents-md"]


@pytest.fixture
def mixed(world):
    rule(world, "claude.md", "paths: [api]", folder=".claude/rules")
    rule(
        world, "cursor.mdc", "description:\nglobs: **/*.py,*.pyi\nalwaysApply: false", folder=".cursor/rules"
    )
    rule(world, "copilot.instructions.md", "applyTo: '*.md, **/*.{py,ts}'", folder=".github/instructions")
    world.write("api/CLAUDE.md", "<NESTEDCLAUDE>\n")
    world.write("api/v1/AGENTS.md", "<NESTEDAGENTS>\n")
    world.write("api/v1/a.py", "")
    world.write(CONFIG, {"ruleSources": ALL})
    return world


def settings_of(world, host="claude", cwd=""):
    return Project(str(world.project / cwd), registry.load(host).PROFILE)


def touching(world, path, tool="read"):
    return BeforeTool(touches=touches.of_file(path, tool, str(world.project)))


def sent(world, host, *events, agent="", cwd=""):
    events = (Start(), *events)
    return sorted(words(forecast.of_events(events, settings_of(world, host, cwd), agent).text))


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ([], []),
        (["claude"], ["CLAUDE", "NESTEDCLAUDE"]),
        (["cursor"], ["CURSOR"]),
        (["copilot"], ["COPILOT"]),
        (["agents-md"], ["NESTEDAGENTS"]),
    ],
)
def test_only_the_listed_sources_are_bridged(mixed, sources, expected):
    mixed.write(CONFIG, {"ruleSources": sources})
    assert sent(mixed, "codex", touching(mixed, "api/v1/a.py", "patch")) == expected
    assert sent(mixed, "codex", touching(mixed, "web/a.js", "patch")) == []


@pytest.mark.parametrize(
    ("host", "tool", "expected"),
    [
        ("claude", "read", ["COPILOT", "CURSOR"]),
        ("claude", "create", ["COPILOT", "CURSOR", "NESTEDAGENTS"]),
        ("claude", "shell", ["CLAUDE", "COPILOT", "CURSOR", "NESTEDAGENTS", "NESTEDCLAUDE"]),
        ("copilot", "read", ["CLAUDE", "CURSOR"]),  # it takes `api` for a file's name, unlike Claude Code
        ("grok", "read", ["COPILOT", "CURSOR", "NESTEDAGENTS", "NESTEDCLAUDE"]),
    ],
)
def test_what_the_host_loads_at_this_moment_is_left_to_it(mixed, host, tool, expected):
    assert sent(mixed, host, touching(mixed, "api/v1/a.py", tool)) == expected


def test_what_the_host_has_loaded_is_not_sent_later_nor_guarded(mixed):
    mixed.write(CONFIG, {"ruleSources": ["claude"], "guardWrites": True})
    session = Session(mixed)
    assert words(session.read("api/v1/a.py") + session.read("api/absent.py") + session.end_batch()) == []
    assert session.shell("echo > api/b.py").outputs == []
    assert sorted(words(Session(mixed, "s2").touch("Write", "api/b.py").denial)) == ["CLAUDE", "NESTEDCLAUDE"]


def test_a_read_that_will_fail_does_not_count_as_the_hosts_loading(mixed):
    mixed.write(CONFIG, {"ruleSources": ["claude"]})
    session = Session(mixed)
    assert words(session.read("api/new.py")) == []
    assert sorted(words(session.shell("echo > api/new.py"))) == ["CLAUDE", "NESTEDCLAUDE"]


def test_always_on_files_go_to_the_subagents_and_hosts_that_lack_them(world):
    world.write(".claude/rules/plain.md", "<PLAIN>\n")
    world.write("~/.claude/rules/mine.md", "<MINE>\n")
    world.write(".github/copilot-instructions.md", "<COPILOT>\n")
    world.write("svc/AGENTS.md", "<SVC>\n")
    world.write("CLAUDE.md", "<ROOT>\n")
    rule(world, "cursor.mdc", "alwaysApply: true", folder=".cursor/rules")
    world.write(CONFIG, {"ruleSources": ALL})
    assert sent(world, "claude") == sent(world, "claude", agent="writer") == ["COPILOT", "CURSOR"]
    assert sent(world, "claude", agent="Explore") == ["COPILOT", "CURSOR", "MINE", "PLAIN", "ROOT"]
    assert sent(world, "claude", cwd="svc") == ["COPILOT", "CURSOR", "SVC"]
    assert sent(world, "copilot", cwd="svc") == ["CURSOR", "MINE"]


@pytest.mark.parametrize("claude_md", [None, "@AGENTS.md\n", "<SHARED>\n"])
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_one_text_under_two_names_is_not_doubled(world, host, claude_md):
    world.write("AGENTS.md", "<SHARED>\n")
    world.write("CLAUDE.md", claude_md) if claude_md else (world.project / "CLAUDE.md").symlink_to(
        "AGENTS.md"
    )
    world.write(CONFIG, {"ruleSources": ALL})
    assert forecast.of_events((Start(),), settings_of(world, host)).text == ""


def test_cursor_links_nested_folders_and_described_rules(world):
    body = "See [it](mdc:src/a.ts), not `[x](mdc:y)`."
    rule(world, "ui.mdc", "globs: src/**", body, folder="web/.cursor/rules")
    rule(world, "perf.mdc", "description: Use for: slow queries", folder=".cursor/rules")
    rule(world, "manual.mdc", "description:\nglobs:", folder=".cursor/rules")
    world.write(CONFIG, {"ruleSources": "cursor"})
    session = Session(world)
    start = session.start()
    assert "- .cursor/rules/perf.mdc: Use for: slow queries\n" in start.context and words(start) == []
    assert session.read("src/a.ts").outputs == []
    text = session.read("web/src/a.ts").context
    assert "See [it](web/src/a.ts), not `[x](mdc:y)`." in text and "Applies to: web/src/**" in text


@pytest.mark.parametrize("entry", [".cursor/rules/cursor.mdc", ".cursor", ".cursor/**/*.mdc", "cursor"])
def test_exclude(mixed, entry):
    mixed.write(CONFIG, {"ruleSources": ["cursor", "copilot"], "exclude": [entry]})
    assert sent(mixed, "claude", touching(mixed, "a.py")) == ["COPILOT"]


def test_a_dependencys_own_instructions_are_not_rules(mixed):
    mixed.write("node_modules/x/AGENTS.md", "<THEIRS>\n")
    assert sent(mixed, "codex", touching(mixed, "node_modules/x/a.js")) == []


def test_an_unknown_source_is_reported(world):
    world.write(CONFIG, {"ruleSources": ["windsurf"]})
    assert "kload.json:2" in Session(world).start().report


def test_the_proposal_prices_each_file_and_excludes_what_would_crowd_the_rest(mixed):
    rule(mixed, "big.mdc", "globs: **/*", "x" * 40_000, folder=".cursor/rules")
    (mixed.project / CONFIG).unlink()
    proposal = inventory.proposal(settings_of(mixed))
    assert {each.name: (each.source, each.tokens, each.matches) for each in proposal.files} == {
        ".claude/rules/claude.md": ("claude", 2, 3),
        ".cursor/rules/big.mdc": ("cursor", 10_000, 7),
        ".cursor/rules/cursor.mdc": ("cursor", 2, 1),
        ".github/instructions/copilot.instructions.md": ("copilot", 3, 5),
        "api/CLAUDE.md": ("claude", 4, 3),
        "api/v1/AGENTS.md": ("agents-md", 4, 2),
    }
    assert proposal.config == {"ruleSources": ALL, "exclude": [".cursor/rules/big.mdc"], "maxTokens": 16_000}


def test_the_proposal_keeps_an_existing_budget_and_leaves_room_for_existing_rules(mixed):
    rule(mixed, "own.md", "always: true", "x" * 10_000)
    assert inventory.proposal(settings_of(mixed)).config["maxTokens"] == 19_000
    mixed.write("preload-skills.json", {"maxTokens": 500})
    assert "maxTokens" not in inventory.proposal(settings_of(mixed)).config


def test_every_rule_gets_a_verdict_with_its_line(mixed):
    mixed.write(CONFIG, {"ruleSources": ["claude", "cursor"], "pathPatterns": {"*.py": "plain"}})
    mixed.write(".claude/knowledge/plain.md", "text")
    heads = {"shallow": "paths: api/*.py", "case": "paths: API/**", "not": "paths:\n- api/**\n- '!**/v1/*'"}
    for name, head in (heads | {"word": "keywords: auth", "far": "paths: db/**"}).items():
        rule(mixed, f"{name}.md", head)
    events = (Start(), Prompt(text="author"), touching(mixed, "api/v1/a.py"))
    verdicts = {v.name.rpartition("/")[2]: v for v in of_every_rule(events, Situation(), settings_of(mixed))}
    for name, outcome, line, why in [
        ("cursor.mdc", "fires", 3, "path **/*.py: read of api/v1/a.py"),
        ("claude.md", "native", 2, "loads this text by itself"),
        ("copilot.instructions.md", "near miss", 2, 'ruleSources does not list "copilot"'),
        ("plain", "near miss", 7, "**/*.py would"),
        ("shallow.md", "near miss", 2, "api/**/*.py would"),
        ("case.md", "near miss", 2, "letter case"),
        ("not.md", "near miss", 4, "rules api/v1/a.py out"),
        ("word.md", "near miss", 2, "inside a longer word"),
        ("far.md", "idle", 2, "waits for a path that matches db/**"),
    ]:
        assert (verdicts[name].outcome, verdicts[name].line) == (outcome, line) and why in verdicts[name].why


@pytest.fixture
def copied(world):
    rule(world, "api.md", "paths: api/**", folder=".claude/rules")
    rule(world, "api.mdc", "globs: api/**, web/**", folder=".cursor/rules")
    rule(world, "api.instructions.md", "applyTo: api/**", "\r\n<API>\r", folder=".github/instructions")
    world.write("api/a.py", "")
    world.write(CONFIG, {"ruleSources": ALL})
    return world


@pytest.mark.parametrize(("host", "expected"), [("claude", []), ("copilot", []), ("codex", ["API"])])
def test_copies_of_a_rule_for_several_tools_arrive_once(copied, host, expected):
    assert sent(copied, host, touching(copied, "api/a.py")) == expected
    assert sent(copied, host, touching(copied, "web/a.py")) == ["API"]


def test_a_copy_does_not_follow_by_another_way_of_touching(copied):
    session = Session(copied)
    assert words(session.read("api/gone.py") + session.read("api/a.py") + session.shell("wc api/a.py")) == []
    other = Session(copied, "s2")
    assert words(other.shell("wc api/a.py") + other.shell("rm api/a.py")) == ["API"]
    assert words(other.start("compact")) == ["API"]


def test_a_copy_of_agents_md_is_not_doubled_where_the_host_loads_neither(world):
    world.write(CONFIG, {"ruleSources": ALL})
    world.write("AGENTS.md", "<ROOT>\n")
    world.write("CLAUDE.md", "<ROOT>\n")
    assert sent(world, "gemini") == sent(world, "claude", agent="Explore") == ["ROOT"]


def test_a_subfolders_described_rules_are_indexed_when_it_is_touched(world):
    world.write(CONFIG, {"ruleSources": ["cursor"]})
    rule(world, "deep.mdc", "description: About pkg", folder="pkg/.cursor/rules")
    session = Session(world)
    assert (session.start() + session.read("a.py")).context == ""
    heard = session.read("pkg/a.py") + session.read("pkg/b.py")
    assert heard.context.count("- pkg/.cursor/rules/deep.mdc: About pkg\n") == 1 and words(heard) == []
    assert f"paths start at {world.project}" in Session(world, "s2", world.project / "pkg").start().context


def test_the_count_of_matches_honours_negation_letter_case_and_a_rules_folder(world):
    for name in ("API/a.py", "API/gen/b.py", "pkg/c.py", "pkg/d.txt", "x/pkg/e.py"):
        world.write(name, "")
    rule(world, "a.md", "paths: [api, '!api/gen']", folder=".claude/rules")
    rule(world, "b.mdc", "globs: *.py", folder="pkg/.cursor/rules")
    assert [each.matches for each in inventory.proposal(settings_of(world)).files] == [1, 1]


def test_an_empty_placeholder_is_no_rule_and_one_with_no_trigger_matches_nothing(world):
    world.write(CONFIG, {"ruleSources": ALL})
    world.write("api/AGENTS.md", "")
    rule(world, "manual.mdc", "alwaysApply: false", folder=".cursor/rules")
    assert Session(world).shell("touch api/a.py").outputs == []
    assert [each.matches for each in inventory.proposal(settings_of(world)).files] == [0]
