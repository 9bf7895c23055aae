import re
import shlex

import numpy
import pytest
import yaml
from click.testing import CliRunner

from kload.cli import root
from kload.vault import embedding, skills
from tests.vault.sample import STATE, STATE_FILE, commands

SKILLS = skills.shipped()
NAMES = """boot save fast-save checkpoint recycle init scan search enrich journal vectorize index calibrate
fork handoff vitals associate"""
ENTRY = (
    "INSERT INTO journal VALUES(1,'2026-01-02T03:04:05Z','decision','Exports wait','Locks.',NULL,NULL,NULL);"
)


class StandInModel(embedding.EmbeddingModel):
    """The real one is a download."""

    def __init__(self):
        pass

    def tokens(self, text):
        return numpy.ones((2, embedding.DIMENSIONS), "<f4")


def test_all_seventeen_keep_to_their_budgets():
    heads = {name: yaml.safe_load(text.split("---\n")[1]) for name, text in SKILLS.items()}

    assert sorted(SKILLS) == sorted(f"knowledge-{name}" for name in NAMES.split())
    assert all(head["name"] == name for name, head in heads.items())
    assert sum(len(head["description"]) for head in heads.values()) < 2000
    for text in SKILLS.values():
        assert len(text.splitlines()) <= 245 and len(text.split()) <= 1180  # the installed copy gains a line
        assert set(re.findall(r"\bknowledge-[a-z-]+", text)) <= SKILLS.keys()


@pytest.mark.parametrize("name", SKILLS)
def test_every_command_that_a_skill_quotes_runs(world, monkeypatch, name):
    for variable in ("TMUX_PANE", "STY"):  # recycle must never type into the developer's terminal
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(embedding, "EmbeddingModel", StandInModel)
    world.write(STATE_FILE, STATE)
    world.write(".knowledge/journal.sql", ENTRY)
    world.write(".knowledge/project-exports.md", "# Exports\n\nThe export job waits for the backup [j:1].\n")
    quoted = commands(SKILLS[name])
    assert quoted
    if "kload doctor" in quoted:
        world.kload("install", "claude")

    for line in quoted:
        done = CliRunner().invoke(root, shlex.split(line)[1:], catch_exceptions=False)
        assert done.exit_code == 0 and done.output, f"{line}\n{done.output}"
