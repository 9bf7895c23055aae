"""OpenCode's permission rules for one agent.

Of several rules that match a call, the last counts, and an agent's come after the user's global ones. So even
an agent's `ask` lifts a global `deny`, and a project's rule must be followed by the stricter ones.
"""

from __future__ import annotations

from kload.hosts import translation
from kload.record import Record
from kload.store import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.hosts.translation import OptionBlock

_ACTIONS = ("allow", "ask", "deny")  # each stricter than the one before
# What the host has ahead of the user's own rules, as of version 1.19.5.
_HOSTS_OWN = {
    "doom_loop": "ask",
    "external_directory": "ask",
    "question": "deny",
    "plan_enter": "deny",
    "plan_exit": "deny",
    "read": {"*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"},
}
# Subagents lack these until any rule names them, even one that denies a single pattern.
_OFF_UNLESS_NAMED = ("task", "todowrite")


class _Rule(Record):
    tool: str  # this may hold wildcards too
    pattern: str
    action: str


def of_agent(blocks: list[OptionBlock], denied: list[str], settings: Any, notes: list[str]) -> dict[str, Any]:
    """`settings` is the host's global `permission`; None where the plugin is too old to report it."""
    own: list[_Rule] = []
    limits: list[_Rule] = []  # these may only take privilege away
    for block in blocks:
        value = block.values.get("permission", {})
        if value == translation.INHERIT:
            if not block.only_restricts:
                own = []
            continue
        rules = _rules(value, block.where, notes)
        if block.replaced:
            rules = [rule for rule in rules if rule.action != "allow"]
        (limits if block.only_restricts else own).extend(rules)
    if settings is None and any(rule.action != "deny" for rule in limits):
        notes.append("this plugin is too old to ask, so it denies instead; run `kload install opencode`")
    below = _rules(_HOSTS_OWN, "", []) + _rules("deny" if settings is None else settings, "", []) + own
    crossing = _crossing_names(below + limits) if limits else set()
    for tool in sorted({rule.tool for rule in below + limits if rule.action != "allow"} & crossing):
        notes.append(f"permission {tool} partly overlaps another name, so it is denied whole")
        denied = [*denied, tool]
    own, limits, below = (_without(rules, crossing) for rules in (own, limits, below))
    denials = [_Rule(tool, "*", "deny") for tool in denied]
    return _as_object(own + _restrictions(limits, below, notes) + denials)


def _rules(value: Any, where: str, notes: list[str]) -> list[_Rule]:
    rules = []
    for tool, patterns in translation.by_pattern(value).items():
        for pattern, written in translation.by_pattern(patterns).items():
            action = str(written).strip().lower()
            if action not in _ACTIONS:
                notes.append(f"{where}: permission {tool} must be allow, ask or deny; it is denied")
                action = "deny"
            rules.append(_Rule(str(tool), _expanded(str(pattern)), action))
    return rules


def _expanded(pattern: str) -> str:
    """As the host does, so that two spellings of one path compare equal."""
    if pattern == "~" or pattern.startswith("~/"):
        return home() + pattern.removeprefix("~")
    return home() + pattern.removeprefix("$HOME") if pattern.startswith("$HOME") else pattern


def _crossing_names(rules: list[_Rule]) -> set[str]:
    """Such as `*_drop` beside `db_*`: no order of the two keeps the rules of both."""
    names = {rule.tool for rule in rules}
    crossing = set()
    for name in names:
        has_inner_wildcard = "*" in name[:-1] or "?" in name
        if has_inner_wildcard and any(_may_meet(name, each) and not _narrower(name, each) for each in names):
            crossing.add(name)
    return crossing


def _without(rules: list[_Rule], tools: set[str]) -> list[_Rule]:
    return [rule for rule in rules if rule.tool not in tools]


def _restrictions(limits: list[_Rule], below: list[_Rule], notes: list[str]) -> list[_Rule]:
    """`limits`, such that no call is treated more leniently than by the rules `below`."""
    named = {rule.tool for rule in below}
    found: list[_Rule] = []
    for rule in limits:
        if rule.tool in _OFF_UNLESS_NAMED and rule.tool not in named:
            found.append(_Rule(rule.tool, "*", "deny"))
        elif rule.action == "deny":
            found.append(rule)
        elif rule.action == "ask" or any(_overlap(rule, earlier) for earlier in found):
            found += _capped(rule, below)
        else:
            notes.append(f"a project's permission may only restrict; allow for {rule.tool} is ignored")
    return found


def _capped(rule: _Rule, below: list[_Rule]) -> list[_Rule]:
    """The rule, and then each rule from below that it would hide, at the stricter of their two actions."""
    hidden = [other for other in below if _overlap(rule, other)]
    action = rule.action
    if any(other.action == "ask" and not _common_part(rule, other) for other in hidden):
        action = "ask"
    found = [rule.replace(action=action)]
    for other in hidden:
        common = _common_part(rule, other)
        if common:
            found.append(_Rule(*common, max(action, other.action, key=_ACTIONS.index)))
        elif other.action == "deny":
            found.append(other.replace(tool=_narrower(rule.tool, other.tool) or other.tool))
    return found


def _as_object(rules: list[_Rule]) -> dict[str, Any]:
    """An object names a tool once, so each gets all that applies to it, and follows any wider name."""
    patterns: dict[str, dict[str, str]] = {rule.tool: {} for rule in rules}
    places = {}
    for index, rule in enumerate(rules):
        for tool, actions in patterns.items():
            if not _covers(rule.tool, tool):
                continue
            if rule.pattern == "*":
                actions.clear()
            actions.pop(rule.pattern, None)
            actions[rule.pattern] = rule.action
            places[tool] = (index, len(tool.rstrip("*")), not tool.endswith("*"))
    found: dict[str, Any] = {}
    for tool in sorted(places, key=places.__getitem__):
        actions = patterns[tool]
        found[tool] = actions["*"] if list(actions) == ["*"] else actions
    return found


# Comparing wildcards. In doubt, two overlap and neither covers the other.


def _common_part(one: _Rule, other: _Rule) -> tuple[str, str] | None:
    """The tool and pattern of the calls that both match, where a rule can spell that."""
    tool, pattern = _narrower(one.tool, other.tool), _narrower(one.pattern, other.pattern)
    return (tool, pattern) if tool and pattern else None


def _narrower(one: str, other: str) -> str:
    if _covers(one, other):
        return other
    return one if _covers(other, one) else ""


def _covers(wide: str, narrow: str) -> bool:
    start = wide.removesuffix("*")
    is_prefix = start != wide and "*" not in start and "?" not in start
    return wide == narrow or (is_prefix and narrow.startswith(start))


def _overlap(one: _Rule, other: _Rule) -> bool:
    return _may_meet(one.tool, other.tool) and _may_meet(one.pattern, other.pattern)


def _may_meet(one: str, other: str) -> bool:
    first, second = (text.lower().replace("\\", "/").replace("?", "*").split("*") for text in (one, other))
    if len(first) == len(second) == 1:
        return first == second
    starts = sorted((first[0].rstrip(), second[0].rstrip()), key=len)  # `ls *` matches a bare `ls` too
    ends = sorted((first[-1], second[-1]), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])
