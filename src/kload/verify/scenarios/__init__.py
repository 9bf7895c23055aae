"""Scenarios: each module sets up one project, plays it on a host, and judges several capabilities."""

from collections.abc import Callable, Mapping, Sequence

from kload.store.text import counted
from kload.verify.recording import Request
from kload.verify.samples import Sample

Checks = Mapping[str, Callable[[], str | None]]
"""By capability. A check passes by returning, with a note if it has one."""


class Failed(Exception):
    """The requests do not show what they should."""


class FellShort(Failed):
    """Nothing was lost in silence, but the row's promise was not kept. Only this can be a host's limit."""


def fault(request: Request, samples: Sequence[Sample]) -> str | None:
    return next(filter(None, (sample.fault_in(request) for sample in samples)), None)


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


def arrives(requests: Sequence[Request], *samples: Sample) -> str | None:
    """The samples are whole and once in one of these requests, and in none twice. Notes any delay."""
    expect(requests, "the host made no such request")
    for sample in samples:
        expect(not any(map(sample.doubled_in, requests)), f"{sample.file} arrived more than once")
    for delay, request in enumerate(requests):
        if not fault(request, samples):
            return f"arrives {counted(delay, 'tool call')} later" if delay else None
    fullest = max(requests, key=lambda request: sum(sample.lines_in(request) for sample in samples))
    raise Failed(fault(fullest, samples))


def arrives_at_once(requests: Sequence[Request], *samples: Sample) -> None:
    if late := arrives(requests, *samples):
        raise FellShort(late)


def holds_at_once(requests: Sequence[Request], text: str, what: str) -> None:
    delay = next((index for index, request in enumerate(requests) if text in request.text), None)
    expect(delay is not None, f"{what} did not arrive")
    if delay:
        raise FellShort(f"arrives {counted(delay, 'tool call')} later")
