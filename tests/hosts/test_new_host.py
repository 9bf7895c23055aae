"""A new host is one folder and one name in the registry. Here `acme/` joins a copy of the package."""

import json
import shutil
from pathlib import Path

import pytest

import kload

RULE = "---\nalways: true\n---\nALPHA\n"


def add_acme(folder):
    package = shutil.copytree(Path(kload.__file__).parent, folder / "kload")
    shutil.copytree(Path(__file__).parent / "acme", package / "hosts/acme")
    with (package / "registry.py").open("a") as registry:
        registry.write('NAMES += ("acme",)\n')
    return folder


@pytest.fixture(scope="module")
def with_acme(tmp_path_factory):
    return add_acme(tmp_path_factory.mktemp("package"))


@pytest.fixture
def world(world, with_acme):
    world.env["PYTHONPATH"] = str(with_acme)
    return world


def start_session(world):
    """What the installed hook entry prints."""
    [entry] = json.loads((world.home / ".acme/hooks.json").read_text())["start"]
    payload = json.dumps({"id": "s", "cwd": str(world.project)})
    return world.run("sh", "-c", entry["command"], stdin=payload).stdout


def test_it_is_installed_in_its_own_folder_and_taken_out_again(world):
    moved = {"ACME_HOME": str(world.home / "moved")}
    world.kload("install", "acme", "--mcp", env=moved)

    assert "kload-hook acme" in (world.home / "moved/hooks.json").read_text()
    assert world.git("status", "--porcelain") == ""
    assert "acme." in world.kload("install", "--help").stdout
    world.kload("uninstall", env=moved)
    assert not (world.home / "moved/hooks.json").exists()


def test_it_delivers_and_doctor_sees_that(world):
    world.write(".claude/knowledge/always.md", RULE)
    world.kload("install", "acme")

    assert "ALPHA" in start_session(world)

    diagnosis = world.json("doctor")
    [health] = [each for each in diagnosis["hosts"] if each["host"] == "acme"]
    assert health["scopes"] == ["user"] and health["command_runs"] and health["last_fired"]
    assert diagnosis["findings"] == []


def test_check_goes_by_its_facts(world):
    world.write(".claude/knowledge/always.md", RULE + "word\n" * 500)
    world.write(".claude/skills/a/SKILL.md", "\ufeff---\nname: a\ndescription: Helps.\n---\nBody.\n")
    world.write(".acme/rules/style.md", "See [the guide](gone.md).\n")

    found = {each["code"]: each for each in world.json("check")["findings"]}

    assert found["host-drops"]["message"].endswith("so Codex and Acme will skip it")
    assert "is held back on Acme:" in found["over-capacity"]["message"]
    assert found["broken-link"]["file"] == ".acme/rules/style.md"


def test_it_is_reported_as_not_tested(world):
    world.write(".claude/knowledge/always.md", RULE)
    world.kload("install", "acme")
    start_session(world)

    world.kload("report", "--output", "report.html")

    assert "<b>Acme</b><br>not run" in (world.project / "report.html").read_text(encoding="utf-8")
    for options, code in ((["--recorded"], 0), ([], 1)):
        [record] = world.json("verify", "acme", *options, code=code)["hosts"]
        assert {cell["label"] for cell in record["capabilities"].values()} == {"NOT_TESTED"}


def test_a_placeholder_that_no_profile_declares_stops_the_install(world):
    folder = add_acme(world.base / "package")
    install = folder / "kload/hosts/acme/install.py"
    install.write_text(install.read_text().replace("{acme}/hooks.json", "{acme-typo}/hooks.json"))
    world.expects_errors = True

    done = world.run("kload", "install", "acme", env={"PYTHONPATH": str(folder)})

    assert done.returncode and "{acme-typo}/hooks.json" in done.stderr
    assert world.git("status", "--porcelain") == ""


def test_a_users_path_may_have_its_placeholder_or_any_other_braces(world):
    world.write("~/.claude/kload.json", {"knowledgeDirs": ["{acme}/knowledge", "{drafts}"]})
    world.write("~/.acme/knowledge/always.md", RULE)
    world.write("{drafts}/always.md", RULE.replace("ALPHA", "BRAVO"))
    world.kload("install", "acme")

    told = start_session(world)

    assert "ALPHA" in told and "BRAVO" in told
