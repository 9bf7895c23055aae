"""What the manuals of the two OpenCode plugins and of Kiyo say of installing, of the block and of sizes."""

import json
import re
from typing import get_args

import pytest

from kload.check import options
from kload.setup import block
from kload.verify import evidence
from tests.manuals import Manual


@pytest.mark.parametrize("name", ["kcp-plugin", "preload-skills"])
def test_a_plugin_installed_by_its_manual_is_found(world, name):
    example = Manual(name).json_examples()[0]
    world.write("opencode.json", example)

    said = world.run("kload", "doctor").stdout

    assert "would deliver twice" in said and f"delete {json.loads(example)['plugin'][0]}" in said


def test_kiyos_ceilings_and_labels_are_ours():
    manual = Manual("activation")
    table = manual.between("Material Ceiling", "Per-Skill measurements")
    always, skill, managed = (re.findall(r"([\d,]+) (?:lines|words)", row) for row in table.splitlines()[1:])
    stated = [int(number.replace(",", "")) for number in (*always[:2], *skill[:2], managed[0])]
    ours = ("alwaysOnLines", "alwaysOnWords", "skillLines", "skillWords", "blockWords")
    assert stated == [options.CEILINGS[key] for key in ours]
    labels = [row.split()[0] for row in manual.between("Label Meaning", "The loading order").splitlines()]
    assert sorted([*labels, "FAILED"]) == sorted(get_args(evidence.Label))


@pytest.mark.parametrize(
    ("host", "row"), [("claude", "Claude Code"), ("codex", "Codex CLI"), ("copilot", "GitHub Copilot")]
)
def test_our_block_goes_beside_kiyos_in_each_file_that_its_manual_names(world, host, row):
    manual = Manual("activation")
    theirs = "\nTheir locators.\n".join(re.findall(r"<!-- KIYO:.*?-->", manual.text)) + "\n"
    named = re.findall(r"[\w./-]+\.md", manual.between(f"\n{row} ", "\n"))
    assert named
    (world.home / f".{host}").mkdir()
    for name in dict.fromkeys(named):
        path = world.write(name, theirs)
        world.kload("init", "--block", "--yes")
        text = path.read_text(encoding="utf-8")
        assert text.startswith(theirs) and (block.BEGIN in text) == ("override" not in name), name
        for file in block.instruction_files():
            (world.project / file).unlink(missing_ok=True)
