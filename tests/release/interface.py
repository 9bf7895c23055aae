"""What a build offers to scripts: commands and options, the shape of its JSON, and its MCP tools."""

import asyncio
import json
import re
import shlex

from mcp import Client, StdioServerParameters

from tests.release import projects, stores
from tests.release.player import Player, leaves

_OPTION = re.compile(r"^  (-[\w-]+(?:, -[\w-]+)*)(?: (\S+))?", re.MULTILINE)
_SUBCOMMAND = re.compile(r"^  ([a-z][a-z-]*)(?:  |$)", re.MULTILINE)
_CHOICES = re.compile(r"[\[{]([a-z]+(?:\|[a-z]+)+)[\]}]")

# Run in this order, in one project. Each is chosen to leave as few lists empty as it can.
JSON_CALLS = [
    "init",
    "install claude codex --project --dry-run",
    "install claude codex --project",
    "sync --check",
    "doctor",
    "trust",
    "why",
    "why --agent reviewer --path db/001.sql --prompt invoices --show --expect sql.md",
    "why --skill knowledge-scan --host codex",
    "why sql.md",
    "log",
    "check",
    "check --schema",
    "off core.md",
    "off map",
    "report",
    "on map",
    "map show",
    "map check",
    "demo",
    "verify --recorded claude",
    "vault init",
    "vault scan",
    "vault search harbour berths",
    "vault associate 'Who assigns berths, the harbour master?'",
    "vault index",
    "vault index set berths.md --summary Berths --keywords quay --related refunds.md",
    "vault index show refunds.md",
    "vault index stats",
    "vault miss quay berths.md --reason words",
    "vault miss",
    "vault vectorize --stats",
    "vault boot",
    "vault state check",
    "vault checkpoint",
    "vault vitals --context 50 --messages 1",
    "vault grade calibration pass partial",
    "journal add learning Why Because --tags a --refs refunds.md",
    "journal list",
    "journal search round",
    "journal show {entry}",
    "uninstall --all",
]

_FLAWS = {
    "knowledge.yaml": projects.MAP["knowledge.yaml"] + "  - {id: lost, path: lost.md, colour: red}\n",
    ".claude/knowledge/typo.md": projects.markdown("typo", "pahts: [x]"),
    ".claude/agents/late.md": projects.agent("late", "money.md", "tools: Read, Nonesuch\n"),
    ".cursor/rules/web.mdc": projects.BRIDGED[".cursor/rules/web.mdc"],
    ".knowledge/meta/session-state.md": "## Active Work\n\nBerths.\n\n## HOLDS\n\n- no deploys\n",
    "src/cart.py": "",
}


def describe_command(build, command):
    """Its options and arguments by `--help`, and the names of its subcommands."""
    text = build.kload(*command.split()[1:], "--help").stdout
    usage, _, rest = text.partition("\n\n")
    options, _, subcommands = rest.partition("Options:\n")[2].partition("\n\n")
    arguments = usage.partition("[OPTIONS]")[2].split()
    described = {"options": {}, "arguments": arguments}
    for names, value in _OPTION.findall(options):
        for name in names.split(", "):
            described["options"][name] = choices(value) or ("value" if value else "flag")
    return described, _SUBCOMMAND.findall(subcommands)


def choices(word):
    listed = _CHOICES.match(word)
    return listed[1].split("|") if listed else []


def json_shapes(build):
    """For each call, its exit code and the types found at each path of its output."""
    build.write_all(stores.BEFORE_LEDGER | projects.MAP)
    stores.fill_vault(build)
    stores.fill_ledger(build)
    build.write_all(_FLAWS)
    said = {
        "type": "assistant",
        "message": {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    }
    build.write("~/transcript.jsonl", json.dumps(said) + "\n")
    Player(build, "claude", chores=True).play(["compact"])
    entry = build.json("journal", "list")["entries"][0]["id"]
    shapes = {}
    for call in JSON_CALLS:
        assert not build.errors()
        done = build.kload(*shlex.split(call.format(entry=entry)), "--json", code=None)
        output = json.loads(done.stdout)
        if "--schema" in call:
            output = dict.fromkeys(output["properties"])  # the configuration keys
        shapes[call] = {"exit code": done.returncode, "keys": _shape(output)}
    return shapes


def _shape(data):
    types = {}
    for path, value in leaves(data):
        types.setdefault(path, set()).add(_type_name(value))
    return {path: " ".join(sorted(names)) for path, names in types.items()}


def _type_name(value):
    names = {str: "string", bool: "boolean", int: "number", float: "number", list: "list", dict: "object"}
    return names.get(type(value), "null")


def mcp_tools(build):
    build.write_all(projects.RULES | projects.MAP_AND_VAULT)
    server = StdioServerParameters(
        command=str(build.bin / "kload"), args=["mcp"], env=build.env, cwd=build.project
    )

    async def listed():
        async with Client(server) as client:
            return (await client.list_tools()).tools

    tools = {}
    for tool in asyncio.run(listed()):
        schema = tool.input_schema
        arguments = {name: _schema_types(each) for name, each in schema.get("properties", {}).items()}
        tools[tool.name] = {"arguments": arguments, "required": schema.get("required", [])}
    return tools


def _schema_types(schema):
    return [choice["type"] for choice in schema.get("anyOf", [schema])]
