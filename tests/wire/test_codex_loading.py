"""What the real Codex loads by itself, and what kload adds to that."""

from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import Compact, Read, Shell, SpawnAgent, Write
from tests.wire.checks import faults
from tests.wire.own_loading import commit, logged

CONFIG = {".claude/kload.json": {"ruleSources": ["claude", "agents-md", "copilot", "cursor", "gemini"]}}
ROOT, USER, OTHER, SQL = Sample("root"), Sample("user"), Sample("other"), Sample("sql")


def installed(stage, files):
    codex = stage("codex", CONFIG | files)
    codex.install()
    return codex


def test_a_text_that_its_settings_load_comes_once_and_its_record_confirms_it(stage):
    system, inline = Sample("system"), Sample("inline")
    codex = installed(
        stage,
        {
            ".codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]\n'
            'model_instructions_file = "../GEMINI.md"\n',
            "CLAUDE.md": ROOT.text,
            "GEMINI.md": system.text,
            ".cursorrules": inline.text,
            "~/.codex/AGENTS.md": USER.text,
            ".claude/rules/copy.md": "<!-- generated -->\n" + USER.text,
            ".claude/rules/other.md": OTHER.text,
        },
    )
    codex.box.merge({".codex/config.toml": {"developer_instructions": inline.text}})

    run = codex.run(SpawnAgent("default"), Compact(), Shell("true"))

    for request in (run.first(), run.first("default"), run.last()):
        assert not faults(request, ROOT, USER, OTHER, system, inline)
    main = logged(codex.box)
    for name in ("CLAUDE.md", "GEMINI.md", ".cursorrules", ".claude/rules/copy.md"):
        assert main[name] == ("native", "Codex's own record has it")
    assert main[".claude/rules/other.md"][0] == "received"


def test_with_no_record_its_flags_tell_and_the_log_says_assumed(stage):
    codex = installed(stage, {"CLAUDE.md": ROOT.text, "GEMINI.md": OTHER.text})
    codex.box.write({"~/.codex/team.config.toml": 'project_doc_fallback_filenames = ["GEMINI.md"]'})

    flags = ["--ephemeral", "-p", "team"]
    assert not faults(codex.run(arguments=flags).last(), ROOT, OTHER)
    assert logged(codex.box)["GEMINI.md"][1].startswith("assumed")

    flags += ["-c", 'project_doc_fallback_filenames=["CLAUDE.md"]']
    assert not faults(codex.run(arguments=flags).last(), ROOT, OTHER)
    assert logged(codex.box)["CLAUDE.md"][1].startswith("assumed")


def test_what_it_cuts_or_drops_for_its_budget_is_sent(stage):
    large = Sample("large", 40_000)
    codex = installed(stage, {"AGENTS.md": large.text, "api/AGENTS.md": OTHER.text})

    run = codex.run(Compact(), Shell("true"), cwd="api")

    for request in (run.first(), run.last()):
        assert {request.text.count(line) for line in large.text.splitlines()} == {1}
        assert not faults(request, OTHER)
    assert logged(codex.box)["AGENTS.md"][0] == "received"


def test_a_cut_file_that_kload_may_not_send_counts_as_cut(stage):
    large = Sample("large", 40_000)
    config = {"ruleSources": ["agents-md"], "exclude": ["AGENTS.md"]}
    codex = installed(stage, {"AGENTS.md": large.text, ".claude/kload.json": config})

    assert large.text.splitlines()[-1] not in codex.run().last().text
    assert logged(codex.box)["AGENTS.md"][0] == "cut"
    assert codex.box.kload("why", "--host", "codex", "--expect", "AGENTS.md").exit_code == 1


def test_imports_arrive_and_copies_do_not(stage):
    money, deeper = Sample("money"), Sample("deeper")
    codex = installed(
        stage,
        {
            "AGENTS.md": ROOT.text,
            ".claude/CLAUDE.md": "@../AGENTS.md\n",
            "CLAUDE.md": "# Shop\n\n@docs/money.md\n@.github/copilot-instructions.md\n",
            "docs/money.md": money.text + "\n@deeper.md\n",
            "docs/deeper.md": deeper.text + "\n@money.md\n",
            ".github/copilot-instructions.md": OTHER.text,
            "GEMINI.md": "@./CLAUDE.md\n",
        },
    )

    assert not faults(codex.run().last(), ROOT, OTHER, money, deeper)
    assert logged(codex.box)["docs/money.md"][0] == "received"


def test_what_the_user_left_out_stays_out(stage):
    hidden, deep_hidden, deep, review = (Sample(name) for name in ("hidden", "under", "deep", "review"))
    codex = installed(
        stage,
        {
            "AGENTS.md": hidden.text,
            "AGENTS.override.md": ROOT.text,
            "api/AGENTS.md": deep_hidden.text,
            "api/AGENTS.override.md": deep.text,
            "api/a.py": "",
            ".github/instructions/review.instructions.md": markdown(
                review.text, applyTo="**", excludeAgent="coding-agent"
            ),
            **samples.rule(USER, always=True),
        },
    )

    last = codex.run(Read("api/a.py")).last()
    assert not faults(last, ROOT, deep)
    assert not any(each.lines_in(last) for each in (hidden, deep_hidden, review))
    assert {logged(codex.box)[name][0] for name in ("AGENTS.md", "api/AGENTS.md")} == {"excluded"}

    last = codex.run(Read("api/a.py"), arguments=["-c", "project_doc_max_bytes=0"]).last()
    assert not faults(last, USER)
    assert not any(each.lines_in(last) for each in (ROOT, deep))


def test_a_file_counts_from_its_own_worktree_and_package(stage):
    notes, scoped, known = Sample("notes"), Sample("scoped"), Sample("known")
    codex = installed(
        stage,
        {
            "AGENTS.md": ROOT.text,
            ".gitignore": ".worktrees\n",
            **samples.rule(SQL, paths=["db/**/*.sql"]),
            "apps/web/.claude/CLAUDE.md": notes.text,
            "apps/web/.claude/rules/scoped.md": markdown(scoped.text, paths=["src/**"]),
            "apps/web/.claude/knowledge/known.md": markdown(known.text, paths=["src/*.ts"]),
            "apps/web/src/a.ts": "",
        },
    )
    commit(codex.box)
    assert codex.box.command(["git", "worktree", "add", ".worktrees/w"]).exit_code == 0

    run = codex.run(
        Write(".worktrees/w/db/1.sql"),
        Read("apps/web/src/a.ts"),
        Write("db/2.sql"),
        Read(".worktrees/w/apps/web/src/a.ts"),
    )

    assert not faults(run.turn(1), ROOT, SQL)
    assert not notes.lines_in(run.turn(1))
    assert not faults(run.turn(2), notes, scoped, known)
    assert not faults(run.last(), ROOT, SQL, notes, scoped, known)
