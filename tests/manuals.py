"""The manuals of the tools that kload replaces. Their text is not ours, so it is read where it lies."""

import json
import re

import pytest

from tests.world import SHARED


class Manual:
    def __init__(self, name):
        path = SHARED / "reference" / f"{name}.txt"
        if not path.exists():
            pytest.skip(f"the manual {path.name} is not beside the checkout")
        self.text = path.read_text(encoding="utf-8")

    def between(self, before, after):
        start = self.text.index(before) + len(before)
        return self.text[start : self.text.index(after, start)].strip("\n") + "\n"

    def json_examples(self, after=""):
        """Each as it is written."""
        return re.findall(r"^\{\n.*?^\}\n", self.text[self.text.index(after) :], re.M | re.S)

    def json_after(self, heading):
        return self.json_examples(f"\n{heading}\n")[0]


def skills_in(example):
    """The names of the skills that a preload-skills.json mentions."""
    config = json.loads(example)
    names = [*config.get("skills", []), *config.get("skillSettings", {})]
    names += [entry["skill"] for entry in config.get("conditionalSkills", [])]
    for key in ("fileTypeSkills", "agentSkills", "pathPatterns", "contentTriggers", "groups"):
        for listed in config.get(key, {}).values():
            names += listed
    return [name for name in dict.fromkeys(names) if not name.startswith("@")]
