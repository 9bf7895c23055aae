"""What kload leaves to Copilot CLI, by its settings and by its record, and what stops its hooks."""

import json
from xml.sax.saxutils import escape

import pytest

from kload.hosts.copilot import PROFILE, install
from kload.project import Project
from kload.verify.samples import markdown

TEXT = "Keep money in cents & never in <floats>.\n"
SOURCES = ["claude", "cursor", "copilot", "agents-md", "gemini"]
RULE = ".github/instructions/r.instructions.md"


class Session:
    def __init__(self, world):
        self.world = world
        self.cwd = world.project
        self.calls = 0
        world.write(".claude/kload.json", {"ruleSources": SOURCES})
        world.write("api/v1/a.py", "pass\n")

    def write(self, files):
        for name, content in files.items():
            self.world.write(name, content)

    def sends(self, event, **fields):
        payload = {"sessionId": "s", "cwd": str(self.cwd), **fields}
        return "Keep money" in self.world.hook("copilot", payload, "--event", event)

    def start(self, source="new"):
        return self.sends("sessionStart", source=source)

    def tool(self, name="view", path="api/v1/a.py"):
        return self.sends("preToolUse", toolName=name, toolArgs={"path": str(self.world.project / path)})

    def goes_on(self):
        return self.sends("preToolUse", toolName="bash", toolArgs={"command": "true"})

    def record(self, kind, agent=None, **data):
        path = self.world.home / ".copilot/session-state/s/events.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        entry = {"type": kind, "data": data} | ({"agentId": agent} if agent else {})
        with path.open("a") as stream:
            stream.write(json.dumps(entry, separators=(",", ":")) + "\n")

    def record_view(self, attached=(), path="api/v1/a.py", agent=None, success=True):
        self.calls += 1
        call = f"call_{self.calls}"
        self.record("tool.execution_start", agent, toolCallId=call, toolName="view", arguments={"path": path})
        head = "\n<system_reminder>\nCustom instructions from {}. Apply these to any code you write here:\n\n"
        texts = [head.format(name) + escape(TEXT) + "\n</system_reminder>" for name in attached]
        messages = [{"content": text, "source": "instruction-discovery"} for text in texts]
        result = {"textResultForLlm": TEXT, "newMessages": messages}
        if success:
            self.record("hook.start", agent, hookType="postToolUse", input={"toolResult": result})
        self.record("tool.execution_complete", agent, toolCallId=call, success=success)

    def row(self):
        (context,) = self.world.json("log")["contexts"]
        return context["documents"][0]["status"], context["documents"][0]["detail"]


@pytest.fixture
def session(world):
    return Session(world)


@pytest.mark.parametrize(
    ("files", "cwd", "is_sent"),
    [
        ({"agents.md": TEXT}, "", False),
        ({"GEMINI.md": TEXT}, "api", False),
        ({"~/.copilot/instructions/d/mine.instructions.md": TEXT}, "", False),
        ({"~/.copilot/copilot-instructions.md": "@more.md", "~/.copilot/more.md": TEXT}, "", False),
        ({"api/.claude/CLAUDE.md": TEXT}, "api/v1", False),
        ({"api/.claude/CLAUDE.md": TEXT}, "api", True),
        ({"api/.claude/rules/r.md": TEXT}, "api", False),
        ({"api/.claude/rules/r.md": TEXT}, "api/v1", True),
        ({".claude/rules/.old/r.md": TEXT}, "", True),
        ({"CLAUDE.md": "@docs/a.md", "docs/a.md": TEXT}, "", False),
        ({"CLAUDE.md": "@big.md @a.md", "big.md": "x" * 524_280, "a.md": TEXT}, "", True),
        ({"CLAUDE.md": "@../a.md", "../a.md": TEXT}, "", True),
        ({"GEMINI.md": "@a.md", "a.md": TEXT}, "", True),
        ({RULE: markdown(TEXT, applyTo=["**"])}, "", False),
        ({RULE: markdown(TEXT, applyTo="**,*.ts")}, "", True),
        ({RULE: markdown(TEXT, applyTo=7, excludeAgent={"a": 1})}, "", False),
        ({RULE: markdown(TEXT, excludeAgent="cloud-agent")}, "", True),
        ({RULE: f"---\napplyTo: **\nexcludeAgent: cloud-agent\n---\n{TEXT}"}, "", False),
    ],
)
def test_a_rule_is_sent_at_the_start_unless_copilot_loads_its_text(session, files, cwd, is_sent):
    session.write(files | {".cursorrules": TEXT})
    session.cwd /= cwd

    assert session.start() == is_sent


@pytest.mark.parametrize(
    ("scope", "is_sent"),
    [
        ({"applyTo": "*.md, *.{py,ts}"}, False),
        ({"paths": ["!docs/**"]}, False),
        ({"paths": ["api"]}, True),
        ({"paths": ["api/"]}, True),
        ({"paths": ["**/*.PY"]}, True),
        ({"applyTo": "*.ts", "paths": ["*.py"]}, True),
        ({"applyTo": "{a,b}" * 20}, True),
    ],
)
def test_a_rule_is_sent_for_a_view_unless_copilots_own_globs_match(session, scope, is_sent):
    session.write({".claude/rules/r.md": markdown(TEXT, **scope)})
    session.write({".cursor/rules/r.mdc": markdown(TEXT, globs="**/*.py")})

    assert session.tool() == is_sent


@pytest.mark.parametrize(
    ("agent", "is_sent"), [("general-purpose", False), ("Full", False), ("hidden", True), ("task", True)]
)
def test_only_some_subagents_get_the_files_of_the_start_from_copilot(session, agent, is_sent):
    includes = {"include-custom-instructions": True}
    session.write(
        {
            "AGENTS.md": TEXT,
            ".claude/agents/a.md": markdown("Hi.", name="Full", **includes),
            ".github/agents/hidden.agent.md": markdown("Hi.", **includes),
            "~/.copilot/agents/hidden.agent.md": markdown("Hi.", description="d"),
        }
    )

    assert session.sends("subagentStart", agentName=agent, agentId="a") == is_sent


def test_the_listing_of_a_folder_leaves_its_rules_to_the_first_view(session):
    session.write({"api/AGENTS.md": TEXT})

    assert (session.tool(path="api/v1"), session.tool()) == (False, False)


@pytest.mark.parametrize(("prompt", "status"), [(f"Hello.\n{TEXT}", "native"), ("Hello.", "cut")])
def test_the_start_is_assumed_until_this_runs_own_system_prompt_is_on_record(session, prompt, status):
    session.write({"AGENTS.md": TEXT})
    session.record("system.message", content="An earlier run's.")
    assert not session.start("resume")
    session.record("session.resume")
    session.record("system.message", "other", content="A subagent's.")
    assert not session.goes_on()
    assert session.row()[1].startswith("assumed")

    session.record("system.message", content=prompt)

    assert session.goes_on() == (status == "cut")
    assert session.row()[0] == status and "assumed" not in session.row()[1]


@pytest.mark.parametrize(
    ("view", "status", "is_assumed"),
    [
        ({"attached": ["api/AGENTS.md"]}, "native", False),
        ({}, "cut", False),  # though the viewed file has the same words
        ({"success": False}, "cut", False),
        ({"path": "README"}, "native", True),
        ({"agent": "other"}, "native", True),
    ],
)
def test_a_view_is_judged_once_its_result_is_on_record(session, view, status, is_assumed):
    session.write({"api/AGENTS.md": TEXT})
    session.record("system.message", content="Hello.")
    assert not session.tool()

    session.record_view(**view)

    assert session.goes_on() == (status == "cut")
    assert (session.row()[0], session.row()[1].startswith("assumed")) == (status, is_assumed)


def test_a_rule_that_another_context_discovered_is_left_to_copilot(session):
    session.write({"web/.claude/rules/r.md": markdown(TEXT, paths=["*.py"]), "web/a.ts": ""})
    session.write({".cursor/rules/r.mdc": markdown(TEXT, globs="**/*.py")})
    session.record_view(path="web/a.ts", agent="other")

    assert not session.tool()


@pytest.mark.parametrize(("tool", "is_on_record"), [("view", True), ("edit", True), ("edit", False)])
def test_what_a_compaction_took_is_sent_for_the_next_touch(session, tool, is_on_record):
    session.write({"api/AGENTS.md": TEXT})
    session.record("system.message", content="Hello.")
    session.record_view(["api/AGENTS.md"])
    assert not session.tool("edit")
    session.sends("preCompact", trigger="auto")
    if is_on_record:
        session.record("hook.start", hookType="preCompact", input={})

    assert session.tool(tool)


def test_what_a_resume_took_is_sent_for_a_write(session):
    session.write({"api/AGENTS.md": TEXT})

    sent = [session.tool(), session.tool("edit"), session.start("resume"), session.tool("edit")]

    assert sent == [False, False, False, True]


OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}


@pytest.mark.parametrize(
    ("files", "scope", "trusted", "named"),
    [
        ({".claude/settings.json": OFF}, "user", False, ".claude/settings.json"),
        ({".claude/settings.json": ON, ".claude/settings.local.json": OFF}, "project", False, "local.json"),
        ({".claude/settings.local.json": OFF, ".github/copilot/settings.json": ON}, "user", True, ""),
        ({".github/copilot/settings.json": OFF, ".github/copilot/settings.local.json": ON}, "user", True, ""),
        (
            {".claude/settings.json": OFF, "~/.copilot/config.json": "{"},
            "user",
            None,
            ".claude/settings.json",
        ),
        ({".github/hooks/kload.json": OFF}, "project", False, ".github/hooks/kload.json"),
        ({".github/hooks/kload.json": OFF, "~/.claude/settings.json": OFF}, "user", True, ""),
        ({"~/.copilot/settings.json": OFF}, "user", None, ".copilot/settings.json"),
        ({"~/.copilot/settings.json": {"disabledHooks": ["abc"]}}, "user", None, "disabledHooks"),
        ({"../managed.json": {"allowManagedHooksOnly": True}}, "user", False, "managed.json"),
        ({"../managed.json": {"strictPluginOnlyCustomization": ["hooks"]}}, "project", False, "managed.json"),
        ({"../managed.json": {"strictPluginOnlyCustomization": ["skills"]}}, "project", True, ""),
    ],
)
def test_doctor_names_the_file_that_stops_hooks(session, world, monkeypatch, files, scope, trusted, named):
    monkeypatch.setattr(install, "_MANAGED_SETTINGS", str(world.base / "managed.json"))
    session.write({"~/.copilot/config.json": {"trustedFolders": [str(world.project)]}} | files)

    state = install.WIRING.trust(Project(str(world.project), PROFILE), scope)

    assert state.trusted is trusted and named in state.cure


@pytest.mark.parametrize("attached", [["api/CLAUDE.md"], []])
def test_a_text_that_came_with_a_view_is_not_sent_while_the_record_lags(session, attached):
    session.write({"api/CLAUDE.md": TEXT, "api/GEMINI.md": "Other.\n", "web/.cursorrules": TEXT})
    session.write({".claude/kload.json": {"ruleSources": ["gemini", "cursor"]}})
    assert not session.tool()
    assert not session.tool("create", "web/a.py")
    session.record("system.message", role="system", content="You are Copilot.")
    session.record_view(attached)
    assert session.goes_on() == (not attached)
