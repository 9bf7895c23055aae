"""Seeded random projects and sessions, on every host. ROBUSTNESS_SEEDS=200 runs more of them."""

import json
import os
import random
import re
from dataclasses import dataclass

import pytest

from kload import registry
from tests.robustness import forked
from tests.samples import definition, prose
from tests.setup.disk import snapshot

SEEDS = range(int(os.environ.get("ROBUSTNESS_SEEDS", 2)))
TRIGGERS = {"always": "always: true", "write": "paths: ['db/**']", "prompt": "keywords: [invoice]"}
SIZES = (10, 10, 3_000, 4_000, 9_500, 9_900, 26_000, 130_000)
FILLERS = ("plain words", "😀" * 20, "規則を守る" * 6, '"quoted" \\ <b>&', "x" * 12_000)
_LABEL = re.compile(r"\[kload part \d+/\d+[^\n]*\]\n")


@dataclass
class Page:
    name: str
    moment: str  # that calls for it
    text: str = ""  # empty where the file is missing

    def write(self, world, dice):
        self.text = prose(f"W{dice.getrandbits(40):010X}", dice.choice(SIZES), dice.choice(FILLERS))
        head = f"---\n{TRIGGERS[self.moment]}\n---\n" if self.moment in TRIGGERS else ""
        world.write(f".claude/knowledge/{self.name}", head + self.text)


def random_project(world, dice):
    pages = [
        Page(f"page{n}.md", dice.choice([*TRIGGERS, "skill", "spawn"])) for n in range(dice.randint(3, 9))
    ]
    for page in pages:
        if page.moment in TRIGGERS or dice.random() < 0.8:
            page.write(world, dice)
    shared = [page.name for page in pages if page.moment == "always"][:1]  # wanted for two reasons
    for moment, path, name in (("spawn", "agents/rev.md", "rev"), ("skill", "skills/sk/SKILL.md", "sk")):
        world.write(
            f".claude/{path}", definition(name, [p.name for p in pages if p.moment == moment] + shared)
        )
    config = {"inject": True, "guardWrites": dice.random() < 0.3}
    config |= dice.choice(
        [{}, {}, {"maxContextBytes": 30_000}, {"maxFileBytes": 9_700}, {"maxTokens": 3_000}]
    )
    world.write(".claude/kload.json", config)
    return pages


def check(told, pages, moments):
    """One context's text has each page that it called for whole and once, or names it; and no other."""
    flat = _LABEL.sub("", told).replace("\n", "")
    for page in pages:
        whole = flat.count(page.text.replace("\n", "")) if page.text else 0
        pieces = flat.count(page.text[:11]) if page.text else 0
        assert pieces == whole * page.text.count(page.text[:11]), f"{page.name} came in part"
        assert whole <= 1, f"{page.name} came twice"
        accounted_for = bool(whole) or f"- {page.name} — " in flat
        assert accounted_for == (page.moment in moments), f"{page.name}, due at {page.moment}"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("host", registry.NAMES)
def test_what_is_wanted_comes_whole_and_once_or_is_named(world, host, seed):
    dice = random.Random(f"{host} {seed}")
    pages, session = random_project(world, dice), forked.Session(world, host)
    moments, told = {"always"}, session.play("start", "prompt")
    steps = ["prompt", "write", "skill", "spawn", "compact", "edit"]
    steps = [step for step in steps if step == "edit" or session.has(step)]
    for step in [*dice.choices(steps, k=7), "compact"]:
        if step == "spawn":
            session.child += "x"
            parents = session.standing
            check(session.play("spawn"), pages, {"always", "spawn"})
            session.standing = parents
        elif step == "compact":
            check(told + session.play("prompt", "write", "write", path="app.py"), pages, moments)
            moments = {"always"} if host == "gemini" else moments  # its stand-in for one is a clear
            told = session.play("compact", "prompt")
        elif step == "edit":
            dice.choice(pages).write(world, dice)
        else:
            moments.add(step)
            told += session.play(step, words="Add the invoice.")


@pytest.mark.parametrize("seed", SEEDS)
def test_uninstall_gives_back_every_byte(world, seed):
    dice = random.Random(seed)
    random_project(world, dice)
    theirs = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "theirs"}]}]}, "é": [1]}
    for place in ("~/", ""):
        for name in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".mcp.json"):
            if dice.random() < 0.6:
                text = json.dumps(dice.choice([theirs, {}]), indent=dice.choice([None, 2, "\t"]))
                newline = dice.choice(["\n", "\r\n"])
                path = world.write(place + name, (text + dice.choice(["", "\n"])).replace("\n", newline))
                path.chmod(dice.choice([0o600, 0o644]))
    before = snapshot(world)

    for _ in range(3):
        flags = [flag for flag in ("--project", "--mcp", "--inject") if dice.random() < 0.5]
        assert forked.command(world, "install", *dice.sample(registry.NAMES, 3), *flags).code == 0
    assert snapshot(world) != before
    for flags in dice.sample([(), ("--project",)], 2):
        assert forked.command(world, "uninstall", *flags).code == 0

    assert snapshot(world) == before
