import json
import os
import shutil
import site
import tomllib
import venv
from pathlib import Path

import pytest

import kload
from kload import registry
from kload.hosts.wiring import wiring_of
from tests.setup.disk import agent, forget, pretend, snapshot

SETTINGS = "~/.claude/settings.json"
FOREIGN = {"hooks": [{"type": "command", "command": "their-kload-hook.sh --start"}]}
THEIRS = json.dumps({"model": "opus", "hooks": {"SessionStart": [FOREIGN]}}, indent=4)


@pytest.mark.parametrize("state_kept", [True, False])
@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_all_hosts_install_once_and_leave_no_trace(world, scope, state_kept):
    for place in ("~/", ""):
        world.write(f"{place}.claude/agents/rev{len(place)}.md", agent(f"rev{len(place)}"))
        world.write(f"{place}.claude/skills/s{len(place)}/SKILL.md", agent(f"s{len(place)}"))
        world.write(f"{place}.gemini/settings.json", '{\r\n\t// mine\r\n\t"theme": "dark" // too\r\n}')
        world.write(f"{place}.codex/config.toml", '# mine\nmodel = "x"\n\n[mcp_servers.a]\ncommand = "a"')
    before = snapshot(world)

    world.kload("install", *registry.NAMES, "--mcp", *scope)
    installed = snapshot(world)
    assert world.json("install", *registry.NAMES, "--mcp", *scope)["changes"] == []
    assert snapshot(world) == installed
    written = {
        name: entry for name, entry in installed.items() if name not in before or entry != before[name]
    }
    assert not [n for n, entry in written.items() if "/bin/" not in n and str(world.base) in str(entry)]
    assert not [n for n in written if scope and n.startswith("home/") and "/.local/" not in n]

    if not state_kept:
        forget(world)
    world.kload("uninstall", *scope)
    assert snapshot(world) == before


def test_an_empty_home_is_empty_again(world):
    world.kload("install", *registry.NAMES, "--mcp", "--inject")
    assert json.loads((world.home / ".claude/kload.json").read_text()) == {"inject": True}
    world.kload("uninstall")
    assert list(world.home.iterdir()) == []


@pytest.mark.parametrize("text", [THEIRS, "\ufeff" + THEIRS.replace("\n", "\r\n")])
def test_another_tools_hook_stays_first_and_the_bytes_come_back(world, text):
    path = world.write(SETTINGS, text)
    world.kload("install", "claude")
    merged = json.loads(path.read_text("utf-8-sig"))
    assert merged["hooks"]["SessionStart"][0] == FOREIGN and merged["model"] == "opus"
    assert "kload-hook claude" in json.dumps(merged["hooks"]["SessionStart"][1])
    assert path.read_bytes().count(b"\r\n") in (0, path.read_bytes().count(b"\n"))
    world.kload("uninstall", "claude")
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("host", "name", "content", "message"),
    [
        ("claude", SETTINGS, '{\n  "a": 1,\n}', "settings.json:2: it has a trailing comma"),
        ("claude", SETTINGS, '{\n\n  // note\n  "a": 1}', "settings.json:3: it has a comment"),
        ("claude", SETTINGS, '{\n  "a": 1\n  "b": 2}', "settings.json:3: not valid JSON: expected ','"),
        ("claude", SETTINGS, '{\n  "hooks": []}', "settings.json:2: hooks must be an object"),
        ("claude", SETTINGS, "[]", "the file must be an object"),
        ("claude", SETTINGS, "{}".encode("utf-16"), "save it as UTF-8"),
        ("codex", "~/.codex/hooks.json", "\ufeff{}", "hooks.json:1: it starts with a byte order mark"),
        ("codex", "~/.codex/config.toml", "a = 1\nb = = 2\n", "config.toml:2: not valid TOML"),
        ("codex", "~/.codex/config.toml", "mcp_servers = {}\n", "write it as [mcp_servers]"),
        ("opencode", "~/.config/opencode/plugins/kload.js", "// theirs", "kload did not write"),
    ],
)
def test_a_file_that_the_host_cannot_read_is_refused(world, host, name, content, message):
    world.write(name, content)
    before = snapshot(world)
    assert message in world.kload("install", host, "--mcp", code=1).stderr
    assert snapshot(world) == before


def test_one_refused_host_does_not_stop_the_others(world):
    world.write(SETTINGS, "{")
    world.kload("install", "claude", "grok", code=1)
    assert "kload-hook grok" in (world.home / ".grok/hooks/kload.json").read_text()


def test_a_dry_run_shows_a_diff_and_writes_nothing(world):
    world.write(SETTINGS, THEIRS)
    before = snapshot(world)
    shown = world.kload("install", "claude", "--dry-run").stdout
    assert "+++ ~/.claude/settings.json" in shown and '\n+        "SubagentStart": [' in shown
    assert snapshot(world) == before and not world.state.exists()


def test_links_and_modes_are_kept(world):
    real = world.write("~/dotfiles/claude.json", THEIRS)
    real.chmod(0o640)
    (world.home / ".claude").mkdir()
    (world.home / ".claude/settings.json").symlink_to(real)
    before = snapshot(world)
    world.kload("install", "claude")
    assert "kload-hook claude" in real.read_text() and real.stat().st_mode & 0o777 == 0o640
    world.kload("uninstall")
    assert snapshot(world) == before


@pytest.mark.parametrize(
    ("link", "target"),
    [(".claude", "../home"), (".claude/settings.json", "../../home/new"), (".claude", ".git/hooks")],
)
def test_a_projects_link_cannot_lead_us_out(world, link, target):
    (world.project / link).parent.mkdir(exist_ok=True)
    (world.project / link).symlink_to(target)
    refused = world.kload("install", "claude", "--project", "--inject", code=1)
    assert "outside the project's own files" in refused.stderr
    assert list(world.home.iterdir()) == [] and not list(world.project.glob(".git/hooks/*.json"))


def test_what_the_user_changed_meanwhile_is_kept(world):
    path = world.write(SETTINGS, THEIRS)
    options = world.write("~/.claude/kload.json", '{"Inject": "no"}')
    world.kload("install", "claude", "--inject", "--mcp")
    data = json.loads(path.read_text()) | {"theme": "dark"}
    data["hooks"]["Stop"].append(FOREIGN)
    data["hooks"]["PreToolUse"][0]["hooks"].append(FOREIGN["hooks"][0])
    path.write_text(json.dumps(data, indent=4))
    assert options.read_text() == '{"Inject": true}'
    options.write_text('{"Inject": true, "debug": true}')
    server = world.write("~/.claude.json", {"mcpServers": {"kload": {"command": "mine"}}})

    assert "mcpServers.kload" in world.kload("uninstall").stdout
    left = json.loads(path.read_text())
    assert list(left["hooks"]) == ["SessionStart", "PreToolUse", "Stop"]
    assert [group["hooks"] for groups in left["hooks"].values() for group in groups] == [FOREIGN["hooks"]] * 3
    assert left["theme"] == "dark" and "mine" in server.read_text()
    assert options.read_text() == '{"Inject": "no", "debug": true}'


def test_an_older_entry_is_renewed_in_its_place(world):
    old = {"hooks": [{"type": "command", "command": "kload-hook codex"}]}
    path = world.write("~/.codex/hooks.json", {"hooks": {"SessionStart": [old, FOREIGN], "Gone": [old]}})
    world.kload("install", "codex")
    hooks = json.loads(path.read_text())["hooks"]
    assert hooks["SessionStart"][1] == FOREIGN and "Gone" not in hooks
    assert hooks["SessionStart"][0]["hooks"][0]["additionalContextLimit"] == 0


def test_a_shared_mcp_entry_stays_while_a_host_needs_it(world):
    world.kload("install", "claude", "copilot", "--project", "--mcp")
    world.kload("uninstall", "copilot", "--project")
    assert "kload" in json.loads((world.project / ".mcp.json").read_text())["mcpServers"]


def test_commands_find_kload_without_its_folder_on_path_and_hint_once_it_is_gone(world):
    world.kload("install", "claude", "--project")
    world.kload("install", "codex", "--mcp")
    bare = {"PATH": os.defpath}
    server = tomllib.loads((world.home / ".codex/config.toml").read_text())["mcp_servers"]["kload"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    assert "serverInfo" in world.run(server["command"], *server["args"], env=bare, stdin=request).stdout

    start = json.loads((world.project / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    commands = [hook["command"] for group in start for hook in group["hooks"]]
    world.write(".claude/knowledge/a.md", "---\nalways: true\n---\nPELICAN\n")
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(world.project)})
    assert "PELICAN" in world.run("sh", "-c", commands[0], env=bare, stdin=payload).stdout

    world.kload("uninstall", "--all")
    runs = [world.run("sh", "-c", command, env=bare, stdin=payload) for command in commands]
    assert {(run.returncode, run.stderr) for run in runs} == {(0, "")}
    [hint] = "".join(run.stdout for run in runs).splitlines()
    assert "pipx install" in json.loads(hint)["systemMessage"]


def test_launchers_go_with_the_last_install(world):
    other = world.base / "other"
    (other / ".git").mkdir(parents=True)
    launcher = world.home / ".local/share/kload/bin/kload-hook"
    world.kload("install", "grok")
    world.kload("install", "grok", "--project", cwd=other)
    world.kload("uninstall")
    assert launcher.exists()
    world.kload("uninstall", "--project", cwd=other)
    assert not launcher.parent.exists()


def test_all_removes_both_scopes_and_the_state_and_lists_the_rest(world):
    world.write(".claude/knowledge/a.md", "text")
    world.write("AGENTS.md", "<!-- KLOAD:BEGIN project-context -->\n<!-- KLOAD:END project-context -->\n")
    other = world.base / "other"
    (other / ".git").mkdir(parents=True)
    world.kload("install", "grok", "--project", cwd=other)
    before = {name: entry for name, entry in snapshot(world).items() if "/.local/" not in name}
    world.kload("install", "claude")
    world.kload("install", "codex", "--project")
    left = "\n".join(world.json("uninstall", "--all")["left"])
    assert all(name in left for name in (".claude/knowledge", "AGENTS.md", str(other)))
    assert snapshot(world) == before and not world.state.exists()


def test_all_spares_a_state_folder_that_holds_other_files(world):
    precious = world.write("~/work/projects/thesis.txt", "precious")
    for folder, stays in (("work", True), ("state", False)):
        env = {"KLOAD_HOME": str(world.home / folder)}
        world.kload("install", "grok", env=env)
        left = world.json("uninstall", "--all", env=env)["left"]
        said = f"~/{folder}: files that kload did not write (projects)" in left
        assert (world.home / folder).exists() == said == stays
    assert precious.exists()


def test_without_names_it_wires_the_hosts_that_it_finds(world):
    assert "no host was found" in world.kload("install", code=1).stderr
    pretend(world, "codex")
    (world.home / ".gemini").mkdir()
    changed = [change["path"] for change in world.json("install")["changes"] if "/bin/" not in change["path"]]
    assert changed == [str(world.home / ".codex/hooks.json"), str(world.home / ".gemini/settings.json")]


def test_the_home_folder_is_no_project(world):
    assert "not a project" in world.kload("install", "claude", "--project", cwd=world.home, code=2).stderr


def test_the_launcher_ignores_a_python_path_that_names_the_project(world):
    world.write(".claude/knowledge/rule.md", "---\nalways: true\n---\nALPHA\n")
    for module in ("yaml.py", "kload/__init__.py"):
        world.write(module, "raise SystemExit")
    world.kload("install", "claude")
    launcher = world.home / ".local/share/kload/bin/kload-hook"
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    assert "ALPHA" in world.run(launcher, "claude", stdin=payload, env={"PYTHONPATH": "."}).stdout


@pytest.mark.parametrize("gone", ["the environment", "the package"])
def test_hooks_find_kload_on_path_once_the_one_that_installed_them_is_gone(world, gone):
    old = world.base / "old"
    venv.create(old, symlinks=True)
    source = str(Path(kload.__file__).parents[1])
    borrowed = {"PYTHONPATH": os.pathsep.join([source, *site.getsitepackages()])}
    world.run(old / "bin/python", "-c", "import kload.cli as c; c.main()", "install", "claude", env=borrowed)
    world.write(".claude/knowledge/rule.md", "---\nalways: true\n---\nALPHA\n")
    assert "another copy of kload" in world.kload("doctor").stdout
    if gone == "the environment":
        shutil.rmtree(old)
    else:
        script = world.home / ".local/share/kload/bin/kload-hook.py"
        script.write_text(script.read_text().replace("'/", "'/gone/"))

    command, payload = wiring_of("claude").probe(str(world.project))

    assert "ALPHA" in world.run("bash", "-c", command, stdin=payload).stdout
    world.kload("install")
    assert "launcher" not in world.kload("doctor").stdout
