"""The best evidence at hand for each host: the user's own latest run, or the one shipped with kload."""

from contextlib import suppress
from pathlib import Path

from kload.store import files
from kload.store.places import state_path
from kload.verify import evidence
from kload.verify.evidence import Evidence
from kload.verify.survey import installed_version


def _path(host: str) -> str:
    return state_path("evidence", f"{host}.json")


def keep(record: Evidence) -> None:
    with suppress(OSError):  # the run is still shown
        files.write_atomic(_path(record.host), evidence.dumps([record]).encode())


def recorded(host: str) -> Evidence:
    """Runs no scenario. It only asks an installed host for its version, in a sandbox."""
    try:
        own = evidence.loads(Path(_path(host)).read_text(encoding="utf-8"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        own = []
    records = [record for record in (*own, *evidence.shipped()) if record.host == host]
    installed = installed_version(host)
    return next((r for r in records if r.version == installed), records[0]).for_version(installed)
