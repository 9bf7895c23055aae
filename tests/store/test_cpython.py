"""Private CPython names: they are in one module, and kload works without each of them."""

import ast
import hashlib
import json
import sys
from pathlib import Path

import pytest

import kload
from tests.samples import declare

PRIVATE = ("_json", "_sha2", "_sha256", "_signal", "_sqlite3", "_thread")
# The public modules are loaded first, since a real Python keeps them in step with its private ones.
BREAK = """
import hashlib, json, signal, sqlite3, sys, threading, types

def stand_in(name, function):
    module = types.ModuleType(name)
    module.__getattr__ = lambda attribute: function
    return module

for name in {names}:
    sys.modules[name] = {replacement}
"""
REPLACEMENTS = {
    "absent": "None",
    "emptied": "types.ModuleType(name)",
    "other parameters": "stand_in(name, lambda *, new: None)",
}


@pytest.fixture(params=REPLACEMENTS)
def broken(request):
    """Python source that breaks every private module."""
    return BREAK.format(names=PRIVATE, replacement=REPLACEMENTS[request.param])


def python(world, source, *arguments, stdin=""):
    done = world.run(sys.executable, "-P", "-c", source, *arguments, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_hook_delivers_and_records_the_same(world, broken):
    declare(world, {"a.md": "ALPHA é"})
    replies = []
    for session, prelude in (("private", ""), ("public", broken)):
        payload = {"hook_event_name": "SubagentStart", "agent_id": "a", "agent_type": "rev"}
        stdin = json.dumps(payload | {"session_id": session})
        replies.append(python(world, prelude + "from kload.hook import main; main()", "claude", stdin=stdin))
        log = world.kload("log", "--session", session, "--json").stdout
        assert hashlib.sha256("ALPHA é".encode()).hexdigest() in log
    assert "ALPHA" in replies[0] and replies[0] == replies[1]


def test_a_prompt_brings_up_the_same_notes_and_a_damaged_index_is_rebuilt(world, broken):
    world.write(".knowledge/refunds.md", "# Refunds\n\nWeather refunds get paid in full.\n")
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": "How do weather refunds get paid?"}
    for session, prelude in (("private", ""), ("public", broken)):
        stdin = json.dumps(payload | {"session_id": session})
        reply = python(world, prelude + "from kload.hook import main; main()", "claude", stdin=stdin)
        assert ".knowledge/refunds.md: Refunds" in reply
        (index,) = world.state.rglob("search-*.db")
        assert index.read_bytes().startswith(b"SQLite")
        index.write_bytes(b"damaged" * 100)


def test_the_deadline_holds(world, broken):
    world.expects_errors = True
    stalled = """
import time
from kload import hook, registry
hook.DEADLINE_SECONDS = 0.1
registry.load = lambda name: time.sleep(60)
hook.main()
"""
    python(world, broken + stalled, "claude", stdin="{}")
    assert "gave up" in (world.state / "errors.log").read_text()


def test_a_thread_runs_and_does_not_keep_the_process_alive(world, broken):
    source = """
import threading
from kload.store import cpython
started = threading.Event()
cpython.start_daemon_thread(lambda: (started.set(), threading.Event().wait()))
print(started.wait(60))
"""
    assert python(world, broken + source) == python(world, source) == "True\n"


JSON_CASES = r"""
from kload.store import jsontext
for text in (' {"a": [1, -2e3, NaN, "\\ud83d\\ude00"]}\f', '"raw\ttab"', "[1,\n}", "1 2", "", "[" * 500_000):
    try:
        print(ascii(jsontext.loads(text)))
    except ValueError as error:
        print("ValueError", error)
print(jsontext.dumps({"é": ("\ud800", 1.5, None, float("inf")), 1: range(2)}))
"""


def test_json_is_read_and_written_alike(world, broken):
    expected = python(world, JSON_CASES)
    assert expected.count("ValueError") == 4
    assert python(world, broken + JSON_CASES) == expected


@pytest.mark.parametrize(
    "replacement",
    [
        "stand_in(name, lambda options, *_: options.a_new_hook)",
        "stand_in(name, lambda *_: lambda *_: ('another', 'result'))",
    ],
    ids=["wants a new option", "answers otherwise"],
)
def test_a_json_accelerator_that_has_changed_is_not_used(world, replacement):
    changed = BREAK.format(names=["_json"], replacement=replacement)
    assert python(world, changed + JSON_CASES) == python(world, JSON_CASES)


def private_names(path):
    """Private standard modules, in imports or in strings, and private attributes of `sys`."""
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module or "")
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.add(node.value)
        elif isinstance(node, ast.Attribute):
            names.add(ast.unparse(node))
    modules = {name for name in sys.stdlib_module_names if name.startswith("_")} - {"__future__"}
    modules.update(PRIVATE)
    return {name for name in names if name.partition(".")[0] in modules or name.startswith("sys._")}


def test_one_module_has_them_all():
    package = Path(kload.__file__).parent
    found = {}
    for path in package.rglob("*.py"):
        if names := private_names(path):
            found[path.relative_to(package).as_posix()] = {name.partition(".")[0] for name in names}
    assert found == {"store/cpython.py": set(PRIVATE)}
