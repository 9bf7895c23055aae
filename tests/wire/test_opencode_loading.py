"""What OpenCode loads by itself, held against the real host."""

import base64
import json

import pytest

from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.script import Compact, Read, Shell, SpawnAgent, Write
from tests.wire.checks import faults

SHARED = {".claude/kload.json": {"ruleSources": ["claude", "agents-md", "copilot", "gemini", "cursor"]}}
AGENTS, HIDDEN, MONEY, GLOBBED, MINE, BARRED, LEGACY, DROPPED = map(
    Sample, ["agents", "hidden", "money", "globbed", "mine", "barred", "legacy", "dropped"]
)
READ, BESIDE, BATCH, WRITTEN, PICTURED = map(Sample, ["read", "beside", "batch", "written", "pictured"])
ATTACHED = Sample("attached")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
# Another plugin takes a file out of the system prompt, which no setting shows.
DROPPER = """export const Dropper = async () => ({
  "experimental.chat.system.transform": async (_, { system }) => {
    system[0] = system[0].replace(/^Line .* of ~dropped~ .*\\n/gm, "")
  },
})
"""


@pytest.fixture(scope="module")
def shared(module_stage):
    s = module_stage(
        "opencode",
        {
            **SHARED,
            **samples.agent("helper"),
            "opencode.jsonc": '// ours\n{"instructions": [".cursor/rules/*.mdc", ".cursorrules",]}',
            "~/.config/opencode/opencode.json": {"instructions": ["~/mine.md"]},
            "~/.config/opencode/plugins/dropper.js": DROPPER,
            "AGENTS.md": AGENTS.text,
            ".claude/CLAUDE.md": "@../AGENTS.md\n",
            ".github/copilot-instructions.md": f"<!-- generated -->\n{AGENTS.text}",
            "CLAUDE.md": f"# CLAUDE.md\n{HIDDEN.text}@docs/money.md\n",
            "docs/money.md": MONEY.text,
            ".cursor/rules/sql.mdc": samples.markdown(GLOBBED.text, globs="**/*.py"),
            ".cursorrules": DROPPED.text,
            "~/mine.md": MINE.text,
            "GEMINI.md": MINE.text,
            ".github/instructions/review.instructions.md": samples.markdown(
                BARRED.text, applyTo="**", excludeAgent="coding-agent"
            ),
            ".claude/settings.json": {"claudeMdExcludes": ["**/legacy/CLAUDE.md"]},
            "legacy/CLAUDE.md": LEGACY.text,
            **{f"{each.name}/AGENTS.md": each.text for each in (READ, BATCH, WRITTEN, PICTURED)},
            "attached/AGENTS.md": ATTACHED.text,
            "attached/a.txt": "x\n",
            "read/CLAUDE.md": BESIDE.text,
            **dict.fromkeys(
                ["read/a.py", "legacy/a.py", *(f"batch/{name}.py" for name in "abcd")], "x = 1\n"
            ),
            "pictured/a.png": base64.b64decode(PIXEL),
        },
    )
    s.install("--project")  # so that it runs after the user's plugin
    run = s.run(
        Read("read/a.py"),
        [Read(f"batch/{name}.py") for name in "abcd"],
        Write("written/a.py"),
        Read("pictured/a.png"),
        Shell("wc -l legacy/a.py"),
        SpawnAgent("helper", Read("read/a.py")),
        Compact(),
        Read("read/a.py"),
        arguments=["--file", "attached/a.txt"],
    )
    return s, run


def test_what_the_host_loads_at_the_start_under_any_name_is_there_once(shared):
    _, run = shared
    for request in (*run.turns(), run.last("helper")):
        assert not faults(request, AGENTS, HIDDEN, MONEY, GLOBBED, MINE)


def test_a_folders_file_is_there_once_however_the_folder_is_touched(shared):
    _, run = shared
    assert not faults(run.turn(6), READ, BESIDE, BATCH, WRITTEN, PICTURED, ATTACHED)
    assert not faults(run.last("helper"), READ, BESIDE)
    assert not faults(run.since_compaction()[-1], READ, BESIDE)


def test_what_the_system_prompt_lacks_is_sent_with_the_next_event(shared):
    _, run = shared
    assert not DROPPED.lines_in(run.first())
    assert not faults(run.turn(1), DROPPED)


def test_what_the_user_left_out_stays_out(shared):
    last = shared[1].turn(6)
    assert not BARRED.lines_in(last) and not LEGACY.lines_in(last)


def test_the_log_says_what_the_hosts_record_shows(shared):
    log = json.loads(shared[0].box.kload("log", "--json").stdout)
    rows = [row for context in log["contexts"] for row in context["documents"]]
    assert {row["detail"] for row in rows if row["status"] == "native"} == {"OpenCode's own record has it"}
    native = {row["name"] for row in rows if row["status"] == "native"}
    assert {
        "AGENTS.md",
        "GEMINI.md",
        "batch/AGENTS.md",
        "attached/AGENTS.md",
    } <= native and ".cursorrules" not in native
    assert {row["status"] for row in rows if row["name"] == "legacy/CLAUDE.md"} == {"excluded"}
