"""JSON that we write is as Prettier and oxfmt would leave it. The expected texts pass both at 80 columns."""

import json

import pytest
from click.testing import CliRunner

from kload.cli import root
from kload.hosts.wiring import JsonEntries, Member
from kload.setup import edits
from kload.setup.draft import Draft

ENTRY = JsonEntries("f.json", {("hooks", "Stop"): [{"hooks": [{"command": "kload-hook x"}]}]})
SERVER = Member("f.json", ("servers", "kload"), {"command": "kload", "args": ["mcp"]})
AT_THE_EDGE = "x" * 69  # makes a line of 80 columns

ENTRY_ADDED = """\
{
  "hooks": {
    "Stop": [
      { "hooks": [{ "command": "mine" }] },
      {
        "hooks": [
          {
            "command": "kload-hook x"
          }
        ]
      }
    ]
  }
}
"""
SERVER_ADDED = """\
  "servers": {
    "kload": {
      "command": "kload",
      "args": ["mcp"]
    }
  }
}
"""
CASES = [
    (ENTRY, '{ "hooks": { "Stop": [{ "hooks": [{ "command": "mine" }] }] } }\n', ENTRY_ADDED),
    (ENTRY, '{\n  "hooks": {\n    "Stop": [{ "hooks": [{ "command": "mine" }] }]\n  }\n}\n', ENTRY_ADDED),
    (SERVER, "{}\n", "{\n" + SERVER_ADDED),
    (SERVER, '{\n  "a": [1, 2]\n}\n', '{\n  "a": [1, 2],\n' + SERVER_ADDED),
    (
        SERVER,
        f'{{\n  "a": ["{AT_THE_EDGE}"]\n}}\n',
        f'{{\n  "a": [\n    "{AT_THE_EDGE}"\n  ],\n' + SERVER_ADDED,
    ),
]


def apply(world, change):
    draft = Draft(str(world.project))
    change(draft)
    draft.apply()
    assert not draft.errors


@pytest.mark.parametrize(("edit", "before", "after"), CASES)
def test_a_formatted_file_stays_so_and_comes_back_as_it_was(world, edit, before, after):
    for unit, line_end in [("  ", "\n"), ("  ", "\r\n"), ("\t", "\n")][: 3 if "\n " in before else 2]:
        original, expected = (text.replace("  ", unit).replace("\n", line_end) for text in (before, after))
        path = world.write("f.json", original)
        apply(world, lambda draft: edits.make(draft, edit, ()))
        assert path.read_bytes().decode() == expected
        apply(world, lambda draft: edits.undo(draft, edit))
        assert path.read_bytes().decode() == original


@pytest.mark.parametrize(
    ("config", "width"),
    [({}, 80), ({".oxfmtrc.json": "{} // ours"}, 100), ({".prettierrc": '{"printWidth": 120}'}, 120)],
)
def test_an_array_has_one_line_just_while_it_fits_the_projects_width(world, config, width):
    for name, text in config.items():
        world.write(name, text)
    for excess, lines in ((0, 4), (1, 6)):
        path = world.write(".claude/kload.json", "{}\n")
        names = ["語" + "x" * (width + excess - len('  "exclude": ["  "],'))]
        for key, value in (("exclude", names), ("maxTokens", 1)):
            apply(world, lambda draft, key=key, value=value: edits.set_option(draft, "project", key, value))
        assert path.read_text().count("\n") == lines and json.loads(path.read_text())["exclude"] == names


def test_strings_join_an_array_on_its_line_until_it_is_full(world):
    original = '{\n    "allow": ["mine"]\n}\n'
    path = world.write("f.json", original)
    apply(world, lambda draft: edits.add_items(draft, "f.json", ("allow",), ["a"], ()))
    assert path.read_text() == '{\n    "allow": ["mine", "a"]\n}\n'
    apply(world, lambda draft: edits.add_items(draft, "f.json", ("allow",), ["b" * 60], ()))
    assert path.read_text().startswith('{\n    "allow": [\n        "mine",\n        "a",\n        "bbb')
    apply(world, lambda draft: edits.remove_items(draft, str(path), ("allow",)))
    assert path.read_text() == original


def test_the_vaults_records_keep_short_arrays_on_one_line(world):
    world.write(".knowledge/a.md", "# A\n")
    for command in ("journal add decision Round Once --tags a,b", "vault index set a.md --keywords a,b"):
        done = CliRunner().invoke(root, command.split())
        assert done.exit_code == 0, done.output
    texts = [path.read_text() for path in world.project.glob(".knowledge/**/*.json")]
    assert ['": ["a", "b"]' in text for text in texts] == [True, True]
