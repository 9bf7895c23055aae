"""Writes that are turned back until the model has had their rule."""

from kload.verify.scenarios import Checks, arrives_at_once, expect
from kload.verify.scenarios.rules import SQL, SQL_RULE
from kload.verify.script import Meanwhile, Write
from kload.verify.stage import Stage

ROWS = ("guarded-write",)


def play(stage: Stage) -> Checks:
    settings = {"ruleSources": ["cursor"], "guardWrites": True}
    stage.box.write({".claude/kload.json": settings, **SQL_RULE, "db/README": "Migrations.\n"})
    stage.install()
    paths = ("db/001.sql", "db/002.sql")
    writes = [Write(path) for path in paths]
    blind: list[str] = []

    def written() -> list[str]:
        return [path for path in paths if stage.box.path(path).exists()]

    run = stage.run(writes, Meanwhile(lambda: blind.extend(written())), writes)

    def guarded_write() -> None:
        arrives_at_once([run.turn(1), run.turn(2)], SQL)
        expect(not blind, f"{' and '.join(blind)} was written before the model had the rule")
        expect(written() == list(paths), "the retry was turned back too")

    return {"guarded-write": guarded_write}
