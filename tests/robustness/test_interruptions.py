"""`kill -9`, and a disk that fills up, at each write in turn."""

import shutil
from itertools import count

import pytest

from tests.robustness import conditions, forked
from tests.samples import declare, prose
from tests.setup.disk import snapshot

LONG = prose("LONG", 15_000)
FAULTS = [conditions.killed_at, conditions.full_from]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    ("host", "moment", "index", "config"),
    [
        ("claude", "write", 0, {}),  # it queues parts
        ("claude", "write", 1, {}),  # it prints one
        ("claude", "write", 0, {"guardWrites": True}),
        ("copilot", "prompt", 0, {}),  # what it leaves is too large for the next event
    ],
)
def test_a_rule_survives_its_hook(world, fault, host, moment, index, config):
    world.expects_errors = True
    declare(world, {"a.md": f"---\npaths: ['db/**']\nkeywords: [invoice]\n---\n{LONG}"}, **config)
    for number in count():
        shutil.rmtree(world.state, ignore_errors=True)
        session = forked.Session(world, host)
        *earlier, hook = session.hooks("start") + session.hooks(moment, words="The invoice.")[: index + 1]
        for each in earlier:
            assert "LONG" not in session.run(each.payload, each.event).upper()
        session.prepare = fault(number)
        done = session.launch(hook.payload, hook.event, "--slot", 0)()
        struck = done.code != 0 or (world.state / "errors.log").exists()
        session.prepare = None

        told = done.output.replace("\\n", "\n") + session.play(
            *dict.fromkeys(("write", moment)), words="Invoice!"
        )

        assert done.code == 0 or fault is conditions.killed_at
        assert set(LONG.splitlines()) <= set(told.splitlines()), f"lost at write {number}"
        if not struck:
            break
    assert number > 2 and forked.command(world, "log").code == 0


def _contents(world):
    """A killed write may leave its temporary file, but never under a name that anything reads."""
    return {name: entry for name, entry in snapshot(world).items() if not name.endswith(".tmp")}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("line", ["install claude", "vault state lesson project Learned"])
def test_a_users_file_is_as_before_or_as_after_and_a_second_run_finishes(world, fault, line):
    def reset():
        shutil.rmtree(world.home)
        world.write("~/.claude/settings.json", {"model": "mine"})
        world.write(".knowledge/meta/session-state.md", "## Mine\n")
        return _contents(world)

    before = reset()
    assert forked.command(world, *line.split()).code == 0
    after = _contents(world)
    for number in count():
        reset()
        done = forked.command(world, *line.split(), prepare=fault(number))
        now = _contents(world)
        assert before.keys() <= now.keys()
        for name, entry in now.items():
            assert _timeless(entry) in map(_timeless, (before.get(name), after.get(name))), (number, name)
        if done.code == 0 and "cannot be written" not in done.output:
            break
        if line.startswith("install") and fault is conditions.killed_at:
            assert forked.command(world, *line.split()).code == 0
            assert _contents(world) == after
    assert number > 3


def _timeless(entry):
    return repr(entry).translate(dict.fromkeys(b"0123456789", "0"))
