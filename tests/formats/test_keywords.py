"""Which prompts have a keyword, and which part of a prompt was typed."""

import unicodedata

import pytest

from kload.formats import keywords


def occurs(keyword, prompt):
    keyword, prompt = keywords.searchable(keyword), keywords.searchable(prompt)
    found = keywords.occurs(keyword, prompt)
    assert not found or keywords.index_key(keyword) in keywords.folded(prompt)
    return found


@pytest.mark.parametrize(
    "pair",
    [
        "migration/migrations",
        "query/queries",
        "key/keys",
        "cookie/cookies",
        "index/indexes",
        "index/indices",
        "cache/caches",
        "class/classes",
        "status/statuses",
        "analysis/analyses",
        "API/APIs",
        "PR/PRs",
        "slow query/slow queries",
        "line of credit/lines of credit",
        "rate limit/rate-limits",
        "migración/migraciones",
        "café/cafe",
        "café/cafe\u0301",
        "Straße/STRASSE",
        "istanbul/İstanbul",
        "api/\uff21\uff30\uff29",
        "データ/ﾃﾞｰﾀ",
        "don't/don\u2019t",
        "배포/" + unicodedata.normalize("NFD", "배포"),
    ],
)
def test_either_spelling_finds_the_other(pair):
    one, other = pair.split("/")
    assert occurs(one, f"Look at the {other}, please")
    assert occurs(other, f"Look at the {one}, please")


@pytest.mark.parametrize(
    ("keyword", "prompt"),
    [
        ("ฐานข้อมูล", "ช่วยแก้ฐานข้อมูลให้หน่อย"),
        ("api", "แก้apiให้หน่อย"),
        ("ຖານຂໍ້ມູນ", "ແກ້ໄຂຖານຂໍ້ມູນນີ້"),
        ("ទិន្នន័យ", "កែទិន្នន័យនេះ"),
        ("ဒေတာ", "ဒီဒေတာကိုပြင်ပါ"),
        ("数据库", "请修复数据库的问题"),
        ("migration", "このmigrationsを直して"),
        ("데이터베이스", "데이터베이스를 고쳐줘"),
        ("API", "API를 고쳐줘"),
        ("डेटाबेस", "इस डेटाबेस को ठीक करो"),
        ("база", "Где БАЗА?"),
        ("c++", "in C++20"),
        ("stripe", "Stripe™ is down"),
        ("⚠", "⚠\ufe0f careful"),
    ],
)
def test_a_keyword_is_found_in_any_script(keyword, prompt):
    assert occurs(keyword, prompt)


@pytest.mark.parametrize(
    ("keyword", "prompt"),
    [
        ("test", "the latest"),
        ("tests", "contests and testing"),
        ("new", "any news?"),
        ("news", "a new file"),
        ("windows", "the context window"),
        ("it", "its name"),
        ("go", "it goes"),
        ("not", "my notes"),
        ("notes", "not this"),
        ("uses", "tell us"),
        ("css", "cs"),
        ("js", "j"),
        ("-v", "a v b"),
        ("caf", "cafe\u0301"),
        ("कम", "कमी है"),
        ("ताब", "किताब"),
        ("ไม", "ไม่ใช่"),
        ("テスト", "テスドライブ"),
        ("\u0301", "anything"),
    ],
)
def test_another_word_is_not_the_keyword(keyword, prompt):
    assert not occurs(keyword, prompt)


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nkafka\n```",
        "```kafka```",
        "~~~text\nkafka\n~~~",
        "````md\n```\nkafka\n```\n````",
        "> kafka\n  > kafka",
        "https://example.com/kafka?next=http://example.com/kafka",
        "[Pasted text #1 +20 kafka]",
        "<bash-stdout>kafka</bash-stdout>",
        "2025-01-02T10:00:00Z kafka\n2025-01-02T10:00:01Z kafka",
        "Jan 2 10:00:00 kafka\n[2025-01-02 10:00:01] kafka",
        "[INFO] kafka\nERROR: kafka",
        '{"level": "kafka"}\n{"level": "kafka"}',
        'Traceback (most recent call last):\n  File "kafka.py", line 1\n    kafka()\nKeyError: kafka',
        "TypeError: kafka\n    at send (kafka.js:1:2)\n    at kafka.js:3:4",
        "kafka.go:1:2: unused\nkafka.go:7:2: unused",
        "diff --git a/kafka b/kafka\n--- a/kafka\n+++ b/kafka\n@@ -1 +1 @@\n-kafka\n+kafka\n kafka",
    ],
)
def test_what_was_pasted_is_dropped_and_the_words_around_it_stay(pasted):
    typed = keywords.typed_part(f"The refund\n{pasted}\njob crashes")
    assert typed.replace("\0", "").split() == ["The", "refund", "job", "crashes"]
    assert not occurs("refund job", typed)


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("See ```\nkafka", "See \0"),
        ("See\n~~~\nkafka", "See\n\0"),
        ("见https://example.com/kafka的数据库", "见\0的数据库"),
        ("See <Note>\n```\nkafka</note> this", "See \0 this"),
    ],
)
def test_where_a_paste_ends(prompt, typed):
    assert keywords.typed_part(prompt, ["note"]) == typed


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "Fix `kafka` if a > b",
        "Do this:\n- kafka\n  - and refunds\n+ more\n\n1. then [this]",
        "main.go:12: rename this\nand ERROR handling too",
        "at noon\nat the latest",
    ],
)
def test_a_prompt_without_a_paste_is_returned_as_it_is(prompt):
    assert keywords.typed_part(prompt) == prompt
