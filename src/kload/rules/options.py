"""The keys that preload-skills.json and kload.json share. The project's files win over the user's."""

from __future__ import annotations

from kload.model import Problem
from kload.project import keys, layers
from kload.project.trust import CURE
from kload.rules import BRIDGED, preload_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.project import Project

SYSTEM_PROMPT = "systemprompt"
CHAT_MESSAGE = "chatmessage"
IGNORED_TAGS = [
    "session-history",
    "session-history-since",
    "compartment_examples_from_other_projects",
    "compartment",
    "project-memory",
    "user-profile",
    "draft",
]
_DEFAULTS: dict[str, Any] = {
    "triggerIgnoreTags": IGNORED_TAGS,
    "skillSettings": {},
    "injectionMethod": "",
    "maxTokens": 0,
    "useSummaries": False,
    "useMinification": "",
    "showToasts": False,
    "enableTools": True,
    "analytics": False,
    "persistAfterCompaction": True,
    "debug": False,
    "ruleSources": [],
    "exclude": [],
    "guardWrites": False,
}


class Options:
    __slots__ = ("layers", "values")

    def __init__(self, project: Project) -> None:
        every = _preload_layer(project) + project.layers
        self.layers = sorted(every, key=lambda layer: bool(layer.folder))
        self.values = dict(_DEFAULTS)
        for layer in self.layers:
            for key in layer.values:
                if key in _DEFAULTS:
                    self._take(layer, key, project)
        project.memo["debug"] = self["debug"]  # for the hook, which reads no preload-skills.json itself

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    @property
    def bridged_kinds(self) -> set[str]:
        return {kind for source in self["ruleSources"] for kind in BRIDGED.get(source, ())}

    def layer_of(self, key: str) -> layers.Layer | None:
        return next((layer for layer in reversed(self.layers) if key in layer.values), None)

    def _take(self, layer: layers.Layer, key: str, project: Project) -> None:
        try:
            value = _coerce(key, layer.values[key])
        except ValueError as expected:
            project.problems.append(layer.problem(key, "config-value", f"{key} must be {expected}; ignored"))
            return
        if key == "ruleSources":
            for name in value:
                if name not in BRIDGED:
                    message = f"ruleSources has no {name}; choose from {', '.join(BRIDGED)}"
                    project.problems.append(layer.problem(key, "config-value", message))
        raises = key == "maxTokens" and layer.folder and (own := self._own_budget()) and not 0 < value <= own
        if raises and not project.trust.allows(f"raise maxTokens to {value or 'no limit'}"):
            project.problems.append(layer.problem(key, "refused", f"the project raises {key}; {CURE}"))
            return
        self.values[key] = value

    def _own_budget(self) -> int:
        own = [x.values["maxTokens"] for x in self.layers if not x.folder and "maxTokens" in x.values]
        return (_token_count(own[-1]) or 0) if own else 0


def of(project: Project) -> Options:
    return project.once("rule options", lambda: Options(project))


def _preload_layer(project: Project) -> list[layers.Layer]:
    found = preload_file(project)
    if not found:
        return []
    path, folder = found
    if folder and (refusal := project.refusal(path)):
        project.problems.append(Problem(path, 1, "refused", refusal))
        return []
    layer = layers.from_file(path, folder, project.problems)
    if folder:
        project.confine(layer)
    for key in layer.values:
        if key not in _DEFAULTS and keys.KEYS[key][0] is not object:
            project.problems.append(layer.problem(key, "config-key", f"{key} belongs in kload.json; ignored"))
    return [layer]


def _token_count(value: Any) -> int | None:
    return keys.whole_number(str(value).replace(",", ""))


def _coerce(key: str, value: Any) -> Any:
    """Raises ValueError with what was expected."""
    word = value.strip().lower() if isinstance(value, str) else ""
    if key == "maxTokens":
        return _require(_token_count(value), "a whole number")
    if key == "injectionMethod":
        return _require(
            word if word in (SYSTEM_PROMPT, CHAT_MESSAGE) else None, "systemPrompt or chatMessage"
        )
    if key == "useMinification":
        if word in ("standard", "aggressive"):
            return word
        return "standard" if _require(keys.switch(value), 'true, false, "standard" or "aggressive"') else ""
    if key == "skillSettings":
        return _require(value if isinstance(value, dict) else None, "an object")
    if key == "ruleSources":
        return [name.strip().lower() for names in value for name in names.split(",")]
    if isinstance(_DEFAULTS[key], list):
        return keys.coerce("exclude", value)
    return _require(keys.switch(value), "true or false")


def _require(value: Any, expected: str) -> Any:
    if value is None:
        raise ValueError(expected)
    return value
