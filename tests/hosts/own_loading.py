"""For the tests of what Codex and Grok load by themselves."""

from kload import registry
from kload.hosts.wiring import wiring_of
from kload.project import Project
from tests.rule_session import CONFIG, words

SOURCES = ["claude", "agents-md", "copilot", "cursor", "gemini"]


def lay_out(world, files):
    world.write(CONFIG, {"ruleSources": SOURCES})
    for name, content in files.items():
        world.write(
            name, content.replace("PROJECT", str(world.project)) if isinstance(content, str) else content
        )


def sent(output):
    return sorted(words(output.replace("\\n", "\n")))


def rows(world):
    """The status and detail of each document."""
    contexts = world.json("log")["contexts"]
    return {each["name"]: (each["status"], each["detail"]) for one in contexts for each in one["documents"]}


def trust(world, monkeypatch, host, scope="user"):
    """What `doctor` is told. In this process, so that a test can move the system's folders."""
    monkeypatch.setenv("HOME", str(world.home))
    for variable in ("XDG_STATE_HOME", "CODEX_HOME", "GROK_HOME", "GROK_FOLDER_TRUST"):
        monkeypatch.delenv(variable, raising=False)
    return wiring_of(host).trust(Project(str(world.project), registry.load(host).PROFILE), scope)
