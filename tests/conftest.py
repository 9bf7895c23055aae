import os

import pytest

from tests.world import World

_PREFIXES = ("KLOAD_", "KNOWLEDGE_", "CLAUDE_", "CODEX_", "XDG_", "GROK_", "COPILOT_", "GEMINI_", "GIT_")
_OTHERS = ("NO_COLOR", "LOCALAPPDATA")

# Importing readline, as pytest does, exports it, and kload would then wrap what it prints into a pipe.
os.environ["COLUMNS"] = ""
del os.environ["COLUMNS"]


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A throwaway home and git project. Code in this process and its children sees only these."""
    for name in list(os.environ):
        if name.startswith(_PREFIXES) or name in _OTHERS:
            monkeypatch.delenv(name)
    world = World(tmp_path.resolve())
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(world.project)
    yield world
    errors = world.state / "errors.log"
    assert world.expects_errors or not errors.exists(), errors.read_text()
