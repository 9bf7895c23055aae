"""How definitions are found and read, and how the values that they declare resolve."""

import os

import pytest

from tests.samples import declare, definition

CLEAN = "---\nname: rev\ndescription: Reviews\nknowledge_files:\n  - a.md\n  - b.md\n---\nBody\n"
LIST = "knowledge_files:\n  - a.md\n  - b.md"
AS_WRITTEN = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "cp1252": CLEAN.replace("Reviews", "Café – “yes”").encode("cp1252"),
    "no final newline": CLEAN.removesuffix("\nBody\n"),
    "blank line first": "\n" + CLEAN,
    "unindented list": CLEAN.replace("  - ", "- "),
    "tabs": CLEAN.replace("  - ", "\t- "),
    "comments": CLEAN.replace("  - a.md", "  # first\n  - a.md # why\n# more"),
    "colon in the description": CLEAN.replace("Reviews", "Use for: billing"),
    "bare glob": CLEAN.replace("name: rev", "name: rev\nglobs: **/*.py"),
    "open quote above": CLEAN.replace("Reviews", '"Reviews'),
    "block scalar with a rule": CLEAN.replace("Reviews", "|\n  a\n  ---\n  b"),
    "flow list": CLEAN.replace(LIST, "knowledge_files: [a.md, 'b.md']"),
    "one string": CLEAN.replace(LIST, "knowledge_files: a.md, b.md"),
    "curly quotes": CLEAN.replace(LIST, "knowledge_files: [“a.md”, “b.md”]"),
    "camel case": CLEAN.replace("knowledge_files", "knowledgeFiles"),
    "objects": CLEAN.replace("- a.md", "- {name: A, path: a.md}"),
    "repeated name": CLEAN.replace("  - b.md", "  - b.md\n  - a.md"),
    "config block": CLEAN.replace(LIST, 'config: |\n  { "knowledge_files": ["a.md", "b.md"] }'),
    "config line": CLEAN.replace(LIST, 'knowledge_files: []\nconfig: {"knowledge_files": ["a.md", "b.md"]}'),
    "the main key wins": CLEAN.replace(LIST, LIST + '\nconfig: \'{"knowledge_files": "c.md"}\''),
}


def outcome(world, *arguments, **options):
    documents = world.json("why", *(arguments or ("--agent", "rev")), **options)["documents"]
    return {document["name"]: document for document in documents}


def paths(world, **options):
    return {
        name: os.path.relpath(d["path"] or "/", world.base) for name, d in outcome(world, **options).items()
    }


@pytest.mark.parametrize("form", AS_WRITTEN)
def test_frontmatter_as_people_write_it(world, form):
    declare(world, {"a.md": "ALPHA", "b.md": "BRAVO"})
    world.write(".claude/agents/rev.md", AS_WRITTEN[form])
    assert [(name, d["status"]) for name, d in outcome(world).items()] == [("a.md", "sent"), ("b.md", "sent")]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.replace(LIST, "knowledge_files: 3"), 4, "must be a list"),
        (CLEAN.replace("- b.md", "- [x]"), 6, "not a file name"),
        (CLEAN.replace(LIST, "config: |\n  {knowledge_files"), 4, "not valid JSON"),
        (CLEAN.replace("---\nBody", "Body"), 1, "no closing ---"),
    ],
)
def test_a_declaration_that_cannot_be_read_names_its_line_and_cause(world, text, line, cause):
    path = world.write(".claude/agents/rev.md", text)
    (problem,) = world.json("why", "--agent", "rev")["problems"]
    assert (problem["file"], problem["line"]) == (str(path), line) and cause in problem["message"]


def test_definitions_are_found_by_name_in_nested_folders_and_loosely(world):
    declare(world, {"deep/er/a.md": "ALPHA"}, name="other")
    world.write(".claude/agents/team/code-reviewer.md", definition("my-rev", ["a.md"]))
    world.write(".claude/skills/group/folder/skill.md", definition("named", ["A.MD"]))
    world.write(".claude/skills/flat.md", definition("flat", ["er/a.md"]))
    asked = [
        ("--agent", "my-rev"),
        ("--agent", "My Rev"),
        *(("--skill", s) for s in ("folder", "named", "flat")),
    ]
    assert [[d["status"] for d in outcome(world, *each).values()] for each in asked] == [["sent"]] * 5
    assert "did you mean my-rev?" in world.kload("why", "--agent", "my-rew", code=1).stderr


def test_the_first_definition_is_final_even_if_it_declares_nothing(world):
    declare(world, {})
    world.write("~/.claude/agents/rev.md", definition("rev", ["a.md"]))
    assert outcome(world) == {}


def test_the_four_ways_in_which_a_value_resolves(world):
    absolute = world.write(world.base / "elsewhere/d.md", "x")
    values = ["both.md", "user.md", "docs/b.md", "sub/root.md", "~/notes/c.md", str(absolute)]
    world.write("~/.claude/agents/rev.md", definition("rev", values))
    for name in (".claude/knowledge/both.md", "docs/b.md", ".claude/knowledge/docs/b.md", "~/notes/c.md"):
        world.write(name, "x")
    for name in ("both.md", "user.md", "sub/root.md"):
        world.write(f"~/.claude/knowledge/{name}", "x")
    expected = [
        "project/.claude/knowledge/both.md",
        "home/.claude/knowledge/user.md",
        "project/docs/b.md",
        "home/.claude/knowledge/sub/root.md",
        "home/notes/c.md",
        "elsewhere/d.md",
    ]
    (world.project / "src/deep").mkdir(parents=True)
    assert (
        list(paths(world).values()) == expected == list(paths(world, cwd=world.project / "src/deep").values())
    )
    assert {d["status"] for d in outcome(world).values()} == {"ok"}


def test_each_bad_file_costs_only_itself(world):
    names = ["house-styel.md", "link.md", "blank.md", "dir.md", "fifo.md", "blob.pdf", "huge.md", "x/y.md"]
    declare(world, dict.fromkeys(names) | {"good.md": "ALPHA"})
    root = world.project / ".claude/knowledge"
    (root / "house-style.md").write_text("x")
    (root / "link.md").symlink_to("nowhere.md")
    (root / "blank.md").write_text(" \n\n")
    (root / "dir.md").mkdir()
    os.mkfifo(root / "fifo.md")
    (root / "blob.pdf").write_bytes(bytes(range(256)))
    with (root / "huge.md").open("wb") as huge:
        huge.truncate(5 * 2**30)
    assert [(d["status"], d["reason"]) for d in outcome(world).values()] == [
        ("missing", f"not found in {root}; did you mean house-style.md?"),
        ("broken symlink", "broken symlink -> nowhere.md"),
        ("empty", "0 bytes of content"),
        ("unreadable", "is a directory"),
        ("unreadable", "is not a regular file"),
        ("unreadable", "is binary, not text"),
        ("held", "too large: 5,368,709,120 bytes, and the limit is 1,048,576 (maxFileBytes)"),
        ("missing", "no such file"),
        ("sent", "declared by agent rev"),
    ]


def test_knowledge_in_another_encoding_reads_like_the_clean_file(world):
    text = "Café – “ALPHA”\n"
    encoded = {f"{name}.md": text.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")}
    declare(world, encoded)
    assert len({d["sha256"] for d in outcome(world).values()}) == 1
    declare(world, encoded, strictUtf8=True)
    assert [d["status"] for d in outcome(world).values()] == ["sent", "sent", "unreadable", "unreadable"]


def test_the_limits_of_a_file_and_of_a_context(world):
    declare(
        world,
        {"a.md": "x" * 900, "b.md": "y" * 900, "c.md": "z" * 1500, "d.md": "small"},
        maxFileBytes=1000,
        maxContextBytes=1024,
    )
    reasons = [d["reason"] for d in outcome(world).values()]
    assert "maxContextBytes" in reasons[1] and "maxFileBytes" in reasons[2]
    assert [d["status"] for d in outcome(world).values()] == ["sent", "held", "held", "sent"]


def test_an_agents_name_in_any_root_beats_a_file_name(world):
    declare(world, {"mine.md": "x"}, name="strict")
    (world.project / ".claude/agents/strict.md").rename(world.project / ".claude/agents/rev.md")
    world.write("~/.claude/agents/other.md", definition("rev", ["users.md"]))
    assert [d["name"] for d in world.json("why", "--agent", "rev")["documents"]] == ["users.md"]


@pytest.mark.parametrize(
    ("head", "is_sent"),
    [
        ("paths:\n  - a\ndescription: d", False),
        ("Always: run the tests.", True),
        ("paths: a\nowner: b", True),
    ],
)
def test_only_frontmatter_that_is_all_triggers_is_left_out(world, head, is_sent):
    declare(world, {"a.md": f"---\n{head}\n---\nBody.\n"})
    assert (head in world.json("why", "--agent", "rev", "--show")["text"]) == is_sent
