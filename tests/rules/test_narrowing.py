"""`touches`, `contains` and `guard`; and what a search or a read may bring."""

import pytest

from tests.rule_session import Session, rule, words

CONFIG = ".claude/kload.json"


def search(session, *names):
    return session.tool("Grep", {"pattern": "x"}, {"filenames": list(names)})


@pytest.mark.parametrize("touches", ["read", "write", "search", "read, Write"])
def test_touches(world, touches):
    rule(world, "sql.md", f"paths: db/**\ntouches: [{touches}]")
    world.write("db/a.sql", "")
    heard = {
        "read": Session(world, "r").read("db/a.sql"),
        "write": Session(world, "w").touch("Edit", "db/a.sql"),
        "search": search(Session(world, "s"), "db/a.sql"),
    }
    assert [how for how in heard if heard[how].outputs] == touches.lower().split(", ")
    assert all(words(heard[how]) == ["SQL"] for how in touches.lower().split(", "))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_contains_fires_for_one_file_and_not_its_neighbour(world, encoding):
    rule(world, "metrics.md", "paths: ['*.ts']\ncontains: ['createCounter(a, b', Zähler]")
    world.write("a.ts", "createcounter(a, b); createCounter(a)")
    world.write("b.ts", "const Zähler = 1".encode(encoding))
    world.write("c.py", "Zähler")
    session = Session(world)
    assert words(session.read("a.ts") + session.read("c.py") + session.read("absent.ts")) == []
    assert words(session.read("b.ts")) == ["METRICS"]
    assert words(session.start("compact")) == ["METRICS"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Write", {"file_path": "new.ts", "content": "a {} b"}),
        ("Edit", {"file_path": "new.ts", "old_string": "x", "new_string": "{}"}),
        ("Bash", {"command": "cat > new.ts <<'END'\n{}\nEND"}),
        ("Bash", {"command": "echo '{}' >> new.ts"}),
    ],
)
def test_contains_sees_the_text_being_written(world, tool, arguments):
    rule(world, "metrics.md", "paths: ['*.ts']\ncontains: createCounter")
    session = Session(world)
    for text, expected in (("other", []), ("createCounter", ["METRICS"])):
        assert words(session.before(tool, {k: v.format(text) for k, v in arguments.items()})) == expected


def test_guard_is_for_its_own_rule_alone(world):
    rule(world, "sql.md", "paths: db/**\nguard: true")
    rule(world, "web.md", "paths: web/**")
    session = Session(world)
    assert not session.touch("Write", "web/a.js").denial
    assert words(session.touch("Write", "db/a.sql").denial) == ["SQL"]
    assert session.touch("Write", "db/a.sql").outputs == []


def test_a_guarded_rule_that_a_read_brought_is_unread_until_the_next_reply(world):
    rule(world, "sql.md", "paths: db/**\nguard: true")
    session = Session(world)
    assert words(session.read("db/a.sql")) == ["SQL"]
    assert "sql.md" in session.touch("Write", "db/b.sql").denial


def test_a_search_names_each_rule_once_and_a_read_brings_it(world):
    for name in ("api", "db", "muted", "web"):
        rule(world, f"{name}.md", f"paths: {name}/**")
        world.write(f"{name}/a", "")
    world.kload("off", "muted.md")
    session = Session(world)
    session.read("web/a")
    (line,) = search(session, "api/a", "db/a", "muted/a", "web/a").context.strip().splitlines()
    assert line.endswith(": api.md, db.md.")
    assert search(session, "api/a", "db/a").outputs == []
    assert words(session.read("db/a")) == ["DB"]
    assert words(session.start("compact")) == ["WEB", "DB"]


def test_the_line_stays_short_however_many_rules_there_are(world):
    for number in range(60):
        rule(world, f"rule-{number}.md", "paths: src/**")
    world.write("src/a", "")
    line = search(Session(world), "src/a").context
    assert len(line) < 300 and "and 50 more" in line


def test_a_bridged_rule_is_named_and_a_listed_one_is_sent(world):
    rule(world, "sql.mdc", "globs: db/**", folder=".cursor/rules")
    world.write(".claude/knowledge/listed.md", "<LISTED>")
    world.write(CONFIG, {"ruleSources": ["cursor"], "pathPatterns": {"db/**": ["listed"]}})
    world.write("db/a.sql", "")
    heard = search(Session(world), "db/a.sql")
    assert words(heard) == ["LISTED"] and ".cursor/rules/sql.mdc" in heard.context


@pytest.mark.parametrize("budget", [{"maxTokens": 1_000}, {"maxContextBytes": 4_000}])
def test_reads_leave_room_for_a_write_and_a_command(world, budget):
    world.write(CONFIG, budget)
    for name in "abcdefgh":
        rule(world, f"{name}.md", f"paths: {name}/**", f"<{name.upper()}>\n" + "x" * 490)
    rule(world, "push.md", "commands: git push", "<PUSH>\n" + "x" * 490)
    session = Session(world)
    heard = [session.read(f"{name}/1") for name in "abcdefgh"]
    assert [word for each in heard for word in words(each)] == list("ABCDEF")
    assert "kept for writes and commands" in heard[-1].context
    assert words(session.touch("Write", "h/1")) == ["H"]
    assert words(session.shell("git push").denial) == ["PUSH"]


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("paths: a/**\nrequires: [make]", "x.md:3: requires does nothing without commands or finish"),
        ("finish: true\ncontains: [a]", "x.md:3: contains does nothing without paths"),
        ("paths: a/**\ntouches:\n- read\n- edit", "x.md:5: touches takes read, write and search, not edit"),
        ("finish: true\nrequire: [make]", "x.md:3: require does nothing; did you mean requires?"),
        ("paths: a/**\nguard: maybe", "x.md:3: guard must be true or false"),
        ("finish: true\nrequires:\n- make\n- {a: b}", "x.md:5: requires must be a list of commands"),
        ("finish: true\nchanged: ['!a']", "x.md:3: globs with ! only take paths out"),
    ],
)
def test_a_senseless_key_is_reported_with_its_line(world, head, message):
    rule(world, "x.md", head)
    assert message in Session(world).start().report
