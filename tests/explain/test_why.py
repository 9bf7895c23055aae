import hashlib

from tests.claude_mock import Claude
from tests.samples import declare, prose

SQL_RULE = "---\npaths: ['db/**/*.sql']\nkeywords: [migration]\n---\nMigrations run first.\n"


def test_show_prints_exactly_what_the_hook_sends_and_records_nothing(world):
    text = prose("ALPHA", 25_000, "移行 \x1b[1m")
    declare(world, {"a.md": text, "gone.md": None})
    shown = world.kload("why", "--agent", "rev", "--show").stdout
    assert not (world.state / "sessions").exists() and world.json("log") == {"contexts": []}
    assert shown == "\n".join(Claude(world).spawn("rev").parts)
    assert (
        world.json("why", "--agent", "rev")["documents"][0]["sha256"]
        == hashlib.sha256(text.encode()).hexdigest()
    )


def test_it_explains_a_path_and_a_prompt_with_near_misses(world):
    world.write(".claude/knowledge/db.md", SQL_RULE)
    fired = world.kload("why", "--path", "db/new/001.sql").stdout
    assert "✓ db.md" in fired and ".claude/knowledge/db.md:2" in fired
    assert "✓ db.md" in world.kload("why", "--prompt", "Write a Migration", "--host", "codex").stdout
    missed = world.json("why", "--path", "db/001.txt")
    assert (missed["documents"], [miss["outcome"] for miss in missed["misses"]]) == ([], ["near miss"])


def test_expect_fails_unless_it_would_arrive(world):
    declare(world, {"a.md": "ALPHA"}, inject=False)
    world.write(".claude/knowledge/db.md", SQL_RULE)
    world.kload("why", "--path", "db/1.sql", "--expect", "db")
    assert "db would not arrive" in world.kload("why", "--path", "a.py", "--expect", "db", code=1).stderr
    world.kload("why", "--agent", "rev", "--expect", "a.md", code=1)
    world.kload("why", "--agent", "rev", "--expect", "a.md", "--host", "codex")
    world.kload("why", "--path", "db/1.sql", "--expect", "db", env={"KLOAD_OFF": "1"}, code=1)


def test_a_name_gets_one_verdict_and_then_whether_the_hook_fired(world):
    world.write(".claude/knowledge/database.md", SQL_RULE)

    def verdict():
        return world.kload("why", "database").stdout.splitlines()

    assert "never fired" in verdict()[1]
    claude = Claude(world)
    claude.start()
    assert "last fired" in verdict()[1] and "not called for" in verdict()[0] and "db/**/*.sql" in verdict()[0]
    claude.tool("Write", {"file_path": str(world.project / "db/1.sql")})
    assert "was sent" in verdict()[0] and "after the write" in verdict()[0]
    Claude(world, "s2").start()
    world.kload("off", "database")
    assert "is muted" in verdict()[0]
    assert "did you mean database?" in world.kload("why", "databse", code=1).stderr
