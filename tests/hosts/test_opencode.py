"""The OpenCode adapter, as its plugin calls it."""

import json

import pytest


def ask(world, event, **fields):
    payload = {"protocol": 1, "event": event, "cwd": str(world.project), "session": "ses_1", **fields}
    return json.loads(world.hook("opencode", payload) or "{}")


def agent(world, head, where=".claude", **fields):
    world.write(f"{where}/agents/rev.md", f"---\nname: rev\ndescription: Reviews.\n{head}\n---\nBODY\n")
    found = ask(world, "config", **{"permission": {}} | fields)["agents"]["rev"]
    return found["config"], "\n".join(found["notes"])


def test_an_agent_gets_known_keys_only(world):
    config, notes = agent(world, "model: sonnet\ncolor: red\nmaxTurns: 7\npermissionMode: bypassPermissions")

    assert config == {
        "mode": "subagent",
        "description": "Reviews.",
        "prompt": "BODY",
        "steps": 7,
        "permission": {},
    }
    assert "no equivalent of permissionMode" in notes


def test_names_that_the_host_has_are_never_registered(world):
    for name in ("plan", "mine", "free"):
        world.write(f".claude/agents/{name}.md", "---\ndescription: d\n---\nBODY\n")
    world.write(".claude/agents/README.md", "# Our agents\n")

    assert list(ask(world, "config", agents=["mine"])["agents"]) == ["free"]


def test_options_are_layered(world):
    defaults = {"steps": 2, "model": "a/default", "top_p": 0.5, "variant": "high"}
    overrides = {
        "rev": {"model": "a/override", "temperature": 0, "variant": "inherit"},
        "other": {"steps": 9},
    }
    world.write("~/.config/opencode/kload.json", {"agentDefaults": defaults, "agentOverrides": overrides})

    config, notes = agent(world, """max_turns: 1\nruntimes: {opencode: '{"top_p": 0.9}'}""")

    options = {key: config.get(key) for key in ("steps", "model", "top_p", "temperature", "variant")}
    assert options == {"steps": 2, "model": "a/override", "top_p": 0.9, "temperature": 0, "variant": None}
    assert not notes


def test_the_hosts_folder_can_be_moved(world):
    world.write("~/moved/kload.json", {"agentDefaults": {"steps": 3}})
    world.env["KLOAD_OPENCODE_DIR"] = str(world.home / "moved")

    assert agent(world, "")[0]["steps"] == 3


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ("{model: sonnet}", "model must be provider/model"),
        ("{steps: -1}", "steps must be a whole number"),
        ("{options: {a: 1}}", "unknown key options"),
        ("'{broken'", "not valid JSON"),
        ("[1]", "must be an object"),
    ],
)
def test_a_bad_option_costs_only_itself(world, options, note):
    config, notes = agent(world, f"runtimes: {{opencode: {options}}}")

    assert (set(config), config["permission"]) == ({"mode", "description", "prompt", "permission"}, {})
    assert note in notes


@pytest.mark.parametrize("tools", ["Read, Glob, Bash(git *), Odd", "[read, Glob]", "Read Glob"])
def test_a_tool_list_becomes_denials(world, tools):
    permission = agent(world, f"tools: {tools}", servers=["my.db"])[0]["permission"]

    assert set(permission.values()) == {"deny"}
    assert {"bash", "edit", "grep", "task", "webfetch", "my_db_*"} <= set(permission)
    assert not {"read", "glob", "list"} & set(permission)


def test_mcp_tools_are_granted_by_server_only(world):
    config, notes = agent(world, "tools: mcp__a, mcp__b__query", servers=["a", "b"])

    assert "a_*" not in config["permission"] and config["permission"]["b_*"] == "deny"
    assert "b_query" in notes


def test_disallowed_tools_are_denied(world):
    config, _ = agent(world, "disallowedTools: Write, Bash(rm *), mcp__db__drop")

    assert config["permission"] == {"edit": "deny", "bash": "deny", "db_drop": "deny"}


def test_plan_mode_becomes_denials(world):
    assert agent(world, "permissionMode: plan")[0]["permission"] == {"edit": "deny", "bash": "deny"}


def test_a_project_may_only_restrict(world):
    world.write("~/.config/opencode/kload.json", {"agentDefaults": {"permission": {"webfetch": "deny"}}})
    world.write(".opencode/kload.json", {"agentDefaults": {"permission": "inherit"}})
    rules = "{bash: {'*': allow, 'rm *': deny}, edit: ask, webfetch: allow, task: {one: deny}}"

    config, notes = agent(world, f"runtimes: {{opencode: {{permission: {rules}}}}}")

    # Any rule for `task` would turn that tool on for the patterns that it leaves out.
    assert config["permission"] == {
        "webfetch": "deny",
        "bash": {"rm *": "deny"},
        "edit": "ask",
        "task": "deny",
    }
    assert notes.count("may only restrict") == 2


def test_the_users_own_agent_may_allow_but_not_past_its_tool_list(world):
    head = "tools: Read, Bash\nruntimes: {opencode: {permission: {edit: allow, bash: allow, '*': allow}}}"

    permission = agent(world, head, where="~/.claude")[0]["permission"]

    assert (permission["bash"], permission["edit"]) == ("allow", "deny")
    assert list(permission).index("edit") > list(permission).index("*")


def test_a_spawn_is_marked_but_a_resumed_task_is_not(world):
    world.write(".claude/knowledge/a.md", "ALPHA\n")
    agent(world, "knowledge_files: [a.md, gone.md]")
    arguments = {"subagent_type": "rev", "prompt": "Go."}

    assert ask(world, "before", tool="task", args=arguments)["mark"] == " · kload 1/2"
    assert ask(world, "before", tool="task", args=arguments | {"task_id": "ses_2"}) == {}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read", {"filePath": "db/a.sql"}),
        ("write", {"filePath": "db/new.sql"}),
        ("edit", {"filePath": "db/a.sql"}),
        ("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: db/new.sql\n+x\n*** End Patch"}),
        ("bash", {"command": "echo x > new.sql", "workdir": "db"}),
        ("grep", {"pattern": "x", "path": "db", "include": "*.sql"}),
        ("glob", {"pattern": "db/**/*.sql"}),
    ],
)
def test_every_way_of_touching_a_file_fires_its_rule(world, tool, arguments):
    world.write("db/a.sql", "select 1;\n")
    world.write(
        ".claude/knowledge/sql.md",
        "---\npaths: ['db/**/*.sql']\ntouches: [read, write, search]\n---\nSQL RULE\n",
    )
    watch = ask(world, "config")["watch"]

    replies = [
        ask(world, when, tool=tool, args=arguments, output="") for when in watch if tool in watch[when]
    ]

    assert "SQL RULE" in replies[-1]["append"]


@pytest.mark.parametrize(("config", "offered"), [({}, True), ({"enableTools": False}, False)])
def test_the_loaded_skills_tool_can_be_switched_off(world, config, offered):
    world.write(".claude/skills/base/SKILL.md", "---\nname: base\n---\nBASE\n")
    world.write(".opencode/preload-skills.json", {"skills": ["base"], **config})

    assert ("loaded_skills" in ask(world, "config")["tools"]) == offered


def test_switched_off_it_registers_nothing(world):
    agent(world, "")
    world.env["KLOAD_OFF"] = "1"

    assert "agents" not in ask(world, "config")
