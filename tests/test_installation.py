"""kload works when pip installs it straight from its git repository."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import declare

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Made before `world` replaces the environment, since pip needs the developer's own settings."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run(
        [venv / "bin/pip", "install", "--quiet", "--no-compile", f"git+{CHECKOUT.as_uri()}"], check=True
    )
    return venv / "bin"


def test_installed_from_git_it_delivers_though_it_is_not_on_the_path(installed, world):
    env = {"PATH": "/usr/bin:/bin"}
    declare(world, {"a.md": "ALPHA"})
    assert world.run(installed / "kload", "install", "claude", env=env).returncode == 0
    settings = json.loads((world.home / ".claude/settings.json").read_text())
    command = settings["hooks"]["SubagentStart"][0]["hooks"][0]["command"]
    payload = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "a", "agent_type": "rev"}
    assert "ALPHA" in world.run("sh", "-c", command, stdin=json.dumps(payload), env=env).stdout
    demo = world.run(installed / "kload", "demo", env=env)
    assert demo.returncode == 0 and "## Knowledge:" in demo.stdout
