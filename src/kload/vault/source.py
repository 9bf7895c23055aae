"""What the vault adds to a prompt: the local time, associated notes, and context for a channel's message."""

from __future__ import annotations

import os
import time

from kload.model import Want

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.sources import Scene
    from kload.model import Event
    from kload.project import Project
    from kload.vault.hits import Hit
    from kload.vault.location import Vault

_INDEXING_SECONDS = 1.0  # of the hook's four
_ENRICHED_HITS = 12
_ENRICHED_ENTRIES = 2000  # the newest; the journal is indexed afresh for each message
_HEADING = "[Associations] Notes that may bear on this prompt; read one before you rely on it:"


def wants(event: Event, scene: Scene) -> list[Want]:
    if event.kind in ("before tool", "after tool"):
        return _opened([touch.path for touch in event.touches if touch.how in ("read", "write")], scene)
    if event.kind != "prompt":
        return []
    from kload.vault.location import open_vault

    vault = open_vault(scene.project)
    if vault is None:
        return []
    now = time.strftime("Current local time: %Y-%m-%d %H:%M %Z (%A)")
    found = [_fleeting("local time", "the project has a vault", now, 0)]
    text = event.text
    enriched: list[Want] = []
    if "</channel>" in text:
        text, enriched = _enrichment(vault, scene, text)
    if "<task-notification>" in text:
        text = ""
    found += _opened(_attached(event, scene), scene)
    named = {key for want in found + enriched for key in want.covers}
    hits = [hit for hit in _recall(vault, scene, text) if _key(hit) not in named]
    return found + enriched + _listed(hits, _HEADING, "it shares telling words with the prompt", 2)


def survey(project: Project) -> list[Want]:
    from kload.vault.location import ASK_HISTORY, WRITTEN, open_vault

    if vault := open_vault(project):
        from kload.vault import editorial, notes

        notes.paths(vault)  # meets every folder and link that needs trust
        editorial.by_note(vault)
        project.trust.allows(ASK_HISTORY)
        for name in WRITTEN:
            project.write_refusal(os.path.join(vault.folder, *name.split("/")))
    return []


def _fleeting(
    name: str, reason: str, text: str, *priority: int, covers: tuple[str, ...] = (), heading: str = ""
) -> Want:
    return Want(
        "memory", name, reason, text=text, priority=priority, note=heading, fleeting=True, covers=covers
    )


def _key(hit: Hit) -> str:
    return f"memory:{hit.real or hit.path}"


def _attached(prompt: Event, scene: Scene) -> list[str]:
    """Some hosts tell us which files go with a prompt; under the others it says `@PATH`."""
    words = prompt.text.split() if "@" in prompt.text else []
    named = [word[1:].rstrip(".,;:!?)") for word in words if word[0] == "@" and word.isprintable()]
    return [touch.path for touch in prompt.touches] + [os.path.join(scene.project.cwd, n) for n in named[:50]]


def _opened(paths: list[str], scene: Scene) -> list[Want]:
    """A note that the agent opens, or the user attaches, is in its context and need not be named to it."""
    paths = [path for path in paths if path.lower().endswith(".md")]
    keys = tuple(key for path in paths if (key := f"memory:{os.path.realpath(path)}") not in scene.has)
    return [_fleeting("opened notes", "the agent opened them", "", covers=keys)] if keys else []


def _recall(vault: Vault, scene: Scene, text: str, *, enriching: bool = False) -> list[Hit]:
    """The best hits, less those that the context has. Weaker ones do not move up to fill the gaps."""
    project = scene.project
    if not text or (project["associations"] == "off" and not enriching):
        return []
    from kload.vault import recall
    from kload.vault.location import Unfinished

    try:
        if enriching:
            from kload.vault import journal

            entries = journal.entries(vault)[-_ENRICHED_ENTRIES:]
            hits = recall.associate(vault, text, "loose", _ENRICHED_HITS, _INDEXING_SECONDS / 2, entries)
        else:
            hits = recall.associate(vault, text, project["associations"], seconds=_INDEXING_SECONDS)
    except Unfinished as error:
        vault.report(vault.folder, "indexing", str(error))
        return []
    hits = [hit for hit in hits if not _is_known(hit, scene)]
    for hit in hits:
        hit.check(vault)
    return hits


def _is_known(hit: Hit, scene: Scene) -> bool:
    from kload.project.mutes import spellings

    key, muted = _key(hit), scene.project.muted
    is_muted = muted and not {hit.path.lower(), *spellings(hit.path)}.isdisjoint(muted)
    return bool(key in scene.has or key.partition(":")[2] in scene.has or is_muted)


def _listed(hits: list[Hit], heading: str, reason: str, place: int) -> list[Want]:
    """One want for each hit. The heading is printed once, above the first that is sent."""
    return [
        _fleeting(hit.path, reason, f"- {hit.line}", place, number, covers=(_key(hit),), heading=heading)
        for number, hit in enumerate(hits)
    ]


def _enrichment(vault: Vault, scene: Scene, prompt: str) -> tuple[str, list[Want]]:
    """What is left for associations (the user's own words, and heartbeats), and the first message's hits."""
    from kload.store.text import one_line
    from kload.vault import channels

    messages, rest = channels.split(prompt)
    rest = "\n".join([rest, *(message.text for message in messages if message.topic == "heartbeat")]).strip()
    if not messages or not channels.admits(vault, messages[0]):
        return rest, []
    topic, user, text = messages[0]
    heading = f"[Channel Enrichment — from {one_line(user, 80)}, topic={one_line(topic, 80)}]"
    hits = _recall(vault, scene, text, enriching=True)
    return rest, _listed(hits, heading, f"{channels.VARIABLE} admits the message's sender", 1)
