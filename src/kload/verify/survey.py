"""Run scenarios on an installed host, and label what they showed."""

import datetime
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kload.hosts import launching
from kload.verify.evidence import CAPABILITIES, Cell, Evidence
from kload.verify.recording import NoSuchRequest, last_words
from kload.verify.sandbox import Sandbox
from kload.verify.scenarios import SCENARIOS, CheckFailed, FellShort, RowCheck, Scenario
from kload.verify.stage import DEFAULT_SECONDS, Stage, StageError

_UNSCRIPTABLE = {"implicit-skill": Cell("NOT_TESTED", "a script cannot show what a real model would choose")}


def find(host: str) -> Path | None:
    found = shutil.which(host) if launching.can_launch(host) else None
    return Path(found).absolute() if found else None


@contextmanager
def _stage_factory(
    host: str, executable: Path, seconds: float, variant: str | None = None
) -> Iterator[Callable[[], Stage]]:
    """Yields a function that gives the host a new sandbox. All are deleted when the block ends."""
    with tempfile.TemporaryDirectory(prefix="verify-", ignore_cleanup_errors=True) as root:

        def new_stage() -> Stage:
            box = Sandbox(Path(tempfile.mkdtemp(dir=root)), [executable], cache=Path(root, "cache"))
            return Stage(host, executable, box, variant, seconds)

        yield new_stage


def installed_version(host: str, seconds: float = 20) -> str | None:
    executable = find(host)
    if not executable:
        return None
    try:
        with _stage_factory(host, executable, seconds) as new_stage:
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
    cells: dict[str, Cell] = {}
    version = None
    problem = None
    executable = find(host)
    untried = Cell("UNKNOWN" if executable else "NOT_TESTED")
    if executable:
        try:
            with _stage_factory(host, executable, seconds, variant) as new_stage:
                version = new_stage().version()
                for number, scenario in enumerate(scenarios, 1):
                    progress(number)
                    cells |= _run_scenario(scenario, new_stage())
        except (StageError, OSError) as error:
            problem = str(error)
    elif not launching.can_launch(host):
        problem = f"kload has no way to run `{host}` against the stand-in model"
    else:
        problem = f"`{host}` is not on PATH. To install it: npm install -g {launching.load(host).package}"
    table = _table(scenarios, cells, untried)
    return Evidence(host, version, datetime.date.today().isoformat(), platform.system(), table, problem)


def _table(scenarios: Sequence[Scenario], judged: dict[str, Cell], untried: Cell) -> dict[str, Cell]:
    """A cell for every row of these scenarios, in the order of the evidence table."""
    cells = {}
    for scenario in scenarios:
        for row in scenario.rows:
            cells[row] = judged.get(row, untried)
    if scenarios is SCENARIOS:
        cells |= _UNSCRIPTABLE
    ordered = {row: cells[row] for row in CAPABILITIES if row in cells}
    return ordered | cells  # the rows of a user's own definition are not in the table


def _run_scenario(scenario: Scenario, stage: Stage) -> dict[str, Cell]:
    checks = scenario.run(stage)
    cells = {row: _judge(checks[row], stage.launch.limits.get(row)) for row in scenario.rows}
    # The hook's error log is deleted with the sandbox, so a failed cell quotes it.
    for log in stage.box.home.glob("**/kload/errors.log"):
        error = last_words(log.read_text(encoding="utf-8", errors="replace"))
        for row, cell in cells.items():
            if cell.label == "FAILED":
                cells[row] = Cell(cell.label, f"{cell.note}; the hook logged: {error}")
    return cells


def _judge(check: RowCheck, known_limit: str | None) -> Cell:
    try:
        return Cell("VERIFIED", check() or "")
    except FellShort as shortfall:
        if known_limit:
            return Cell("UNSUPPORTED", f"{known_limit}; {shortfall}")
        return Cell("FAILED", str(shortfall))
    except (CheckFailed, NoSuchRequest) as failure:
        return Cell("FAILED", str(failure))
