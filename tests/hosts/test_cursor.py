"""Cursor, by payloads of the documented shape: it cannot be run without its service."""

import json
import os
import re

import pytest

from kload import registry
from kload.hosts.cursor import install
from kload.hosts.wiring import wiring_of
from tests.powershell import powershell
from tests.robustness import forked

COPIES = ".cursor/rules/kload"
EMAIL = "someone@example.invalid"


def rule(world, name, when, folder=".claude/knowledge"):
    return world.write(f"{folder}/{name}.md", f"---\n{when}\n---\nRULE-{name}\n")


def payload(world, event, version="3.20.17", **fields):
    return {
        "hook_event_name": event,
        "conversation_id": "s1",
        "session_id": "s1",
        "cursor_version": version,
        "workspace_roots": [str(world.project)],
        "user_email": EMAIL,
        "transcript_path": None,
        **fields,
    }


def rules_in(output):
    return sorted(re.findall(r"RULE-[\w-]+", output))


class Chat:
    """The user's own hooks run outside the project."""

    def __init__(self, world, version="3.20.17"):
        self.world = world
        self.version = version
        self.session = forked.Session(world, "cursor")

    def send(self, event, **fields):
        return self.session.run(payload(self.world, event, self.version, cwd="", **fields))

    def start(self):
        return rules_in(self.send("sessionStart"))

    def prompt(self, words="Go on.", **fields):
        return rules_in(self.send("beforeSubmitPrompt", prompt=words, **fields))

    def tool(self, name, **arguments):
        assert self.send("preToolUse", tool_name=name, tool_input=arguments) == ""

    def read(self, name):
        self.tool("Read", file_path=str(self.world.write(name, "x")))


def kload(world, *arguments, code=0):
    done = forked.command(world, *arguments)
    assert done.code == code, done.output
    return done.output


def copies(world):
    return {path.name: path.read_text() for path in (world.project / COPIES).glob("*.mdc")}


def globs_of(world):
    return {name: re.search("globs: (.*)", text)[1] for name, text in copies(world).items()}


def statuses(world):
    contexts = forked.answer(world, "log")["contexts"]
    return {row["name"]: row["status"] for context in contexts for row in context["documents"]}


# Hooks


@pytest.mark.parametrize("version", ["3.20.17", "4.0.1", "2026.07.20-8cc9c0b"])
def test_a_starts_text_outlives_a_compaction_and_a_prompts_returns(world, version):
    rule(world, "core", "always: true")
    rule(world, "billing", "keywords: [invoice]")
    chat = Chat(world, version)

    assert chat.start() == ["RULE-core"]
    assert chat.prompt("An invoice.") == ["RULE-billing"]
    assert chat.prompt("An invoice.") == []
    assert chat.send("preCompact", trigger="auto") == ""
    assert chat.prompt() == ["RULE-billing"]


def test_an_editor_that_drops_a_starts_text_gets_it_with_the_prompt(world):
    rule(world, "core", "always: true")
    chat = Chat(world, "3.12.17")

    assert chat.start() == []
    reply = json.loads(chat.send("beforeSubmitPrompt", prompt="Hi."))
    assert reply.keys() == {"additional_context", "continue"} and reply["continue"] is True
    assert "RULE-core" in reply["additional_context"]


def test_a_prompt_that_overtakes_the_start_doubles_nothing(world):
    rule(world, "core", "always: true")
    chat = Chat(world)

    assert (chat.prompt(), chat.start(), chat.prompt()) == (["RULE-core"], [], [])


def test_the_log_never_says_received_and_holds_no_email(world):
    rule(world, "core", "always: true")
    chat = Chat(world)
    told = json.loads(chat.send("sessionStart"))["additional_context"]
    record = world.write("~/t.jsonl", json.dumps({"role": "user", "message": {"content": [{"text": told}]}}))

    chat.session.chores(payload(world, "stop", transcript_path=str(record)))

    assert statuses(world) == {"core.md": "sent"}
    assert not [
        path for path in world.state.rglob("*") if path.is_file() and EMAIL.encode() in path.read_bytes()
    ]


def test_nothing_is_turned_back_and_why_promises_no_more(world):
    world.write(".claude/kload.json", {"guardWrites": True})
    world.write(".claude/agents/rev.md", "---\nname: rev\ndescription: d\nknowledge_files: [sql.md]\n---\n")
    rule(world, "sql", "paths: ['db/**']")
    rule(world, "ci", "commands: [git commit]\nrequires: [make lint]")
    chat = Chat(world)
    chat.start()

    chat.tool("Write", file_path="db/new.sql", content="x")
    chat.tool("Shell", command="git commit", cwd="")

    assert "RULE-sql" in chat.prompt()
    assert forked.answer(world, "why", "--host", "cursor", "--command", "git commit")["turned_back"] == []
    assert forked.answer(world, "why", "--host", "cursor", "--agent", "rev")["documents"] == []


@pytest.mark.parametrize(("status", "outcome"), [(0, "followed"), (1, "skipped")])
def test_a_requirement_is_recorded_by_the_exit_status(world, status, outcome):
    rule(world, "ci", "commands: [git commit]\nrequires: [make lint]")
    chat = Chat(world)
    chat.start()
    chat.tool("Shell", command="make lint", cwd="")
    result = json.dumps({"output": "", "exitCode": status})
    chat.send("postToolUse", tool_name="Shell", tool_input={"command": "make lint"}, tool_output=result)

    chat.tool("Shell", command="git commit", cwd="")

    assert f'"outcome": "{outcome}"' in json.dumps(forked.answer(world, "log"))


def test_the_installed_entry_delivers_by_stdin_and_by_here_document(world):
    rule(world, "core", "always: true")
    world.kload("install", "cursor")
    text = (world.home / ".cursor/hooks.json").read_text()
    command = json.loads(text)["hooks"]["sessionStart"][0]["command"]
    first, second = (json.dumps(payload(world, "sessionStart", conversation_id=each)) for each in "ab")
    options = {"cwd": world.home / ".cursor", "env": {"PATH": "/usr/bin:/bin"}}

    assert "RULE-core" in world.run("sh", "-c", command, stdin=first, **options).stdout
    assert "RULE-core" in world.run("sh", "-c", f"{command} <<'EOF'\n{second}\nEOF", **options).stdout
    assert json.loads(text)["version"] == 1
    assert "//" not in text and "/*" not in text  # Cursor would take them for comments


def on_windows(world, command, wrapper, path):
    """Runs a command as Cursor's editor or its CLI does."""
    text = json.dumps(payload(world, "sessionStart"))
    script = f"@'\n{text}\n'@ | & {command}"
    if wrapper == "file":
        script = (
            f"Get-Content -LiteralPath '{world.write('~/payload', text)}' -Raw | & {{ $input | {command} }}"
        )
    done = powershell(world, "-Command", script, env={"PATH": path, "CURSOR_VERSION": "3.20.17"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def claudes_entry():
    [edit] = wiring_of("claude").hooks("project")
    return edit.arrays["hooks", "PreToolUse"][0]["hooks"][0]["command"]


@pytest.mark.parametrize("wrapper", ["file", "here-string"])
def test_on_windows_only_its_own_entry_speaks_and_only_with_kload(world, wrapper):
    rule(world, "core", "always: true")

    assert on_windows(world, claudes_entry(), wrapper, world.env["PATH"]) == ""
    assert on_windows(world, install.powershell("cursor"), wrapper, os.defpath) == ""
    assert "RULE-core" in on_windows(world, install.powershell("cursor"), wrapper, world.env["PATH"])


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_here_document_after_claudes_entry_is_never_run(world, shell):
    """That entry ends in a comment, so the payload's line is the next command."""
    text = json.dumps(payload(world, "beforeSubmitPrompt", prompt="$(touch ran)"))

    done = world.run(shell, "-c", f"{claudes_entry()} <<'EOF'\n{text}\nEOF", env={"CURSOR_VERSION": "3"})

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not (world.project / "ran").exists()


def test_what_cursor_loads_by_itself_is_not_sent(world):
    world.write(".claude/kload.json", {"ruleSources": ["cursor", "agents-md", "claude"]})
    for name in ("AGENTS.md", "CLAUDE.md", ".cursorrules", "api/AGENTS.md"):
        world.write(name, f"RULE-{name.replace('/', '-').strip('.')}\n")
    world.write(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nRULE-all\n")
    world.write(".cursor/rules/py.mdc", "---\nglobs: *.py,*.pyi\n---\nRULE-py\n")
    chat = Chat(world)

    assert chat.start() == ["RULE-CLAUDE"]
    chat.read("api/a.py")
    assert chat.prompt() == []


# Copies of path rules


def test_a_rule_with_a_current_copy_is_left_to_cursor_and_any_other_comes_late(world):
    rule(world, "sql", "paths: ['db/**']")
    rule(world, "api", "paths: ['api/**']")
    rule(world, "narrow", "paths: ['db/**']\ncontains: [x]")
    assert "narrow.md has contains" in kload(world, "install", "cursor", "--project")
    world.write(".claude/knowledge/api.md", "---\npaths: ['api/**']\n---\nRULE-api-edited\n")
    chat = Chat(world)
    chat.start()

    chat.read("db/1.sql")
    attached = {"type": "file", "file_path": str(world.write("api/a.py", "x"))}

    assert chat.prompt(attachments=[attached]) == ["RULE-api-edited", "RULE-narrow"]
    assert statuses(world)["sql.md"] == "native"


@pytest.mark.parametrize(
    ("ignored", "is_skipped"),
    [(f"{COPIES}/", True), (".cursor/**", True), (".cursor/", False), ("*.mdc", False)],
)
def test_a_rule_comes_by_hook_where_cursor_skips_the_folder_of_its_copy(world, ignored, is_skipped):
    world.write(".gitignore", f"{ignored}\n")
    rule(world, "sql", "paths: ['db/**']")
    assert ("Cursor skips" in kload(world, "install", "cursor", "--project")) == is_skipped
    chat = Chat(world)

    chat.read("db/1.sql")

    assert chat.prompt() == ["RULE-sql"] * is_skipped


def test_globs_are_spelled_from_the_root_for_every_kind_of_rule(world):
    world.write(
        ".claude/kload.json", {"ruleSources": ["claude", "copilot"], "fileTypeSkills": {".go": ["go"]}}
    )
    world.write(".claude/skills/go/SKILL.md", "---\nname: go\ndescription: d\n---\nRULE-go\n")
    rule(world, "a", "paths: ['*.{ts,tsx}', '/docs/', './x.md']")
    rule(world, "b", "paths: [vendor]", ".claude/rules")
    rule(world, "c.instructions", "applyTo: 'src/**'", ".github/instructions")
    rule(world, "d", "paths: ['*.py']", "pkg/.claude/knowledge")
    rule(world, "e", "always: true", "pkg/.claude/knowledge")
    rule(world, "negative", "paths: ['**', '!a']")
    rule(world, "dashes", "paths: ['a---b']")
    rule(world, "always", "always: true\npaths: [a]")

    kload(world, "install", "cursor", "--project")

    found = globs_of(world)
    assert found == {
        "claude-skills-go-skill.mdc": "**/*.go",
        "a.mdc": "**/*.ts,**/*.tsx,docs/**,x.md",
        "claude-rules-b.mdc": "**/vendor,**/vendor/**",
        "github-instructions-c-instructions.mdc": "src/**",
        "pkg-claude-knowledge-d.mdc": "pkg/**/*.py",
        "pkg-claude-knowledge-e.mdc": "pkg/**",
    }


def test_copies_hold_only_what_the_team_shares_whoever_syncs(world):
    world.write(".gitignore", "private.md\n")
    world.write(".claude/kload.json", {"exclude": ["off.md"]})
    world.write("~/.claude/kload.json", {"ruleSources": ["claude"], "knowledgeDirs": ["~/notes"]})
    for name in ("shared", "private", "off", "twin"):
        rule(world, name, "paths: [a]")
    rule(world, "mine", "paths: [a]", "~/.claude/knowledge")
    rule(world, "unbridged", "paths: [a]", ".claude/rules")
    (world.project / ".claude/knowledge/link.md").symlink_to(rule(world, "outside", "paths: [a]", "~/notes"))
    world.write(".cursor/rules/twin.mdc", "---\nglobs: a\n---\nRULE-twin\n")

    kload(world, "install", "cursor", "--project")

    assert list(copies(world)) == ["shared.mdc"]


def test_sync_check_guards_the_copies_on_a_machine_without_cursor(world):
    kload(world, "install", "cursor", "--project")
    assert not (world.home / ".cursor").exists() and not (world.project / ".cursor/hooks.json").exists()
    original = rule(world, "sql", "paths: ['db/**']")
    copy = world.project / COPIES / "sql.mdc"

    def is_stale():
        return forked.command(world, "sync", "--check").code == 1 and "sync-drift" in str(
            forked.answer(world, "check")
        )

    assert is_stale()
    kload(world, "sync")
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))
    kload(world, "sync", "--check")
    original.write_text(original.read_text() + "More.\n")
    assert is_stale()
    kload(world, "sync")
    assert copy.read_text().endswith("---\nRULE-sql\nMore.\n")

    copy.write_text(copy.read_text() + "By hand.\n")
    assert is_stale()
    assert "move the change to its original" in kload(world, "sync", code=1)
    assert "By hand." in copy.read_text()
    copy.unlink()
    kload(world, "sync")
    original.unlink()
    assert is_stale()
    kload(world, "sync")
    assert copies(world) == {}


@pytest.mark.parametrize("host", [name for name in registry.NAMES if name != "cursor"])
def test_no_other_host_gets_a_copy_even_a_stale_one(world, host):
    world.write(".claude/kload.json", {"ruleSources": ["cursor"]})
    original = rule(world, "sql", "paths: ['db/**']")
    kload(world, "install", "cursor", "--project")
    original.write_text(original.read_text().replace("RULE-sql", "RULE-new"))

    assert rules_in(forked.Session(world, host).play("start", "prompt", "write")) == ["RULE-new"]


def test_init_copies_the_rules_that_it_bridges_and_uninstall_takes_all_back(world):
    rule(world, "sql", "paths: ['db/**']", ".claude/rules")
    world.write("db/1.sql", "x")

    kload(world, "init", "--hosts", "cursor", "--yes")

    assert list(copies(world)) == ["claude-rules-sql.mdc"]
    kload(world, "sync", "--check")
    assert forked.answer(world, "check")["findings"] == []
    kload(world, "uninstall", "--project")
    assert not (world.project / ".cursor").exists()


def test_check_minds_cursors_narrow_channels_only_where_it_is_wired(world):
    for name, when in (("big", "always: true"), ("copied", "paths: ['*.md']")):
        world.write(f".claude/knowledge/{name}.md", f"---\n{when}\n---\n" + f"{name} word\n" * 1_500)

    def held():
        findings = forked.answer(world, "check")["findings"]
        return [each["file"] for each in findings if "held back on Cursor" in each["message"]]

    assert held() == []
    kload(world, "install", "cursor", "--project")
    assert held() == [".claude/knowledge/big.md"]


# Evidence


def test_its_cells_claim_no_run(world):
    [record] = forked.answer(world, "verify", "cursor", "--recorded")["hosts"]

    assert {cell["label"] for cell in record["capabilities"].values()} == {"DOCUMENTED_ONLY", "NOT_TESTED"}


def test_each_codeword_of_the_check_by_hand_comes_by_its_own_way(world):
    world.env["TMPDIR"] = str(world.base)
    shown = world.kload("verify", "cursor", code=1).stdout
    always, keyword, path = re.findall(r"[A-Z-]+-[0-9A-F]{6}\b", shown)
    [world.project] = world.base.glob("kload-codewords-*")
    chat = Chat(world)

    assert str(world.project) in shown
    assert always in chat.send("sessionStart")
    assert keyword in chat.send("beforeSubmitPrompt", prompt=re.search("send: (.*)", shown)[1])
    assert path in copies(world)["path.mdc"] and globs_of(world) == {"path.mdc": "db/**"}
