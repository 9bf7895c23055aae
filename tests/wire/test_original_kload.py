"""The original kload's manual on the real hosts. Its examples are read from it, and run as they stand."""

import json
import re

import pytest

from kload.verify.samples import markdown
from kload.verify.script import Meanwhile, Shell, Skill, SpawnAgent
from tests.declared.test_original_kload import leave_frozen_copy
from tests.world import SHARED

MANUAL = SHARED / "reference/kload.txt"
STREAM = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]


class Manual:
    def __init__(self, text):
        self.text = text

    def after(self, heading):
        return self.text[self.text.index(f"\n{heading}") :]

    def first(self, pattern, heading):
        return re.search(pattern, self.after(heading), re.MULTILINE | re.DOTALL)[0] + "\n"

    def head(self, heading):
        return self.first(r"^---\n.*?^---$", heading)

    def script(self, heading):
        return self.first(r"^mkdir .*?^EOF$", heading)

    @property
    def agent(self):
        return self.first(r"^---\n.*?^---\n\n[^\n]+", "Declaring knowledge — agents")

    @property
    def house_style(self):
        return self.script("Writing your own first file").split("<<'EOF'\n")[1].removesuffix("\nEOF\n")

    @property
    def knowledge(self):
        return self.first(r"^# .*?\n\n.*?(?=\n\n)", "The knowledge file itself")


@pytest.fixture(scope="module")
def manual():
    if not MANUAL.exists():
        pytest.skip("the original's manual is not in ../shared/reference")
    return Manual(MANUAL.read_text(encoding="utf-8"))


def shell(s, script):
    assert s.box.command(["sh", "-ec", script]).exit_code == 0


def set_up_as_the_manual_says(s, manual):
    shell(s, manual.script("Writing your own first file"))
    s.box.write(
        {
            "~/.claude/agents/my-reviewer.md": manual.agent,
            "~/.claude/skills/my-skill/SKILL.md": manual.head("Declaring knowledge — skills"),
            "~/.claude/kload.json": manual.first(r"^\{\n.*?^\}", "Configuration\n"),
            ".claude/knowledge/review-rules.md": manual.knowledge,
        }
    )


def has_both_files(request, manual):
    return [request.text.count(text.strip()) for text in (manual.house_style, manual.knowledge)] == [1, 1]


def test_the_manual_under_claude_code(stage, manual):
    s = stage("claude")
    set_up_as_the_manual_says(s, manual)
    s.box.write(
        {
            ".claude/agents/notes.md": markdown(
                "Go.", name="notes", description="d", knowledge_files=["n.md"]
            ),
            ".claude/knowledge/n.md": "---\nkeywords: [tax]\n---\nA note.\n",
        }
    )
    bodies = {
        "old": manual.first(r"STOP\..*?for you\.", "Stale self-load blocks\n"),
        "new": manual.first(r"^<knowledge>.*?</knowledge>", "Turning injection on"),
    }
    for name, body in bodies.items():
        s.box.write({f".claude/agents/{name}.md": definition(name, body, knowledge_files=["house-style.md"])})
    assert s.box.kload("init", "--yes").exit_code == 0
    s.box.env["KLOAD_DEBUG"] = "1"

    # Its example of a configuration has `inject: false`, which `init` has left alone.
    run = s.run(
        SpawnAgent("my-reviewer"),
        prompt="@agent-my-reviewer @agent-notes @agent-old @agent-new",
        arguments=STREAM,
    )
    assert manual.house_style not in run.first("my-reviewer").text
    for words in ("my-reviewer agent", "2/2 loaded", "display only", "also a rule, by its keywords"):
        assert words in run.output
    assert set(re.findall(r"delete it from \S+/(\w+)\.md", run.output)) == {"old"}
    assert s.box.path("~/.claude/kload-debug.log").read_text()

    shell(s, manual.script("Turning injection on"))
    run = s.run(SpawnAgent("my-reviewer"), Skill("my-skill"))
    child = run.first("my-reviewer")
    assert has_both_files(child, manual)
    assert "`KNOWLEDGE: house-style.md · review-rules.md`" in child.text
    assert manual.house_style not in run.turn(1).text and manual.house_style in run.last().text


def test_the_manuals_other_forms_under_claude_code(stage, manual):
    s = stage("claude")
    set_up_as_the_manual_says(s, manual)
    shell(s, manual.script("Turning injection on"))
    table = manual.first(r"^Value\t.*?\n\n", "How a value resolves")
    bare, relative, in_home, _ = (row.split("\t")[0] for row in table.strip().splitlines()[1:])
    absolute = str(s.box.home / "elsewhere.md")  # the manual's is in /etc, which is not ours to write
    values = [bare, relative, in_home, absolute, "gone.md"]
    # Claude Code takes no agent without a description, and this example has none.
    in_config = manual.head("Alternate form").replace("---\n", "---\ndescription: d\n", 1)
    s.box.write(
        {
            "~/.claude/agents/my-reviewer.md": in_config,
            "~/.claude/agents/paths.md": markdown(
                "Go.", name="paths", description="d", knowledge_files=values
            ),
            f".claude/knowledge/{bare}": "THE PROJECT'S\n",
            relative: "RELATIVE\n",
            in_home: "IN HOME\n",
            "~/elsewhere.md": "ABSOLUTE\n",
        }
    )
    s.install()

    run = s.run(SpawnAgent("my-reviewer"), SpawnAgent("paths"))

    assert manual.knowledge in run.first("my-reviewer").text
    text = run.first("paths").text
    assert [word for word in ("THE PROJECT'S", "RELATIVE", "IN HOME", "ABSOLUTE") if word not in text] == []
    assert manual.house_style not in text and "- gone.md — " in text.partition("## kload: NOT delivered")[2]


@pytest.fixture(scope="module")
def opencode(module_stage, manual):
    """One run for two tests, since this host is slow to start. A question ends it, so that comes last."""
    s = module_stage("opencode")
    set_up_as_the_manual_says(s, manual)
    runtimes = manual.first(r"^runtimes:.*?(?=\n\n)", "Installing for OpenCode")
    s.box.write(
        {
            ".claude/agents/other.md": f"---\nname: other\ndescription: d\n{runtimes}---\nGo.\n",
            ".claude/agents/rev.md": definition("rev", "Go."),
            ".opencode/kload.json": {"agentOverrides": {"rev": {"permission": {"bash": "ask"}}}},
            "~/.config/opencode/opencode.json": {"permission": {"bash": {"touch denied*": "deny"}}},
        }
    )
    s.install()
    commands = SpawnAgent("rev", Shell("touch denied"), Shell("touch asked"))
    return s, s.run(SpawnAgent("my-reviewer"), Skill("my-skill"), commands, arguments=["--format", "json"])


def test_opencode_asks_where_a_project_says_so_and_still_denies_what_the_user_does(opencode):
    s, run = opencode

    assert not s.box.path("denied").exists() and not s.box.path("asked").exists()
    assert re.findall(r"permission requested: bash \((.*?)\)", run.output) == ["touch asked"]


def test_the_manual_under_opencode(opencode, manual):
    s, run = opencode
    s.box.env |= {
        "npm_config_offline": "true",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
    }
    listing, debug = (
        manual.first(rf"^opencode {words}.*?(?= +#)", "Installing for OpenCode").split()[1:]
        for words in ("agent", "debug")
    )

    assert "my-reviewer (subagent)" in s.command(*listing).stdout
    model = json.loads(s.command(*debug[:-1], "other").stdout)["model"]
    assert f"model: {model['providerID']}/{model['modelID']} " in manual.text
    assert has_both_files(run.first("my-reviewer"), manual) and manual.house_style in run.last().text
    assert "task · kload 2/2" in run.output and "Loaded skill: my-skill · kload 1/1" in run.output


def test_the_manual_under_codex(stage, manual):
    s = stage("codex")
    set_up_as_the_manual_says(s, manual)
    s.box.write({"~/.claude/agents/my-reviewer.md": manual.head("Alternate form")})
    s.install()

    run = s.run(SpawnAgent("my-reviewer"), skill="my-skill")

    assert has_both_files(run.first("my-reviewer"), manual) and manual.house_style in run.first().text


def definition(name, body, **head):
    return markdown(body, name=name, description="d", **head)


@pytest.mark.parametrize("host", ["opencode", "codex"])
def test_after_a_switch_texts_are_current_and_come_once(stage, host):
    skill, agent = "~/.claude/skills/sk/SKILL.md", ".claude/agents/rev.md"
    s = stage(
        host,
        {
            skill: definition("sk", "FIRST SKILL", knowledge_files=["a.md"]),
            "~/.claude/knowledge/a.md": "KNOWN\n",
            agent: definition("rev", "FIRST AGENT", tools="zora_search, zora_fetch"),
        },
    )
    for scope in (s.box.home, s.box.project):
        leave_frozen_copy(scope, "sk")
    s.install()
    edits = {
        skill: definition("sk", "SECOND SKILL", knowledge_files=["a.md"]),
        agent: definition("rev", "SECOND AGENT"),
    }

    run = s.run(
        SpawnAgent("rev", Shell("touch ran"), Skill("sk"), thread="before"),
        Meanwhile(lambda: s.box.write(edits)),
        SpawnAgent("rev", thread="after"),
        Skill("sk"),
    )

    assert s.box.path("ran").exists()
    before = run.last("before").text
    assert [before.count(word) for word in ("FIRST AGENT", "FIRST SKILL", "KNOWN\n", "FROZEN")] == [
        1,
        1,
        1,
        0,
    ]
    assert run.first("after").text.count("SECOND AGENT") == 1
    assert [run.last().text.count(word) for word in ("SECOND SKILL", "KNOWN\n", "FROZEN")] == [1, 1, 0]
