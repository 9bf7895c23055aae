"""All that a project would need the user's trust for."""

from __future__ import annotations

from kload import chores, registry
from kload.declared import source as declared
from kload.engine import read, sources
from kload.project import Project
from kload.rules import inventory


def of_project(cwd: str) -> list[str]:
    """Found by going through everything that could be delivered, under every host, with each ask noted."""
    asked: list[str] = []
    for name in registry.NAMES:
        project = Project(cwd, registry.load(name).PROFILE, surveying=True)
        for want in sources.survey(project) + declared.survey_packages(project):
            read.document(want, project)
        inventory.survey_hosts_own(project)
        chores.survey(project)
        asked += project.trust.asked
    return list(dict.fromkeys(asked))
