"""Rules of each kind, through a resume and a compaction."""

from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.scenarios import Checks, arrives, arrives_at_once, expect
from kload.verify.scenarios.declared import CARRY_ON
from kload.verify.script import Compact, Read, Write
from kload.verify.stage import Stage

ROWS = (
    "automatic-core",
    "path-rule",
    "keyword-rule",
    "native-rule",
    "rule-compaction",
    "resume",
    "stable-prefix",
)

SQL = Sample("sql", 30_000, plain=True)
SQL_RULE = {".cursor/rules/sql.mdc": f"---\nglobs: db/**/*.sql\nalwaysApply: false\n---\n{SQL.text}"}

_CORE, _BILLING, _ROOT = Sample("core"), Sample("billing"), Sample("root")
# Plain, because hosts escape the rules that they load themselves in ways of their own.
_NATIVE = _CLAUDE, _COPILOT, _NESTED = [Sample(name, plain=True) for name in ("claude", "copilot", "nested")]
_ALL = (SQL, _CORE, _BILLING, _ROOT, *_NATIVE)


def play(stage: Stage) -> Checks:
    stage.box.write(
        {
            ".claude/kload.json": {"ruleSources": ["claude", "cursor", "copilot", "agents-md"]},
            **SQL_RULE,
            **samples.rule(_CORE, always=True),
            **samples.rule(_BILLING, keywords=["invoice"]),
            ".claude/rules/api.md": markdown(_CLAUDE.text, paths=["api/**"]),
            ".github/instructions/api.instructions.md": markdown(_COPILOT.text, applyTo="api/**"),
            "AGENTS.md": _ROOT.text,
            "api/AGENTS.md": _NESTED.text,
            "api/app.py": "pass\n",
            "db/README": "Migrations.\n",
        }
    )
    stage.install()
    run = stage.run(Write("db/001.sql"), Read("api/app.py"), CARRY_ON[0], prompt="Add the invoice table.")
    resumed = stage.run(CARRY_ON[0], Compact(), *CARRY_ON, resume=True)

    def path_rule() -> None:
        expect(not SQL.lines_in(run.first()), "the rule came before any file of its own was touched")
        arrives_at_once(run.turns()[1:], SQL)

    def native_rule() -> None:
        arrives_at_once(run.turns()[2:], *_NATIVE)
        expect(not _ROOT.doubled_in(run.last()), "the root AGENTS.md arrived more than once")

    def resume() -> None:
        expect("invoice table" in resumed.first().text, "the host did not resume the session")
        for sample in _ALL:
            expect(not sample.doubled_in(resumed.turn(1)), f"{sample.file} arrived more than once")
        arrives([resumed.first(), resumed.turn(1)], _CORE)

    def stable_prefix() -> None:
        arrives(run.turns(), SQL)
        expect(len({request.system for request in run.turns()}) == 1, "the system prompt changed")

    return {
        "automatic-core": lambda: arrives_at_once(run.turns(), _CORE),
        "path-rule": path_rule,
        "keyword-rule": lambda: arrives_at_once(run.turns(), _BILLING),
        "native-rule": native_rule,
        "rule-compaction": lambda: arrives(resumed.since_compaction(), _CORE, _BILLING, SQL),
        "resume": resume,
        "stable-prefix": stable_prefix,
    }
