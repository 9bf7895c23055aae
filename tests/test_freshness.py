"""A cache never gives a stale answer."""

import os
import shutil
import sys
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import kload
from kload import registry
from kload.engine import forecast
from kload.model import BeforeTool, Prompt, Start, Touch
from kload.project import Project
from kload.store import cache
from tests.samples import definition

WORDS = ("otter", "heron", "stoat")  # of one length, so that an edit keeps a file's size
CONTENTS = {
    ".claude/agents/{name}.md": lambda word: definition("rev", [f"{word}.md"]),
    ".claude/knowledge/{name}.md": lambda word: f"---\npaths: ['{word}/**']\n---\nA rule on {word}.\n",
    ".claude/knowledge/sub/{name}.md": lambda word: f"---\nkeywords: [{word}]\n---\nA word on {word}.\n",
    ".knowledge/{name}.md": lambda word: f"# On {word}\n\nThe {word} burrow floods every {word}spring.\n",
    "knowledge.yaml": lambda word: f"project: p\nunits:\n- {{id: u, path: {word}.md, intent: {word}}}\n",
}


def answer(world):
    events = (
        Start(),
        Prompt(text="The otter burrow floods every otterspring."),
        BeforeTool(touches=(Touch(str(world.project / "otter/a.py"), "read", "read"),)),
    )
    decision = forecast.of_events(events, Project(str(world.project), registry.load("codex").PROFILE), "rev")
    return [(d.want.name, d.status, d.text) for d in decision.documents if "local time" not in d.text]


def uncached(world):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KLOAD_HOME", str(world.base / "blank"))
        shutil.rmtree(world.base / "blank", ignore_errors=True)
        return answer(world)


def cached_answer(world):
    time.sleep(0.03)  # past the tick within which nothing is taken from a cache
    return answer(world)


def write(world, template, word, name="a"):
    return world.write(template.format(name=name), CONTENTS[template](word))


@pytest.mark.parametrize("template", CONTENTS)
def test_an_edit_of_the_same_size_and_time(world, template):
    path = write(world, template, "heron")
    stamp = path.stat().st_mtime_ns
    before = cached_answer(world)
    write(world, template, "otter")
    os.utime(path, ns=(stamp, stamp))
    assert before != answer(world) == cached_answer(world) == uncached(world)


@pytest.mark.parametrize("template", [template for template in CONTENTS if "{name}" in template])
def test_two_files_that_trade_names(world, template):
    first, second = write(world, template, "otter", "a"), write(world, template, "heron", "b")
    before = cached_answer(world)
    first.rename(world.base / "aside")
    second.rename(first)
    (world.base / "aside").rename(second)
    assert before != cached_answer(world) == uncached(world)


def test_a_branch_switch(world):
    answers = {}
    for word in ("otter", "heron"):
        world.git("checkout", "-qb", word)
        for template in CONTENTS:
            write(world, template, word)
        world.git("add", "-A")
        world.git("commit", "-qm", word)
        answers[word] = cached_answer(world)
    world.git("checkout", "-q", "otter")
    assert answer(world) == answers["otter"] != answers["heron"]


def test_each_install_is_another_build(world):
    def build():
        shutil.rmtree(world.project / "kload", ignore_errors=True)
        shutil.copytree(os.path.dirname(kload.__file__), world.project / "kload")
        time.sleep(0.03)
        return world.run(sys.executable, "-c", "from kload.store.cache import BUILD; print(BUILD)").stdout

    assert build() != build() != ""


def test_an_upgrade_of_kload(world, monkeypatch):
    paths = [str(world.write("a.md", "x"))]
    time.sleep(0.03)
    for parser in ("old parser", "the same build"):
        assert cache.parsed("name", paths, lambda _, parser=parser: parser) == {paths[0]: "old parser"}
    monkeypatch.setattr(cache, "BUILD", b"another build")
    assert cache.parsed("name", paths, lambda _: "new parser") == {paths[0]: "new parser"}


changes = st.tuples(
    st.sampled_from(["write", "write", "delete", "rename"]),
    st.sampled_from(list(CONTENTS)),
    st.sampled_from(WORDS),
    st.sampled_from(WORDS),
    st.booleans(),
)


@settings(
    max_examples=15, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(changes, min_size=4, max_size=8))
def test_cached_equals_uncached(world, steps):
    for action, template, name, word, pause in steps:
        path = world.project / template.format(name=name)
        if action == "write":
            write(world, template, word, name)
        elif action == "delete":
            path.unlink(missing_ok=True)
        elif path.exists():
            path.replace(world.project / template.format(name=word))
        assert (cached_answer if pause else answer)(world) == uncached(world)
