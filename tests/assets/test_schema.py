"""The JSON Schema of kload.json, and of a rule's frontmatter, says what the code does."""

import json
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from kload.check import linter, options, rule_keys
from kload.hosts.claude import PROFILE
from kload.project import Project
from kload.project.config import KEYS, RULE_SOURCES, Choice, Number, boolean
from kload.rules import OPTION_KEYS, headers
from kload.rules.listed import CONDITIONS

SCHEMA = json.loads(files("kload").joinpath("assets/kload.schema.json").read_text(encoding="utf-8"))
PROPERTIES = SCHEMA["properties"]
VALIDATOR = Draft202012Validator(SCHEMA)
RIGHT = {
    "skills": ["a", "@web"],
    "groups": {"web": ["a"]},
    "fileTypeSkills": {".py": ["a"]},
    "agentSkills": {"plan": "a"},
    "pathPatterns": {"src/**": ["a"]},
    "contentTriggers": {"database": ["a"]},
    "triggerIgnoreTags": [],
    "conditionalSkills": [{"skill": "a", "if": dict.fromkeys(CONDITIONS, "x")}],
    "skillSettings": {"a": {"useSummary": True}},
    "ruleSources": list(RULE_SOURCES),
    "check": {"ignore": ["secret:docs/**"], "ceilings": options.CEILINGS},
    "minVersion": "0.1",
    "installFrom": "kload[semantic]@git+ssh://git@git.example.com/tools/kload.git@v0.1#subdirectory=a",
    "$schema": "./kload.schema.json",
}
WRONG = [
    {"skill": []},
    {"skills": [1]},
    {"groups": {"web": [{}]}},
    {"conditionalSkills": [{"skill": "a", "if": {"hasFile": "x"}}]},
    {"conditionalSkills": [{"if": {}}]},
    {"skillSettings": {"a": {"summary": True}}},
    {"ruleSources": ["vim"]},
    {"maxTokens": -1},
    {"minVersion": ">=0.1"},
    {"installFrom": "--pip-args=x"},
    {"check": {"ceilings": {"lines": 1}}},
]


def complaints(world, config):
    world.write("~/.claude/skills/a/SKILL.md", "text")
    world.write(".claude/kload.json", config)
    return [finding for finding in linter.findings(world.project) if finding.code.startswith("config-")]


def test_it_has_exactly_the_keys_and_defaults_of_the_code(world):
    Draft202012Validator.check_schema(SCHEMA)
    settings = Project(str(world.project), PROFILE)
    defaults = json.loads(json.dumps({key: settings.config.value(key) for key in KEYS}))
    defaults["maxContextBytes"] = defaults["maxContextBytes"] or None  # the host decides

    assert PROPERTIES.keys() == KEYS.keys()
    for key, schema in PROPERTIES.items():
        assert schema["description"]
        assert schema.get("default") == (None if defaults[key] in ("", [], {}) else defaults[key]), key
    check = PROPERTIES["check"]["properties"]
    assert tuple(check) == options.KEYS
    assert {key: each["default"] for key, each in check["ceilings"]["properties"].items()} == options.CEILINGS
    assert SCHEMA["$defs"]["ruleSource"]["enum"] == list(RULE_SOURCES)


def test_it_has_the_choices_and_ranges_of_the_code():
    for key, kind in ((name, each.parse) for name, each in KEYS.items()):
        if isinstance(kind, Choice):
            assert PROPERTIES[key]["enum"] == list(kind.words)
        elif isinstance(kind, Number):
            assert (PROPERTIES[key]["minimum"], PROPERTIES[key]["maximum"]) == (kind.least, kind.most)
        elif kind is boolean:
            assert PROPERTIES[key]["type"] == "boolean"


def test_what_it_accepts_the_code_accepts(world):
    choices = [{key: choice} for key, schema in PROPERTIES.items() for choice in schema.get("enum", ())]
    defaults = {key: schema["default"] for key, schema in PROPERTIES.items() if "default" in schema}
    for config in (RIGHT, defaults, *choices):
        VALIDATOR.validate(config)
        assert complaints(world, config) == [], config


@pytest.mark.parametrize("config", [*WRONG, dict.fromkeys(KEYS, 1.5)], ids=lambda config: str(config)[:40])
def test_what_it_rejects_the_code_rejects(world, config):
    faulty = {tuple(error.path)[:1] for error in VALIDATOR.iter_errors(config)}

    assert len(faulty) == len(complaints(world, config)) == len(config)


def test_the_command_prints_it(world):
    assert json.loads(world.kload("check", "--schema").stdout) == SCHEMA


RULE = Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": "#/$defs/rule"})


def test_it_has_exactly_the_keys_of_a_rule():
    properties = SCHEMA["$defs"]["rule"]["properties"]
    assert {key.lower() for key in properties} == {*headers.KEYS["knowledge"], *OPTION_KEYS}
    assert SCHEMA["$defs"]["rule"]["dependentSchemas"].keys() == headers.OPTION_NEEDS.keys()
    assert all(each["description"] for each in properties.values())


@pytest.mark.parametrize(
    ("head", "is_right"),
    [
        ({"commands": ["git push"], "changed": ["*.md"], "requires": ["a", ["b", "c"]]}, True),
        ({"finish": True, "requires": "a", "x-ours": 1, "last_updated": "May"}, True),
        ({"paths": ["*.md"], "touches": ["write"], "contains": "x", "guard": True}, True),
        ({"always": True} | dict.fromkeys(rule_keys.METADATA, "x"), True),
        ({"paths": ["*.md"], "deny": True}, False),
        ({"paths": ["*.md"], "touches": ["delete"]}, False),
        ({"paths": ["*.md"], "requires": ["a"]}, False),
        ({"finish": False, "changed": ["*.md"]}, False),
        ({"finish": True, "contains": ["a"]}, False),
        ({"finish": True, "requires": [[]]}, False),
    ],
)
def test_it_and_the_code_agree_on_a_rule(world, head, is_right):
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in head.items())
    world.write(".claude/knowledge/a.md", f"---\n{lines}---\nText.\n")
    faults = [finding for finding in linter.findings(world.project) if finding.code.startswith("rule-")]
    assert RULE.is_valid(head) == (faults == []) == is_right, faults
