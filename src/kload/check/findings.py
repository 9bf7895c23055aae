"""A finding: a problem as people and CI see it."""

from __future__ import annotations

from dataclasses import dataclass

from kload.check.codes import CODES, WARNING
from kload.model import Problem
from kload.project import Project
from kload.store.text import one_line


@dataclass(frozen=True, order=True)
class Finding:
    file: str  # from the project's root
    line: int
    code: str
    severity: str
    message: str  # printable, on one line
    cure: str


def from_problem(problem: Problem, project: Project) -> Finding:
    severity, cure = CODES.get(problem.code, (WARNING, ""))
    file, message = project.shown(problem.file), one_line(problem.message, 600)
    if problem.file == project.root:
        file = "."
    return Finding(file, max(problem.line, 1), problem.code, severity, message, cure)
