import pytest

from tests.robustness import forked
from tests.setup.disk import agent, pretend

BEGIN, END = "<!-- KLOAD:BEGIN project-context format=1 -->", "<!-- KLOAD:END project-context -->"
KIYO = "<!-- KIYO:BEGIN project-context -->\r\nTheirs, café.\r\n<!-- KIYO:END project-context -->"


def holders(world):
    found = [path for path in world.project.rglob("*.md") if BEGIN in path.read_text(errors="replace")]
    return sorted(path.relative_to(world.project).as_posix() for path in found)


def test_it_holds_locators_within_its_budget_and_no_knowledge(world):
    for number in range(60):
        world.write(f".claude/knowledge/r{number}.md", f"---\npaths: [src/{number}/**]\n---\nPELICAN\n")
    world.write(".claude/knowledge/z.md", "---\nalways: true\n---\nPELICAN\n")
    world.write("~/.claude/knowledge/private.md", "---\nalways: true\n---\nPELICAN\n")
    world.kload("init", "--block", "--yes")
    text = (world.project / "AGENTS.md").read_text()
    assert text.startswith(BEGIN) and text.endswith(END + "\n") and 200 < len(text.split()) <= 250
    assert "`.claude/knowledge/z.md`: always" in text and "r0.md`: before touching `src/0/**`" in text
    assert not [word for word in ("PELICAN", "private", str(world.base)) if word in text]


@pytest.mark.parametrize(
    ("programs", "existing", "expected"),
    [
        (["claude", "opencode"], [], ["AGENTS.md"]),
        (["claude"], ["AGENTS.md"], ["AGENTS.md"]),
        (["claude", "codex"], ["CLAUDE.md"], ["CLAUDE.md"]),  # a new AGENTS.md would hide it from OpenCode
        (["claude", "codex"], ["CLAUDE.md", "AGENTS.md"], ["AGENTS.md", "CLAUDE.md"]),
        (["claude"], [".claude/CLAUDE.md"], [".claude/CLAUDE.md"]),
        (["codex"], ["AGENTS.override.md"], ["AGENTS.md"]),
        (["copilot"], [".github/copilot-instructions.md"], [".github/copilot-instructions.md"]),
        (["gemini"], ["GEMINI.md", ".cursor/x"], ["AGENTS.md", "GEMINI.md"]),
    ],
)
def test_it_goes_where_the_host_reads_and_hides_nothing(world, programs, existing, expected):
    pretend(world, *programs)
    for name in existing:
        world.write(name, "# Ours\n")
    world.kload("init", "--block", "--yes")
    assert holders(world) == expected


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_rest_of_the_file_is_kept_and_only_init_renews_the_block(world, codec):
    pretend(world, "claude")
    path = world.write("AGENTS.md", KIYO.encode(codec))
    world.kload("init", "--block", "--yes")
    first = path.read_bytes()
    assert first.decode(codec).startswith(f"{KIYO}\r\n\r\n{BEGIN}\r\n")

    world.write(".claude/agents/rev.md", agent("rev", "knowledge_files: [a.md]"))
    world.write(".claude/knowledge/a.md", "text")
    world.kload("install", "claude", "--project")
    world.kload("uninstall", "--all")
    assert path.read_bytes() == first
    world.kload("init", "--block", "--yes")
    text = path.read_bytes().decode(codec)
    assert text.count(BEGIN) == 1 and "`.claude/knowledge/a.md`: as agent `rev`" in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"# Ours\n{BEGIN}\nPrecious.\n", "AGENTS.md:2: the block needs"),
        (f"{BEGIN.replace('1', '2')}\n{END}", "newer"),
    ],
)
def test_a_block_that_we_cannot_be_sure_of_is_refused(world, text, message):
    path = world.write("AGENTS.md", text)
    assert message in world.kload("init", "--block", "--yes", code=1).stderr
    assert path.read_text() == text


def test_a_link_to_a_global_file_is_not_followed(world):
    target = world.write("~/.codex/AGENTS.md", "Mine.\n")
    (world.project / "AGENTS.md").symlink_to(target)
    world.kload("init", "--block", "--yes")
    assert target.read_text() == "Mine.\n" and holders(world) == []


def test_the_first_block_has_the_rules_that_init_switches_on_and_never_names_its_own_file(world):
    world.write("CLAUDE.md", "# Notes\n")
    world.write(".claude/rules/sql.md", "---\npaths: ['db/**']\n---\nUse uuids.\n")
    world.write(".claude/rules/huge.md", "word " * 40_000)

    world.kload("init", "--block", "--yes")

    text = (world.project / "CLAUDE.md").read_text()
    assert "`.claude/rules/sql.md`: before touching `db/**`" in text and "`CLAUDE.md`" not in text
    assert world.json("init", "--block")["changes"] == []


def test_it_tells_commands_the_finish_and_their_options_and_knows_those_lines_again(world):
    heads = {
        "ci": "commands: [git commit]\nchanged: ['*.go']\nrequires: [make lint, [make test, go test]]",
        "done": "finish: true",
        "metrics": "paths: ['*.ts']\ntouches: [read, write]\ncontains: [counter, gauge]",
        "odd": "paths: ['*.js']\ncontains: [plain, '`tick`']",
    }
    for name, head in heads.items():
        world.write(f".claude/knowledge/{name}.md", f"---\n{head}\n---\nPELICAN\n")
    world.kload("init", "--block", "--yes")
    text = (world.project / "AGENTS.md").read_text()
    assert [line.partition(".md`: ")[2] for line in text.splitlines() if ".md`: " in line] == [
        "before running `git commit`, once you have changed `*.go`, "
        "and first run `make lint`, `make test` or `go test`",
        "before you end a turn in which you wrote files",
        "before touching `*.ts`, to read or write it, if it contains `counter` or `gauge`",
        "before touching `*.js`",
    ]
    world.kload("init", "--block", "--yes")
    assert (world.project / "AGENTS.md").read_text() == text


def test_a_nested_files_globs_start_at_the_projects_root(world):
    world.write("CLAUDE.md", "# Notes\n")
    world.write("a/CLAUDE.md", "About a.\n")
    world.write("a/.claude/rules/sql.md", "---\npaths: ['*.sql', /db/**, '!db/old/**']\n---\nUse uuids.\n")
    world.kload("init", "--block", "--yes")
    text = (world.project / "CLAUDE.md").read_text()
    assert "`a/CLAUDE.md`: before touching `a/**`\n" in text
    assert "sql.md`: before touching `a/**/*.sql`, `a/db/**`, `!a/db/old/**`\n" in text
    world.kload("report", "-o", "report.html")
    assert "path a/**" in (world.project / "report.html").read_text()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# Ours\n"}, ["AGENTS.md"]),
        ({".claude/CLAUDE.md": "See @../AGENTS.md\n", "AGENTS.md": "# Ours\n"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "`@AGENTS.md`\n", "AGENTS.md": "# Ours\n"}, ["AGENTS.md", "CLAUDE.md"]),
        # Codex follows no import.
        ({"CLAUDE.md": "# Ours\n", "AGENTS.md": "@CLAUDE.md\n"}, ["AGENTS.md", "CLAUDE.md"]),
    ],
)
def test_a_file_that_imports_the_block_gets_none(world, texts, expected):
    for name, text in texts.items():
        world.write(name, text)
    forked.command(world, "init", "--block", "--yes", "--hosts", "claude,codex")
    assert holders(world) == expected


def stale_blocks(world):
    findings = forked.answer(world, "check")["findings"]
    return [each["file"] for each in findings if each["code"] == "block-drift"]


@pytest.mark.parametrize(("below", "left"), [("", ""), ("---\n", "\n---\n"), ("\nMore.\n", "\nMore.\n")])
def test_a_doubled_block_is_noticed_and_taken_out_of_the_importing_file(world, below, left):
    agents = world.write("AGENTS.md", "# Ours\n")
    forked.command(world, "init", "--block", "--yes")
    claude = world.write("CLAUDE.md", agents.read_text().replace("# Ours", "@AGENTS.md") + below)
    assert stale_blocks(world) == ["CLAUDE.md"]
    forked.command(world, "init", "--block", "--yes")
    assert claude.read_text() == "@AGENTS.md\n" + left and holders(world) == ["AGENTS.md"]


def test_a_stale_block_is_noticed_and_ones_own_settings_do_not_make_it_so(world):
    rule = world.write(".claude/knowledge/sql.md", "---\npaths: [db/**]\n---\nUse uuids.\n")
    agents = world.write("AGENTS.md", "# Ours\n")
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    forked.command(world, "init", "--block", "--yes")
    agents.write_text(agents.read_text().replace(END, f"\nA line of ours.\n{END}"))
    world.write("~/.claude/kload.json", {"exclude": ["sql.md"]})
    assert stale_blocks(world) == []

    rule.write_text(rule.read_text().replace("db/", "sql/"))

    assert stale_blocks(world) == ["AGENTS.md"]
    assert "AGENTS.md is out of date\n  → kload init --block" in forked.command(world, "doctor").output
    checked = forked.command(world, "sync", "--check")
    assert checked.code == 0 and "kload init --block" in checked.output
    forked.command(world, "init", "--block", "--yes")
    assert stale_blocks(world) == []


@pytest.mark.parametrize(
    "own_files",
    [
        {".claude/settings.local.json": {"claudeMdExcludes": ["**/a/CLAUDE.md"]}},
        {"~/.claude/settings.json": {"claudeMdExcludes": ["**/a/CLAUDE.md"]}},
        {".claude/knowledge/mine/x.md": "---\npaths: [a/**]\n---\nMine.\n", ".knowledge/note.md": "Mine."},
    ],
)
def test_what_no_clone_has_makes_no_block_stale(world, own_files):
    world.write(".gitignore", "mine/\n.knowledge/\n")
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/b/CLAUDE.md"]})
    for folder in "ab":
        world.write(f"{folder}/CLAUDE.md", f"About {folder}.\n")
    claude = world.write("CLAUDE.md", "# Ours\n")
    forked.command(world, "init", "--block", "--yes")
    assert "`a/CLAUDE.md`" in claude.read_text() and "`b/CLAUDE.md`" not in claude.read_text()

    for name, content in own_files.items():
        world.write(name, content)

    assert stale_blocks(world) == []
