"""What is read through git. The outputs are those of the real program."""

import os
import random

import pytest

from kload.hosts import shell
from tests.claude_mock import Claude
from tests.rule_session import rule, words

CHANGED = ["a b.py", "db/1.sql", "db/\u00e9.sql", "gone.py", "ui/new.ts", "ui/old.ts"]
READ = [f"read {name}" for name in CHANGED]
LISTED = [f"search {name}" for name in CHANGED if name not in ("gone.py", "ui/old.ts")]


@pytest.fixture
def repository(world):
    for name in ("a b.py", "db/1.sql", "db/\u00e9.sql", "gone.py", "ui/old.ts", "same.py"):
        world.write(name, f"first {name}\n")
    world.write("x.patch", "diff --git a/same.py b/same.py\n")
    world.git("add", ".")
    world.git("commit", "-qm", "one")
    world.git("tag", "release/1.2")
    world.git("mv", "ui/old.ts", "ui/new.ts")
    world.git("rm", "-q", "gone.py")
    for name in CHANGED[:3]:
        world.write(name, "second\ndiff --git a/same.py b/same.py\n")
    world.git("commit", "-qam", "two\n\nsame.py")
    return world


def described(touches, world):
    return sorted({f"{touch.how} {os.path.relpath(touch.path, world.project)}" for touch in touches})


def test_paths_in_the_arguments(repository):
    expected = {
        "git show HEAD~:gone.py": ["read gone.py"],
        "git -C db show release/1.2:same.py HEAD:./1.sql": ["read db/1.sql", "read same.py"],
        "cd ui && git cat-file -p :2:db/1.sql": ["read db/1.sql"],
        "git show 'main@{2020-01-01 10:00:00}:db/1.sql' :same.py": ["read db/1.sql", "read same.py"],
        "git show HEAD:db": ["search db/*"],
        "git show --format=%h:%s ':/fix a.py' release/1.2": [],
        "git diff release/1.2..HEAD -- gone.py ':!same.py' '*.sql'": ["read gone.py", "search *.sql"],
        "git -C ui diff -- ':/same.py' ':(top)db/1.sql' ':(exclude)new.ts'": [
            "read db/1.sql",
            "read same.py",
        ],
        "git diff --stat HEAD~ same.py": ["search same.py"],
        "git log -L 1,5:db/1.sql -S same.py": ["read db/1.sql"],
        "git -C db blame -L 1,2 release/1.2 1.sql": ["read db/1.sql"],
    }
    cwd = str(repository.project)
    assert {line: described(shell.before(line, cwd).touches, repository) for line in expected} == expected


def test_files_in_the_output(repository):
    expected = {
        "git show": READ,
        "cd db && git diff HEAD~ | cat": READ,
        "git -C ui log -p -1 --color=always": READ,
        "git show --no-prefix --stat -p": READ,
        "git -c diff.mnemonicPrefix=true -c core.quotePath=false diff HEAD~": READ,
        "git -C db diff --relative HEAD~": ["read db/1.sql", "read db/\u00e9.sql"],
        "git -C db show --name-only": LISTED,
        "git -C db show --stat": LISTED,
        "git diff --name-status HEAD~": LISTED,
        "git log -1 --numstat": LISTED,
        "git log -1 --raw": LISTED,
        "git grep -n second HEAD -- db": ["search db/1.sql", "search db/\u00e9.sql"],
        "git -C db grep -l --full-name second": ["search db/1.sql", "search db/\u00e9.sql"],
        "git -C ui ls-tree -r HEAD": ["search ui/new.ts"],
        "git show HEAD:x.patch": ["read x.patch"],
        "git log; cat x.patch": [],
    }
    seen = {}
    for line in expected:
        output = repository.run("sh", "-c", line).stdout
        assert output, line
        seen[line] = described(shell.after(line, output, str(repository.project)).touches, repository)
    assert seen == expected


def test_a_stash_and_a_pull_request(repository):
    def after(line, output):
        return described(shell.after(line, output, str(repository.project / "ui")).touches, repository)

    repository.write("same.py", "changed\n")
    repository.git("stash")
    assert after("git stash show -p", repository.git("stash", "show", "-p")) == ["read same.py"]
    assert after("git stash show", repository.git("stash", "show")) == ["search same.py"]
    assert after("gh pr diff 7", repository.git("diff", "HEAD~")) == READ
    assert after("gh pr diff 7 --name-only", "db/1.sql\n") == ["search db/1.sql"]


def test_no_output_breaks_it(tmp_path):
    pick = random.Random(1)
    pieces = ["\ndiff --git ", "\ndiff --cc ", "\nrename to ", *'"\\ \n\t\0{}:', "a/", " => ", " | ", "\x1b["]
    pieces += ["\ud800", "\\777", "x"]
    for _ in range(2_000):
        output = "".join(pick.choices(pieces, k=pick.randint(1, 12)))
        line = pick.choice(["git show -p --stat", "git grep x HEAD", "git show " + output])
        found = shell.before(line, str(tmp_path)).touches + shell.after(line, output, str(tmp_path)).touches
        assert all(os.path.isabs(touch.path) and "\0" not in touch.path for touch in found), output


def test_claude_code_runs_the_hook_after_a_diff_and_contains_sees_what_was_printed(repository):
    rule(repository, "sql.md", "paths: ['db/**']")
    rule(repository, "old.md", "paths: ['*.py']\ncontains: [first gone]")
    rule(repository, "ui.md", "paths: ['ui/**']")
    claude = Claude(repository)
    claude.start()

    def run(line):
        return words(
            claude.tool("Bash", {"command": line}, {"stdout": repository.run("sh", "-c", line).stdout})
        )

    assert run("git status") == []
    assert run("git show HEAD~:gone.py") == ["OLD"]
    assert run("git show | head -n 20") == ["SQL"]
    call = {"tool_name": "Bash", "tool_input": {"command": "git diff --exit-code HEAD~"}}
    claude.fire("PreToolUse", **call)
    error = "Exit code 1\n" + repository.git("diff", "HEAD~")
    assert words(claude.fire("PostToolUseFailure", error=error, **call)) == ["UI"]
