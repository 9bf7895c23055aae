"""Seeded property tests: whatever a file looks like, our edits mean what they should and can be undone."""

import json
import random
import tomllib

import pytest

from kload.hosts.wiring import JsonEntries, Member
from kload.setup import edits
from kload.setup.draft import Draft
from kload.store import jsontext
from tests.setup.disk import forget

OURS = {"hooks": [{"command": "kload-hook x"}]}
ENTRIES = JsonEntries("f.json", {("hooks", "Start"): [OURS, OURS], ("hooks", "Stop"): [OURS]})
SERVER = {"command": "kload", "args": ["mcp"]}
SCALARS = (1, -2.5e3, None, True, "", "a // b", "/* c */", 'é😀\\"', "],}")


def random_settings(dice, fewest):
    def some(items):
        return dice.sample(items, dice.randint(fewest, len(items)))

    groups = [{"matcher": dice.choice(SCALARS), "hooks": [{"command": "x"}]}, {"hooks": []}]
    hooks = {event: some(groups) for event in some(["Start", "Stop", "Other"])}
    members = [("hooks", hooks), ("servers", dict.fromkeys(some(["a", "b"]), 1)), ("z", list(SCALARS))]
    return dict(some(members))


def random_text(dice, value):
    """JSON with white space, comments and trailing commas wherever they may stand."""
    spaces = dice.choice(
        [[""], [" "], ["\n  "], ["\n\t", ""], ["", " ", "\n", " // c, ]\n", "/* } */", "\n\n "]]
    )
    commas = dice.random() < 0.3

    def spelled(value):
        if not isinstance(value, (dict, list)):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict):
            items = [f'"{key}"{dice.choice(spaces)}: {spelled(inner)}' for key, inner in value.items()]
        else:
            items = [spelled(inner) for inner in value]
        body = ",".join(dice.choice(spaces) + item + dice.choice(spaces) for item in items)
        body += "," * (commas and bool(items)) + dice.choice(spaces)
        return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"

    text = dice.choice(["", "\ufeff"]) + dice.choice(spaces) + spelled(value) + dice.choice(spaces)
    return text.replace("\n", dice.choice(["\n", "\r\n"]))


def run(world, *changes, undo=False):
    draft = Draft(str(world.project))
    for edit in changes:
        edits.undo(draft, edit) if undo else edits.make(draft, edit, ("BOM", "comments", "trailing commas"))
    draft.apply()
    assert not draft.errors
    return draft.changes


@pytest.fixture(autouse=True)
def _unsynced(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)  # hundreds of real ones take too long


@pytest.mark.parametrize("state_kept", [True, False])
def test_json(world, state_kept):
    both = (ENTRIES, Member("f.json", ("servers", "kload"), SERVER))
    for seed in range(150):
        dice = random.Random(seed)
        # Without state, nothing tells a container that was empty from one that we made.
        data = random_settings(dice, fewest=0 if state_kept else 1)
        text = random_text(dice, data)
        path = world.write("f.json", text)
        run(world, *both)

        for (_, event), items in ENTRIES.arrays.items():
            data.setdefault("hooks", {}).setdefault(event, []).extend(items)
        data.setdefault("servers", {})["kload"] = SERVER
        assert jsontext.loads_jsonc(path.read_text("utf-8-sig")) == data, seed
        assert not run(world, *both), seed
        if not state_kept:
            forget(world)
        run(world, *dice.sample(both, 2), undo=True)
        assert path.read_bytes() == text.encode(), seed


@pytest.mark.parametrize("text", ["", "\n", "\ufeff", "{}", "{}\n", "// only a comment", "/* a */\r\n"])
def test_a_file_with_nothing_in_it(world, text):
    path = world.write("f.json", text)
    run(world, ENTRIES)
    assert jsontext.loads_jsonc(path.read_text("utf-8-sig"))["hooks"]["Stop"] == [OURS]
    run(world, ENTRIES, undo=True)
    assert path.read_bytes() == text.encode()


def test_toml(world):
    member = Member("f.toml", ("servers", "kload"), SERVER)
    pieces = ["# note", "", "[a]\nb = 1 # c", "[servers.other]\nc = [\n  1,\n]", "[servers]", "[[d]]"]
    pieces.append('[e]\nf = """\n[servers.kload]\nx = 1\n"""')
    for seed in range(200):
        dice = random.Random(seed)
        text = "\n".join(dice.sample(pieces, dice.randint(0, len(pieces)))) + dice.choice(["", "\n", "\n\n"])
        text = text.replace("\n", dice.choice(["\n", "\r\n"]))
        path = world.write("f.toml", text)
        run(world, member)
        assert tomllib.loads(path.read_text())["servers"]["kload"] == SERVER, seed
        later = "\n# added later\n[late]\ng = 1\n" if text.endswith("\n") else ""
        path.write_bytes(path.read_bytes() + later.encode())
        run(world, member, undo=True)
        assert path.read_bytes() == (text + later).encode(), seed
