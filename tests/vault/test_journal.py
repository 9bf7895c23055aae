import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from kload.vault import journal
from tests.vault.sample import SAMPLE, TOKEN, copy_sample, needs_sample, vault_at

WRITER = """
import os, sys
from kload.cli.output import project_here
from kload.vault import journal
from kload.vault import Vault
vault = Vault(project_here())
{setup}
for n in range({count}):
    print(journal.add(vault, "learning", f"{{os.getpid()}} {{n}}", "why " * {size}).id, flush=True)
"""
DUMPS = [".knowledge/journal.sql"] + [
    f"dump-variants/{writer}-dump.sql"
    for writer in ("python-3.11.2", "python-3.13", "sqlite3-3.40-cli", "sqlite3-3.53-cli")
]


def writer(count, size=1, setup=""):
    code = WRITER.format(count=count, size=size, setup=setup)
    return subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)


def row(number, summary, context="'c'", time="2026-01-02T03:04:05Z"):
    return f"INSERT INTO journal VALUES({number},'{time}','k','{summary}',{context},NULL,NULL,NULL);\n"


def ids(world, *arguments):
    return [entry["id"] for entry in world.json("journal", *arguments)["entries"]]


def rows_of(database):
    with closing(sqlite3.connect(f"file:{database}?immutable=1", uri=True)) as connection:
        return connection.execute("SELECT * FROM journal ORDER BY id").fetchall()


def test_entries_are_added_listed_searched_and_shown_from_a_subfolder(world):
    note = world.write(".knowledge/money.md", "# Money\n")
    sub = world.write("src/a.py", "").parent
    first = world.json("journal", "add", "decision", "Round once", "- Legs drifted", "--tags", "Money, fares")
    arguments = ["correction", "深夜便の運賃", "-", "--refs", f"j:{first['id']},{note}"]
    second = world.json("journal", "add", *arguments, stdin="one\r\ntwo \x1b[31m", cwd=sub)
    a, b = first["id"], second["id"]

    assert (second["context"], second["refs"]) == ("one\ntwo \x1b[31m", [a, ".knowledge/money.md"])
    assert ids(world, "list") == [b, a]
    assert ids(world, "list", "--limit", "1") == [b]
    assert ids(world, "list", "--tag", "money") == ids(world, "list", "--category", "Decision") == [a]
    assert ids(world, "list", "--ref", a) == ids(world, "list", "--ref", "money.md") == [b]
    assert ids(world, "search", 'drifting" OR NEAR(*') == [a]
    assert ids(world, "search", "運賃") == [b]
    shown = world.kload("journal", "show", f"[j:{b}]", "7", code=1)
    assert "  one\n  two \\x1b[31m" in shown.stdout and "no entry j:7" in shown.stderr


def test_bad_input_is_refused_and_a_secret_is_not_kept(world):
    assert "kload vault init" in world.kload("journal", "list", code=1).stderr
    vault = vault_at(world.project)
    assert "summary is empty" in world.kload("journal", "add", "k", " ", "c", code=2).stderr
    assert "--tgas" in world.kload("journal", "add", "k", "--tgas", "c", code=2).stderr

    warned = world.kload("journal", "add", "k", "Rotated", f"It was {TOKEN}", "--refs", "7").stderr
    assert "redacted" in warned and "j:7, which is not" in warned
    assert [entry.context for entry in journal.entries(vault)] == ["It was <REDACTED:GITHUB_TOKEN>"]


def test_a_faulty_file_costs_only_itself(world):
    vault = vault_at(world.project)
    kept = journal.add(vault, "k", "Kept", "c")
    world.write(".knowledge/journal/cut.json", '{"id": "abc",\n"summary": ')
    world.write(".knowledge/journal/later.json", {"version": 2, "id": "abd", "summary": "s"})
    world.write(".knowledge/journal.db", b"garbage" * 500)
    outside = world.write("~/private.json", {"id": "abe", "summary": "s"})
    (world.project / ".knowledge/journal/link.json").symlink_to(outside)

    done = world.kload("journal", "list", "--json")

    assert [entry["id"] for entry in json.loads(done.stdout)["entries"]] == [kept.id]
    for fault in ("cut.json", "upgrade kload", "journal.db", "outside this project"):
        assert fault in done.stderr


@needs_sample
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("source", [".knowledge/journal.db", *DUMPS])
def test_the_sample_opens_whole_from_each_source(world, source, newline):
    data = (SAMPLE / source).read_bytes()
    is_dump = source.endswith(".sql")
    data = data.replace(b"\n", newline) if is_dump else data
    path = world.write(".knowledge/journal." + ("sql" if is_dump else "db"), data)
    vault = vault_at(world.project)

    found = journal.entries(vault)

    as_rows = []
    for e in found:
        optional = (e.source or None, ",".join(e.tags) or None, ",".join(e.refs) or None)
        as_rows.append((int(e.id), e.timestamp, e.category, e.summary, e.context, *optional))
    assert as_rows == rows_of(SAMPLE / ".knowledge/journal.db") and len(found) == 10
    assert vault.project.problems == []
    assert path.read_bytes() == data and os.listdir(path.parent) == [path.name]


@needs_sample
def test_an_export_loads_as_the_older_tools_database_and_reads_back(world):
    folder = copy_sample(world)
    vault = vault_at(world.project)
    first = journal.add(vault, "k", "It's new", "Zeppelins;\nCOMMIT;", refs=["2"])
    journal.add(vault, "k", "Newer", "c", refs=[first.id])

    dump = world.kload("journal", "export").stdout

    with closing(sqlite3.connect(world.base / "rebuilt.db")) as database:
        database.executescript(dump)
        assert database.execute("SELECT rowid FROM journal_fts('zeppelins')").fetchall() == [(11,)]
    rows = rows_of(world.base / "rebuilt.db")
    assert rows[:10] == rows_of(folder / "journal.db")
    assert [(r[0], r[7]) for r in rows[10:]] == [(11, "2"), (12, "11")]
    world.kload("journal", "export", "-o", folder / "journal.sql", code=2)
    (folder / "journal.sql").write_text(dump, encoding="utf-8")
    assert len(journal.entries(vault)) == 12
    assert journal.find(vault, ["11"])[0].summary == "It's new"
    assert world.kload("journal", "export").stdout == dump


def test_a_dump_can_do_nothing_but_spell_rows(world):
    target = world.base / "attached.db"
    endless = "(WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r)"
    swelling = "'aaaaaaaa'"
    for _ in range(12):
        swelling = f"replace({swelling},'a','aaaaaaaa')"
    tables = ",".join(f"(VALUES(1),(2),(3),(4)) t{n}" for n in range(30))
    slow = f"(SELECT 1 FROM {tables} WHERE {'+'.join(f't{n}.column1' for n in range(30))} = 0)"
    contexts = (endless, swelling, "zeroblob(1000000000)", slow)
    rows = "".join(row(number, "bad", context) for number, context in enumerate(contexts, 2))
    script = f"ATTACH '{target}' AS x; CREATE TABLE x.t(a);\n{row(1, 'one')}{rows}{row(9, 'nine')}"
    world.write(".knowledge/journal.sql", script)
    vault = vault_at(world.project)

    assert [entry.summary for entry in journal.entries(vault)] == ["one", "nine"]
    assert [problem.message.split()[4] for problem in vault.project.problems] == ["1", "3", "4", "5", "6"]
    assert not target.exists()


def test_a_database_whose_journal_is_an_endless_view_is_reported(world):
    vault = vault_at(world.project)
    with closing(sqlite3.connect(world.project / ".knowledge/journal.db")) as database:
        endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)"
        database.execute(f"CREATE VIEW journal AS {endless} SELECT n AS id, 's' AS summary FROM r")

    assert journal.entries(vault) == []
    assert "could not be read" in vault.project.problems[0].message


def test_both_sides_of_a_conflicted_dump_are_kept(world):
    theirs = row(2, "theirs", time="2026-01-03T00:00:00Z")
    world.write(".knowledge/journal.sql", f"<<<<<<< HEAD\n{row(2, 'ours')}=======\n{theirs}>>>>>>> Dana's\n")

    assert [entry.summary for entry in journal.find(vault_at(world.project), ["2"])] == ["ours", "theirs"]


def test_the_oldest_table_is_read_with_its_numbers(world):
    vault = vault_at(world.project)
    with closing(sqlite3.connect(world.project / ".knowledge/journal.db")) as database, database:
        database.execute("CREATE TABLE journal (id INTEGER PRIMARY KEY, created_at, category, body)")
        rows = [(4, "1700000000", "k", "x" * 130 + "\nmore"), (7, 1700000001000, None, "")]
        database.executemany("INSERT INTO journal VALUES (?, ?, ?, ?)", rows)

    assert [(e.id, e.timestamp[:19], e.summary, e.context[-7:]) for e in journal.entries(vault)] == [
        ("4", "2023-11-14T22:13:20", "x" * 117 + "...", "xx\nmore"),
        ("7", "2023-11-14T22:13:21", "(no summary)", "(empty)"),
    ]


def test_twenty_writers_lose_nothing(world):
    vault = vault_at(world.project)

    written = [
        name for process in [writer(50) for _ in range(20)] for name in process.communicate()[0].split()
    ]

    assert len(set(written)) == 1000
    assert sorted(entry.id for entry in journal.entries(vault)) == sorted(written)


def test_kill_9_loses_nothing_that_was_acknowledged_and_leaves_nothing_torn(world):
    vault = vault_at(world.project)
    halfway = "os.write = lambda fd, data, write=os.write: (write(fd, data[:40]), os.kill(os.getpid(), 9))"
    acknowledged = []
    for count in (1, 3, 7):
        process = writer(10_000, size=2000)
        acknowledged += [process.stdout.readline().strip() for _ in range(count)]
        process.kill()
        acknowledged += process.communicate()[0].split()
    torn = writer(1, setup=halfway)

    assert (torn.communicate()[0], torn.returncode) == ("", -signal.SIGKILL)
    found = journal.entries(vault)
    assert {entry.id for entry in found} >= set(acknowledged) and len(found) <= len(acknowledged) + 3
    assert vault.project.problems == []
    world.kload("journal", "add", "k", "After", "c")
    assert not any(name.endswith(".tmp") for name in world.json("vault", "checkpoint")["files"])


@pytest.mark.parametrize("text", ["- the first\n- the second", "--force is wrong here", "-h means help"])
def test_a_text_that_opens_with_a_dash_is_text(world, text):
    world.write(".knowledge/a.md", "# A\n")

    assert world.json("journal", "add", "decision", "Summary", text)["context"] == text
    assert world.json("vault", "miss", text, "a.md")["misses"][0]["query"] == text
    world.kload("vault", "state", "lesson", "project", text)
    assert " ".join(text.split()) in world.kload("vault", "state", "clear-lessons").stdout


def test_a_lone_h_still_asks_for_help(world):
    assert "Usage" in world.kload("journal", "add", "-h").stdout


def test_a_note_of_a_personal_vault_has_its_entries_in_every_project(world):
    env = {"KNOWLEDGE_VAULT": str(world.write("~/brain/tea.md", "# Tea\n").parent)}
    added = world.json("journal", "add", "decision", "Green", "Why", "--refs", "~/brain/tea.md", env=env)
    elsewhere = world.write("~/deep/er/x", "").parent

    assert added["refs"] == ["tea.md"]
    assert world.json("journal", "list", "--ref", "tea.md", env=env, cwd=elsewhere)["entries"] == [added]


def test_an_entry_that_came_back_in_an_export_is_listed_once_for_its_note(world):
    world.write(".knowledge/a.md", "# A\n")
    added = world.json("journal", "add", "decision", "Summary", "Why", "--refs", "a.md")
    world.write(".knowledge/journal.sql", world.kload("journal", "export").stdout)

    assert world.json("journal", "list", "--ref", "a.md")["entries"] == [added]
