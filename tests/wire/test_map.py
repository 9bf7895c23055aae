"""The map on the wire: the examples of the KCP plugin's manual, and a map that passes one part."""

import re

import pytest
import yaml

from kload.hosts.launching import Call
from kload.verify.script import Compact, Meanwhile, Search, Shell, SpawnAgent
from tests.codemap.test_map import crowd, manifest, unit
from tests.manuals import Manual

_SHOWN_UNIT = r"^([★ ]) \[(\S+)\] (\S+)(?:  \(after: (\S+)\))?\n    (.+)\n    keywords: (.+)$"


def test_the_examples_of_the_plugins_manual(stage):
    manual = Manual("kcp-plugin")
    minimal = manual.between("(five fields per unit):", "Add triggers")
    (readme,) = yaml.safe_load(minimal)["units"]
    units, lines = [], []
    for mark, name, path, after, intent, keywords in re.findall(_SHOWN_UNIT, manual.text, re.M):
        fields = {
            "path": path,
            "intent": intent,
            "triggers": keywords.split(", "),
            "depends_on": after.split(),
        }
        units.append(unit(name, **fields, hints={"load_strategy": "always" if mark == "★" else "lazy"}))
        order, six = f" (after: {after})" if after else "", ", ".join(fields["triggers"][:6])
        lines.append(f"{mark.strip() or '-'} [{name}] {path}{order}: {intent} | keywords: {six}")
    s = stage("opencode", {"knowledge.yaml": minimal, "README.md": "A heron.\n"})
    s.install()

    run = s.run(
        Search("heron"),
        SpawnAgent("explore", Call("glob", {"pattern": "*.md"})),
        Meanwhile(lambda: s.box.write({"knowledge.yaml": manifest(*units)})),
        SpawnAgent("general"),
    )

    for thread in ("main", "explore"):
        assert f"[readme] README.md: {readme['intent']}" in run.first(thread).system
        assert f"README.md  # KCP: {readme['intent']}" in run.turn(1, thread).messages[-1].text
    assert len(lines) == 4 and "\n".join(lines) in run.first("general").system


# The hosts with a channel that takes less than a full map. tests/codemap has all, by the hook alone.
@pytest.mark.parametrize("host", ["claude", "copilot", "grok"])
def test_a_full_map_arrives_whole_in_every_context(stage, host):
    s = stage(host, {"knowledge.yaml": crowd()})
    s.install()
    expected = s.box.kload("map", "show").stdout.splitlines()[1:]

    run = s.run(
        Shell("true"), SpawnAgent("general-purpose", thread="child"), Compact(), Shell("true"), Shell("true")
    )

    assert len("".join(expected)) > 11_000
    for request in (run.turn(1), run.first("child"), run.since_compaction()[-1]):
        assert [line for line in expected if request.text.count(line) != 1] == []
    assert not any("NOT delivered" in request.text for request in run.requests)
    assert not re.search(r"\b(held|cut)\b", s.box.kload("log").stdout)
