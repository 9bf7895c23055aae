"""The rules that preload-skills.json and kload.json list by name. A bad entry costs that entry alone."""

from __future__ import annotations

from typing import Any

from kload.model import Problem
from kload.project.config import Layer, switch
from kload.rules import Condition, Rule, Trigger
from kload.rules.triggers import Agent, Always, Extension, Keyword, PathGlob
from kload.store import jsonc
from kload.store.text import near_match

MAX_GROUP_DEPTH = 20
MAX_RULES = 10_000
CONDITIONS = ("packageHasDependency", "fileExists", "envVar")
_MAX_PROBLEMS = 100
_MAX_HINTS = 10  # a near match is slow to find
_TRIGGERS: dict[str, type[Trigger]] = {
    "fileTypeSkills": Extension,
    "agentSkills": Agent,
    "pathPatterns": PathGlob,
    "contentTriggers": Keyword,
}


class ListReader:
    """Reads the lists of all layers into `rules` and `problems`. They add up, the project's first.

    A `place` is the keys that lead to a value in its layer's JSON.
    """

    def __init__(self, layers: list[Layer], root: str) -> None:
        self.rules: list[Rule] = []
        self.problems: list[Problem] = []
        self._root = root
        self._lines = {layer.file: jsonc.LineIndex(layer.text) for layer in layers}
        self._groups: dict[str, Layer] = {}
        self._expanded: dict[str, list[str]] = {}
        for layer in layers:
            self._groups |= dict.fromkeys(self._mapping(layer, "groups"), layer)
        for layer in reversed(layers):
            self._read_layer(layer)
        for group in self._groups:
            self._members(group, ())  # for the faults of groups that nothing uses

    def _report(self, layer: Layer, place: tuple[str, ...], message: str, code: str = "config-value") -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(layer.file, self._lines[layer.file].of(*place), code, message))

    def _mapping(self, layer: Layer, key: str) -> dict[str, Any]:
        value = layer.values.get(key, {})
        if isinstance(value, dict):
            return value
        self._report(layer, (key,), f"{key} must be an object; ignored")
        return {}

    def _read_layer(self, layer: Layer) -> None:
        if "skills" in layer.values:
            self._add(layer, ("skills",), layer.values["skills"], Always, [""])
        for entry in _as_list(layer.values.get("conditionalSkills", [])):
            self._read_conditional(layer, entry)
        for key in layer.values:
            if key in _TRIGGERS:
                self._read_triggered(layer, key)
        for name, entry in layer.values.get("skillSettings", {}).items():
            is_known = isinstance(entry, dict) and entry.keys() <= {"useSummary"}
            if not is_known or switch(entry.get("useSummary", False)) is None:
                message = f'the settings of {name} must be {{"useSummary": true}} or false'
                self._report(layer, ("skillSettings", name), message)

    def _read_triggered(self, layer: Layer, key: str) -> None:
        for trigger, names in self._mapping(layer, key).items():
            values = _extensions(trigger) if key == "fileTypeSkills" else [trigger.strip()]
            if key == "contentTriggers" and any(values):
                values = [trigger]  # blanks around a phrase keep it from matching inside a word
            if any(values):
                self._add(layer, (key, trigger), names, _TRIGGERS[key], values)
            else:
                self._report(layer, (key, trigger), f"{key} has an empty key; ignored")

    def _read_conditional(self, layer: Layer, entry: Any) -> None:
        key = "conditionalSkills"
        given = (entry.get("if") or {}) if isinstance(entry, dict) else None
        if not isinstance(given, dict) or not entry.get("skill"):
            self._report(layer, (key,), f'an entry of {key} is not {{"skill": NAME, "if": {{…}}}}; ignored')
            return
        for name in entry:
            if name not in ("skill", "if"):
                self._report(layer, (key, name), f"unknown key {name}; this entry is ignored", "config-key")
                return
        conditions = []
        for test, value in given.items():
            if test not in CONDITIONS:
                message = f"unknown condition {test}; choose from {', '.join(CONDITIONS)}"
                self._report(layer, (key, test), message, "config-key")
                return
            for subject in _as_list(value):
                if not isinstance(subject, str) or not subject.isprintable():
                    self._report(layer, (key, test), f"{test} must be a string; this entry is ignored")
                    return
                conditions.append(Condition(test, subject))
        self._add(layer, (key,), entry["skill"], Always, [""], tuple(conditions))

    def _add(
        self,
        layer: Layer,
        place: tuple[str, ...],
        names: object,
        kind: type[Trigger],
        values: list[str],
        conditions: tuple[Condition, ...] = (),
    ) -> None:
        for name, as_written in self._names(layer, place, names, ()).items():
            if len(self.rules) >= MAX_RULES:
                self._report(layer, place[:1], f"only the first {MAX_RULES:,} rules are read", "limit")
                return
            line = self._lines[layer.file].of(*place, as_written)
            rule = Rule(
                kind="listed",
                name=name,
                path="",
                origin=layer.file,
                triggers=tuple(kind(value, line) for value in values),
                base=layer.folder or self._root,
                by_project=bool(layer.folder),
                order=len(self.rules),
                conditions=conditions,
            )
            self.rules.append(rule)

    def _names(
        self, layer: Layer, place: tuple[str, ...], value: object, open_groups: tuple[str, ...]
    ) -> dict[str, str]:
        """Each name, with its groups expanded, and the entry of the list that brought it."""
        found: dict[str, str] = {}
        for item in _as_list(value):
            name = item.strip() if isinstance(item, str) else ""
            group = name[1:]
            if not name or not name.isprintable():
                self._report(layer, place, f"{place[-1]} holds {item!r:.40}, which is not a name; ignored")
            elif name[0] != "@":
                found.setdefault(name, item)
            elif group not in self._groups:
                match = near_match(group, self._groups) if len(self.problems) < _MAX_HINTS else ""
                hint = f"; did you mean @{match}?" if match else ""
                self._report(layer, (*place, item), f"there is no group {name}{hint}", "unknown-group")
            elif group in open_groups:
                cycle = " → ".join(f"@{each}" for each in (*open_groups[open_groups.index(group) :], group))
                self._report(layer, (*place, item), f"groups form a cycle: {cycle}", "group-cycle")
                found |= dict.fromkeys(self._own_members(group), name)
            elif len(open_groups) >= MAX_GROUP_DEPTH:
                self._report(layer, (*place, item), f"groups nest more than {MAX_GROUP_DEPTH} deep", "limit")
            else:
                for member in self._members(group, open_groups):
                    found.setdefault(member, item)
        return found

    def _members(self, group: str, open_groups: tuple[str, ...]) -> list[str]:
        if group not in self._expanded:
            layer = self._groups[group]
            value = layer.values["groups"][group]
            self._expanded[group] = list(self._names(layer, ("groups", group), value, (*open_groups, group)))
        return self._expanded[group]

    def _own_members(self, group: str) -> list[str]:
        value = self._groups[group].values["groups"][group]
        names = [item.strip() for item in value if isinstance(item, str)] if isinstance(value, list) else []
        return [name for name in names if name and name[0] != "@" and name.isprintable()]


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _extensions(key: str) -> list[str]:
    """`.ts, *.TSX` as `.ts` and `.tsx`."""
    endings = [each.strip().lstrip("*").lower() for each in key.split(",")]
    return [ending for ending in endings if ending]
