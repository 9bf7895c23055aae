import time

import pytest

from tests.claude_mock import Claude

REFUNDS = ".knowledge/refunds.md"
LINE = f"kload: notes that cite src/refund.py: {REFUNDS}"
QUESTION = "Is a sailing that is cancelled for weather refunded?"


@pytest.fixture
def ferry(world):
    world.write(REFUNDS, "# Refunds\n\nA sailing cancelled for weather is refunded by `src/refund.py:12`.")
    world.write("src/refund.py", "")
    world.write("src/deck.py", "")
    return world


def started(world, session="s1"):
    time.sleep(0.05)  # a note that has only just been written is read again at every call
    claude = Claude(world, session)
    claude.start()
    return claude


def read(claude, path, **fields):
    return claude.tool("Read", {"file_path": str(claude.world.project / path)}, **fields).context.strip()


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Read", {"file_path": "src/refund.py"}),
        ("Write", {"file_path": "src/refund.py", "content": "x"}),
        ("Bash", {"command": "cd src && cat deck.py refund.py"}),
    ],
)
def test_a_note_is_named_when_its_file_is_first_touched(ferry, tool, arguments):
    claude = started(ferry)
    assert read(claude, "src/deck.py") == ""
    heard = claude.tool(tool, arguments)
    assert heard.context.strip() == LINE and not heard.denial
    assert claude.tool(tool, arguments).outputs == []
    assert REFUNDS not in claude.prompt(QUESTION).context


def test_each_context_is_told_and_again_after_compaction(ferry):
    claude = started(ferry)
    assert read(claude, "src/refund.py") == LINE
    assert read(claude, "src/refund.py", agent_id="a", agent_type="Explore") == LINE
    claude.start("compact")
    assert read(claude, "src/refund.py") == LINE


def test_a_search_names_no_note(ferry):
    claude = started(ferry)
    found = {"mode": "files_with_matches", "filenames": ["src/refund.py"]}
    assert claude.tool("Grep", {"pattern": "x", "path": "src/refund.py"}, found).context == ""
    assert claude.tool("Bash", {"command": "rg -l x"}, {"stdout": "src/refund.py\n"}).context == ""
    assert read(claude, "src/refund.py") == LINE


def test_three_notes_are_the_most_and_those_that_cite_least_come_first(ferry):
    ferry.write(".knowledge/all.md", "src/refund.py, src/deck.py and src/more.py")
    for name in "bc":
        ferry.write(f".knowledge/{name}.md", "See [it](../src/refund.py), and src/deck.py.")
    claude = started(ferry)
    assert read(claude, "src/refund.py") == f"{LINE}, .knowledge/b.md, .knowledge/c.md"
    assert read(claude, "src/refund.py") == ""
    assert read(claude, "src/deck.py") == "kload: notes that cite src/deck.py: .knowledge/all.md"


def test_a_note_that_is_known_or_muted_is_not_named(ferry):
    reader, asker, both = (started(ferry, session) for session in "abc")
    assert read(reader, REFUNDS) + read(reader, "src/refund.py") == ""
    assert REFUNDS in asker.prompt(QUESTION).context and read(asker, "src/refund.py") == ""
    assert both.tool("Bash", {"command": f"cat {REFUNDS} src/refund.py"}).context == ""

    ferry.write(".claude/kload.json", {"inject": True})
    ferry.write(".claude/agents/clerk.md", f"---\nname: clerk\nknowledge_files: [{REFUNDS}]\n---\nHelp.")
    clerk = Claude(ferry, "d")
    assert "cancelled for weather" in clerk.start(agent_type="clerk").context
    assert read(clerk, "src/refund.py", agent_type="clerk") == ""

    ferry.kload("off", REFUNDS)
    assert read(started(ferry, "e"), "src/refund.py") == ""


def test_a_link_between_notes_names_nothing(ferry):
    ferry.write(".knowledge/contents.md", "[Refunds](refunds.md)")
    assert read(started(ferry), REFUNDS) == ""


def test_a_citation_that_was_removed_never_counts(ferry):
    claude = started(ferry)
    ferry.write(REFUNDS, "# Refunds\n\nBy hand.")
    assert read(claude, "src/refund.py") == ""


@pytest.mark.parametrize("then", [Claude.start, lambda claude: claude.prompt("pelicans nest on the pier")])
def test_a_new_citation_counts_from_the_next_start_or_indexing(ferry, then):
    claude = started(ferry)
    ferry.write(REFUNDS, "# Refunds\n\nSee src/deck.py.")
    assert read(claude, "src/deck.py") == ""
    then(claude)
    assert REFUNDS in read(claude, "src/deck.py")


def test_a_note_outside_the_project_needs_trust(ferry):
    outside = ferry.home / "outside.md"
    outside.write_text("See src/deck.py.")
    (ferry.project / ".knowledge/linked.md").symlink_to(outside)
    assert read(started(ferry), "src/deck.py") == ""


def test_a_notes_name_stays_on_its_line(ferry):
    ferry.write(".knowledge/a\nb\x1b.md", "See src/deck.py.")
    line = read(started(ferry), "src/deck.py")
    assert "src/deck.py" in line and line.isprintable()


def test_why_shows_it(ferry):
    assert REFUNDS in ferry.kload("why", "--path", "src/refund.py").stdout
    assert REFUNDS not in ferry.kload("why", "--path", "src/deck.py").stdout
