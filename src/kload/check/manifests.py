"""Every knowledge.yaml, by the rules of `kload map check`."""

from __future__ import annotations

from collections.abc import Iterator

from kload.check import pages
from kload.check.repository import Repository
from kload.codemap import conformance
from kload.codemap.reading import NAME, Reader
from kload.model import Problem


def problems(repository: Repository) -> Iterator[Problem]:
    locator = Reader(repository.project)
    paths = [locator.locate()]
    yield from locator.problems
    for name in repository.files:
        if (
            name.endswith("/" + NAME)
            and not pages.is_test_data(name)
            and not repository.gitignore.covers(name)
        ):
            paths.append(repository.path(name))
    for path in filter(None, dict.fromkeys(paths)):
        reader = Reader(repository.project)
        sheet = reader.sheet(path)
        if sheet is None or sheet.is_manifest:
            yield from conformance.problems(path, reader)
