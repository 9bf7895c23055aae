"""Play scenarios on an installed host, and label what they showed."""

import datetime
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from kload.hosts import launching
from kload.verify.capabilities import CAPABILITIES
from kload.verify.evidence import Cell, Evidence, Label
from kload.verify.recording import NoSuchRequest, last_words
from kload.verify.sandbox import Sandbox
from kload.verify.scenarios import (
    Checks,
    Failed,
    FellShort,
    activation,
    declared,
    guard,
    reach,
    recall,
    rules,
)
from kload.verify.stage import DEFAULT_SECONDS, Stage, StageError


class Scenario(Protocol):
    @property
    def ROWS(self) -> Sequence[str]: ...

    def play(self, stage: Stage) -> Checks: ...


SCENARIOS: tuple[Scenario, ...] = (declared, reach, activation, rules, guard, recall)
_UNSCRIPTABLE = {
    "implicit-skill": Cell(Label.NOT_TESTED, "a script cannot show what a real model would choose")
}


def find(host: str) -> Path | None:
    found = shutil.which(host)
    return Path(found).absolute() if found else None


@contextmanager
def staged(
    host: str, executable: Path, seconds: float, variant: str | None = None
) -> Iterator[Callable[[], Stage]]:
    """A maker of stages, each in a new sandbox. All are deleted when the block ends."""
    with tempfile.TemporaryDirectory(prefix="verify-", ignore_cleanup_errors=True) as root:

        def new_stage() -> Stage:
            box = Sandbox(Path(tempfile.mkdtemp(dir=root)), [executable], cache=Path(root, "cache"))
            return Stage(host, executable, box, variant, seconds)

        yield new_stage


def installed_version(host: str, seconds: float = 20) -> str | None:
    if not (executable := find(host)):
        return None
    try:
        with staged(host, executable, seconds) as new_stage:
            return new_stage().version()
    except (StageError, OSError):
        return None


def survey(
    host: str,
    scenarios: Sequence[Scenario] = SCENARIOS,
    seconds: float = DEFAULT_SECONDS,
    variant: str | None = None,
    progress: Callable[[int], None] = lambda number: None,
) -> Evidence:
    cells = dict(_UNSCRIPTABLE) if scenarios is SCENARIOS else {}
    version = problem = None
    if executable := find(host):
        try:
            with staged(host, executable, seconds, variant) as new_stage:
                version = new_stage().version()
                for number, scenario in enumerate(scenarios, 1):
                    progress(number)
                    cells |= _play(scenario, new_stage())
        except (StageError, OSError) as error:
            problem = str(error)
    else:
        problem = f"`{host}` is not on PATH. To install it: npm install -g {launching.load(host).package}"
    untried = Cell(Label.UNKNOWN if executable else Label.NOT_TESTED)
    cells = {row: untried for scenario in scenarios for row in scenario.ROWS} | cells
    ordered = {row: cells[row] for row in CAPABILITIES if row in cells} | cells
    return Evidence(host, version, datetime.date.today().isoformat(), platform.system(), ordered, problem)


def _play(scenario: Scenario, stage: Stage) -> dict[str, Cell]:
    checks = scenario.play(stage)
    cells = {row: _judge(checks[row], stage.launch.limits.get(row)) for row in scenario.ROWS}
    # The sandbox is about to go, and with it any account of the cause.
    for log in stage.box.home.glob("**/kload/errors.log"):
        error = last_words(log.read_text(encoding="utf-8", errors="replace"))
        for row, cell in cells.items():
            if cell.label is Label.FAILED:
                cells[row] = Cell(cell.label, f"{cell.note}; the hook logged: {error}")
    return cells


def _judge(check: Callable[[], str | None], limit: str | None) -> Cell:
    try:
        return Cell(Label.VERIFIED, check() or "")
    except FellShort as shortfall:
        return (
            Cell(Label.UNSUPPORTED, f"{limit}; {shortfall}") if limit else Cell(Label.FAILED, str(shortfall))
        )
    except (Failed, NoSuchRequest) as failure:
        return Cell(Label.FAILED, str(failure))
