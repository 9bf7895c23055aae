import json
import re

import pytest

from tests.claude_mock import Claude
from tests.world import BARE_HOOK

TIME = r"Current local time: \d{4}-\d\d-\d\d \d\d:\d\d JST \(\w+day\)\n?"
QUESTION = "Is a sailing that is cancelled for weather refunded?"
REFUNDS = ".knowledge/refunds.md"
RULES = {"KNOWLEDGE_ENRICH_RULES": json.dumps({"ipc": {"from": ["brioche"]}, "open": {}})}


@pytest.fixture
def ferry(world):
    world.write(REFUNDS, "# Refunds\n\nA sailing cancelled for weather is refunded in full.")
    world.write(
        ".knowledge/deck.md", "# Deck capacity\n\nThe small ferry takes 14 cars. Run the tests first."
    )
    return world


def named(heard):
    return re.findall(r"^- (\S+): ", heard.context, re.MULTILINE)


def test_without_a_vault_nothing_is_said(world):
    assert Claude(world).prompt(QUESTION).outputs == []


@pytest.mark.parametrize(
    "prompt", ["yes, go ahead", "run the tests again", "what is the capital of Peru?", ""]
)
def test_an_unrelated_prompt_gets_the_time_alone(ferry, prompt):
    heard = Claude(ferry, env={"TZ": "JST-9"}).prompt(prompt)
    assert re.fullmatch(TIME, heard.context) and not heard.report


def test_a_note_is_named_once_per_context_and_again_after_compaction(ferry):
    claude = Claude(ferry)
    first = claude.prompt(QUESTION)
    assert f"- {REFUNDS}: Refunds" in first.context and "in full" not in first.context
    again = claude.prompt(QUESTION)
    assert named(again) == [] and "Current local time" in again.context and "[Assoc" not in again.context
    assert named(Claude(ferry, "other").prompt(QUESTION)) == [REFUNDS]
    assert named(claude.start("compact")) == []
    assert named(claude.prompt(QUESTION)) == [REFUNDS]


def test_each_sentence_counts_and_five_notes_are_the_most(ferry):
    noise = "The lint job is red. Please look at the diff. " * 400
    heard = Claude(ferry).prompt(f"{QUESTION} {noise}\nHow many cars fit on the ferry?")
    assert sorted(named(heard)) == [".knowledge/deck.md", REFUNDS]
    for number in range(9):
        ferry.write(
            f".knowledge/{number}.md", "# Refunds\n\nA cancelled sailing is refunded, weather or not."
        )
    assert len(named(Claude(ferry, "s2").prompt(QUESTION))) == 5


def test_a_note_that_is_already_there_is_not_named(ferry):
    reader = Claude(ferry)
    reader.start()
    assert reader.tool("Read", {"file_path": str(ferry.project / REFUNDS)}).outputs == []
    assert named(reader.prompt(QUESTION)) == []

    ferry.write(".claude/kload.json", {"inject": True})
    ferry.write(".claude/agents/clerk.md", f"---\nname: clerk\nknowledge_files: [{REFUNDS}]\n---\nHelp.")
    clerk = Claude(ferry, "s2")
    first = clerk.prompt(QUESTION, agent_type="clerk")
    assert "refunded in full" in first.context
    assert named(first + clerk.prompt(QUESTION, agent_type="clerk")) == []


def test_the_heading_stands_once_even_where_the_best_note_goes_whole(ferry):
    for name in ("b", "c"):
        ferry.write(f".knowledge/{name}.md", "# Fog\n\nA sailing cancelled for weather is refunded by hand.")
    ferry.write(".claude/kload.json", {"inject": True})
    ferry.write(".claude/agents/clerk.md", f"---\nname: clerk\nknowledge_files: [{REFUNDS}]\n---\nHelp.")
    assert named(Claude(ferry, "plain").prompt(QUESTION))[0] == REFUNDS

    heard = Claude(ferry).prompt(QUESTION, agent_type="clerk")

    assert len(named(heard)) == 2 and heard.context.count("[Associations]") == 1
    assert "rely on it:\n- .knowledge/" in heard.context


def test_a_note_that_the_user_attaches_is_not_named(ferry):
    claude = Claude(ferry)
    assert named(claude.prompt(f"See @{REFUNDS}. {QUESTION}") + claude.prompt(QUESTION)) == []


def test_the_setting_is_the_strictness_and_a_note_can_be_muted(ferry):
    for number in range(130):
        ferry.write(f".knowledge/other/{number}.md", "Unrelated.")
    vague = "cancelled sailing, payment gateway, vouchers, loyalty"
    answers = {}
    for level in ("off", "strict", "loose"):
        ferry.write(".claude/kload.json", {"associations": level})
        answers[level] = [named(Claude(ferry, f"{level}{len(p)}").prompt(p)) for p in (QUESTION, vague)]
    assert answers == {"off": [[], []], "strict": [[REFUNDS], []], "loose": [[REFUNDS], [REFUNDS]]}
    ferry.kload("off", REFUNDS)
    assert named(Claude(ferry).prompt(QUESTION)) == []


def test_a_recalled_note_that_cites_a_lost_path_is_flagged(ferry):
    ferry.write(REFUNDS, "# Refunds\x1b[2J\n\nA cancelled sailing is refunded by `src/refund.py`.")
    source = ferry.write("src/refund.py", "")
    assert "stale" not in Claude(ferry).prompt(QUESTION).context
    source.unlink()
    context = Claude(ferry, "s2").prompt(QUESTION).context
    assert "(may be stale: cites src/refund.py, which is gone)" in context and "\x1b" not in context


def message(topic, user, body):
    return f'<channel source="wire" topic="{topic}" user="{user}" source="x">{body}</channel>'


def test_the_journal_appears_in_channel_enrichment_and_never_in_associations(ferry):
    ferry.kload("journal", "add", "decision", "Refund sailings cancelled for weather", "Requests cost more.")
    assert named(Claude(ferry, env=RULES).prompt(QUESTION)) == [REFUNDS]
    body = json.dumps({"text": "ferry cars deck", "payload": {"text": QUESTION}})
    heard = Claude(ferry, "s2", env=RULES).prompt(message("ipc", "brioche", body))
    assert "[Channel Enrichment — from brioche, topic=ipc]" in heard.context
    assert sorted(name.partition(":")[0] for name in named(heard)) == [REFUNDS, "journal"]


@pytest.mark.parametrize(
    ("topic", "user", "heading"),
    [
        ("open", "any", "[Channel"),
        ("heartbeat", "any", "[Assoc"),
        ("ipc", "Brioche", ""),
        ("x", "brioche", ""),
    ],
)
def test_only_admitted_messages_are_enriched(ferry, topic, user, heading):
    heard = Claude(ferry, env=RULES).prompt(message(topic, user, QUESTION))
    assert heading in heard.context and named(heard) == ([REFUNDS] if heading else [])


def test_bad_enrichment_rules_are_reported(ferry):
    heard = Claude(ferry, env={"KNOWLEDGE_ENRICH_RULES": "{ipc"}).prompt(message("ipc", "a", QUESTION))
    assert named(heard) == [] and "KNOWLEDGE_ENRICH_RULES" in heard.report


def imports(world, payload):
    payload = json.dumps(payload | {"session_id": "s", "cwd": str(world.project)})
    done = world.run(*BARE_HOOK, "claude", stdin=payload)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_warm_prompt_loads_no_indexer_and_a_tool_call_only_the_cited_paths(ferry):
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": QUESTION}
    *_, warm = (imports(ferry, prompt) for _ in range(3))
    assert "kload.vault.ranking" in warm
    assert not warm & {"kload.vault.indexing", "kload.vault.journal", "datetime", "re"}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "a.py"}}
    *_, warm = (imports(ferry, call) for _ in range(2))
    assert {name for name in warm if "vault" in name or "sqlite" in name} == {
        "kload.vault",
        "kload.vault.cited",
    }


@pytest.mark.parametrize("text", ["ok, continue", "2"])
def test_a_prompt_with_no_word_to_search_for_loads_no_search(ferry, text):
    modules = imports(ferry, {"hook_event_name": "UserPromptSubmit", "prompt": text})
    assert "kload.vault.associations" in modules
    assert not modules & {"_sqlite3", "kload.vault.index", "kload.vault.ranking", "math"}


def test_the_numbers_of_a_list_bring_up_nothing_but_a_code_does(ferry):
    ferry.write(".knowledge/gate.md", "# Boarding\n\n1. Scan.\n2. Weigh.\n3. A 409 or 410 means sold out.")
    assert named(Claude(ferry).prompt("do 1, 2 and 3")) == []
    assert named(Claude(ferry).prompt("409 or 410?")) == [".knowledge/gate.md"]


def test_a_long_note_needs_more_than_two_of_a_sentences_words(ferry):
    def named_with(paragraphs, session):
        ferry.write(
            ".knowledge/harbour.md", "# Harbour\n\n" + "Ropes lie coiled. " * 35 * paragraphs + "Tide"
        )
        return named(Claude(ferry, session).prompt("harbour tide pelican heron gull"))

    for number in range(20):
        ferry.write(f".knowledge/other/{number}.md", "Unrelated.")
    assert named_with(8, "short") == [".knowledge/harbour.md"]
    assert named_with(14, "long") == []


def test_a_wide_ranging_prompt_brings_only_what_it_is_most_about(ferry):
    aside = "How many cars fit on the ferry?"
    plan = [f"{start} a sailing cancelled for weather is refunded." for start in ("So", "If", "When", "Once")]
    assert sorted(named(Claude(ferry).prompt(f"{plan[0]} {aside}"))) == [".knowledge/deck.md", REFUNDS]
    assert named(Claude(ferry, "s2").prompt(" ".join([*plan, aside]))) == [REFUNDS]
