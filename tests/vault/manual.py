"""The manual of Agiterra's knowledge plugin. It is not ours, so its examples are read where it lies."""

import re

import pytest

from tests.world import SHARED

PATH = SHARED / "reference/knowledge-vault.txt"
needs_manual = pytest.mark.skipif(not PATH.is_file(), reason="the plugin's manual is not beside the checkout")


def every(pattern):
    found = re.findall(pattern, PATH.read_text("utf-8"), re.MULTILINE)
    assert found, f"the manual has no {pattern}"
    return found


def first(pattern):
    return every(pattern)[0]


def skill_names():
    return every(r"^• (knowledge:[a-z-]+) ")
