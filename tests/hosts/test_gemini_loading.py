"""What Gemini CLI loads by itself: by its settings, and by records shaped as the host writes them."""

import os

import pytest

from kload.hosts.gemini import PROFILE, host_settings
from kload.hosts.gemini.install import WIRING
from kload.project import Project
from tests.hosts.test_gemini import Session

PROJECT, USER = ".gemini/settings.json", "~/.gemini/settings.json"
TEXT = "Keep all money in cents.\nNever round it twice.\n"
READ = {"file_path": "db/a.sql"}


@pytest.fixture(autouse=True)
def bridged(world):
    world.write(".claude/kload.json", {"ruleSources": ["agents-md"]})
    world.write("db/a.sql", "")


def names(value):
    return {"context": {"fileName": value}}


def block(path, text=TEXT):
    return f"--- Context from: {path} ---\n{text.strip()}\n--- End of Context from: {path} ---"


def nested(path):
    return f"\n\n--- Newly Discovered Project Context ---\n{block(path)}\n--- End Project Context ---"


def opened(world, *blocks):
    session = Session(world)
    text = "<session_context>\n<loaded_context>\n{}\n</loaded_context>\n</session_context>"
    session.record({"id": "0", "type": "user", "content": [{"text": text.format("\n\n".join(blocks))}]})
    return session


def start(session):
    session.fire("SessionStart", source="startup")
    return session.fire("BeforeAgent", prompt="Go.")


def details(world):
    return [row["detail"] or "" for context in world.json("log")["contexts"] for row in context["documents"]]


@pytest.mark.parametrize(
    ("files", "is_loaded"),
    [
        ({}, False),
        ({PROJECT: names("AGENTS.md")}, True),
        ({USER: '// mine\n{"context": {"fileName": [" AGENTS.md "]}}'}, True),
        ({USER: names(["AGENTS.md"]), PROJECT: names(["OTHER.md"])}, False),
        ({PROJECT: names("OTHER.md"), "GEMINI.md": "@AGENTS.md"}, True),
        ({PROJECT: names("$NAME")}, True),
        ({PROJECT: names([1, None, {}, "\0", ""])}, False),
        ({PROJECT: {"context": {"includeDirectories": 5, "memoryBoundaryMarkers": {}}}}, False),
        ({PROJECT: "{broken"}, False),
        ({"GEMINI.md": "`@AGENTS.md`"}, False),
        ({"GEMINI.md": "@../outside.md", "../outside.md": TEXT}, False),
        ({"../GEMINI.md": TEXT}, False),
        (
            {"../GEMINI.md": TEXT, "../top": "", USER: {"context": {"memoryBoundaryMarkers": ["top"]}}},
            True,
        ),
        ({"../lib/GEMINI.md": TEXT, USER: {"context": {"includeDirectories": ["../lib"]}}}, True),
        ({"~/.gemini/GEMINI.md": "@more.md", "~/.gemini/more.md": TEXT}, True),
        (
            {
                "~/.gemini/extensions/x/gemini-extension.json": {"name": "x", "contextFileName": "X.md"},
                "~/.gemini/extensions/x/X.md": TEXT,
            },
            True,
        ),
    ],
)
def test_without_a_record_the_settings_say_what_is_loaded(world, files, is_loaded):
    world.env["NAME"] = "AGENTS.md"
    for name, content in {"AGENTS.md": TEXT, **files}.items():
        world.write(name, content)

    assert ("in cents" not in start(Session(world))) == is_loaded
    assert details(world)[0].startswith("assumed") == is_loaded


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize("is_recorded", [True, False])
def test_the_record_outranks_the_settings(world, is_listed, is_recorded):
    world.write("AGENTS.md", TEXT)
    world.write(PROJECT, names(["AGENTS.md"] if is_listed else []))

    reply = start(opened(world, block("/any/file.md", TEXT if is_recorded else "Other.")))

    assert ("in cents" not in reply) == is_recorded
    assert ("own record has it" in details(world)[0]) == is_recorded


@pytest.fixture
def package(world):
    world.write(PROJECT, names("AGENTS.md"))
    return nested(world.write("db/AGENTS.md", TEXT))


@pytest.mark.parametrize("is_added", [True, False])
def test_a_folders_file_is_sent_only_if_the_result_lacks_it(world, package, is_added):
    reply = opened(world).use("read_file", READ, llmContent=package if is_added else TEXT)

    assert ("in cents" not in reply) == is_added


def test_a_failed_call_leaves_the_file_to_the_host(world, package):
    session = opened(world)
    session.use("replace", READ, error={"message": "no match"})
    session.calls(("1", "replace", READ), status="error")
    request = {"messages": [{"role": "user", "content": "<session_context></session_context>"}]}

    assert "in cents" not in session.fire("BeforeModel", llm_request=request)
    assert "in cents" not in session.use("replace", READ, llmContent=package)
    assert "own record has it" in details(world)[0]


@pytest.mark.parametrize("is_kept", [True, False])
def test_an_earlier_result_counts_while_the_history_has_it(world, package, is_kept):
    session = opened(world)
    result = {"functionResponse": {"response": {"output": package}}}
    session.record({"id": "1", "type": "user", "content": [result]})
    if not is_kept:
        session.record({"$patch": {"removeIds": ["1"]}})

    assert ("in cents" not in session.use("run_shell_command", {"command": "cat db/a.sql"})) == is_kept


# What stops the hooks


@pytest.fixture
def cure(world, monkeypatch):
    for name, value in {
        **world.env,
        "GEMINI_CLI_SYSTEM_SETTINGS_PATH": f"{world.base}/settings.json",
    }.items():
        monkeypatch.setenv(name, value)
    world.write("~/.gemini/trustedFolders.json", {str(world.project): "TRUST_FOLDER"})
    return lambda: WIRING.trust(Project(str(world.project), PROFILE), "user").cure


SYSTEM, DEFAULTS = "../settings.json", "../system-defaults.json"
OFF, ON = {"hooksConfig": {"enabled": False}}, {"hooksConfig": {"enabled": True}}


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({USER: OFF}, "~/.gemini/settings.json"),
        ({USER: OFF, PROJECT: ON}, ""),
        ({DEFAULTS: OFF}, "{}/system-defaults.json"),
        ({DEFAULTS: OFF, USER: ON}, ""),
        ({SYSTEM: OFF, PROJECT: ON}, "{}/settings.json"),
        ({DEFAULTS: {"hooksConfig": {"disabled": ["kload chores"]}}, USER: ON}, "{}/system-defaults.json"),
        ({PROJECT: {"hooksConfig": {"disabled": []}}, USER: {"hooksConfig": {"disabled": ["kload"]}}}, USER),
    ],
)
def test_the_cure_names_the_file_that_stops_the_hooks(world, cure, monkeypatch, files, named):
    monkeypatch.setattr(host_settings, "_only_root_can_change", os.path.exists)
    for name, content in files.items():
        world.write(name, content)

    assert cure().rpartition(" ")[2] == named.format(world.base)


def test_a_system_file_that_anybody_can_change_does_not_count(world, cure):
    world.write(SYSTEM, OFF).chmod(0o666)

    assert not cure()


@pytest.mark.parametrize("setting", ["GEMINI_RESTRICTED_MODE=true", "GEMINI_CLI_TRUST_WORKSPACE=false"])
def test_a_variable_can_take_the_folders_trust(cure, monkeypatch, setting):
    monkeypatch.setenv(*setting.split("="))

    assert cure() == f"unset {setting.partition('=')[0]}"


@pytest.mark.parametrize(("file", "counts"), [(USER, True), (PROJECT, False)])
def test_a_project_cannot_switch_folder_trust_off(world, cure, file, counts):
    world.write("~/.gemini/trustedFolders.json", {})
    world.write(file, {"security": {"folderTrust": {"enabled": False}}})

    assert (not cure()) == counts
