import os
import random

import pytest

from kload.hosts import shell, touches

PATCH = (
    "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n+x > y\n*** Add File: c d.py\n*** End Patch"
)


@pytest.fixture
def seen(tmp_path):
    for name in ("a.py", "db/1.sql", "my file.txt", "s/SKILL.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    return lambda found: [f"{touch.how} {os.path.relpath(touch.path, tmp_path)}" for touch in found]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat a.py 'my file.txt' | head -n 5", ["read a.py", "read my file.txt"]),
        ("pwsh -Command 'cat my` file.txt'", ["read my file.txt"]),
        ("Select-String -Path db/1.sql,a.py -Context 2 -Pattern x", ["search db/1.sql", "search a.py"]),
        ("sls -CaseSensitive -LiteralPath db/1.sql a.py", ["search db/1.sql"]),
        ("Set-Content -Encoding utf8 -Value x -Path db/2.sql", ["write db/2.sql"]),
        ("Set-Location db; New-Item -ItemType File 2.sql", ["write db/2.sql"]),
        ("Copy-Item -Destination b.py -Path a.py", ["write b.py", "read a.py"]),
        ("Remove-Item -Force a.py", ["write a.py"]),
        ("cat my\\ file.txt", ["read my file.txt"]),
        ("X=1 sudo psql < db/1.sql >>out.log 2>&1", ["write out.log", "read db/1.sql"]),
        ("make 2>/dev/null &>all.log", ["write all.log"]),
        ("echo a.py 'x > y' | tee -a db/2.sql", ["write db/2.sql"]),
        ("sed -Ei 's/a/b.c/' a.py; sed -n 1p db/1.sql", ["write a.py", "read db/1.sql"]),
        ("cp a.py db/", ["write db/a.py", "read a.py", "search db/*"]),
        ("git mv a.py b.py", ["write b.py", "write a.py"]),
        ("git -c a=b -C db rm -q 1.sql", ["write db/1.sql"]),
        ("git rm --cached a.py", ["read a.py"]),
        ("black a.py && ruff check --fix a.py && git add a.py", ["read a.py"]),
        ("git --no-pager grep x db", ["search db/*"]),
        ("cd db && touch 2.sql", ["write db/2.sql"]),
        ("(cd db; rm 1.sql); cat a.py", ["write db/1.sql", "read a.py"]),
        ("cat > db/2.sql <<'EOF'\nselect 1 > a.py; it's\nEOF\nwc a.py", ["write db/2.sql", "read a.py"]),
        (f"cd db && apply_patch <<EOF\n{PATCH}\nEOF", ["write db/a.py", "write db/b.py", "write db/c d.py"]),
        ("git apply <<E\n--- /dev/null\n+++ b/db/3.sql\n@@\nE", ["write db/3.sql"]),
        ('bash -lc "echo \\"x\\" > $PWD/b.py"', ["write b.py"]),
        ("rg a.py db -g '*.{sql,py}'", ["search db/*.sql", "search db/*.py"]),
        ("find . -name '*.sql'", ["search *.sql"]),
        ("python gen.py --out=db/9.sql", ["read db/9.sql"]),
        ("rm -rf db", ["write db", "write db/*"]),
        ("touch ui/a.{ts,css}", ["write ui/a.ts", "write ui/a.css"]),
        ("sudo -u pg timeout 5s tee db/2.sql", ["write db/2.sql"]),
        ("sort -o db/2.sql db/1.sql", ["write db/2.sql", "read db/1.sql"]),
        ("pytest a.py::test_one", ["read a.py"]),
        ("git commit -m 'fix db/1.sql now' # a.py", []),
        ("git add . && git push origin feature/x; curl http://x.test/a.py; cat $DIR/a.py", []),
    ],
)
def test_shell(seen, tmp_path, command, expected):
    assert seen(shell.before(command, str(tmp_path)).touches) == expected


DIFF = "--- a/a.py\n+++ b/a.py\n@@\n kept\n-old\n+one\n--- /dev/null\n+++ b/b.py\n@@\n+two\n+three"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat > b.py <<'E'\none\nE\ncat <<E | tee c.py\ntwo\nE", {"b.py": "one\n", "c.py": "two\n"}),
        ("echo one two | sudo tee -a b.py", {"b.py": "one two"}),
        ("printf 'one\\ntwo' > b.py; echo three >> b.py", {"b.py": "one\ntwo\nthree"}),
        ("{ echo one; echo two; } > b.py", {"b.py": "one\ntwo"}),
        ("sh -c 'echo one' > b.py", {"b.py": "one"}),
        ("sed -i 's/old/a\\/b\\.c/g' a.py", {"a.py": "a/b.c"}),
        ("sed -i.bak -e 's|x|one|' -e '2i two' a.py", {"a.py": "one\n2i two"}),
        ("perl -pi -e 's/old/one/' a.py", {"a.py": "one"}),
        ("Set-Content b.py one", {"b.py": "one"}),
        ("echo one; grep -v two a.py > b.py; rm db/1.sql", {"b.py": "", "db/1.sql": ""}),
        (f"apply_patch <<E\n{PATCH}\nE", {"a.py": "", "b.py": "x > y", "c d.py": ""}),
        (f"git apply <<E\n{DIFF}\nE", {"a.py": "one", "b.py": "two\nthree"}),
    ],
)
def test_a_write_has_the_text_for_its_own_file(seen, tmp_path, command, expected):
    found = shell.before(command, str(tmp_path)).touches
    assert {os.path.relpath(t.path, tmp_path): t.text for t in found if t.how == "write"} == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git commit; git -C x commit; git --version", ["git commit", "git -C x commit", "git --version"]),
        ("cd db && CI=1 sudo time make lint | tail", ["CI=1 sudo time make lint", "tail"]),
        ("bash -lc 'make lint && git commit'", ["make lint", "git commit"]),
        (
            "make lint 2>&1 | tee lint.log; touch a.py",
            ["make lint", "tee lint.log > lint.log", "touch a.py > a.py"],
        ),
        ("make lint >/dev/null", ["make lint"]),
    ],
)
def test_steps_are_as_typed_and_the_same_before_and_after(tmp_path, command, expected):
    steps = shell.before(command, str(tmp_path)).steps
    shown = [" > ".join([" ".join(step.words), *map(os.path.basename, step.written)]) for step in steps]
    assert shown == expected
    assert shell.after(command, "", str(tmp_path)).steps == steps


def test_no_text_breaks_the_shell_reader(tmp_path):
    pick = random.Random(1)
    pieces = [
        *" \n'\"\\<>|&;()`$#-{},\0",
        "cd",
        "cp",
        "sed -i",
        "sh -c",
        "git -C",
        "tee",
        "s/a/",
        "rg",
        "-g",
        "-t",
        "<<",
        "a.py",
        "\ud800",
    ]
    for _ in range(3_000):
        command = "".join(pick.choices(pieces + [" "] * 8, k=pick.randint(0, 12)))
        assert all(os.path.isabs(touch.path) for touch in shell.before(command, str(tmp_path)).touches), (
            command
        )


def test_only_a_searchs_output_is_kept_and_its_files_are_touched(seen, tmp_path):
    found = shell.after("cd db && grep -rn x .", "./1.sql:3:x\n./1.sql:4:x\ngone.sql:1:x", str(tmp_path))
    assert (seen(found.touches), found.cwd) == (["search db/1.sql"], str(tmp_path / "db")) and found.text
    other = shell.after("ls", "a.py", str(tmp_path))
    assert not other.text and not other.touches


def test_reading_a_skills_file_loads_the_skill(seen, tmp_path):
    (event,) = touches.skill_events(shell.before("sed -n 1,99p s/SKILL.md", str(tmp_path)).touches)
    assert event.name == str(tmp_path / "s/SKILL.md")
    assert not touches.skill_events(touches.of_file("s/SKILL.md", "edit", str(tmp_path)))


@pytest.mark.parametrize(("tool", "escape"), [("Bash", "\\"), ("PowerShell", "`")])
def test_the_tool_says_which_character_escapes(world, tool, escape):
    world.write(".claude/knowledge/shop.md", '---\npaths: ["app/**/*.tsx"]\n---\nPELICAN\n')
    call = {"command": f"cat {escape}\napp/{escape}(shop{escape})/page.tsx"}
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(world.project)}
    assert "PELICAN" in world.hook("claude", payload | {"tool_name": tool, "tool_input": call})
