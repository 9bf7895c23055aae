"""The map, as the hook delivers it."""

import datetime
import json
import sys
import time

import pytest
import yaml

from kload import registry
from kload.engine.multipart import PROMPT_NEEDS_ONE
from tests.claude_mock import Claude
from tests.hosts.players import Player
from tests.world import BIN, SHARED

TITLE = "## Codebase Knowledge Map"


def unit(name, **fields):
    given = {"id": name, "path": f"docs/{name}.md", "intent": f"All about {name}"}
    return given | {"scope": "global", "audience": ["agent"]} | fields


def manifest(*units, **root):
    return yaml.safe_dump({"project": "p", "units": list(units)} | root, sort_keys=False, allow_unicode=True)


def crowd(**last):
    units = [
        unit(f"part-{n}", intent=f"Handles step {n} of the service", triggers=[f"step{n}"])
        for n in range(1999)
    ]
    return manifest(*units, unit("refunds", **last))


def session(world):
    """With one command for each event, which is all that a small map needs."""
    claude = Claude(world)
    (arrays,) = claude.wirings
    claude.wirings = [
        {key: [g | {"hooks": g["hooks"][:1]} for g in groups] for key, groups in arrays.items()}
    ]
    return claude


def start(world, **options):
    payload = {"session_id": f"s{time.time_ns()}", "cwd": str(options.get("cwd", world.project))}
    output = world.hook(
        "claude", payload | {"hook_event_name": "SessionStart", "source": "startup"}, **options
    )
    reply = json.loads(output or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")


def lines(world, **options):
    """The map's lines, by unit."""
    listed = [line for line in start(world, **options)[0].splitlines() if line.startswith(("- [", "★ ["))]
    return {line[3:].partition("]")[0]: line for line in listed}


def day(offset):
    return datetime.date.today() + datetime.timedelta(offset)


def test_every_context_starts_with_the_map_once(world):
    world.write("knowledge.yaml", manifest(unit("api")))
    claude = session(world)

    assert claude.start().context.count("[api] docs/api.md: All about api") == 1
    assert claude.prompt("tell me all about api, in docs/api.md").outputs == []
    assert claude.start("resume").context == ""
    assert claude.spawn("Explore").context.count(TITLE) == 1
    assert claude.start("compact").context.count(TITLE) == 1


def test_a_line_has_star_order_and_keywords(world):
    units = [
        unit("a", hints={"load_strategy": "always"}, triggers=list("1234567"), depends_on="b"),
        unit("b", hints={"load_strategy": "eager"}, depends_on=["a", "unknown"]),
        unit("c", hints={"load_strategy": "eager"}, kind="executable"),
        unit("d"),
    ]
    relationships = [
        {"from": "c", "to": "d", "type": "enables"},
        {"from": "c", "to": "a", "type": "depends_on"},
    ]
    world.write("knowledge.yaml", manifest(*units, relationships=relationships))

    assert list(lines(world).values()) == [
        "★ [a] docs/a.md (after: b): All about a | keywords: 1, 2, 3, 4, 5, 6",
        "★ [b] docs/b.md: All about b",
        "- [c] docs/c.md (after: a): All about c",
        "- [d] docs/d.md (after: c): All about d",
    ]


def test_never_deprecation_and_dates_are_honoured(world):
    eager = {"load_strategy": "eager"}
    units = [
        unit("never", hints={"load_strategy": "never"}),
        unit("old", deprecated=True, hints=eager),
        unit("new", supersedes="old", depends_on=["never"]),
        unit("early", temporal={"valid_from": day(2)}),
        unit("late", temporal={"valid_until": f"{day(-2)}T10:00:00Z"}),
        unit("today", temporal={"valid_from": day(-1), "valid_until": day(0)}),
        unit("stale", validated=day(-40)),
        unit("blocked", validated=day(-40), freshness_policy={"max_age_days": 5, "on_stale": "block"}),
        unit(
            "degraded",
            validated=day(-9),
            hints=eager,
            freshness_policy={"max_age_days": 5, "on_stale": "degrade"},
        ),
    ]
    world.write("knowledge.yaml", manifest(*units, freshness_policy={"max_age_days": 30}))

    assert list(lines(world).values()) == [
        "- [old] docs/old.md (deprecated; use new): All about old",
        "- [new] docs/new.md: All about new",
        "- [today] docs/today.md: All about today",
        "- [stale] docs/stale.md (may be out of date): All about stale",
        "- [degraded] docs/degraded.md (may be out of date): All about degraded",
    ]


def test_the_pointer_in_llms_txt_wins(world):
    world.write("knowledge.yaml", manifest(unit("root")))
    world.write("site/map.yaml", manifest(unit("site")))
    world.write("llms.txt", "# P\n\n## Docs\n> knowledge: /site/map.yaml\n")
    assert list(lines(world)) == ["root"]

    world.write("llms.txt", "# P\n> knowledge: /site/map.yaml\n## Docs\n")
    assert list(lines(world).values()) == ["- [site] site/docs/site.md: All about site"]


def test_local_includes_and_mirrors_are_composed(world):
    world.write("lib/knowledge.yaml", manifest(unit("a"), unit("b", depends_on=["a"]), unit("c")))
    world.write(
        "mirror/k.yaml", manifest(unit("m"), manifests=[{"id": "up", "local_mirror": "../knowledge.yaml"}])
    )
    composition = {
        "includes": [
            {"source": "lib/knowledge.yaml", "as": "lib"},
            {"source": "https://example.invalid/k.yaml"},
        ],
        "overrides": [{"id": "lib:a", "intent": "Overridden"}],
        "excludes": [{"id": "lib:c"}],
    }
    links = [{"id": "team", "url": "https://example.invalid/t.yaml", "local_mirror": "mirror/k.yaml"}]
    world.write("knowledge.yaml", manifest(unit("own"), composition=composition, manifests=links))

    assert list(lines(world).values()) == [
        "- [own] docs/own.md: All about own",
        "- [lib:a] lib/docs/a.md: Overridden",
        "- [lib:b] lib/docs/b.md (after: lib:a): All about b",
        "- [team:m] mirror/docs/m.md: All about m",
    ]


def test_a_subfolder_gets_the_nearest_map_and_its_base(world):
    world.write("knowledge.yaml", manifest(unit("root")))
    sub = world.write("svc/knowledge.yaml", manifest(unit("svc"))).parent

    text = start(world, cwd=sub)[0]

    assert "[svc] svc/docs/svc.md" in text and "[root]" not in text
    assert f"Paths start at {world.project}." in text


def test_an_outside_include_waits_for_trust(world):
    world.write("../outside.yaml", manifest(unit("far")))
    world.write("knowledge.yaml", manifest(unit("near"), composition={"includes": ["../outside.yaml"]}))
    time.sleep(0.05)

    text, report = start(world)
    assert "[near]" in text and "[far]" not in text and "kload trust" in report

    world.kload("trust", stdin="y\n")
    assert "far" in lines(world)
    world.kload("trust", "--revoke")
    assert "far" not in lines(world)


@pytest.mark.parametrize("name", ["open-source-wiki", "kcp-repo-root", "kcp-docs-site"])
def test_real_manifests_keep_every_intent_whole_and_six_keywords(world, name):
    path = SHARED / "data/kcp/examples" / name / "knowledge.yaml"
    if not path.exists():
        pytest.skip("the protocol's examples are not beside the checkout")
    world.write("knowledge.yaml", path.read_bytes())

    text = Claude(world).start().context

    for each in yaml.safe_load(path.read_bytes())["units"]:
        keywords = f" | keywords: {', '.join(each['triggers'][:6])}" if each.get("triggers") else ""
        assert f": {' '.join(each['intent'].split())}{keywords}\n" in text


def test_a_long_intent_and_every_dependency_stay(world):
    intent, others = "Why? " * 150 + "So.", list("abcdef")
    world.write("knowledge.yaml", manifest(unit("z", intent=intent, depends_on=others), *map(unit, others)))

    assert lines(world)["z"] == f"- [z] docs/z.md (after: a, b, c, d, e, f): {intent}"


@pytest.mark.parametrize(
    ("config", "budget"),
    [({}, 12_000), ({"maxMapBytes": 3_000}, 3_000), ({"maxMapBytes": 30_000}, 30_000),
     ({"maxContextBytes": 2_048}, 1_024)],
)  # fmt: skip
def test_past_its_budget_the_map_lists_fewer_units_each_whole(world, config, budget):
    world.write("knowledge.yaml", crowd(hints={"priority": "critical"}))
    world.write("~/.claude/kload.json", config)

    text = world.json("map", "show")["text"]

    _, _, *parts, important, tail = text.splitlines()
    assert budget - 100 < len(text.encode()) <= budget
    assert important.startswith("- [refunds]")
    assert tail.startswith(f"{1999 - len(parts):,} more units are in knowledge.yaml")
    for n, line in enumerate(parts):
        assert line == f"- [part-{n}] docs/part-{n}.md: Handles step {n} of the service | keywords: step{n}"


def test_a_project_needs_trust_to_raise_the_budget(world):
    world.write("knowledge.yaml", crowd())
    world.write(".claude/kload.json", {"maxMapBytes": 20_000})

    done = world.kload("map", "show")
    assert len(done.stdout.encode()) <= 12_000 and "raises maxMapBytes" in done.stderr
    world.kload("trust", stdin="y\n")
    assert len(world.kload("map", "show").stdout.encode()) > 19_000


@pytest.mark.parametrize("host", registry.NAMES)
def test_a_full_map_arrives_whole_at_a_start_for_a_subagent_and_after_a_compaction(world, host):
    world.write("knowledge.yaml", crowd())
    player = Player(world, host)
    world.write(".claude/kload.json", {"maxMapBytes": min(12_000, player.profile.map_bytes)})
    expected = world.json("map", "show")["text"].splitlines()
    (world.project / ".claude/kload.json").unlink()

    for moments in (("start", "prompt"), ("spawn",), ("compact", "prompt")):
        if not player.has(moments[0]):
            continue
        player.standing = ""  # which is otherwise heard only when it changes
        told = player.play(*moments).splitlines()
        assert [line for line in told if line in expected] == expected, moments
    assert "NOT delivered" not in "".join(player.outputs)
    assert "held" not in world.kload("log").stdout


def test_a_map_that_is_too_large_for_one_event_waits_in_silence(world):
    world.write("knowledge.yaml", crowd())
    expected = world.json("map", "show")["text"]
    copilot = Player(world, "copilot")
    copilot.play("start", "compact")
    result = {"sessionId": "s1", "toolName": "view", "toolArgs": {}, "toolResult": {"textResultForLlm": "x"}}

    assert copilot.run(result, "postToolUse") == ""
    assert expected in copilot.play("write")
    assert "held" not in world.kload("log").stdout


def test_a_full_map_does_not_wake_the_extra_commands_of_each_prompt(world):
    world.write("knowledge.yaml", crowd())
    claude = Claude(world)

    assert len(claude.start().parts) == 2
    claude.prompt("Go on.")
    assert list(world.state.rglob(PROMPT_NEEDS_ONE))


def test_units_that_did_not_fit_come_with_a_matching_prompt_once(world):
    world.write(
        "knowledge.yaml", crowd(triggers=["money back", "退款"], not_for=["tax"], not_for_strict=True)
    )
    world.write(".claude/kload.json", {"maxMapBytes": 8_000})
    claude = session(world)
    assert "[refunds]" not in claude.start().context

    for idle in ("how does the service handle a step?", "what is step0?", "money back and tax", "step15000"):
        assert claude.prompt(idle).outputs == []
    assert claude.prompt("How do I get my Money Back?").context.count("[refunds] docs/refunds.md") == 1
    assert claude.prompt("money back, again").outputs == []
    assert "[refunds]" in claude.spawn("Explore", task="请解释退款流程").context


def test_a_first_prompt_does_not_repeat_the_map_that_comes_with_it(world):
    world.write("knowledge.yaml", crowd())

    text = Claude(world).prompt("compare step3 and step1900").context

    assert text.count("[part-3]") == text.count("[part-1900]") == 1


@pytest.mark.parametrize(
    ("tool", "arguments", "response"),
    [
        ("Glob", {"pattern": "**/*.md"}, {"filenames": ["docs/README.md", "x/README.md"]}),
        ("Grep", {"pattern": "see"}, {"content": "docs/README.md:3:see README.md\na.py:1:README.md"}),
        ("Bash", {"command": "rg -n see"}, {"stdout": "docs/README.md:3:see README.md\n"}),
        ("Bash", {"command": "grep -r see ."}, {"stdout": "./docs/README.md:see README.md\n"}),
        ("Bash", {"command": "cd docs && find . -name '*.md'"}, {"stdout": "./README.md\n"}),
    ],
)
def test_a_search_is_annotated_by_exact_path_once(world, tool, arguments, response):
    world.write("docs/README.md", "see README.md")
    world.write(
        "knowledge.yaml", manifest(unit("top", path="README.md"), unit("docs", path="./docs/README.md"))
    )
    claude = session(world)
    claude.start()

    text = claude.tool(tool, arguments, response).context

    assert text.count("# KCP:") == 1 and "docs/README.md  # KCP: All about docs" in text
    assert claude.tool(tool, arguments, response).outputs == []


def test_a_broken_manifest_is_reported_once_with_its_line(world):
    world.write("knowledge.yaml", "project: p\nunits:\n  - id: a\n    intent: a: [\n- x")
    claude = session(world)

    assert "knowledge.yaml:4" in claude.start().report
    assert claude.prompt("hello").outputs == []


@pytest.mark.parametrize(
    "text",
    [
        "units:\n\t- path: a.md\n\t  intent: 'Use for: 👩\u200d🔧'\n",
        "```yaml\nunits:\n- path:\u00a0a.md\n  intent: 'Use for: 👩\u200d🔧'\n```\n",
        "units:\r\n- path: a.md\r\n  intent: Use for: 👩\u200d🔧\r\n",
    ],
    ids=["tabs", "pasted", "colon"],
)
def test_the_usual_slips_still_give_a_map_and_are_reported(world, text):
    world.write("knowledge.yaml", text)

    context, report = start(world)

    assert "a.md: Use for: 👩\u200d🔧\n" in context and "only kload can read it" in report


def test_a_bad_unit_or_include_costs_only_itself(world):
    units = [None, unit("up", path="../x.md"), {"path": "bare.md"}, unit("a", intent="One\nline \x1b[2J")]
    world.write("knowledge.yaml", manifest(*units, composition={"includes": ["knowledge.yaml", "gone.yaml"]}))

    report = start(world)[1]

    assert list(lines(world).values()) == ["- [bare.md] bare.md", "- [a] docs/a.md: One line \\x1b[2J"]
    assert all(word in report for word in ("cycle", "gone.yaml", "unit up", "neither id nor path"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_reads_as_people_save_it(world, encoding):
    text = "Units:\r\n- ID: no\r\n  Path: docs\\café.md\r\n  Intent: Menu\r\n  Triggers: a, b\r\n"
    world.write("knowledge.yaml", text.encode(encoding))

    assert lines(world) == {"no": "- [no] docs/café.md: Menu | keywords: a, b"}


def test_files_of_other_tools_are_passed_over(world):
    world.write("knowledge.yaml", "questions: [a]\n")
    world.write("llms.txt", "# P\n")

    assert start(world) == ("", "")


def test_the_warm_path_imports_no_parser_and_is_never_stale(world):
    world.write("knowledge.yaml", manifest(unit("a"), composition={"includes": ["more.yaml"]}))
    world.write("more.yaml", manifest(unit("b")))
    time.sleep(0.05)

    def imports(session):
        payload = {"session_id": session, "cwd": str(world.project), "hook_event_name": "SessionStart"}
        command = (sys.executable, "-X", "importtime", BIN / "kload-hook", "claude")
        done = world.run(*command, stdin=json.dumps(payload))
        assert TITLE in done.stdout
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "yaml" in imports("cold")
    assert not {"yaml", "dataclasses", "datetime"} & imports("warm")
    world.write("more.yaml", manifest(unit("c")))
    assert list(lines(world)) == ["a", "c"]
