import json

import pytest
from click.testing import CliRunner

from kload.cli import root
from tests.codemap.test_map import manifest, unit
from tests.world import SHARED

KCP = SHARED / "data/kcp"


def check(*arguments):
    result = CliRunner().invoke(
        root, ["map", "check", "--json", *map(str, arguments)], catch_exceptions=False
    )
    verdict = json.loads(result.stdout)
    assert result.exit_code == (not verdict["valid"])
    return verdict


def about_the_manifest(verdict, severity):
    return [f for f in verdict["findings"] if f["severity"] == severity and f["code"] != "broken-path"]


def test_fixtures_get_their_expected_verdicts(world):
    fixtures = sorted(KCP.glob("fixtures/*/*.yaml")) + sorted(KCP.glob("examples/*/knowledge.yaml"))
    if not fixtures:
        pytest.skip("the protocol's fixtures are not beside the checkout")
    for path in fixtures:
        beside = path.with_suffix(".expected.json")
        expected = json.loads(beside.read_text(encoding="utf-8")) if beside.exists() else {"valid": True}
        verdict = check(path)
        for key in ("valid", "unit_count", "relationship_count"):
            assert verdict[key] == expected.get(key, verdict[key]), (path, verdict)
        assert about_the_manifest(verdict, "warning") or not expected.get("warnings"), path


def successor(name):
    return {"superseded_by": name}


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        ("units: [", "error", "not valid YAML"),
        ("project: !!python/object:os.system x", "error", "tag"),
        (manifest(unit("a", intent="café")).encode("cp1252"), "error", "UTF-8"),
        (manifest(), "error", "units"),
        (manifest(unit("a"), project=""), "error", "project"),
        (manifest(unit("a", audience=[])), "error", "audience"),
        (manifest(unit("a", path="/etc/hosts")), "error", "relative path"),
        (manifest(unit("a", path="docs/../../x")), "error", "relative path"),
        (manifest(unit("a"), composition={"includes": [{"source": "knowledge.yaml"}]}), "error", "cycle"),
        (manifest(unit("a", temporal=successor("b")), unit("b", temporal=successor("a"))), "error", "itself"),
        (
            manifest(unit("a"), manifests=[{"id": "A b", "url": "https://example.invalid"}]),
            "error",
            "id takes",
        ),
        (manifest(unit("a", hints={"load_strategy": "always"})), "warning", "eager"),
        (manifest(unit("a"), unit("a")), "warning", "twice"),
        (manifest(unit("A_b")), "warning", "id takes"),
        (manifest(unit("setup"), unit("b", depends_on=["setpu"])), "warning", "did you mean setup"),
        (manifest(unit("a", deprecated=True)), "warning", "deprecated"),
        (manifest(unit("a", temporal={"valid_until": "2001-01-01"})), "warning", "expired"),
        (manifest(unit("a", validated="01/02/2026")), "warning", "YYYY-MM-DD"),
        (manifest(unit("a", triggers=["x" * 61])), "warning", "60 characters"),
        (manifest(unit("a", kind="poem")), "warning", "poem"),
        (manifest(unit("a", auth_scope="x")), "warning", "restricted"),
        (manifest(unit("a", access="restricted")), "warning", "`auth`"),
        (manifest(unit("a", not_for_strict=True)), "warning", "without not_for"),
        (manifest(unit("a"), composition={"excludes": [{"id": "z"}]}), "warning", "unknown unit z"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_fault_has_its_severity(world, text, severity, words):
    world.write("knowledge.yaml", text)

    verdict = check()

    assert verdict["valid"] == (severity == "warning")
    assert [words in finding["message"] for finding in about_the_manifest(verdict, severity)] == [True]


def test_a_missing_file_is_a_warning_with_its_line(world):
    world.write("knowledge.yaml", manifest(unit("a")))

    assert "knowledge.yaml:4" in world.kload("map", "check").stdout
    world.kload("map", "check", "--strict", code=1)
    world.write("docs/a.md", "text")
    assert "knowledge.yaml is valid" in world.kload("map", "check", "--strict").stdout


def test_show_prints_the_map_and_what_is_left_out(world):
    world.write("knowledge.yaml", manifest(unit("a"), unit("b", hints={"load_strategy": "never"})))

    shown, data = world.kload("map", "show"), world.json("map", "show")

    assert shown.stdout == data["text"] and "[a] docs/a.md" in shown.stdout
    assert "left out: b (load_strategy is never)" in shown.stderr
    assert [(u["id"], u["listed"]) for u in data["units"]] == [("a", True), ("b", False)]


def test_without_a_manifest_the_example_that_is_offered_is_valid(world):
    world.write("knowledge.yaml", world.kload("map", "show", code=1).stderr.partition("\n\n")[2])
    world.write("README.md", "text")

    assert check()["findings"] == []
