"""All that a project would need the user's trust for."""

from __future__ import annotations

from kload import chores, hosts, sources
from kload.library import knowledge
from kload.settings import Settings
from kload.sources import declared


def of_project(cwd: str) -> list[str]:
    """Found by going through everything that could be delivered, under every host, with each ask noted."""
    asked: list[str] = []
    for name in hosts.NAMES:
        settings = Settings(cwd, hosts.load(name).PROFILE, surveying=True)
        for want in sources.survey(settings) + declared.survey_packages(settings):
            knowledge.load(want, settings)
        chores.survey(settings)
        asked += settings.trust.asked
    return list(dict.fromkeys(asked))
