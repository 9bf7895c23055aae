"""What the release installed goes on working, and a later build can renew or remove it."""

import json
import os
import shutil

import pytest

from kload.hosts.wiring import wiring_of
from tests.release import projects, recorded, stores
from tests.release.hosts import HOSTS
from tests.release.player import SCOPES, Player

WITH_HOOK_FILES = [name for name, host in HOSTS.items() if host.hook_files]
GENERATED_AGENTS = {
    ".claude/agents/reviewer.md": [".codex/agents/reviewer.toml", ".gemini/agents/reviewer.md"],
    "~/.claude/agents/helper.md": [
        "~/.codex/agents/helper.toml",
        "~/.copilot/agents/helper.agent.md",
        "~/.gemini/agents/helper.md",
    ],
}

SHIM_DRIVER = """
import shim from "./shim.mjs"
const client = { tui: { showToast() {} }, session: { get: async () => ({ data: {} }) } }
const hooks = await shim.server({ client, directory: process.cwd() })
const config = {}, parts = [{ type: "text", text: "Add the invoice." }], system = [], read = { output: "" }
await hooks.config(config)
await hooks.event({ event: { type: "session.created", properties: { info: { id: "s1" } } } })
await hooks["chat.message"]({ sessionID: "s1" }, { message: { id: "m1", agent: "build" }, parts })
await hooks["tool.execute.after"]({ tool: "read", sessionID: "s1", args: { filePath: "db/001.sql" } }, read)
await hooks["experimental.chat.system.transform"]({ sessionID: "s1" }, { system })
await hooks.dispose()
console.log(JSON.stringify({ agents: config.agent, message: parts[1]?.text, system: system[0], ...read }))
"""


def released_text(name):
    return recorded.load("installed")[name]["text"]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("host", WITH_HOOK_FILES)
def test_the_releases_commands_deliver_through_its_launcher(build, host, scope):
    stores.restore(build, "installed")
    build.env["PATH"] = os.defpath
    player = Player(build, host, scope=scope, every_command=True, chores=True)

    player.play(["start", "prompt Add the invoice.", "read db/001.sql", "stop"])

    printed = "".join(reply for _, reply in player.replies)
    assert [printed.count(f"DOC-{name}") for name in ("core", "billing", "sql", "web")] == [1, 1, 1, 0]


def test_the_releases_shim_delivers(build):
    stores.restore(build, "installed")
    build.write("shim.mjs", released_text(".opencode/plugins/kload.js"))

    done = build.run(shutil.which("node"), build.write("driver.mjs", SHIM_DRIVER))

    seen = json.loads(done.stdout or "null")
    assert seen, done.stderr
    assert {"reviewer", "helper"} <= set(seen["agents"])
    assert "DOC-core" in seen["system"]
    assert "DOC-billing" in seen["message"]
    assert "DOC-sql" in seen["output"]


def test_install_writes_codexs_entries_in_their_places(build):
    build.write_all(stores.BEFORE_INSTALL)

    stores.install(build)

    for name in HOSTS["codex"].hook_files:  # an entry that changes or moves loses the user's approval
        written = json.loads(build.path(name).read_text())["hooks"]
        for event, groups in json.loads(released_text(name))["hooks"].items():
            assert json.dumps(written[event][: len(groups)]) == json.dumps(groups), (name, event)


@pytest.mark.parametrize("host", HOSTS)
def test_doctor_names_the_entries_that_the_release_lacks_and_install_renews_them(build, host):
    def lacking():
        complaints = json.loads(build.run("kload", "doctor", "--json").stdout)["findings"]
        return [
            each["cure"] for each in complaints if each["host"] == host and "incomplete" in each["message"]
        ]

    stores.restore(build, "installed")
    assert lacking() == [f"kload install {host}", f"kload install {host} --project"]

    stores.install(build)

    assert lacking() == []
    for name in HOSTS[host].hook_files:
        [edit] = wiring_of(host).hooks("user" if name.startswith("~") else "project")
        written = json.loads(build.path(name).read_text())["hooks"]
        for (_, event), groups in edit.arrays.items():
            assert [each for each in written[event] if "kload-hook" in json.dumps(each)] == groups, name


@pytest.mark.parametrize("renewed", [False, True], ids=["as released", "after another install"])
def test_uninstall_gives_back_every_byte(build, renewed):
    build.write_all(stores.BEFORE_INSTALL)
    originals = {name: path.read_bytes() for name, path in build.files().items()}
    build.state.parent.mkdir(parents=True)
    paths = set(build.base.rglob("*"))
    stores.restore(build, "installed")
    if renewed:
        stores.install(build)
        for name in (name for host in HOSTS.values() for name in host.hook_files):
            for groups in json.loads(build.path(name).read_text())["hooks"].values():
                assert len({json.dumps(group) for group in groups}) == len(groups), f"doubled in {name}"

    build.kload("uninstall", "--all")

    assert {name: path.read_bytes() for name, path in build.files().items()} == originals
    assert set(build.base.rglob("*")) == paths


def test_sync_renews_the_releases_generated_agents(build):
    stores.restore(build, "installed")
    for original in GENERATED_AGENTS:
        build.write(original, build.path(original).read_text().replace("Body.", "New body."))

    build.kload("sync")

    for copies in GENERATED_AGENTS.values():
        assert [name for name in copies if "New body." not in build.path(name).read_text()] == []


def test_init_renews_the_releases_managed_block_in_place(build):
    stores.restore(build, "block")
    build.path(".claude/knowledge/web.md").unlink()
    build.write(".claude/knowledge/added.md", projects.markdown("added", "always: true"))

    stores.write_block(build)

    text = build.path("AGENTS.md").read_text()
    assert text.startswith(stores.BEFORE_BLOCK["AGENTS.md"])
    assert (text.count("KLOAD:BEGIN"), text.count("added.md"), text.count("web.md")) == (1, 1, 0)
