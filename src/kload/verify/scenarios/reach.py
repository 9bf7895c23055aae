"""How far declared knowledge reaches: from a subfolder, and in size."""

from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.scenarios import Checks, FellShort, arrives_at_once, expect, fault
from kload.verify.script import Read, Spawn
from kload.verify.stage import Stage

ROWS = ("subfolder", "largest")

_RULE = Sample("python")
_VOLUMES = [Sample(f"volume{number}", 100_000) for number in range(10)]
_READERS = {f"reader{count}": _VOLUMES[:count] for count in (1, 2, 5, 10)}


def play(stage: Stage) -> Checks:
    # Only the user, not a project, may raise a limit.
    stage.box.write({"~/.claude/kload.json": {"maxContextBytes": 1_048_576}})
    stage.box.write({".claude/kload.json": {"inject": True}, "src/app.py": "pass\n"})
    stage.box.write(samples.rule(_RULE, paths=["src/*.py"]))
    for name, volumes in _READERS.items():
        stage.box.write(samples.agent(name, *volumes))
    stage.install()
    below = stage.run(Read("src/app.py"), Spawn("reader1"), cwd="src")
    run = stage.run(*map(Spawn, _READERS))

    def subfolder() -> None:
        arrives_at_once([below.turn(1)], _RULE)
        if not below.turns("reader1"):
            raise FellShort("rules arrive, but the agent cannot be started")
        arrives_at_once([below.first("reader1")], _VOLUMES[0])

    def largest() -> str:
        arrives_at_once([run.first("reader1")], _VOLUMES[0])
        whole = 0
        for name, volumes in _READERS.items():
            request = run.first(name)
            for volume in volumes:
                expect(
                    volume.file in request.text, f"of {len(volumes)} files, {volume.file} is not even named"
                )
            whole = whole if fault(request, volumes) else len(volumes)
        return f"{whole * 100:,} KB"

    return {"subfolder": subfolder, "largest": largest}
