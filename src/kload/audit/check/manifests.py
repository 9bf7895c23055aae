"""Every knowledge.yaml, by the rules of `kload map check`."""

from __future__ import annotations

from collections.abc import Iterator

from kload.audit.check import pages
from kload.audit.check.project import Project
from kload.library.manifest import conformance
from kload.library.manifest.reading import NAME, Reader
from kload.model import Problem


def problems(project: Project) -> Iterator[Problem]:
    locator = Reader(project.settings)
    paths = [locator.locate()]
    yield from locator.problems
    for name in project.files:
        if name.endswith("/" + NAME) and not pages.is_test_data(name) and not project.gitignore.covers(name):
            paths.append(project.path(name))
    for path in filter(None, dict.fromkeys(paths)):
        reader = Reader(project.settings)
        sheet = reader.sheet(path)
        if sheet is None or sheet.is_manifest:
            yield from conformance.problems(path, reader)
