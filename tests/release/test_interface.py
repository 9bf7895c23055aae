"""A build may add to the release's interface, and never take from it."""

import pytest

from tests.release import interface, recorded

COMMANDS = recorded.load("commands")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_options_and_arguments(build, command):
    then = COMMANDS[command]
    now, _ = interface.describe_command(build, command)

    for option, takes in then["options"].items():
        assert option in now["options"]
        if isinstance(takes, list) and now["options"][option] != "value":
            assert set(takes) <= set(now["options"][option]), option
        elif not isinstance(takes, list):
            assert now["options"][option] == takes, option
    assert len(now["arguments"]) >= len(then["arguments"])
    for old, new in zip(then["arguments"], now["arguments"], strict=False):
        assert new.startswith("[") or not old.startswith("["), f"{new} has become required"
        assert new.endswith("...") or not old.endswith("..."), f"{new} takes only one"
        if interface.choices(old) and interface.choices(new):
            assert set(interface.choices(old)) <= set(interface.choices(new))
    assert all(added.startswith("[") for added in now["arguments"][len(then["arguments"]) :])


def types_at(shape, path):
    found = set(shape.get(path, "").split())
    if any(other.startswith(f"{path}[]") for other in shape):
        found.add("list")
    if any(other.startswith(f"{path}.") for other in shape):
        found.add("object")
    return found


def test_json_output_keeps_its_keys_types_and_exit_codes(build):
    shapes = interface.json_shapes(build)

    lost = []
    for call, then in recorded.load("json").items():
        if shapes[call]["exit code"] != then["exit code"]:
            lost.append(f"{call}: exits {shapes[call]['exit code']}")
        for path, types in then["keys"].items():
            found = types_at(shapes[call]["keys"], path)
            if not found or set(types.split()) - {"null"} - found:  # a null may have gained a value
                lost.append(f"{call}: {path} was {types}, and is {' '.join(found) or 'absent'}")
    assert lost == []


def test_every_command_that_has_json_output_is_recorded():
    calls = [f"kload {call} " for call in recorded.load("json")]

    for command, described in COMMANDS.items():
        if "--json" in described["options"]:
            assert any(call.startswith(f"{command} ") for call in calls), command


def test_mcp_tools_keep_their_arguments_and_require_no_more(build):
    tools = interface.mcp_tools(build)

    for name, then in recorded.load("mcp").items():
        assert set(tools[name]["required"]) <= set(then["required"]), name
        for argument, types in then["arguments"].items():
            assert set(types) <= set(tools[name]["arguments"][argument]), (name, argument)
