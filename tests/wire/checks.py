from contextlib import contextmanager

from kload.hosts.commands import LAUNCHER_DIR


def faults(request, *samples):
    """Why these samples are not in the request whole and once."""
    return [fault for sample in samples if (fault := sample.fault_in(request))]


@contextmanager
def failing_launcher(box):
    """Puts in kload's place a program with the exit code that blocks. Gives the hosts that it was run for."""
    launcher, log = box.path(f"~/{LAUNCHER_DIR}/kload-hook"), box.root / "started"
    aside = launcher.rename(launcher.with_name("aside"))
    launcher.write_text(f"#!/bin/sh\necho \"$1\" >> '{log}'\necho broken >&2\nexit 2\n")
    launcher.chmod(0o755)
    started = []
    try:
        yield started
        started += log.read_text().split()
    finally:
        aside.replace(launcher)
