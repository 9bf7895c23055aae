"""Keywords through the hook: as people write them, and typed ones before pasted ones."""

import pytest

from tests.rule_session import CONFIG, PRELOAD, Session, rule, skills, words

LOGGED = ["auth", "billing", "cache", "deploy", "email"]
LOG = "\n".join(f"10:00:0{at} GET https://example.com/{name}/1 500" for at, name in enumerate(LOGGED))


def ask(world, prompt):
    return words(Session(world).fire("UserPromptSubmit", prompt=prompt))


@pytest.mark.parametrize("pasted", [f"```\n{LOG}\n```", f"~~~\n{LOG}", LOG])
def test_the_typed_word_comes_first_and_a_pasted_log_leaves_room(world, pasted):
    world.write(CONFIG, {"maxTokens": 1_000})
    for name in [*LOGGED, "refund", "schema"]:
        rule(world, f"{name}.md", f"keywords: [{name}]", f"<{name.upper()}>\n" + "Mind this. " * 70)
    session = Session(world)
    heard = words(session.fire("UserPromptSubmit", prompt=f"The refund job crashes\n{pasted}"))
    assert heard[:2] == ["REFUND", "AUTH"]
    assert "EMAIL" not in heard
    assert words(session.fire("UserPromptSubmit", prompt="Now the schema")) == ["SCHEMA"]


@pytest.mark.parametrize(
    ("keyword", "prompt", "expected"),
    [
        ("ฐานข้อมูล", "ช่วยแก้ฐานข้อมูลให้หน่อย", ["TOPIC"]),
        ("migration", "write the migrations", ["TOPIC"]),
        ("slow queries", "find the slow query", ["TOPIC"]),
        ("migración", "las migraciones", ["TOPIC"]),
        ("api", "\uff21\uff30\uff29を直して", ["TOPIC"]),
        ("test", "the latest news", []),
    ],
)
def test_keywords_match_as_people_write(world, keyword, prompt, expected):
    rule(world, "topic.md", f"keywords: [{keyword}]")
    assert ask(world, prompt) == expected


def test_a_listed_rule_matches_by_substring_alone(world):
    skills(world, "inside", "plural", "accent")
    triggers = {"test": ["inside"], "queries": ["plural"], "café": ["accent"]}
    world.write(PRELOAD, {"contentTriggers": triggers})
    assert ask(world, "the latest query of the café") == ["INSIDE", "ACCENT"]


def test_a_fence_in_an_ignored_element_does_not_expose_it(world):
    world.write(CONFIG, {"triggerIgnoreTags": ["note"]})
    rule(world, "cache.md", "keywords: [cache]")
    rule(world, "refund.md", "keywords: [refund]")
    assert ask(world, "<note>cache\n```\n</note> refund") == ["REFUND"]
