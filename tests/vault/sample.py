"""What the tests of the journal and of continuity share."""

import random
import re
import shutil
import string

import pytest

from kload import chores, registry
from kload.project import Project
from kload.vault import Vault
from tests.world import SHARED

SAMPLE = SHARED / "data/vault"
needs_sample = pytest.mark.skipif(not SAMPLE.is_dir(), reason="the sample vault is not beside the checkout")
# Made at run time, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
STATE_FILE = ".knowledge/meta/session-state.md"
STATE = """\
# Session State

## HUMAN DIRECTIONS IN FORCE
- No releases on Fridays.

## OPEN ASKS & AWAITED DECISIONS

## HOLDS
- Firmware update. why: audit. until: May.
  lifted-by: Dana.

## Active Work
- Porting the importer; stopped at feed.py:88.

## History
- Rounding fixed.
"""


def commands(text):
    """Those that a skill quotes: in code blocks, and then inside a sentence."""
    return re.findall(r"^[ >]*(kload .*)$", text, re.MULTILINE) + re.findall(r"`(kload [^`]*)`", text)


def copy_sample(world):
    shutil.copytree(SAMPLE / ".knowledge", world.project / ".knowledge", copy_function=shutil.copyfile)
    for folder in [world.project / ".knowledge", *(world.project / ".knowledge").rglob("*/")]:
        folder.chmod(0o755)
    return world.project / ".knowledge"


def vault_at(folder):
    (folder / ".knowledge").mkdir(exist_ok=True)
    return Vault(Project(str(folder), registry.load("claude").PROFILE))


def trust(folder):
    """Grant what the chores ask for, as `kload trust` does, without the cost of a process."""
    settings = Project(str(folder), registry.load("claude").PROFILE, surveying=True)
    chores.survey(settings)
    settings.trust.grant(settings.trust.asked)


def chore(world, event, env=None, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(world.project)} | fields
    return world.hook("claude", payload, "--chores", env=env)
