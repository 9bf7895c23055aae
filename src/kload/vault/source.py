"""What the vault adds to a prompt: the local time, associated notes, and context for a channel's message."""

from __future__ import annotations

import os
import time

from kload.model import Prompt, Want
from kload.store.text import one_line
from kload.vault import (
    HISTORY_PERMISSION,
    WRITTEN,
    IndexingUnfinished,
    NoFts5,
    associations,
    note_paths,
    open_vault,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Event, Situation
    from kload.project import Project
    from kload.vault import Vault
    from kload.vault.ranking import SearchHit

CLOCK = "local time"  # its name in the ledger
_INDEXING_SECONDS = 1.0  # of the hook's four
_ENRICHED_HITS = 12
_ENRICHED_ENTRIES = 2000  # the newest; the journal is indexed afresh for each message
_MOST_ATTACHMENTS = 50
_HEADING = "[Associations] Notes that may bear on this prompt; read one before you rely on it:"


def wants(event: Event, situation: Situation, project: Project) -> list[Want]:
    if not isinstance(event, Prompt):
        return _opened([touch.path for touch in event.touches if touch.how != "search"], situation)
    vault = open_vault(project)
    if vault is None:
        return []
    now = time.strftime("Current local time: %Y-%m-%d %H:%M %Z (%A)")
    found = [Want("memory", CLOCK, "the project has a vault", text=now, priority=(0,), lifetime="once")]
    found += _opened(_attached(event, project), situation)
    words = event.text
    if "</channel>" in words:
        words, for_message = _channel_messages(vault, situation, words)
        found += for_message
    if not words or "<task-notification>" in words or project.config.associations == "off":
        return found
    try:
        hits = associations.find(vault, words, project.config.associations, seconds=_INDEXING_SECONDS)
    except (IndexingUnfinished, NoFts5) as error:
        vault.report(vault.folder, "indexing", str(error))
        return found
    named = {key for want in found for key in want.covers}
    hits = [hit for hit in hits if _key(hit) not in named]
    return found + _pointers(
        hits, vault, situation, _HEADING, "it shares telling words with the prompt", rank=2
    )


def survey(project: Project) -> list[Want]:
    from kload.vault import editorial

    vault = open_vault(project)
    if vault:
        note_paths(vault)  # meets every folder and link that needs trust
        editorial.by_note(vault)
        project.trust.allows(HISTORY_PERMISSION)
        for name in WRITTEN:
            project.write_refusal(os.path.join(vault.folder, *name.split("/")))
    return []


def _key(hit: SearchHit) -> str:
    return f"memory:{hit.real or hit.path}"


def _attached(prompt: Prompt, project: Project) -> list[str]:
    """Some hosts tell us which files go with a prompt; under the others it says `@PATH`."""
    named = []
    for word in prompt.text.split() if "@" in prompt.text else ():
        if word[0] == "@" and word.isprintable():
            named.append(os.path.join(project.cwd, word[1:].rstrip(".,;:!?)")))
    return [touch.path for touch in prompt.touches] + named[:_MOST_ATTACHMENTS]


def _opened(paths: list[str], situation: Situation) -> list[Want]:
    """A note that the agent opens, or the user attaches, is in its context and need not be named to it."""
    keys = [f"memory:{os.path.realpath(path)}" for path in paths if path.lower().endswith(".md")]
    covers = tuple(key for key in keys if key not in situation.has)
    return (
        [Want("memory", "opened notes", "the agent opened them", lifetime="once", covers=covers)]
        if covers
        else []
    )


def _pointers(
    hits: list[SearchHit], vault: Vault, situation: Situation, heading: str, reason: str, rank: int
) -> list[Want]:
    """One line for each hit that the context lacks. Weaker ones do not move up to fill the gaps."""
    found: list[Want] = []
    for hit in hits:
        pointer = Want("memory", hit.path, reason, note=heading, lifetime="once", covers=(_key(hit),))
        is_known = _key(hit) in situation.has or (hit.real or hit.path) in situation.has
        if not is_known and not vault.project.mute_on(pointer):
            found.append(pointer.replace(text=f"- {hit.checked(vault).line}", priority=(rank, len(found))))
    return found


def _channel_messages(vault: Vault, situation: Situation, prompt: str) -> tuple[str, list[Want]]:
    """What is left for associations (the user's own words, and heartbeats), and the first message's hits."""
    from kload.vault import channels

    parts = channels.split(prompt)
    messages = parts.messages
    heartbeats = [message.text for message in messages if message.topic == "heartbeat"]
    rest = "\n".join([parts.rest, *heartbeats]).strip()
    if not messages or not messages[0].text or not channels.admits(vault, messages[0]):
        return rest, []
    from kload.vault import journal

    first, entries = messages[0], journal.entries(vault)[-_ENRICHED_ENTRIES:]
    try:
        hits = associations.find(vault, first.text, "loose", _ENRICHED_HITS, _INDEXING_SECONDS / 2, entries)
    except (IndexingUnfinished, NoFts5) as error:
        vault.report(vault.folder, "indexing", str(error))
        return rest, []
    heading = f"[Channel Enrichment — from {one_line(first.user, 80)}, topic={one_line(first.topic, 80)}]"
    reason = f"{channels.VARIABLE} admits the message's sender"
    return rest, _pointers(hits, vault, situation, heading, reason, rank=1)
