"""An error of ours reaches errors.log, whichever module it is in."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

import kload
from tests.world import BARE_HOOK

CUT = "2026-01-01T00:00:00Z hook claude: cut sh"
PROMPT = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "A migration"})


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of kload, which may be broken."""
    return shutil.copytree(Path(kload.__file__).parent, tmp_path_factory.mktemp("copy") / "kload")


def hook_with_broken(world, package, module, source, env=None):
    world.expects_errors = True
    path = package.joinpath(*module.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    original = path.read_bytes()
    path.write_text(source)
    try:
        done = world.run(
            *(sys.executable, "-P", "-c", "from kload.hook import main; main()", "claude"),
            stdin=PROMPT,
            env={"PYTHONPATH": str(package.parent)} | (env or {}),
        )
    finally:
        path.write_bytes(original)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_module_that_fails_to_import_is_logged(world, package):
    world.write(".claude/knowledge/db.md", "---\nkeywords: [migration]\n---\nBRAVO\n")
    healthy = world.run(*BARE_HOOK, "claude", stdin=PROMPT)
    loaded = set(re.findall(r"\| +kload\.(\S+)", healthy.stderr))
    assert "BRAVO" in healthy.stdout and "store.cpython" in loaded
    for module in sorted(loaded - {"hook", "errorlog"}):
        shutil.rmtree(world.state, ignore_errors=True)
        hook_with_broken(world, package, module, f"raise AttributeError('{module} is broken')")
        log = world.state / "errors.log"
        assert log.exists() and f"AttributeError: {module} is broken" in log.read_text(), module


@pytest.mark.parametrize(
    ("variable", "folder"), [("KLOAD_HOME", "."), ("XDG_STATE_HOME", "kload"), ("LOCALAPPDATA", "kload")]
)
def test_the_log_is_private_and_doctor_finds_it(world, package, variable, folder):
    env = {variable: str(world.base / "new")}
    hook_with_broken(world, package, "store", "not Python at all", env)
    log = world.base / "new" / folder / "errors.log"
    assert (log.stat().st_mode & 0o077, log.parent.stat().st_mode & 0o077) == (0, 0)
    assert "SyntaxError" in world.kload("doctor", env=env, code=1).stdout


def test_a_cut_line_is_ended_and_a_full_log_is_set_aside(world, package):
    log = world.write(world.state / "errors.log", CUT)
    hook_with_broken(world, package, "store", "raise KeyError(1)")
    cut, added = log.read_text().splitlines()
    assert cut == CUT and "hook claude: KeyError: 1" in added
    log.write_text((CUT + "\n") * 100_000)
    hook_with_broken(world, package, "store", "raise KeyError(2)")
    assert len(log.read_text().splitlines()) == 1
    assert log.with_name("errors.log.old").read_text() == (CUT + "\n") * 100_000
