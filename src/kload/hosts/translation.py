"""Reading a Claude agent for another host: its options there, and the tools that it may use.

OpenCode's hook runs this at start-up, so it does without `re` and `dataclasses`.
"""

from __future__ import annotations

from kload.formats import frontmatter
from kload.record import Record
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any

    from kload.declared.definitions import Definition
    from kload.project import Project

INHERIT = "inherit"  # as an option's value, it undoes what weaker places have set
_NOT_IN_PLAN_MODE = ("Write", "Edit", "Bash")
_WITHOUT_EQUIVALENT = ("permissionMode", "hooks", "mcpServers", "memory", "isolation", "background", "effort")
_SAME_TOOL = {"Task": "Agent", "MultiEdit": "Edit", "NotebookEdit": "Edit", "LS": "Glob"}
_LONGEST_NAME = 100
EVERY_MCP_TOOL = "mcp__*"
_CLAUDES_TOOLS = (
    *("Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "NotebookRead", "Glob", "Grep", "LS", "LSP"),
    *("Bash", "BashOutput", "KillShell", "PowerShell", "Monitor", "WebFetch", "WebSearch", "ToolSearch"),
    *("Agent", "Task", "SendMessage", "Skill", "SlashCommand", "AskUserQuestion", "TodoRead", "TodoWrite"),
    *("TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop"),
    *(
        "EnterPlanMode",
        "ExitPlanMode",
        "EnterWorktree",
        "ExitWorktree",
        "CronCreate",
        "CronDelete",
        "CronList",
    ),
    *("ListMcpResourcesTool", "ReadMcpResourceTool"),
)
_BY_LOWER_CASE = {tool.lower(): tool for tool in _CLAUDES_TOOLS}
_EVERY_TOOL = (*_CLAUDES_TOOLS, EVERY_MCP_TOOL)
# Claude's tools, by the key of `permission` that governs them, where that is not simply their name.
_GOVERNED_BY = {
    "*": _EVERY_TOOL,
    "edit": ("Write", "Edit"),
    "list": ("LS",),
    "question": ("AskUserQuestion",),
    **dict.fromkeys(("external_directory", "doom_loop", "plan_enter", "plan_exit"), ()),
}


class OptionKind(Record):
    description: str
    parse: Callable[[Any], Any]  # gives None for a value that is not of this kind


def _name(value: Any) -> str | None:
    if not isinstance(value, str):
        return None
    return value.strip() or None


def _model(value: Any) -> str | None:
    if "/" not in str(value).strip("/ "):
        return None
    return _name(value)


def _number(value: Any) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 <= number < 1e9 else None


def _count(value: Any) -> int | None:
    number = _number(value)
    if not number or not number.is_integer():
        return None
    return int(number)


NAME = OptionKind("a name", _name)
MODEL = OptionKind("provider/model", _model)
NUMBER = OptionKind("a number", _number)
COUNT = OptionKind("a whole number", _count)


class OptionBlock(Record):
    """Options from one place. One that `only_restricts` is a project's, or was not meant for us."""

    values: Mapping[str, Any]
    where: str
    only_restricts: bool
    replaced: bool = False  # a later kload.json sets the same key


def option_blocks(
    definition: Definition, fields: dict[str, Any], project: Project, notes: list[str]
) -> list[OptionBlock]:
    """`agentDefaults`, `agentOverrides.NAME` and the frontmatter's `runtimes.HOST`, weakest first."""
    blocks = []
    for layer in project.config.layers:
        if not layer.given and layer.faults:
            blocks += _in_doubt(layer.text, project.shown(layer.file), notes)
    is_users = project.is_users(definition.path)
    for key in ("agentDefaults", "agentOverrides"):
        for layer in project.config.layers:
            if key not in layer.values:
                continue
            value = layer.values[key]
            if key == "agentOverrides":
                value = value.get(definition.name)
            where = f"{key} in {project.shown(layer.file)}"
            replaced = layer is not project.config.layer_of(key)
            values = _as_mapping(value, where, notes)
            blocks.append(OptionBlock(values, where, bool(layer.folder), replaced))
            blocks += [] if values else _in_doubt(value, where, notes)
    if fields.get("permission"):
        blocks.append(OptionBlock({"permission": fields["permission"]}, "permission", only_restricts=True))
    runtimes = _as_mapping(fields.get("runtimes"), "runtimes", notes)
    by_host = {str(host).lower(): value for host, value in runtimes.items()}
    where = f"runtimes.{project.profile.name}"
    written = by_host.get(project.profile.name) if runtimes else fields.get("runtimes")
    own = _as_mapping(written, where, notes) if runtimes else {}
    blocks.append(OptionBlock(own, where, not is_users))
    return blocks if own else blocks + _in_doubt(written, where, notes)


def _in_doubt(unreadable: Any, where: str, notes: list[str]) -> list[OptionBlock]:
    """A slip in the syntax must not lift the restriction that it surrounds."""
    if "permission" not in str(unreadable):
        return []
    notes.append(f"{where}: its permission cannot be read, so it counts as `ask` for every tool")
    return [OptionBlock({"permission": "ask"}, where, only_restricts=True)]


def by_pattern(rules: Any) -> dict[Any, Any]:
    """In a `permission`, a bare action is short for that action on everything."""
    return rules if isinstance(rules, dict) else {"*": rules}


def _as_mapping(value: Any, where: str, notes: list[str]) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = jsontext.loads_jsonc(value)
        except ValueError as error:
            notes.append(f"{where} is {jsontext.describe(error).message}; ignored")
            return {}
    if isinstance(value, dict):
        return value
    if value is not None:
        notes.append(f"{where} must be an object; ignored")
    return {}


def turn_limit(fields: dict[str, Any], key: str) -> OptionBlock:
    """Claude's `maxTurns`, under the host's own key."""
    values = {key: fields["maxturns"]} if "maxturns" in fields else {}
    return OptionBlock(values, "maxTurns", only_restricts=False)


def merged(blocks: list[OptionBlock], kinds: Mapping[str, OptionKind], notes: list[str]) -> dict[str, Any]:
    """The last valid value of each option. `kinds` has the options that the host knows."""
    options: dict[str, Any] = {}
    for block in blocks:
        for key, value in block.values.items():
            # A limit outlasts a later file that says nothing of it.
            if (block.replaced and kinds.get(key) is not COUNT) or _is_restriction(key, value):
                continue
            if key not in kinds:
                notes.append(f"{block.where}: unknown key {key}; the keys are {', '.join(kinds)}")
                continue
            if value == INHERIT:
                options.pop(key, None)
                continue
            parsed = kinds[key].parse(value)
            if parsed is None:
                notes.append(f"{block.where}: {key} must be {kinds[key].description}; ignored")
            else:
                options[key] = parsed
    return options


def _is_restriction(key: str, value: Any) -> bool:
    """These are no host's options, but every host is held to them."""
    return key in ("permission", "tools", "disallowedTools") or (key, value) == ("sandbox_mode", "read-only")


def options_for_file(
    definition: Definition,
    fields: dict[str, Any],
    blocks: list[OptionBlock],
    project: Project,
    kinds: Mapping[str, OptionKind],
    notes: list[str],
) -> dict[str, Any]:
    """The options for a generated file, with `notes` on all that it lacks besides tools."""
    if project.in_project(definition.path):
        for block in blocks:
            if block.values and not block.only_restricts and not block.replaced:
                notes.append(
                    f"{block.where} is yours alone, but is written into the project; if you commit that, "
                    "move it to the project's kload.json, or `kload sync --check` fails for others"
                )
    if "max_turns" in kinds:
        blocks = [turn_limit(fields, "max_turns"), *blocks]
    elif "maxturns" in fields:
        notes.append("there is no equivalent of maxTurns")
    options = merged(blocks, kinds, notes)
    notes += lost_keys(fields)
    notes += lost_model(fields, options, project.profile.name)
    return options


def lost_keys(fields: dict[str, Any]) -> list[str]:
    """Notes on the keys of a Claude agent that change how it runs, and that no translation carries."""
    notes = []
    for key in _WITHOUT_EQUIVALENT:
        if key == "permissionMode" and _in_plan_mode(fields):
            notes.append(f"permissionMode plan becomes a denial of {', '.join(_NOT_IN_PLAN_MODE)}")
        elif fields.get(key.lower()):
            notes.append(f"there is no equivalent of {key}")
    if fields.get("skills"):
        notes.append("the text of the skills under `skills` is not preloaded")
    return notes


def lost_model(fields: dict[str, Any], options: dict[str, Any], host: str) -> list[str]:
    if fields.get("model") in (None, "", INHERIT) or "model" in options:
        return []
    return [f"the session's model is used instead of `model`; runtimes.{host}.model sets another"]


def granted_tools(fields: dict[str, Any], aliases: Mapping[str, str], notes: list[str]) -> list[str] | None:
    """None where the agent has every tool. `aliases` has Claude's names for the host's own tools."""
    names = _tool_names(fields.get("tools"), aliases)
    if fields.get("tools") in (None, "") or "*" in names:
        return None
    if names and not any(map(_is_claudes, names)) and not isinstance(fields["tools"], dict):
        notes.append("tools: all are another runner's, so the agent keeps the host's tools")
        return None
    return names


def _is_claudes(tool: str) -> bool:
    return tool.startswith("mcp__") or without_pattern(tool) in _CLAUDES_TOOLS


def denied_tools(fields: dict[str, Any], blocks: list[OptionBlock], aliases: Mapping[str, str]) -> list[str]:
    """`disallowedTools`, what plan mode withholds, and what the agent's options do."""
    names = _tool_names(fields.get("disallowedtools"), aliases)
    if _in_plan_mode(fields):
        names += _NOT_IN_PLAN_MODE
    for block in blocks:
        names += _tool_names(block.values.get("disallowedTools"), aliases)
        if block.values.get("sandbox_mode") == "read-only":
            names += _NOT_IN_PLAN_MODE
        tools = block.values.get("tools")
        if isinstance(tools, dict):
            names += _tool_names([str(name) for name, is_on in tools.items() if is_on is False], aliases)
        elif tools != INHERIT:
            names += _others(granted_tools({"tools": tools}, aliases, []))
    return list(_EVERY_TOOL) if "*" in names else names


def _others(granted: list[str] | None) -> list[str]:
    if granted is None:
        return []
    kept = {_usual_name(tool) for tool in granted}
    return [tool for tool in _EVERY_TOOL if _usual_name(tool) not in kept]


def withheld_by_permission(blocks: list[OptionBlock], notes: list[str]) -> list[str]:
    """For a host that can neither ask on one agent's behalf nor narrow a tool: all that is not allowed."""
    withheld: dict[str, None] = {}
    for block in blocks:
        value = block.values.get("permission", INHERIT)
        names: list[str] = []
        for key, patterns in by_pattern(value).items() if value != INHERIT else ():
            tools = _governed_by(str(key))
            if any(action != "allow" for action in by_pattern(patterns).values()):
                names += tools
            elif "*" in by_pattern(patterns) and EVERY_MCP_TOOL not in tools:
                allowed = {_usual_name(tool) for tool in tools}
                names = [name for name in names if _usual_name(name) not in allowed]
        if names:
            notes.append(
                f"{block.where}: this host has no `permission` for one agent, so a tool that it restricts is "
                "withheld; put it in .opencode/kload.json if it is for OpenCode alone"
            )
        withheld |= dict.fromkeys(names)
    return list(withheld)


def _governed_by(key: str) -> tuple[str, ...]:
    """Any unknown key may be a tool of an MCP server."""
    return _GOVERNED_BY.get(key, (_BY_LOWER_CASE.get(key.lower(), EVERY_MCP_TOOL),))


def without_pattern(tool: str) -> str:
    """`Bash` for `Bash(git *)`."""
    return tool.partition("(")[0]


def _tool_names(value: Any, aliases: Mapping[str, str]) -> list[str]:
    """The entries of `tools` or `disallowedTools`, however they are separated, as Claude spells them."""
    if isinstance(value, dict):
        value = [str(name) for name, granted in value.items() if granted is True]
    names = []
    for entry in frontmatter.strings(value):
        for word in [entry] if "(" in entry else entry.split():  # a pattern may hold spaces
            tool, bracket, pattern = word.partition("(")
            known = _BY_LOWER_CASE.get(tool.strip().lower()) or aliases.get(tool)
            names.append((known or tool) + bracket + pattern)
    return names


def _in_plan_mode(fields: dict[str, Any]) -> bool:
    return str(fields.get("permissionmode")).strip().lower() == "plan"


def is_agent(definition: Definition, fields: dict[str, Any]) -> bool:
    """A README in the folder is none."""
    return bool(definition.declared or fields.get("name") or fields.get("description"))


class ClaudeAgent(Record):
    """An agent as a host needs it that takes plain names for its options and whole tools."""

    name: str
    description: str
    body: str
    granted: list[str] | None  # None where the agent has no tool list, and so every tool
    denied: list[str]
    options: Mapping[str, Any]  # what the user set for this host
    obstacle: str  # why it cannot be translated, if so

    def may_use(self, tool: str) -> bool:
        is_granted = self.granted is None or tool in self.granted
        return is_granted and tool not in self.denied


def read_agent(
    definition: Definition,
    project: Project,
    options: Collection[str],
    built_in: Collection[str],
    aliases: Mapping[str, str],
    notes: list[str],
) -> ClaudeAgent:
    """`options` are the per-agent settings that the host takes, and `built_in` its own agents' names."""
    head = definition.read()
    blocks = option_blocks(definition, head.fields, project, notes)
    granted = granted_tools(head.fields, aliases, notes)
    denied = denied_tools(head.fields, blocks, aliases) + withheld_by_permission(blocks, notes)
    # A tool with a pattern, such as `Bash(git *)`, cannot be narrowed elsewhere, so it is withheld whole.
    narrowed = [tool for tool in (granted or []) + denied if "(" in tool]
    if narrowed:
        notes.append(f"a tool's pattern has no equivalent, so the tool is not granted: {', '.join(narrowed)}")
    if granted is not None:
        granted = [_usual_name(tool) for tool in granted if "(" not in tool]
    return ClaudeAgent(
        name=definition.name,
        description=str(head.fields.get("description") or "").strip() or definition.name,
        body=head.body.strip(),
        granted=granted,
        denied=[_usual_name(without_pattern(tool)) for tool in denied],
        options=options_for_file(
            definition, head.fields, blocks, project, dict.fromkeys(options, NAME), notes
        ),
        obstacle=_obstacle(definition.name, built_in, project),
    )


def _usual_name(tool: str) -> str:
    return _SAME_TOOL.get(tool, tool)


def _obstacle(name: str, built_in: Collection[str], project: Project) -> str:
    letters = name.replace("-", "").replace("_", "")
    if not (name.isascii() and name[:1].isalnum() and letters.isalnum()) or len(name) > _LONGEST_NAME:
        return "its name may hold only letters, digits, - and _"
    if name in built_in:
        return f"{project.profile.title} has its own agent {name}"
    return ""
