"""Telling the user that generated agents or skill links are out of date. Only `kload sync` writes them."""

from __future__ import annotations

import os

from kload.library import definitions
from kload.model import COMPACTED, START
from kload.store import cache, files
from kload.store.places import home
from kload.store.text import first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing
    from kload.settings import Settings


def run(firing: Firing, settings: Settings) -> str:
    """The verdict is cached against the stamps of all that it depends on, since reaching it is slow."""
    start = firing.event(START)
    if firing.agent_id or not start or start.cause == COMPACTED:
        return ""
    name = f"drift {settings.profile.name} {settings.cwd}"
    watched, stamps, verdict = cache.load(name) or (None, None, "")
    if watched == []:
        return ""  # this host reads the originals
    if watched is None or stamps != _stamps(settings, watched) or not all(stamps.values()):
        watched, verdict = _judge(settings)
        cache.save(name, (watched, _stamps(settings, watched) if watched else {}, verdict))
    return str(verdict)


def _stamps(settings: Settings, watched: list[str]) -> dict[str, str]:
    kinds = (definitions.AGENT, definitions.SKILL)
    originals = [definition.path for kind in kinds for definition in definitions.every(kind, settings)]
    return {path: files.stamp(path) for path in (*originals, *watched, *(x.file for x in settings.layers))}


def _judge(settings: Settings) -> tuple[list[str], str]:
    from kload.hosts import generated

    host, root = settings.profile.name, settings.root
    user = generated.survey(host, "user", root)
    if not generated.serves_user(host):
        user.narrow_to_kinds_present()
    surveys = [user] if root == os.path.realpath(home()) else [user, generated.survey(host, "project", root)]
    stale = [one_line(settings.shown(path)) for found in surveys for path in found.stale]
    verdict = f"kload: out of date: {first_few(stale, 3)}. Run `kload sync`, then start a new session."
    return [path for found in surveys for path in found.watched], verdict if stale else ""
