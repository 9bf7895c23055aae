"""What a Claude agent asks of another host: its options there, and the tools that it may use."""

from __future__ import annotations

from kload.formats import frontmatter
from kload.store import jsonc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.declared.definitions import Definition
    from kload.project import Project

INHERIT = "inherit"
_NOT_IN_PLAN_MODE = ("Write", "Edit", "Bash")
_UNMATCHED = ("permissionMode", "hooks", "mcpServers", "memory", "isolation", "background", "effort")


class Block:
    """Options from one place. Those `by_project` may only take privilege away."""

    __slots__ = ("values", "where", "by_project", "replaced")

    def __init__(self, values: dict[str, Any], where: str, by_project: bool, replaced: bool = False) -> None:
        self.values = values
        self.where = where
        self.by_project = by_project
        self.replaced = replaced  # a later kload.json sets the same key


def blocks(name: str, path: str, fields: dict[str, Any], project: Project, notes: list[str]) -> list[Block]:
    """`agentDefaults`, `agentOverrides.NAME` and the frontmatter's `runtimes.HOST`, weakest first."""
    found = []
    for key in ("agentDefaults", "agentOverrides"):
        for layer in project.layers:
            if key in layer.values:
                value = layer.values[key] if key == "agentDefaults" else layer.values[key].get(name)
                where = f"{key} in {project.shown(layer.file)}"
                replaced = layer is not project.layer_of(key)
                found.append(Block(_mapping(value, where, notes), where, bool(layer.folder), replaced))
    where = f"runtimes.{project.profile.name}"
    runtimes = {str(k).lower(): v for k, v in _mapping(fields.get("runtimes"), "runtimes", notes).items()}
    own = _mapping(runtimes.get(project.profile.name), where, notes)
    return [*found, Block(own, where, project.in_project(path))]


def _mapping(value: Any, where: str, notes: list[str]) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = jsonc.loads(value)
        except ValueError as error:
            notes.append(f"{where} is {jsonc.describe(error)[1]}; ignored")
            return {}
    if value is not None and not isinstance(value, dict):
        notes.append(f"{where} must be an object; ignored")
    return value if isinstance(value, dict) else {}


def merged(found: list[Block], kinds: dict[str, str], notes: list[str]) -> dict[str, Any]:
    """The last valid value of each option. `kinds` has a key of `_KINDS` for each that the host knows."""
    options: dict[str, Any] = {}
    for block in found:
        for key, value in () if block.replaced else block.values.items():
            if key not in kinds:
                notes.append(f"{block.where}: unknown key {key}; the keys are {', '.join(kinds)}")
            elif value == INHERIT:
                options.pop(key, None)
            elif (valid := _KINDS[kinds[key]](value)) is not None:
                options[key] = valid
            else:
                notes.append(f"{block.where}: {key} must be {kinds[key]}; ignored")
    return options


def _name(value: Any) -> str | None:
    return (value.strip() or None) if isinstance(value, str) else None


def _number(value: Any) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 <= number < 1e9 else None


def _count(value: Any) -> int | None:
    number = _number(value)
    return int(number) if number and number.is_integer() else None


NAME, MODEL, NUMBER, COUNT, OBJECT = "a name", "provider/model", "a number", "a whole number", "an object"
_KINDS: dict[str, Any] = {
    NAME: _name,
    MODEL: lambda value: _name(value) if "/" in str(value).strip("/ ") else None,
    NUMBER: _number,
    COUNT: _count,
    OBJECT: lambda value: value if isinstance(value, (dict, str)) else None,
}


def turn_limit(fields: dict[str, Any], key: str) -> Block:
    """Claude's `maxTurns`, under the host's own key."""
    return Block({key: fields["maxturns"]} if "maxturns" in fields else {}, "maxTurns", False)


def tool_names(value: Any) -> list[str]:
    """The entries of `tools` or `disallowedTools`, however they are separated."""
    if isinstance(value, dict):
        return [str(name) for name, granted in value.items() if granted is True]
    names = frontmatter.strings(value)
    return [word for name in names for word in ([name] if "(" in name else name.split())]


def granted_tools(fields: dict[str, Any]) -> list[str] | None:
    """None where the agent has every tool."""
    names = tool_names(fields.get("tools"))
    return None if fields.get("tools") in (None, "") or "*" in names else names


def denied_tools(fields: dict[str, Any]) -> list[str]:
    """`disallowedTools`, and what plan mode withholds, which no other host has for one agent."""
    return [*tool_names(fields.get("disallowedtools")), *(_NOT_IN_PLAN_MODE if _plans(fields) else ())]


def _plans(fields: dict[str, Any]) -> bool:
    return str(fields.get("permissionmode")).strip().lower() == "plan"


def unmatched(fields: dict[str, Any]) -> list[str]:
    """Notes on the keys of a Claude agent that change how it runs, and that no translation carries."""
    notes = {key: f"there is no equivalent of {key}" for key in _UNMATCHED if fields.get(key.lower())}
    if _plans(fields):
        notes["permissionMode"] = f"permissionMode plan becomes a denial of {', '.join(_NOT_IN_PLAN_MODE)}"
    if fields.get("skills"):
        notes["skills"] = "the text of the skills under `skills` is not preloaded"
    return list(notes.values())


def lost_model(fields: dict[str, Any], options: dict[str, Any], host: str) -> list[str]:
    if fields.get("model") in (None, "", INHERIT) or "model" in options:
        return []
    return [f"the session's model is used instead of `model`; runtimes.{host}.model sets another"]


def is_agent(definition: Definition, fields: dict[str, Any]) -> bool:
    """A README in the folder is none."""
    return bool(definition.declared or fields.get("name") or fields.get("description"))
