"""Runs real hosts without and with kload, and checks that each text which applies arrives exactly once.

python -m tests.wire.differential --projects 100 --jobs 2 --cache /tmp/without-kload
python -m tests.wire.differential --hosts codex --seeds 7 12 --keep /tmp/failures
python -m tests.wire.differential --repository PATH
"""

import argparse
import hashlib
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pprint import pformat

from kload.hosts import launching
from kload.verify.stage import StageError
from tests.wire import trials
from tests.wire.comparison import Outcome, compare
from tests.wire.generated_projects import generate
from tests.wire.hosts import HOSTS
from tests.wire.real_repositories import RepositoryTrial


def check(trial, host_cache, cache=None, keep=None):
    """Both runs of one trial, compared. `host_cache` is where the hosts unpack themselves."""
    with tempfile.TemporaryDirectory(prefix="wire-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        try:
            alone = _host_alone(trial, folder / "without", host_cache, cache)
            outcome = compare(
                trial, alone, trials.record(trial, folder / "with", host_cache, with_kload=True)
            )
        except StageError as error:
            side = "with" if (folder / "with").exists() else "without"
            outcome = Outcome([f"not played: {side} kload, {error}"])
        if keep and outcome.failures:
            (folder / "project.txt").write_text(pformat(trial.project, width=110))
            kept = keep / f"{trial.project.host}-{trial.name.removeprefix('seed ')}"
            shutil.rmtree(kept, ignore_errors=True)
            shutil.copytree(folder, kept, symlinks=True, ignore=shutil.ignore_patterns("tmp", "*.sock"))
    return outcome


def _host_alone(trial, folder, host_cache, cache):
    if not cache:
        return trials.record(trial, folder, host_cache, with_kload=False)
    host = trial.project.host
    digest = hashlib.sha256(trial.fingerprint().encode()).hexdigest()[:24]
    path = cache / f"{host}-{launching.load(host).version}-{digest}.json"
    if not path.exists():
        counts = trials.record(trial, folder, host_cache, with_kload=False).counts
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=cache, delete=False) as file:
            json.dump(counts, file)
        Path(file.name).replace(path)
    return trials.Recording(json.loads(path.read_text()))


def _options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--projects", type=int, default=10, help="how many for each host, from seed 0")
    parser.add_argument("--seeds", type=int, nargs="+", help="these projects instead")
    parser.add_argument("--repository", type=Path, nargs="+", help="copies of these checkouts instead")
    parser.add_argument("--hosts", nargs="+", choices=HOSTS, default=HOSTS)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="keep the results of the runs without kload here")
    parser.add_argument("--keep", type=Path, help="keep the files, requests and log of each failure here")
    parser.add_argument("--doubles", action="store_true", help="also print each allowed double")
    return parser.parse_args()


def _chosen_trials(options):
    for checkout in options.repository or []:
        for host in options.hosts:
            yield RepositoryTrial(host, checkout.resolve())
    if not options.repository:
        for seed in options.seeds or range(options.projects):
            for host in options.hosts:
                yield trials.GeneratedTrial(generate(host, seed))


def main():
    options = _options()
    totals = {host: Counter() for host in options.hosts}
    with tempfile.TemporaryDirectory(prefix="wire-") as host_cache, ThreadPoolExecutor(options.jobs) as pool:

        def timed_check(trial):
            started = time.monotonic()
            outcome = check(trial, Path(host_cache), options.cache, options.keep)
            return trial, outcome, time.monotonic() - started

        for trial, outcome, seconds in pool.map(timed_check, _chosen_trials(options)):
            lines = list(outcome.failures)
            if options.doubles:
                lines += [f"allowed double: {line}" for line in outcome.allowed_doubles]
            for line in lines:
                print(f"{trial.project.host} {trial.name}: {line}", flush=True)
            total = totals[trial.project.host]
            total.update(outcome.texts, projects=1, texts=sum(outcome.texts.values()), seconds=seconds)
            total.update(failed=bool(outcome.failures), faults=len(outcome.failures))
            total.update(doubles=len(outcome.allowed_doubles))
    totals["all"] = sum(totals.values(), Counter())
    for host, total in totals.items():
        verdicts = ("due", "excluded", "idle", "optional", "held")
        by_verdict = ", ".join(f"{total[name]} {name}" for name in verdicts if total[name])
        print(
            f"{host}: {total['projects']} projects, {total['failed']:d} failed, {total['faults']} faults; "
            f"{total['texts']} texts checked ({by_verdict}); {total['doubles']} allowed doubles; "
            f"{total['seconds']:.0f} s"
        )
    return 1 if totals["all"]["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
