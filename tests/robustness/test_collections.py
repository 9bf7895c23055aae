"""Five public collections of agents, skills and rules. They are not ours, and are read from outside.

Clone each as OWNER+NAME into ../shared/data/corpora, or into the folder that CORPORA names.
"""

import os
import re
from pathlib import Path

import pytest
import yaml

from kload import registry, rules
from kload.declared import definitions
from kload.engine import read
from kload.model import Want
from kload.project import Project
from kload.rules import inventory
from tests.world import SHARED

CORPORA = Path(os.environ.get("CORPORA") or SHARED / "data/corpora")
_HEAD = re.compile(r"---\n(.*?\n)---(?:\n|\Z)", re.DOTALL)


def originals(collection, pattern):
    if not (CORPORA / collection).is_dir():
        pytest.skip(f"{CORPORA / collection} is absent")
    paths = (path for path in sorted((CORPORA / collection).glob(pattern)) if path.name != "README.md")
    return {path.relative_to(CORPORA / collection).as_posix(): path.read_text("utf-8") for path in paths}


def field(text, key):
    """By a strict reader or, where that gives up, by the rest of the key's line."""
    head = match[1] if (match := _HEAD.match(text)) else ""
    try:
        return (yaml.load(head, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}).get(key)
    except yaml.YAMLError:
        return next(iter(re.findall(rf"(?m)^{key}: *(.*?) *$", head)), None)


def settings_of(world):
    return Project(str(world.project), registry.load("claude").PROFILE)


@pytest.mark.parametrize(
    ("kind", "collection", "pattern", "least"),
    [
        ("agent", "wshobson+agents", "plugins/*/agents/*.md", 200),
        ("skill", "wshobson+agents", "plugins/**/SKILL.md", 180),
        ("agent", "VoltAgent+awesome-claude-code-subagents", "categories/*/*.md", 150),
        ("skill", "anthropics+skills", "**/SKILL.md", 18),
        ("agent", "github+awesome-copilot", "agents/*.agent.md", 220),
        ("skill", "github+awesome-copilot", "skills/**/SKILL.md", 400),
    ],
)
def test_each_definition_is_found_by_its_name_with_a_declaration_added(
    world, kind, collection, pattern, least
):
    texts = {}
    for name, text in originals(collection, pattern).items():
        end = _HEAD.match(text).end(1)
        path = world.write(f".claude/{kind}s/{name}", f"{text[:end]}knowledge_files: [a.md]\n{text[end:]}")
        texts[str(path)] = text
    settings = settings_of(world)

    found = definitions.every(kind, settings)

    assert len(texts) >= least and {each.path for each in found} == texts.keys()
    for each in found:
        assert each.name == (field(texts[each.path], "name") or each.stem).strip(), each.path
        assert ([name for name, _ in each.declared], each.faults) == (["a.md"], []), each.path
        assert definitions.find(kind, each.name, settings)
    assert settings.problems == []


@pytest.mark.parametrize(
    ("folder", "collection", "pattern", "key", "least"),
    [
        (".cursor/rules", "PatrickJS+awesome-cursorrules", "**/*.mdc", "globs", 250),
        (".github/instructions", "github+awesome-copilot", "**/*.instructions.md", "applyTo", 190),
    ],
)
def test_each_rule_keeps_its_globs_and_its_whole_text(world, folder, collection, pattern, key, least):
    texts = {
        str(world.write(f"{folder}/{name.lstrip('.')}", text)): text
        for name, text in originals(collection, pattern).items()
    }
    settings = settings_of(world)

    found = inventory.every(settings, every_source=True)

    assert len(texts) >= least and {rule.path for rule in found} == texts.keys()
    for rule in found:
        text, kinds = texts[rule.path], {kind for kind, _, _ in rule.triggers}
        if rules.ALWAYS not in kinds:
            assert _letters(rule.values(rules.PATH)) == _letters(field(text, key) or ""), rule.path
        assert kinds, rule.path
        document = read.document(Want("rules", rule.name, "", path=rule.path, shape=("body",)), settings)
        body = text[match.end() :] if (match := _HEAD.match(text)) else text
        assert (document.status, document.text.strip()) == (
            "ok" if body.strip() else "empty",
            body.strip(),
        ), rule.path
    assert settings.problems == []


def _letters(globs):
    return re.sub(r"[\s,\"'\[\]]", "", "".join(globs))
