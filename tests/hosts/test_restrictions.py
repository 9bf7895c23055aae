"""A restriction on an agent holds on every host that we translate for, wherever it is written."""

import json
import random
import re

import pytest
import yaml

from tests.hosts.test_codex import call
from tests.hosts.test_opencode import ask

STRICTNESS = ["allow", "ask", "deny"]
CALLS = [
    *(
        ("bash", command)
        for command in ("ls", "git", "git log", "git push", "git push --force", "rm a --force")
    ),
    *((tool, path) for tool in ("read", "edit") for path in ("a.py", "src/a.py", "src/.env", ".env")),
    *((tool, "*") for tool in ("question", "webfetch", "db_query", "db_drop", "web_drop")),
]
HOSTS_OWN = {"*": "allow", "question": "deny", "read": {"*": "allow", "*.env": "ask"}}


def write_agent(world, head, where=".claude", name="rev"):
    world.write(f"{where}/agents/{name}.md", f"---\nname: {name}\ndescription: d\n{head}\n---\nBODY\n")


def matches(wildcard, text):
    pattern = re.escape(wildcard).replace(r"\*", ".*")
    return re.fullmatch(re.sub(r"\\ \.\*$", "( .*)?", pattern), text)


def verdict(tool, subject, *permissions):
    """As OpenCode decides: by the last rule that matches."""
    found = "allow"
    for permission in permissions:
        for name, patterns in permission.items():
            for pattern, action in (patterns if isinstance(patterns, dict) else {"*": patterns}).items():
                if matches(name, tool) and matches(pattern, subject):
                    found = action
    return found


def registered(world, **fields):
    agents = ask(world, "config", **fields)["agents"]
    return {name: agent["config"]["permission"] for name, agent in agents.items()}


def some_permission(chance):
    permission = {}
    for tool in chance.sample(
        ["*", "bash", "read", "edit", "db_*", "*_drop", "db_drop"], chance.randint(0, 4)
    ):
        patterns = ["*", "git *", "git push *", "* --force", "src/*", "*.env"]
        chosen = chance.sample(patterns, chance.randint(0, 3))
        permission[tool] = {each: chance.choice(STRICTNESS) for each in chosen} or chance.choice(STRICTNESS)
    return permission


@pytest.mark.parametrize("seed", range(6))
def test_under_opencode_no_call_is_freer_than_the_user_or_the_project_says(world, seed):
    chance = random.Random(seed)
    settings = some_permission(chance)
    users, projects = ({f"a{number}": some_permission(chance) for number in range(60)} for _ in range(2))
    overrides = {name: {"permission": permission} for name, permission in users.items()}
    world.write("~/.config/opencode/kload.json", {"agentOverrides": overrides})
    for name, permission in projects.items():
        write_agent(world, "runtimes: " + json.dumps({"opencode": {"permission": permission}}), name=name)

    for name, permission in registered(world, permission=settings).items():
        for each in CALLS:
            asked = [verdict(*each, HOSTS_OWN, settings, users[name]), verdict(*each, projects[name])]
            got = verdict(*each, HOSTS_OWN, settings, permission)
            assert STRICTNESS.index(got) >= max(map(STRICTNESS.index, asked)), (
                each,
                settings,
                users[name],
                projects[name],
            )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["ask", "allow", "allow"]),
        ({"bash": {"git push *": "deny"}}, ["ask", "allow", "deny"]),
        ({"bash": "ask"}, ["ask", "ask", "ask"]),
        ({"*": "deny"}, ["deny", "deny", "deny"]),
        (None, ["deny", "deny", "deny"]),  # an older plugin
    ],
)
def test_a_project_asks_and_makes_exceptions_within_the_users_settings(world, settings, expected):
    write_agent(world, "")
    world.write(
        ".opencode/kload.json", {"agentDefaults": {"permission": {"bash": {"*": "ask", "git *": "allow"}}}}
    )

    permission = registered(world, permission=settings)["rev"]

    assert [
        verdict("bash", each, settings or {}, permission) for each in ("ls", "git log", "git push")
    ] == expected


def may_run(world):
    """By host: whether the user's agent `rev` may run a program unasked."""
    world.kload("install", "codex", "gemini", "copilot")

    def has(path, tool):
        head = yaml.safe_load((world.home / path).read_text().split("---\n")[1])
        return tool in head.get("tools", [tool])

    return {
        "opencode": verdict("bash", "make", registered(world, permission={})["rev"]) == "allow",
        "codex": '"deny"' not in call(world, "Bash", "make"),
        "gemini": has(".gemini/agents/rev.md", "run_shell_command"),
        "copilot": has(".copilot/agents/rev.agent.md", "shell"),
    }


def on_every_host(options):
    return "runtimes: " + json.dumps(dict.fromkeys(("opencode", "codex", "gemini", "copilot"), options))


@pytest.mark.parametrize(
    ("head", "config"),
    [
        ("", {"agentDefaults": {"permission": {"bash": "ask"}}}),
        ("", {"agentOverrides": {"rev": {"permission": "deny"}}}),
        ("", {"agentDefaults": {"permission": {"bash": "never"}}}),
        ("", {"agentDefaults": {"disallowedTools": ["Bash"]}}),
        ("", '{"agentDefaults": {"permission": {"bash": "deny"'),
        (on_every_host({"permission": {"bash": {"make *": "ask"}}}), {}),
        (on_every_host({"tools": {"bash": False}}), {}),
        (on_every_host({"tools": ["Read"]}), {}),
        (on_every_host({"sandbox_mode": "read-only"}), {}),
        ("""runtimes: '{"opencode": {"permission": '""", {}),
        ("permission: {bash: ask}", {}),
        ("disallowedTools: bash", {}),
        ("disallowedTools: '*'", {}),
        ("tools: zora_search, Read", {}),
        ("tools: mcp__db__query", {}),
        ("tools: TaskList", {}),
        ("tools: zora_search\ndisallowedTools: Bash", {}),
    ],
)
def test_a_restriction_is_never_dropped(world, head, config):
    write_agent(world, head, "~/.claude")
    world.write("~/.claude/kload.json", config)

    assert not any(may_run(world).values())


@pytest.mark.parametrize("head", ["tools: zora_search, zora_fetch", "permission: {'*': ask, bash: allow}"])
def test_what_does_not_restrict_the_shell_leaves_it(world, head):
    write_agent(world, head, "~/.claude")

    assert all(may_run(world).values())


def test_a_list_of_a_hosts_own_tools_restricts_that_host(world):
    write_agent(world, "tools: read_file", "~/.claude")

    assert may_run(world) == {"opencode": True, "codex": True, "gemini": False, "copilot": True}


def test_a_later_file_leaves_the_restrictions_of_an_earlier_one(world):
    write_agent(world, "")
    world.write("~/.claude/kload.json", {"agentDefaults": {"steps": 3, "permission": {"bash": "ask"}}})
    world.write(".claude/kload.json", {"agentDefaults": {"permission": {"edit": "ask"}}})
    world.write(".opencode/kload.json", {"agentDefaults": {"top_p": 0.5}})

    config = ask(world, "config", permission={})["agents"]["rev"]["config"]

    assert (config["steps"], config["permission"]) == (3, {"bash": "ask", "edit": "ask"})


def test_all_mcp_tools_can_be_denied(world):
    write_agent(world, "tools: Read, mcp__db\ndisallowedTools: mcp__*", "~/.claude")
    world.kload("install", "gemini", "copilot")

    assert registered(world, servers=["db"])["rev"]["db_*"] == "deny"
    assert "mcp_db" not in (world.home / ".gemini/agents/rev.md").read_text()
    assert "db/" not in (world.home / ".copilot/agents/rev.agent.md").read_text()


def test_under_codex_a_new_denial_holds_before_any_sync(world):
    write_agent(world, "")
    world.kload("install", "codex")
    assert '"deny"' not in call(world, "apply_patch")

    write_agent(world, "disallowedTools: Write")

    assert '"deny"' in call(world, "apply_patch")
