import pytest

from tests.world import BIN


@pytest.mark.parametrize("command", ["journal add learning Summary", "vault search", "vault associate"])
def test_endless_input_is_refused_at_the_limit(world, command):
    world.kload("vault", "init")
    # The cap on memory makes a read without end fail here, rather than take the machine with it.
    done = world.run("sh", "-c", f'ulimit -v 1000000; yes | "$0" {command} -', BIN / "kload")
    assert done.returncode == 2 and "standard input is too long: the limit is" in done.stderr
    assert world.json("journal", "list")["entries"] == []


@pytest.mark.parametrize("source", ["cat /dev/zero", "yes perhaps"])
def test_an_endless_answer_is_no_consent(world, source):
    world.write(".claude/rules/a.md", "A.\n")
    done = world.run("sh", "-c", f'ulimit -v 1000000; {source} | "$0" init', BIN / "kload")
    assert "Make these changes?" in done.stdout and "Traceback" not in done.stderr
    assert done.returncode == 1 and not (world.project / ".claude/kload.json").exists()
