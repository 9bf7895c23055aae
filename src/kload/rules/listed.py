"""The rules that preload-skills.json and kload.json list by name. A bad entry costs that entry alone."""

from __future__ import annotations

from kload.model import Problem
from kload.project.keys import switch
from kload.rules import AGENT, ALWAYS, EXTENSION, KEYWORD, LISTED, LISTING_KEYS, PATH, Rule
from kload.rules.conditions import CONDITIONS
from kload.store import jsonc
from kload.store.text import near_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project.layers import Layer

MAX_GROUP_DEPTH = 20
MAX_RULES = 10_000
_MAX_PROBLEMS = 100
_MAX_HINTS = 10  # a near match is slow to find
_TRIGGERS = {
    "fileTypeSkills": EXTENSION,
    "agentSkills": AGENT,
    "pathPatterns": PATH,
    "contentTriggers": KEYWORD,
}


def read(layers: list[Layer], root: str) -> tuple[list[Rule], list[Problem]]:
    """The lists of all layers add up, the project's first."""
    reader = _Reader(layers, root)
    for layer in reversed(layers):
        others = [key for key in layer.values if key in _TRIGGERS]
        for key in (*LISTING_KEYS[:2], *others):
            if key in layer.values:
                reader.take(layer, key)
        reader.check_skill_settings(layer)
    for name in reader.groups:
        reader.members(name, ())
    return reader.rules, reader.problems


class _Reader:
    def __init__(self, layers: list[Layer], root: str) -> None:
        self.root = root
        self.rules: list[Rule] = []
        self.problems: list[Problem] = []
        self.groups: dict[str, Layer] = {}
        self.expanded: dict[str, list[str]] = {}
        self.lines = {layer: jsonc.Lines(layer.text) for layer in layers}
        for layer in layers:
            self.groups |= dict.fromkeys(self.mapping(layer, "groups"), layer)

    def report(self, layer: Layer, place: tuple[str, ...], message: str, code: str = "config-value") -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(layer.file, self.lines[layer].of(*place), code, message))

    def mapping(self, layer: Layer, key: str) -> dict[str, Any]:
        value = layer.values.get(key, {})
        if isinstance(value, dict):
            return value
        self.report(layer, (key,), f"{key} must be an object; ignored")
        return {}

    def take(self, layer: Layer, key: str) -> None:
        value = layer.values[key]
        if key == "skills":
            self.add(layer, (key,), value, ALWAYS, [""])
        elif key == "conditionalSkills":
            for entry in value if isinstance(value, list) else [value]:
                self.take_conditional(layer, entry)
        else:
            for trigger, names in self.mapping(layer, key).items():
                values = _extensions(trigger) if key == "fileTypeSkills" else [trigger.strip()]
                if any(values):
                    self.add(layer, (key, trigger), names, _TRIGGERS[key], values)
                else:
                    self.report(layer, (key, trigger), f"{key} has an empty key; ignored")

    def take_conditional(self, layer: Layer, entry: Any) -> None:
        key = "conditionalSkills"
        given = (entry.get("if") or {}) if isinstance(entry, dict) else None
        if not isinstance(given, dict) or not entry.get("skill"):
            self.report(layer, (key,), f'an entry of {key} is not {{"skill": NAME, "if": {{…}}}}; ignored')
            return
        for unknown in entry.keys() - {"skill", "if"}:
            self.report(layer, (key, unknown), f"unknown key {unknown}; this entry is ignored", "config-key")
            return
        conditions = []
        for test, value in given.items():
            subjects = value if isinstance(value, list) else [value]
            if test not in CONDITIONS:
                message = f"unknown condition {test}; choose from {', '.join(CONDITIONS)}"
                self.report(layer, (key, test), message, "config-key")
                return
            if not all(isinstance(subject, str) and subject.isprintable() for subject in subjects):
                self.report(layer, (key, test), f"{test} must be a string; this entry is ignored")
                return
            conditions += [(test, subject) for subject in subjects]
        self.add(layer, (key,), entry["skill"], ALWAYS, [""], conditions)

    def add(
        self,
        layer: Layer,
        place: tuple[str, ...],
        names: Any,
        kind: str,
        values: list[str],
        conditions: list[tuple[str, str]] | None = None,
    ) -> None:
        for name, written in self.names(layer, place, names, ()).items():
            if len(self.rules) >= MAX_RULES:
                self.report(layer, place[:1], f"only the first {MAX_RULES:,} rules are read", "limit")
                return
            line = self.lines[layer].of(*place, written)
            triggers = [(kind, value, line) for value in values]
            base, order = layer.folder or self.root, len(self.rules)
            rule = Rule(LISTED, name, "", layer.file, triggers, base, bool(layer.folder), order, conditions)
            self.rules.append(rule)

    def names(
        self, layer: Layer, place: tuple[str, ...], value: Any, trail: tuple[str, ...]
    ) -> dict[str, str]:
        """Each name, with its groups expanded, and the entry of the list that brought it."""
        found: dict[str, str] = {}
        for item in value if isinstance(value, list) else [value]:
            name = item.strip() if isinstance(item, str) else ""
            if not name or not name.isprintable():
                self.report(layer, place, f"{place[-1]} holds {item!r:.40}, which is not a name; ignored")
            elif name[0] != "@":
                found.setdefault(name, item)
            elif name[1:] not in self.groups:
                match = near_match(name[1:], self.groups) if len(self.problems) < _MAX_HINTS else ""
                hint = f"; did you mean @{match}?" if match else ""
                self.report(layer, (*place, item), f"there is no group {name}{hint}", "unknown-group")
            elif name[1:] in trail:
                cycle = " → ".join(f"@{group}" for group in (*trail[trail.index(name[1:]) :], name[1:]))
                self.report(layer, (*place, item), f"groups form a cycle: {cycle}", "group-cycle")
                found |= dict.fromkeys(self.own_members(name[1:]), name)
            elif len(trail) >= MAX_GROUP_DEPTH:
                self.report(layer, (*place, item), f"groups nest more than {MAX_GROUP_DEPTH} deep", "limit")
            else:
                for member in self.members(name[1:], trail):
                    found.setdefault(member, item)
        return found

    def members(self, group: str, trail: tuple[str, ...]) -> list[str]:
        if group not in self.expanded:
            layer = self.groups[group]
            value = layer.values["groups"][group]
            self.expanded[group] = list(self.names(layer, ("groups", group), value, (*trail, group)))
        return self.expanded[group]

    def own_members(self, group: str) -> list[str]:
        value = self.groups[group].values["groups"][group]
        names = [item.strip() for item in value if isinstance(item, str)] if isinstance(value, list) else []
        return [name for name in names if name and name[0] != "@" and name.isprintable()]

    def check_skill_settings(self, layer: Layer) -> None:
        given = layer.values.get("skillSettings")
        for name, entry in given.items() if isinstance(given, dict) else ():
            known = isinstance(entry, dict) and entry.keys() <= {"useSummary"}
            if not known or switch(entry.get("useSummary", False)) is None:
                message = f'the settings of {name} must be {{"useSummary": true}} or false'
                self.report(layer, ("skillSettings", name), message)


def _extensions(key: str) -> list[str]:
    """`.ts, *.TSX` as `.ts` and `.tsx`."""
    return [end for each in key.split(",") if (end := each.strip().lstrip("*").lower())]
