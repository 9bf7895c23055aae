"""Acme's one hook entry."""

import json

from kload.hosts import commands
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import Folders, JsonEntries, Wiring

_FILES = Folders(user="{acme}/hooks.json", project=".acme/hooks.json")
_COMMAND = commands.posix("acme")

WIRING = Wiring(
    program="acme",
    signs=Folders(user="{acme}", project=".acme"),
    hooks=lambda scope: [JsonEntries(_FILES.of_scope(scope), {("start",): [{"command": _COMMAND}]})],
    probe=lambda cwd: (_COMMAND, json.dumps({"id": "doctor", "cwd": cwd})),
    lint=LintFacts(skips_skills=("bom",)),
)
