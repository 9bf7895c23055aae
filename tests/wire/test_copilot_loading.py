"""What Copilot CLI loads by itself, and what kload adds to that."""

import json
import os
import time

import pytest

from kload.formats import imports
from kload.verify.samples import markdown
from kload.verify.script import Compact, Meanwhile, Read, Shell, SpawnAgent, Write

CONFIG = {".claude/kload.json": {"ruleSources": ["claude", "cursor", "copilot", "agents-md", "gemini"]}}
PAUSE = Meanwhile(lambda: time.sleep(0.5))  # Copilot writes its record while it waits for the model


def say(word):
    return f'Keep to CODEWORD-{word}-END & to "<it>", as it\'s the rule.\n'


def counts(request, words):
    return {word: request.text.count(f"CODEWORD-{word}-END") for word in words.split()}


def each(number, words):
    return dict.fromkeys(words.split(), number)


def rows(session):
    """The main thread's last word on each file."""
    contexts = json.loads(session.box.kload("log", "--json").stdout)["contexts"]
    return {row["name"]: row for one in contexts if not one["agent_id"] for row in one["documents"]}


@pytest.fixture
def copilot(stage):
    def installed(files):
        session = stage("copilot", CONFIG | files)
        session.install()
        return session

    return installed


def test_a_text_is_there_once_however_copilot_came_by_it_and_what_is_excluded_is_not(copilot):
    session = copilot(
        {
            "AGENTS.md": say("agents") + "See @docs/money.md too.\n",
            "docs/money.md": say("money"),
            ".claude/CLAUDE.md": "@../AGENTS.md\n",
            "CLAUDE.local.md": say("local"),
            "GEMINI.md": say("gemini") + "@docs/gem.md\n",
            "docs/gem.md": say("gem-import"),
            ".github/copilot-instructions.md": "<!-- Made for Copilot -->\n" + say("generated"),
            ".cursorrules": "<!-- Made for Cursor -->\n" + say("generated"),
            ".claude/rules/plain.md": say("plain") + "@../../docs/rule.md\n",
            "docs/rule.md": say("rule-import"),
            "~/.copilot/copilot-instructions.md": say("user"),
            ".cursor/rules/user.mdc": markdown(say("user"), alwaysApply=True),
            "team/a.instructions.md": say("team"),
            ".cursor/rules/team.mdc": markdown(say("team"), alwaysApply=True),
            ".github/instructions/a.instructions.md": markdown(say("a"), excludeAgent="coding-agent"),
            ".github/instructions/b.instructions.md": markdown(
                say("b"), applyTo="**/*.py", excludeAgent=["code-review", "cloud-agent"]
            ),
            ".github/instructions/c.instructions.md": markdown(
                say("c"), applyTo="**", excludeAgent="code-review"
            ),
            ".github/agents/full.agent.md": markdown(
                "Hi.", description="d", **{"include-custom-instructions": True}
            ),
            "a.py": "pass\n",
        }
    )
    session.box.env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = "none, team"
    agents = ("full", "explore", "general-purpose")

    run = session.run(PAUSE, Read("a.py"), *(SpawnAgent(name, PAUSE, Read("a.py")) for name in agents))

    wanted = "agents money local gemini gem-import generated plain rule-import user team c"
    for thread in ("main", *agents):
        assert counts(run.first(thread), wanted) == each(1, wanted), thread
        assert counts(run.last(thread), wanted + " a b") == each(1, wanted) | each(0, "a b"), thread
    logged = rows(session)
    for name in ("AGENTS.md", "docs/money.md", ".claude/rules/plain.md"):
        assert (logged[name]["status"], logged[name]["detail"]) == (
            "native",
            "Copilot CLI's own record has it",
        )
    assert logged["CLAUDE.local.md"]["status"] == "received"
    assert {logged[f".github/instructions/{name}.instructions.md"]["status"] for name in "ab"} == {"excluded"}


def test_what_a_view_brings_is_there_once_in_each_context_and_after_each_loss(copilot):
    files = {f"{name}/AGENTS.md": say(name) for name in ("api", "db", "web", "listed")}
    files["api/AGENTS.md"] += "Mind @more.md and @more.md again.\n" + say("api-end")
    files |= {"api/more.md": say("more"), ".claude/rules/py.md": markdown(say("py"), paths=["*.py"])}
    files |= dict.fromkeys(("README", "api/a.py", "db/a", "web/a", "listed/sub/a"), "x\n")
    session = copilot(
        files | {".claude/kload.json": {**CONFIG[".claude/kload.json"], "persistAfterCompaction": False}}
    )
    of_api = "api more api-end py"

    run = session.run(
        Read("listed/sub"),
        Read("listed/sub/a"),
        Read("api/a.py"),
        PAUSE,
        SpawnAgent("general-purpose", Read("README"), PAUSE, Write("api/b.py"), Read("db/a")),
        Read("README"),  # brings what the subagent has discovered
        PAUSE,
        Write("db/b"),
        Compact(),
        Shell("true"),
        Read("api/a.py"),
        Read("web/a"),
        PAUSE,
    )

    assert counts(run.turn(6), of_api + " db listed") == each(1, of_api + " db listed")
    assert counts(run.last("general-purpose"), "api more api-end db") == each(1, "api more api-end db")
    assert counts(run.after_compaction(), of_api) == each(0, of_api)
    assert counts(run.last(), of_api + " web") == each(1, of_api + " web")
    assert rows(session)["web/AGENTS.md"]["detail"] == "Copilot CLI's own record has it"

    resumed = session.run(Write("web/b"), resume=True)

    assert (counts(resumed.first(), "web"), counts(resumed.last(), "web")) == (each(0, "web"), each(1, "web"))


def test_a_file_that_copilot_was_expected_to_load_and_did_not_is_sent(copilot):
    """It looks for its scoped rules only when it starts."""
    session = copilot({"a.py": "pass\n"})
    late = {".github/instructions/late.instructions.md": markdown(say("late"), applyTo="*.py")}

    run = session.run(PAUSE, Meanwhile(lambda: session.box.write(late)), Read("a.py"), PAUSE, Shell("true"))

    assert (counts(run.turn(1), "late"), counts(run.last(), "late")) == (each(0, "late"), each(1, "late"))
    (context,) = json.loads(session.box.kload("log", "--json").stdout)["contexts"]
    assert [row["status"] for row in context["documents"]] == ["cut", "sent"]


def test_no_custom_instructions_keeps_out_every_tools_files_but_not_kloads_own(copilot):
    session = copilot(
        {
            "AGENTS.md": say("agents"),
            "api/AGENTS.md": say("api"),
            "api/a": "x\n",
            ".cursorrules": say("cursor"),
            ".claude/knowledge/own.md": markdown(say("own"), always=True),
        }
    )

    run = session.run(Read("api/a"), arguments=["--no-custom-instructions"])

    assert counts(run.last(), "agents api cursor own") == each(0, "agents api cursor") | each(1, "own")
    assert rows(session)["AGENTS.md"]["status"] == "excluded"


# Each names a file of its own, in place of NAME.
SPELLINGS = [
    *(
        f"{before}@NAME"
        for before in ("", "See ", "(", '"', ">", "\\", "é", "*", "a", "_", "-", "@", "+", "/")
    ),
    *(f"@NAME{after}" for after in (".", "?!", ")", "]", "'s", "<b>", "`x`", "**", "#top", ":3", ",b", "/")),
    *(
        "@./NAME",
        "@../.github/NAME",
        "@~/NAME",
        "@/NAME",
        '@"NAME"',
        "@ NAME",
        "@none.md,@NAME",
        "@none.md<@NAME",
    ),
    *(
        "`@NAME`",
        "``@NAME``",
        "`` ` `` @NAME",
        "`a` @NAME",
        "`a`@NAME",
        "`a`` b` @NAME",
        "``a` @NAME",
        "` @NAME",
        "`\n@NAME\n`",
    ),
    *(
        "```\n@NAME\n```",
        "  ~~~\n@NAME\n~~~",
        "````\n```\n@NAME",
        "```\n~~~\n@NAME\n```",
        "> ~~~\n> @NAME\n> ~~~",
    ),
    *("<!-- @NAME -->", "    @NAME", "- @NAME", "\t@NAME\r"),
]


def test_kload_reads_imports_as_copilot_does(stage):
    text = "\n\n".join(spelling.replace("NAME", f"s{n}.md") for n, spelling in enumerate(SPELLINGS))
    files = {f".github/s{n}.md": say(f"s{n}") for n in range(len(SPELLINGS))}
    files |= {f".github/deep/{n}.md": say(n) + f"@{n + 1}.md @0.md\n" for n in range(10)}
    files |= {".github/README": say("README"), ".github/LICENSE": say("LICENSE"), ".github/a.png": say("a")}
    files |= {".github/head.md": say("head"), "docs/real.md": "@by.md\n"}
    files |= {"docs/by.md": say("by-target"), ".github/by.md": say("by-link")}
    top = f"---\nsee: '@head.md'\n---\n{text}\n\n@deep/0.md @README @./LICENSE @a.png @link.md\n"
    session = stage("copilot", files | {".github/copilot-instructions.md": top})
    session.box.path(".github/link.md").symlink_to("../docs/real.md")

    request = session.run().first()

    def read(path):
        return session.box.path(path).read_bytes().decode()

    followed = imports.followed(str(session.box.path(".github/copilot-instructions.md")), "copilot", read)
    ours = {os.path.relpath(one.path, session.box.project) for one in followed} - {
        ".github/link.md",
        "docs/real.md",
    }
    theirs = {
        name for name, body in files.items() if "CODEWORD" in body and body.split("\n")[0] in request.text
    }
    spelled = {f".github/s{n}.md": spelling for n, spelling in enumerate(SPELLINGS)}
    assert {spelled.get(name, name) for name in ours} == {spelled.get(name, name) for name in theirs}
    assert len(SPELLINGS) / 2 < len(theirs) < len(SPELLINGS)
