"""The best evidence at hand for each host: the user's own latest run, or the one shipped with kload."""

from contextlib import suppress
from pathlib import Path

from kload.store import files, ownership, state_path
from kload.verify import evidence
from kload.verify.evidence import CAPABILITIES, Cell, Evidence
from kload.verify.survey import installed_version


def _path(host: str) -> str:
    return state_path("evidence", f"{host}.json")


def keep(record: Evidence) -> str:
    """Gives a line for the user where another program's file is in the way."""
    if not ownership.may_replace_evidence(_path(record.host)):
        return f"this run is not stored, since {_path(record.host)} is not as kload wrote it"
    with suppress(OSError):  # the run is still shown
        files.write_atomic(_path(record.host), evidence.dumps([record]).encode())
    return ""


def recorded(host: str) -> Evidence:
    """Runs no scenario. It only asks an installed host for its version, in a sandbox."""
    try:
        own = evidence.loads(Path(_path(host)).read_text(encoding="utf-8"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        own = []
    records = [record for record in (*own, *evidence.shipped()) if record.host == host]
    installed = installed_version(host)
    if not records:
        untested = dict.fromkeys(CAPABILITIES, Cell("NOT_TESTED"))
        return evidence.documented(host) or Evidence(host, installed, "never", "any system", untested)
    return next((r for r in records if r.version == installed), records[0]).for_version(installed)
